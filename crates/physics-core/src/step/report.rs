//! Sums the sub-steps' impulses into one report for each pair of colliders. Its point, its normal and
//! its speeds are those of the fastest impact, or else of the hardest push:
//!
//! ```text
//! point = Σ Nᵢ pᵢ / Σ Nᵢ, carried to the moment of the touch
//! ```

use super::constraint::{Constraint, MIN_BOUNCE_MPS};
use super::pairing::Pairing;
use super::plan::Plan;
use crate::{Contact, Vec3, WorldParts};

#[derive(Default)]
pub(super) struct Tally {
    pushes: Vec<Contact>,
}

impl Tally {
    /// Notes each constraint that pushed or touched. `state` is from after the solve.
    pub(super) fn add(&mut self, state: &WorldParts, plan: &Plan, constraints: &[Constraint]) {
        self.pushes.reserve(2 * constraints.len());
        self.pushes
            .extend(constraints.iter().filter_map(|constraint| push(state, plan, constraint)));
    }

    /// The frame's reports. `previous` holds those of the frame before.
    pub(super) fn finish(mut self, previous: &[Contact]) -> Vec<Contact> {
        self.pushes.sort_by_cached_key(|push| push.colliders);
        let pairs = self.pushes.chunk_by(|a, b| a.colliders == b.colliders).map(|pushes| {
            let ranked = pushes.iter().map(|push| (rank(push), push));
            let main = ranked
                .reduce(|a, b| if b.0 > a.0 { b } else { a })
                .map_or(&pushes[0], |best| best.1);
            let times = pushes.iter().fold(main.times, |all, push| all.union(push.times));
            let before =
                previous.binary_search_by_key(&main.colliders, |contact| contact.colliders);
            Contact {
                started: times.starts(before.is_ok_and(|at| previous[at].times.lasts_to_the_end())),
                times,
                normal_impulse_ns: pushes.iter().map(|push| push.normal_impulse_ns).sum(),
                friction_impulse_ns: pushes.iter().map(|push| push.friction_impulse_ns).sum(),
                ..*main
            }
        });
        let mut contacts = Vec::with_capacity(previous.len());
        contacts.extend(pairs);
        contacts
    }
}

/// The solver may spread one impact over two sub-steps, and only the first has its true speed.
fn rank(push: &Contact) -> (f32, f32) {
    let closing_mps = if push.normal_impulse_ns > 0.0 { push.closing_speed_mps() } else { 0.0 };
    (closing_mps.max(MIN_BOUNCE_MPS), push.normal_impulse_ns)
}

fn push(state: &WorldParts, plan: &Plan, constraint: &Constraint) -> Option<Contact> {
    let Pairing { colliders: [a, b], bodies, ref patch, .. } = *constraint.pairing;
    let impulses = &constraint.impulses[..patch.touches.len()];
    let normal_impulse_ns: f32 = impulses.iter().map(|impulse| impulse.normal).sum();
    let closest = patch.touches.iter().min_by(|a, b| a.gap_m.total_cmp(&b.gap_m))?;
    if normal_impulse_ns <= 0.0 && closest.gap_m > plan.reach.resting_m {
        return None;
    }
    // Averaged as offsets, which keeps the precision far from the origin.
    let [mut on_a, mut on_b] = closest.points;
    for (touch, impulse) in
        patch.touches.iter().zip(impulses).filter(|(_, impulse)| impulse.normal > 0.0)
    {
        let share = impulse.normal / normal_impulse_ns;
        on_a += (touch.points[0] - closest.points[0]) * share;
        on_b += (touch.points[1] - closest.points[1]) * share;
    }
    // Carry both bodies to the moment of the touch, so that the point lies on each.
    let time = closest.time();
    let side = |row: usize, point: Vec3| {
        let (mut before, after) = (plan.starts[row].motion, state.bodies[row].velocity);
        let speed_mps = after.linear_mps + after.angular_rad_s.cross(point - before.centre_of_mass);
        before.centre_of_mass += plan.motions[row].shift * time;
        (before, speed_mps)
    };
    let ((before_a, after_a), (before_b, after_b)) = (side(bodies[0], on_a), side(bodies[1], on_b));
    // A constraint speaks of its first body, and a report of the collider with the higher id.
    let sign = if a > b { 1.0 } else { -1.0 };
    Some(Contact {
        colliders: [a.min(b), a.max(b)],
        started: false,
        times: plan.span.times,
        point: on_a + plan.motions[bodies[0]].displacement(on_a) * time,
        normal: patch.normal * sign,
        before: if a > b { [before_b, before_a] } else { [before_a, before_b] },
        slip_speed_mps: (after_a - after_b + constraint.belt_mps)
            .reject_from_normalized(patch.normal)
            .length(),
        normal_impulse_ns,
        friction_impulse_ns: impulses.iter().map(|impulse| impulse.friction).sum::<Vec3>() * sign,
    })
}
