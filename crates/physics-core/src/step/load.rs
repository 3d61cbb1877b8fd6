//! Warm starting: each sub-step's solver begins from the forces that the last one ended with.
//!
//! Forces are kept, and not impulses, since sub-steps differ in length.

use serde::{Deserialize, Serialize};

use super::constraint::Constraint;
use super::plan::Span;
use super::solver::Outcome;
use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD};
use crate::{ColliderId, Error, Vec3};

/// A load passes to a patch within about 25° of its own.
const SAME_PATCH_COSINE: f32 = 0.9;
/// Of two nearby points, a load goes to the one that touches: a gap counts this many times over.
const GAP_WEIGHT: f32 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LoadKey {
    pub(crate) bump_stop: bool,
    pub(crate) colliders: [ColliderId; 2],
}

/// What acts on the first body at a point: a force or an impulse.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Force {
    pub(crate) normal: f32,
    pub(crate) friction: Vec3,
}

/// The force on one point of contact when the last sub-step ended.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ContactLoad {
    pub(crate) key: LoadKey,
    /// From the first body's centre of mass, so that it travels with a rolling wheel.
    pub(crate) arm: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) force: Force,
}

impl ContactLoad {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check::length("a contact's arm", self.arm, 4.0 * MAX_COORDINATE_M)?;
        check::unit("a contact normal's length", self.normal.length())?;
        check::range("a contact's force", self.force.normal, 0.0, MAX_LOAD)?;
        check::length("a contact's friction", self.force.friction, 2.0 * MAX_LOAD)
    }
}

/// Hands each load to the nearest point of the same pair that is within `margin_m` of touching.
pub(super) fn recall(loads: &[ContactLoad], constraints: &mut [Constraint], margin_m: f32) {
    let mut first = 0;
    for load in loads {
        first += constraints[first..].iter().take_while(|c| c.key < load.key).count();
        let candidates = (constraints[first..].iter_mut())
            .take_while(|constraint| constraint.key == load.key)
            .filter(|constraint| constraint.normal.dot(load.normal) > SAME_PATCH_COSINE)
            .flat_map(|constraint| &mut constraint.points)
            .filter(|point| point.touch.gap_m < margin_m)
            .map(|point| (point.arm.distance(load.arm) + GAP_WEIGHT * point.touch.gap_m, point));
        if let Some((_, point)) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)) {
            point.force.normal += load.force.normal;
            point.force.friction += load.force.friction;
        }
    }
}

/// The loads to carry into the next sub-step. A bounce is over, so it leaves none.
pub(super) fn remember(
    constraints: &[Constraint],
    outcomes: &[Outcome],
    span: &Span,
) -> Vec<ContactLoad> {
    let mut loads = Vec::with_capacity(2 * constraints.len());
    for (constraint, outcome) in constraints.iter().zip(outcomes) {
        for (point, solved) in constraint.points.iter().zip(outcome) {
            let (old, new) = (point.force, solved.last);
            let normal = blend(old.normal, new.normal, span);
            let friction =
                [0, 1, 2].map(|axis| blend(old.friction[axis], new.friction[axis], span));
            if normal > 0.0 && constraint.restitution == 0.0 {
                let force = Force { normal, friction: Vec3::from_array(friction) };
                let Constraint { key, normal, .. } = *constraint;
                loads.push(ContactLoad { key, arm: point.arm, normal, force });
            }
        }
    }
    loads
}

/// The force to keep, from the one given to the solver and its last iteration's impulse. A very
/// short iteration makes a huge force of a small correction, so it counts for less.
pub(super) fn blend(given: f32, impulse: f32, span: &Span) -> f32 {
    (given + (impulse / span.iteration_s() - given) * span.weight).clamp(-MAX_LOAD, MAX_LOAD)
}
