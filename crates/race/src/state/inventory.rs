//! Keeps the world in line with what is left of a car.

use std::fmt;

use physics_core::{BodyId, ColliderId, JointId, World};

use super::{CarState, Fate};
use crate::error::Error;
use crate::setup::Assembly;

/// Something in the world that breaking or firing takes away.
#[derive(Clone, Copy)]
pub(super) enum Thing {
    Body(BodyId),
    Collider(ColliderId),
    Joint(JointId),
}

/// Removes what a car no longer has. Its mass follows, and its velocities stay.
pub(crate) fn take_away(world: &mut World, car: &Assembly, state: &CarState) -> Result<(), Error> {
    for (thing, is_left) in inventory(car, state) {
        match thing {
            _ if is_left || !thing.is_in(world) => {}
            Thing::Body(id) => world.set_body_enabled(id, false)?,
            Thing::Collider(id) => world.set_collider_enabled(id, false)?,
            Thing::Joint(id) => world.remove_joint(id)?,
        }
    }
    Ok(())
}

/// All that a car started with, and whether its state says that each is left.
pub(super) fn inventory(car: &Assembly, state: &CarState) -> Vec<(Thing, bool)> {
    let is_racing = !state.is_retired(car);
    let mut things = vec![(Thing::Body(car.primary), is_racing)];
    for (index, (part, fitted)) in car.spec.parts().iter().zip(&car.parts).enumerate() {
        // A shot outlives its launcher, and its car.
        let flies = |piece| state.shot(part, piece).map(|shot| state.weapon.shots[shot].is_loose());
        let is_intact = state.has(index);
        for (piece, &(body, joint)) in fitted.pieces.iter().enumerate() {
            things.push((Thing::Joint(joint), is_intact && flies(Some(piece)).is_none()));
            things.push((Thing::Body(body), flies(Some(piece)).unwrap_or(is_intact && is_racing)));
        }
        let colliders = part.proxies.iter().zip(&fitted.colliders);
        things
            .extend(colliders.map(|(proxy, &id)| {
                (Thing::Collider(id), flies(proxy.piece).unwrap_or(is_intact))
            }));
    }
    for (shot, disc) in car.discs.iter().enumerate() {
        let is_spread = state
            .weapon
            .shots
            .get(shot)
            .is_some_and(|shot| matches!(shot.fate, Fate::Spread { .. }));
        things.extend(disc.map(|disc| (Thing::Body(disc.body), is_spread)));
    }
    things
}

impl Thing {
    pub(super) fn is_in(self, world: &World) -> bool {
        match self {
            Self::Body(id) => world.body(id).is_ok_and(|body| body.is_enabled()),
            Self::Collider(id) => world.collider(id).is_ok_and(|collider| collider.is_enabled()),
            Self::Joint(id) => world.joint(id).is_ok(),
        }
    }
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Body(id) => id.fmt(f),
            Self::Collider(id) => id.fmt(f),
            Self::Joint(id) => id.fmt(f),
        }
    }
}
