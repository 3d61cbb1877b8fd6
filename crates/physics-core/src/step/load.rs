//! Warm starting: each sub-step's solver begins from the forces that the last one ended with.
//!
//! Forces are kept, and not impulses, since sub-steps differ in length.

use serde::{Deserialize, Serialize};

use super::constraint::Constraint;
use super::layout::Layout;
use super::plan::Plan;
use super::solver::Outcome;
use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD};
use crate::{ColliderId, Error, Vec3, WorldParts};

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

/// Replaces the loads on the layout's movers. A bounce is over, so it leaves none.
pub(super) fn remember(
    state: &mut WorldParts,
    layout: &Layout,
    plan: &Plan,
    constraints: &[Constraint],
    outcomes: &[Outcome],
) {
    let WorldParts { contact_loads: loads, bodies, colliders, .. } = state;
    let waits = |id: ColliderId| {
        let row = bodies.row(colliders.get(id)?.body)?;
        Ok::<_, Error>(bodies[row].moves() && !layout.has(row))
    };
    loads.retain(|load| waits(load.key.colliders[0]) == Ok(true));
    for (constraint, outcome) in constraints.iter().zip(outcomes) {
        let keep = keeper(layout, plan, constraint.bodies);
        for (point, solved) in constraint.points.iter().zip(outcome) {
            let (old, new) = (point.force, solved.last);
            let normal = keep(old.normal, new.normal);
            let friction = [0, 1, 2].map(|axis| keep(old.friction[axis], new.friction[axis]));
            if normal > 0.0 && constraint.restitution == 0.0 {
                let force = Force { normal, friction: Vec3::from_array(friction) };
                let Constraint { key, normal, .. } = *constraint;
                loads.push(ContactLoad { key, arm: point.arm, normal, force });
            }
        }
    }
    loads.sort_by_key(|load| load.key);
}

/// Finds the force to keep between two bodies, from the one given to the solver and its last
/// iteration's impulse.
pub(super) fn keeper(
    layout: &Layout,
    plan: &Plan,
    bodies: [usize; 2],
) -> impl Fn(f32, f32) -> f32 + use<> {
    let span = plan.span;
    let was_hit = bodies
        .iter()
        .any(|&row| plan.slack_m[layout.roles[row].assembly] > 2.0 * plan.reach.margin_m);
    move |given, impulse| {
        // A very short iteration makes a huge force of a small correction, so it counts for less.
        let force = given + (impulse / span.iteration_s() - given) * span.weight;
        // A hit's force will not last. Starting from it would throw the bodies apart.
        let most = if was_hit { given.abs() } else { MAX_LOAD };
        force.clamp(-most, most)
    }
}
