//! Sums the sub-steps' impulses into one report for each pair of colliders. Its point, its normal and
//! its speeds are those of the fastest impact, or else of the hardest push:
//!
//! ```text
//! point = Σ Nᵢ pᵢ / Σ Nᵢ, carried to the moment of the touch
//! ```

use std::hint::select_unpredictable;

use super::constraint::{Constraint, MIN_BOUNCE_MPS};
use super::order::{Order, key};
use super::pairing::{Pairing, Still};
use super::plan::Plan;
use crate::{BodyId, BodyMotion, Contact, TouchTimes, Vec3, Velocity, WorldParts};

/// A gap of this many resting ones is no longer a touch.
const HOP_GAPS: f32 = 4.0;

/// Two bodies that touched.
#[derive(Clone, Copy)]
pub(super) struct Bond {
    pub(super) rows: [usize; 2],
    pub(super) has_pushed: bool,
}

#[derive(Default)]
pub(super) struct Tally {
    /// One of each for each manifold that pushed or touched, in each sub-step.
    pushes: Vec<Contact>,
    pub(super) bonds: Vec<Bond>,
    /// The sorted keys of the pairs that were touching when the last frame ended.
    lasting: Vec<u64>,
    order: Order,
}

impl Tally {
    /// `previous` holds the reports of the frame before.
    pub(super) fn start(&mut self, previous: &[Contact]) {
        self.pushes.clear();
        self.bonds.clear();
        self.lasting.clear();
        let lasting = previous.iter().filter(|contact| contact.times.lasts_to_the_end());
        self.lasting.extend(lasting.map(|contact| key(contact.colliders)));
        self.lasting.sort_unstable();
    }

    /// Notes each manifold that pushed or touched, and each sleeper that this disturbs. `state` is from
    /// after the solve.
    pub(super) fn add(
        &mut self,
        state: &WorldParts,
        plan: &Plan,
        constraints: &[Constraint],
        disturbed: &mut Vec<BodyId>,
    ) {
        let times = plan.span.times();
        for (pairing, constraint) in plan.found.pairings.iter().zip(constraints) {
            if let Some(push) = push(state, (plan, times), pairing, constraint) {
                self.bonds
                    .push(Bond { rows: pairing.bodies, has_pushed: push.normal_impulse_ns > 0.0 });
                self.pushes.push(push);
                disturbed.extend(pairing.still.and_then(|still| still.sleeper));
            }
        }
    }

    /// Gives the frame's reports.
    pub(super) fn finish(&mut self, contacts: &mut Vec<Contact>) {
        let (order, mut lasting) = (
            self.order.of(self.pushes.iter().map(|push| push.colliders)),
            self.lasting.iter().peekable(),
        );
        contacts.clear();
        contacts.extend(order.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let pushes = run.iter().map(|&(_, at)| &self.pushes[at]);
            let main = pushes
                .clone()
                .reduce(|a, b| if rank(b) > rank(a) { b } else { a })
                .unwrap_or(&self.pushes[run[0].1]);
            let times = pushes.clone().fold(main.times, |all, push| all.union(push.times));
            while lasting.next_if(|&&own| own < run[0].0).is_some() {}
            Contact {
                started: times.starts(lasting.peek() == Some(&&run[0].0)),
                times,
                normal_impulse_ns: pushes.clone().map(|push| push.normal_impulse_ns).sum(),
                friction_impulse_ns: pushes.map(|push| push.friction_impulse_ns).sum(),
                ..*main
            }
        }));
    }
}

/// The solver may spread one impact over two sub-steps, and only the first has its true speed.
fn rank(push: &Contact) -> (f32, f32) {
    let closing_mps = if push.normal_impulse_ns > 0.0 { push.closing_speed_mps() } else { 0.0 };
    (closing_mps.max(MIN_BOUNCE_MPS), push.normal_impulse_ns)
}

fn push(
    state: &WorldParts,
    (plan, times): (&Plan, TouchTimes),
    pairing: &Pairing,
    constraint: &Constraint,
) -> Option<Contact> {
    let Pairing { colliders: [a, b], bodies, still, ref patch, .. } = *pairing;
    let impulses = &constraint.impulses[..patch.touches.len()];
    let normal_impulse_ns: f32 = impulses.iter().map(|impulse| impulse.normal).sum();
    let closest =
        patch.touches.iter().reduce(|a, b| select_unpredictable(b.gap_m < a.gap_m, b, a))?;
    if normal_impulse_ns <= 0.0 && closest.gap_m > plan.reach.resting_m {
        return None;
    }
    // Averaged as offsets, which keeps the precision far from the origin.
    let ([mut on_a, mut on_b], per_ns) =
        (closest.points, normal_impulse_ns.max(f32::MIN_POSITIVE).recip());
    for (touch, impulse) in patch.touches.iter().zip(impulses) {
        let share = impulse.normal * per_ns;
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
    let at_rest = |Still { centre_of_mass, .. }| {
        (BodyMotion { centre_of_mass, velocity: Velocity::default() }, Vec3::ZERO)
    };
    let ((before_a, after_a), (before_b, after_b)) =
        (side(bodies[0], on_a), still.map_or_else(|| side(bodies[1], on_b), at_rest));
    // An ordinary sub-step is long enough for a whole hop.
    let lands = plan.is_ordinary && closest.gap_m > HOP_GAPS * plan.reach.resting_m;
    // A constraint speaks of its first body, and a report of the collider with the higher id.
    let sign = if a > b { 1.0 } else { -1.0 };
    Some(Contact {
        colliders: [a.min(b), a.max(b)],
        started: false,
        times: if lands { times.later(time) } else { times },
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
