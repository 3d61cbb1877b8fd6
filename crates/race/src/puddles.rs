//! Where shots end. One of a fluid spreads into a puddle where it lands, and any that falls off the
//! track is gone.

use std::f32::consts::PI;

use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Pose, Quat, Shape, StateHasher, Vec3,
    Velocity, World,
};
use track_collision::MaterialTable;

use crate::setup::{Owner, Setup};
use crate::spec::Proxy;
use crate::stage::Stage;
use crate::touch::Touch;
use crate::{Error, breakage};

/// A fluid spreads until it is this deep...
const DEPTH_M: f32 = 0.002;
/// ...but over no less, and no more, than this.
const AREA_M2: [f32; 2] = [0.0001, 0.25];
/// An entity moves on after it is hit, by less than this in the rest of the frame.
const SEARCH_M: f32 = 0.1;

/// What has become of a shot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// It is still a body, in flight or at rest.
    Loose,
    /// It is a puddle, with this pose in an entity's frame or else in the world's.
    Spread { entity: Option<u32>, position: Vec3, normal: Vec3 },
    /// It fell off the track, or lay on an entity that broke.
    Gone,
}

/// The sensor that a fluid projectile becomes. It waits in the world, disabled.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Disc {
    pub(crate) body: BodyId,
    pub(crate) collider: ColliderId,
    pub(crate) radius_m: f32,
}

impl Disc {
    pub(crate) fn add(
        world: &mut World,
        fluid: &Proxy,
        materials: &MaterialTable,
    ) -> Result<Self, Error> {
        let (material, radius_m) =
            (materials.find(&fluid.material.name)?.0, radius_m(fluid.volume_m3 as f32));
        let def = ColliderDef::new(Shape::cylinder(radius_m, DEPTH_M)?)
            .with_user_data(material.user_data());
        let body = world.add_body(BodyDef::new(BodyKind::Kinematic))?;
        let collider = world.add_collider(body, def.into_sensor())?;
        world.set_body_enabled(body, false)?;
        Ok(Self { body, collider, radius_m })
    }
}

fn radius_m(volume_m3: f32) -> f32 {
    ((volume_m3 / DEPTH_M).clamp(AREA_M2[0], AREA_M2[1]) / PI).sqrt()
}

pub(crate) fn run(stage: &mut Stage, touches: &[Touch]) -> Result<(), Error> {
    for (slot, car) in stage.setup.cars.iter().enumerate() {
        for shot in 0..stage.cars[slot].weapon.shots.len() {
            let fate = next_fate(stage, slot, shot, touches)?;
            if std::mem::replace(&mut stage.cars[slot].weapon.shots[shot].fate, fate) != fate {
                breakage::take_away(stage.world, car, &stage.cars[slot])?;
            }
            if let Some((disc, pose)) = car.discs[shot].zip(fate.pose(stage.setup, stage.world)) {
                stage.world.set_pose(disc.body, pose)?;
                stage.world.set_body_enabled(disc.body, true)?;
            }
        }
    }
    Ok(())
}

fn next_fate(stage: &Stage, slot: usize, shot: usize, touches: &[Touch]) -> Result<Fate, Error> {
    let Stage { setup, world, cars, entities, .. } = stage;
    let (car, mut fate) = (&setup.cars[slot], cars[slot].weapon.shots[shot].fate);
    if fate == Fate::Loose {
        let is_own = |owner: Owner| owner.slot == slot && setup.shot(cars, owner) == Some(shot);
        let lands =
            |touch: &&Touch| is_own(touch.owner) && setup.scenery.solid(touch.other).is_some();
        if let Some(landing) = car.discs[shot].and_then(|_| touches.iter().find(lands)) {
            fate = spread(setup, world, landing)?;
        } else if setup.scenery.has_fallen(world.body(car.projectile(shot))?.centre_of_mass()) {
            fate = Fate::Gone;
        }
    }
    Ok(match fate {
        Fate::Spread { entity: Some(index), .. }
            if entities[index as usize].broken_at.is_some() =>
        {
            Fate::Gone
        }
        fate => fate,
    })
}

fn spread(
    setup: &Setup,
    world: &World,
    Touch { other, contact, .. }: &Touch,
) -> Result<Fate, Error> {
    // The scenery has lower ids than any car, so it comes first, and the normal points out of it.
    let frame = world.body(world.collider(*other)?.body())?.pose();
    let (mut point, mut normal) =
        (contact.point - contact.before[0].centre_of_mass + frame.translation, contact.normal);
    if contact.before[0].velocity != Velocity::default()
        && let Some(hit) =
            world.cast_ray(point + normal * SEARCH_M, point - normal * SEARCH_M, |id, _| {
                id == *other
            })?
        && hit.normal.is_normalized()
    {
        (point, normal) = (hit.point, hit.normal);
    }
    Ok(Fate::Spread {
        entity: setup.scenery.solid(*other).and_then(|solid| Some(solid.entity? as u32)),
        position: frame.inverse_transform_point(point),
        normal: frame.inverse_transform_vector(normal).normalize(),
    })
}

impl Fate {
    /// Of its puddle, if it is one. +Y is the surface's normal.
    pub(crate) fn pose(self, setup: &Setup, world: &World) -> Option<Pose> {
        let Self::Spread { entity, position, normal } = self else { return None };
        let frame = match entity {
            Some(index) => {
                let body =
                    world.body(setup.scenery.entities.get(index as usize)?.as_ref()?.body).ok();
                body.filter(|body| body.is_enabled())?.pose()
            }
            None => Pose::IDENTITY,
        };
        normal
            .is_normalized()
            .then(|| frame * Pose::from_parts(position, Quat::from_rotation_arc(Vec3::Y, normal)))
    }

    /// Whether a shot with this disc could have come to it, and the disc lies where it says.
    pub(crate) fn is_sound(self, setup: &Setup, world: &World, disc: Option<Disc>) -> bool {
        let found = disc.and_then(|disc| world.body(disc.body).ok());
        let mut poses = found.zip(self.pose(setup, world)).into_iter();
        !matches!(self, Self::Spread { .. })
            || poses.any(|(body, pose)| body.pose().translation == pose.translation)
    }

    pub(crate) fn hash(self, hasher: &mut StateHasher) {
        match self {
            Self::Loose => hasher.integer(0),
            Self::Gone => hasher.integer(1),
            Self::Spread { entity, position, normal } => hasher
                .integer(entity.map_or(2, |index| u64::from(index) + 3))
                .vector(position)
                .vector(normal),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cubic_centimetre_spreads_to_its_worked_radius() {
        assert!((radius_m(1e-6) - 0.012_616).abs() < 1e-6);
        assert_eq!([radius_m(0.0), radius_m(1.0)], AREA_M2.map(|m2| (m2 / PI).sqrt()));
    }
}
