//! The race's say over contacts: what may touch, and how belts and weather change a surface.

use physics_core::{ColliderId, ContactRules, ContactSurface};

use crate::setup::{Owner, Setup};
use crate::spec::PartKind;
use crate::state::{CarState, Patches};

pub(crate) struct Rules<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) cars: &'a [CarState],
    pub(crate) weather: &'a Patches,
}

impl Rules<'_> {
    /// Nothing that is attached to a car touches the rest of it. A shot does, but for its launcher
    /// until it has left that.
    fn may_touch_own(&self, a: Owner, b: Owner) -> bool {
        let Self { setup, cars, .. } = *self;
        let hits = |shot: usize, other: Owner| {
            cars[a.slot].weapon.shots[shot].is_clear || setup.part(other).kind != PartKind::Weapon
        };
        match (setup.shot(cars, a), setup.shot(cars, b)) {
            (None, None) => false,
            (Some(shot), None) => hits(shot, b),
            (None, Some(shot)) => hits(shot, a),
            (Some(_), Some(_)) => true,
        }
    }
}

impl ContactRules for Rules<'_> {
    fn may_touch(&self, colliders: [ColliderId; 2]) -> bool {
        match colliders.map(|id| self.setup.owner(id)) {
            [Some(a), Some(b)] if a.slot == b.slot => self.may_touch_own(a, b),
            // A fluid has no use for the scenery that it lies on.
            owners => owners != [None; 2],
        }
    }

    fn adjust(&self, surface: &mut ContactSurface) {
        // The scenery has lower ids than any car, so it comes first, and the normal points out of it.
        let ([first, second], normal) = (surface.colliders(), surface.normal());
        let Some(solid) = self.setup.scenery.solid(first) else { return };
        surface.surface_velocities_mps[0] = solid.belt_mps(normal);
        if !self.weather.active.is_empty()
            && let Some(wheel) =
                self.setup.owner(second).filter(|&owner| self.setup.part(owner).is_wheel())
        {
            let ground = self.weather.surface(solid, surface.point(), normal);
            surface.friction = ground.friction_with(&self.setup.proxy(wheel).material.surface);
        }
    }
}
