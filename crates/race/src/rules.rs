//! Which of a car's own colliders can touch each other.

use physics_core::{ColliderId, ContactRules};

use crate::PartKind;
use crate::setup::{Owner, Setup};
use crate::state::CarState;

/// Nothing that is attached to a car touches the rest of it. A shot does, but for its launcher until
/// it has left that.
pub(crate) struct OwnParts<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) cars: &'a [CarState],
}

impl ContactRules for OwnParts<'_> {
    fn may_touch(&self, [a, b]: [ColliderId; 2]) -> bool {
        let Self { setup, cars } = *self;
        // The track has the lowest ids, so most pairs end here.
        let Some(a) = setup.owner(a) else { return true };
        let Some(b) = setup.owner(b).filter(|b| b.slot == a.slot) else { return true };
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
