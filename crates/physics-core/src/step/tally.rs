//! Sums the sub-steps' impulses into one report for each pair of colliders.

use super::constraint::{Constraint, MIN_BOUNCE_MPS};
use super::plan::Plan;
use super::solver::Outcome;
use crate::{Contact, Vec3, WorldParts};

#[derive(Default)]
pub(super) struct Tally {
    pushes: Vec<Contact>,
}

impl Tally {
    /// Notes each constraint that pushed or touched. `state` is from after the solve.
    pub(super) fn add(
        &mut self,
        state: &WorldParts,
        plan: &Plan,
        constraints: &[Constraint],
        outcomes: &[Outcome],
    ) {
        let pushes = constraints.iter().zip(outcomes).filter_map(|(c, o)| push(state, plan, c, o));
        self.pushes.reserve(2 * constraints.len());
        self.pushes.extend(pushes);
    }

    /// The frame's reports. `previous` holds those of the frame before.
    pub(super) fn finish(mut self, previous: &[Contact]) -> Vec<Contact> {
        self.pushes.sort_by_cached_key(|push| push.colliders);
        let pairs = self.pushes.chunk_by(|a, b| a.colliders == b.colliders).map(|pushes| {
            let main =
                pushes.iter().fold(pushes[0], |a, &b| if rank(&b) > rank(&a) { b } else { a });
            let times = pushes.iter().fold(main.times, |all, push| all.union(push.times));
            let before =
                previous.binary_search_by_key(&main.colliders, |contact| contact.colliders);
            Contact {
                started: times.starts(before.is_ok_and(|at| previous[at].times.lasts_to_the_end())),
                times,
                normal_impulse_ns: pushes.iter().map(|push| push.normal_impulse_ns).sum(),
                friction_impulse_ns: pushes.iter().map(|push| push.friction_impulse_ns).sum(),
                ..main
            }
        });
        pairs.collect()
    }
}

/// The solver may spread one impact over two sub-steps, and only the first has its true speed.
fn rank(push: &Contact) -> (f32, f32) {
    let closing_mps = if push.normal_impulse_ns > 0.0 { push.closing_speed_mps() } else { 0.0 };
    (closing_mps.max(MIN_BOUNCE_MPS), push.normal_impulse_ns)
}

fn push(
    state: &WorldParts,
    plan: &Plan,
    constraint: &Constraint,
    outcome: &Outcome,
) -> Option<Contact> {
    let normal_impulse_ns: f32 = outcome.iter().map(|solved| solved.total.normal).sum();
    let closest =
        constraint.points.iter().min_by(|a, b| a.touch.gap_m.total_cmp(&b.touch.gap_m))?;
    if normal_impulse_ns <= 0.0 && closest.touch.gap_m > 0.0 {
        return None;
    }
    // Averaged as offsets, which keeps the precision far from the origin.
    let mut arms = [0, 1].map(|side| closest.touch.points[side]);
    for (point, solved) in
        constraint.points.iter().zip(outcome).filter(|(_, s)| s.total.normal > 0.0)
    {
        for (side, centre) in arms.iter_mut().enumerate() {
            let offset = point.touch.points[side] - closest.touch.points[side];
            *centre += offset * (solved.total.normal / normal_impulse_ns);
        }
    }
    // Carry both bodies to the moment of the touch, so that the point lies on each.
    let (time, points) = (closest.touch.time(), arms);
    let shifts = constraint.owners.map(|row| plan.motions[row].shift * time);
    let mut before = constraint.owners.map(|row| plan.starts[row].motion);
    let after = [0, 1].map(|side| {
        let velocity = state.bodies[constraint.owners[side]].velocity;
        let arm = points[side] - before[side].centre_of_mass;
        before[side].centre_of_mass += shifts[side];
        velocity.linear_mps + velocity.angular_rad_s.cross(arm)
    });
    let slip = (after[0] - after[1] + closest.belt_mps).reject_from_normalized(constraint.normal);

    // A constraint speaks of its first body, and a report of the collider with the higher id.
    let [a, b] = constraint.key.colliders;
    let sign = if a > b { 1.0 } else { -1.0 };
    Some(Contact {
        colliders: [a.min(b), a.max(b)],
        started: false,
        times: plan.span.times,
        point: points[0] + plan.motions[constraint.owners[0]].displacement(points[0]) * time,
        normal: constraint.normal * sign,
        before: if a > b { [before[1], before[0]] } else { before },
        slip_speed_mps: slip.length(),
        normal_impulse_ns: if normal_impulse_ns > 0.0 { normal_impulse_ns } else { 0.0 },
        friction_impulse_ns: outcome.iter().map(|solved| solved.total.friction).sum::<Vec3>()
            * sign,
    })
}
