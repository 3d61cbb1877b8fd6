//! Magnets pull on steel, and on each other. Forces act at centres of mass, equal and opposite.

use std::collections::BTreeMap;

use physics_core::{BodyId, FRAME_S, Pose, Vec3};

use crate::error::Error;
use crate::stage::{Stage, push};

const PERMEABILITY_M2: f32 = 0.0008;
/// Any closer, and the force would have no bound.
const MIN_RANGE_M: f32 = 0.01;

struct Steel {
    /// Of its car, if it is not on an entity.
    slot: Option<usize>,
    body: BodyId,
    position: Vec3,
    charge: f32,
}

struct Magnet {
    /// Of its car, if it is not the track's.
    slot: Option<usize>,
    /// That car's primary body.
    body: Option<BodyId>,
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
    let mut magnets = weapons(stage)?;
    let weapons = magnets.len();
    add_track_magnets(stage, &mut magnets)?;
    if magnets.is_empty() {
        return Ok(());
    }
    let (steel, mut forces) = (steel(stage, weapons > 0)?, BTreeMap::<BodyId, Vec3>::new());
    let mut pull = |source: Option<BodyId>, target: Option<BodyId>, force_n: Vec3| {
        for (body, force_n) in [(target, force_n), (source, -force_n)] {
            body.inspect(|&body| *forces.entry(body).or_default() += force_n);
        }
    };
    for (at, magnet) in magnets.iter().enumerate() {
        for target in steel.iter().filter(|target| target.slot != magnet.slot) {
            pull(magnet.body, Some(target.body), magnet.force_n(target.position, target.charge));
        }
        for other in magnets[at + 1..].iter().take_while(|_| at < weapons) {
            pull(magnet.body, other.body, magnet.force_on_n(other));
        }
    }
    forces.into_iter().try_for_each(|(body, force_n)| push(stage.world, body, force_n * FRAME_S))
}

/// What is left of the cars' steel, and if asked of the entities', which can only pull back.
fn steel(Stage { setup, world, .. }: &Stage, with_entities: bool) -> Result<Vec<Steel>, Error> {
    let on_cars = setup.owners.iter().map(|&(id, owner)| {
        let proxy = setup.proxy(owner);
        (id, proxy.material.susceptibility, Some((owner.slot, proxy)))
    });
    let on_entities = setup
        .scenery
        .steel
        .iter()
        .filter(|_| with_entities)
        .map(|&(id, charge)| (id, charge, None));
    let mut steel = Vec::new();
    for (id, charge, owner) in on_cars.chain(on_entities).filter(|&(_, charge, _)| charge != 0.0) {
        let collider = world.collider(id)?;
        if collider.is_enabled() && world.body(collider.body())?.is_enabled() {
            let position =
                world.collider_pose(id)? * owner.map_or(Vec3::ZERO, |(_, proxy)| proxy.middle());
            steel.push(Steel {
                slot: owner.map(|(slot, _)| slot),
                body: collider.body(),
                position,
                charge,
            });
        }
    }
    Ok(steel)
}

/// Those of the course, and of its entities that have not broken.
fn add_track_magnets(
    Stage { setup, world, .. }: &Stage,
    all: &mut Vec<Magnet>,
) -> Result<(), Error> {
    let mut add = |magnets: &[track_collision::Magnet], frame: Pose| {
        all.extend(magnets.iter().map(|magnet| Magnet {
            slot: None,
            body: None,
            position: frame * magnet.position,
            north: frame.rotation * magnet.north,
            strength_n: magnet.strength_n,
        }));
    };
    add(&setup.def.track.course().magnets, Pose::IDENTITY);
    for (_, entity, placed) in setup.entities().filter(|(_, entity, _)| !entity.magnets.is_empty())
    {
        let body = world.body(placed.body)?;
        add(if body.is_enabled() { &entity.magnets } else { &[] }, body.pose());
    }
    Ok(())
}

/// The magnet weapons that were paid for in this frame.
fn weapons(stage: &Stage) -> Result<Vec<Magnet>, Error> {
    let mut magnets = Vec::new();
    for (slot, (car, ledger)) in stage.setup.cars.iter().zip(&stage.ledgers).enumerate() {
        if let Some(weapon) = car.spec.0.weapon.as_ref().filter(|_| ledger.magnet_strength_n > 0.0)
        {
            let (collider, proxy) =
                (car.parts[weapon.part].colliders[0], &car.spec.parts()[weapon.part].proxies[0]);
            magnets.push(Magnet {
                slot: Some(slot),
                body: Some(car.primary),
                position: stage.world.collider_pose(collider)? * proxy.middle(),
                north: stage.world.body(car.primary)?.pose().rotation * weapon.axis,
                strength_n: ledger.magnet_strength_n,
            });
        }
    }
    Ok(magnets)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn forces_at_a_tenth_of_a_metre_match_their_worked_figures() {
        let magnet = |x, north, strength_n| Magnet {
            slot: None,
            body: None,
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
