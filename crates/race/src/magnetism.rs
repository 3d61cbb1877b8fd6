//! Magnets pull on steel, and on each other. Forces act at centres of mass, equal and opposite.

use physics_core::{BodyId, ColliderId, FRAME_S, Vec3, World};

use crate::Error;
use crate::spec::Proxy;
use crate::stage::{Stage, push};

const PERMEABILITY_M2: f32 = 0.0008;
/// Any closer, and the force would have no bound.
const MIN_RANGE_M: f32 = 0.01;

struct Magnet {
    slot: usize,
    body: BodyId,
    position: Vec3,
    north: Vec3,
    strength_n: f32,
}

impl Magnet {
    /// The force on something at `position`. A positive `charge` is drawn towards the magnet.
    fn force_n(&self, position: Vec3, charge: f32) -> Vec3 {
        let (towards, range_m) = (self.position - position).normalize_and_length();
        if range_m < MIN_RANGE_M {
            return Vec3::ZERO;
        }
        towards * self.strength_n * charge * PERMEABILITY_M2 / (range_m * range_m)
    }

    /// Magnets that point the same way attract.
    fn force_on_n(&self, other: &Self) -> Vec3 {
        self.force_n(other.position, other.strength_n * self.north.dot(other.north))
    }
}

pub(crate) fn run(stage: &mut Stage) -> Result<(), Error> {
    let (magnets, mut forces) = (magnets(stage)?, Vec::new());
    let Stage { setup, world, .. } = stage;
    for (at, magnet) in magnets.iter().enumerate() {
        for &(collider, owner) in setup.owners.iter().filter(|(_, owner)| owner.slot != magnet.slot)
        {
            let (proxy, found) = (setup.proxy(owner), world.collider(collider)?);
            let charge = proxy.material.susceptibility;
            if charge != 0.0 && found.is_enabled() && world.body(found.body())?.is_enabled() {
                forces.push((
                    magnet.body,
                    found.body(),
                    magnet.force_n(centre(world, collider, proxy)?, charge),
                ));
            }
        }
        forces.extend(
            magnets[at + 1..]
                .iter()
                .map(|other| (magnet.body, other.body, magnet.force_on_n(other))),
        );
    }
    forces.into_iter().try_for_each(|(source, target, force_n)| {
        push(world, target, force_n * FRAME_S)?;
        push(world, source, -force_n * FRAME_S)
    })
}

/// The magnet weapons that were paid for in this frame.
fn magnets(stage: &Stage) -> Result<Vec<Magnet>, Error> {
    let mut magnets = Vec::new();
    for (slot, (car, ledger)) in stage.setup.cars.iter().zip(&stage.ledgers).enumerate() {
        if let Some(weapon) = car.spec.0.weapon.as_ref().filter(|_| ledger.magnet_strength_n > 0.0)
        {
            let (collider, proxy) =
                (car.parts[weapon.part].colliders[0], &car.spec.parts()[weapon.part].proxies[0]);
            magnets.push(Magnet {
                slot,
                body: car.primary,
                position: centre(stage.world, collider, proxy)?,
                north: stage.world.body(car.primary)?.pose().rotation * weapon.axis,
                strength_n: ledger.magnet_strength_n,
            });
        }
    }
    Ok(magnets)
}

fn centre(world: &World, collider: ColliderId, proxy: &Proxy) -> Result<Vec3, Error> {
    Ok(world.collider_pose(collider)? * proxy.middle())
}

#[cfg(test)]
mod tests {
    use physics_core::{BodyDef, BodyKind, Settings};

    use super::*;

    #[test]
    fn forces_at_a_tenth_of_a_metre_match_their_worked_figures() {
        let mut world = World::new(Settings::default()).unwrap();
        let body = world.add_body(BodyDef::new(BodyKind::Fixed)).unwrap();
        let magnet = |x, north, strength_n| Magnet {
            slot: 0,
            body,
            position: Vec3::X * x,
            north,
            strength_n,
        };

        assert!(
            magnet(0.0, Vec3::Y, 9.0).force_n(Vec3::X * 0.1, 1.0).distance(Vec3::X * -0.72) < 1e-6
        );
        let repulsion_n = magnet(0.0, Vec3::Y, 5.0).force_on_n(&magnet(0.1, Vec3::NEG_Y, 5.0));
        assert!(repulsion_n.distance(Vec3::X * 2.0) < 1e-6);
        assert_eq!(magnet(0.0, Vec3::Y, 9.0).force_n(Vec3::X * 0.0099, 1.0), Vec3::ZERO);
    }
}
