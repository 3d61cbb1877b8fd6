//! The warm-start cache: each sub-step's solver begins from the forces that the last one ended with.
//!
//! Forces are kept, and not impulses, since sub-steps differ in length. Each goes to the point of the
//! same two colliders that has the least
//!
//! ```text
//! distance from where it was on the first body + 10 × gap
//! ```

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::constraint::{Constraint, Force};
use super::layout::{Layout, Scope};
use super::order::{find_runs, key, run_of};
use super::pairing::Pairing;
use super::plan::Plan;
use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD};
use crate::collide::Touch;
use crate::{ColliderId, Error, Vec3};

/// A force passes to a manifold within about 25° of its own.
const SAME_PLANE_COSINE: f32 = 0.9;
const GAP_WEIGHT: f32 = 10.0;

/// The force on one point of contact when the last sub-step ended.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ContactLoad {
    pub(crate) colliders: [ColliderId; 2],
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

/// The loads through one frame.
#[derive(Default)]
pub(super) struct WarmStart {
    /// Each sub-step adds its own at the end.
    loads: Vec<ContactLoad>,
    /// By part: the latest loads of which it is the first collider, in order of the second.
    latest: Vec<Range<usize>>,
}

impl WarmStart {
    /// From what the last frame left.
    pub(super) fn start(&mut self, layout: &Layout, last: &[ContactLoad]) {
        let Self { loads, latest } = self;
        loads.clear();
        loads.extend_from_slice(last);
        if !loads.is_sorted_by_key(|load| key(load.colliders)) {
            loads.sort_by_key(|load| load.colliders);
        }
        find_runs(latest, layout, loads, |load| load.colliders[0]);
    }

    /// The latest loads of a pair, whose first collider is this part.
    #[inline]
    pub(super) fn of(&self, part: usize, colliders: [ColliderId; 2]) -> &[ContactLoad] {
        run_of(&self.loads[self.latest[part].clone()], colliders, |load| load.colliders)
    }

    /// Hands each cached force to its point, if one is near touching.
    pub(super) fn load(&self, plan: &Plan, mut constraints: &mut [Constraint]) {
        for pairings in plan.found.pairings.chunk_by(|a, b| a.colliders == b.colliders) {
            let (own, first) =
                (constraints.split_off_mut(..pairings.len()).unwrap_or_default(), &pairings[0]);
            let loads = self.of(first.part, first.colliders);
            loads
                .iter()
                .enumerate()
                .for_each(|(at, load)| hand_over(load, at, plan, pairings, own));
        }
    }

    /// Replaces the forces on the scope's movers.
    pub(super) fn store(
        &mut self,
        (layout, scope): (&Layout, &Scope),
        plan: &Plan,
        constraints: &[Constraint],
    ) {
        let Self { loads, latest } = self;
        scope.movers.iter().for_each(|&row| latest[layout.roles[row].parts.clone()].fill(0..0));
        for (Pairing { colliders, bodies, part, patch, .. }, constraint) in
            plan.found.pairings.iter().zip(constraints)
        {
            let first = if latest[*part].is_empty() { loads.len() } else { latest[*part].start };
            let centre = plan.starts[bodies[0]].motion.centre_of_mass;
            for (touch, &force) in
                patch.touches.iter().zip(&constraint.forces).filter(|(_, force)| force.normal > 0.0)
            {
                loads.push(ContactLoad {
                    colliders: *colliders,
                    arm: touch.points[0] - centre,
                    normal: patch.normal,
                    force,
                });
            }
            latest[*part] = first..loads.len();
        }
    }

    /// What is left for the next frame, in order of the colliders.
    pub(super) fn finish(&self, layout: &Layout, next: &mut Vec<ContactLoad>) {
        next.clear();
        for &part in &layout.parts_by_id {
            next.extend_from_slice(&self.loads[self.latest[part].clone()]);
        }
    }
}

/// For the load with this place among those of a pair. A wheel that is rolling on a surface also loses
/// its bounce there, or it would hop at every facet of a bend.
#[inline]
fn hand_over(
    load: &ContactLoad,
    at: usize,
    plan: &Plan,
    pairings: &[Pairing],
    constraints: &mut [Constraint],
) {
    let (start, mut best) = (&plan.starts[pairings[0].bodies[0]], None);
    let was = start.motion.centre_of_mass + load.arm;
    for (Pairing { patch, .. }, Constraint { forces, restitution, .. }) in
        pairings.iter().zip(constraints)
    {
        if patch.normal.dot(load.normal) <= SAME_PLANE_COSINE {
            continue;
        }
        if start.roundness > 0.0 {
            *restitution = 0.0;
        }
        // At rest, each point is where it was, and in the same order.
        let resting_m = plan.reach.resting_m;
        let is_same = |touch: &Touch| {
            touch.gap_m < resting_m && touch.points[0].distance_squared(was) < resting_m * resting_m
        };
        if pairings.len() == 1 && patch.touches.get(at).is_some_and(is_same) {
            best = Some((0.0, &mut forces[at]));
            break;
        }
        for (touch, force) in
            patch.touches.iter().zip(forces).filter(|(touch, _)| touch.gap_m < plan.reach.margin_m)
        {
            let score = touch.points[0].distance(was) + GAP_WEIGHT * touch.gap_m;
            if best.as_ref().is_none_or(|(least, _)| score < *least) {
                best = Some((score, force));
            }
        }
    }
    if let Some((_, force)) = best {
        force.normal += load.force.normal;
        force.friction += load.force.friction;
    }
}
