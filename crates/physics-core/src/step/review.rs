//! Checks a sub-step in which an impact bent a path, since its contacts were found for straight ones.
//!
//! A body has *strayed* if, with `k` its radius of gyration,
//!
//! ```text
//! (|Δv| + 2 k |Δω|) T > margin
//! ```
//!
//! Its overlaps are then measured where it ended. If one has grown by more than half the margin, the
//! sub-step is done again in two halves, each of which is checked in its turn.

use super::layout::Layout;
use super::pairing::Pairing;
use super::plan::Plan;
use super::planner::Planner;
use crate::joint::JointLoad;
use crate::{Pose, Vec3, Velocity, WorldParts};

/// All that the solver changes.
#[derive(Default)]
pub(super) struct Checkpoint {
    /// By mover: its pose, the remainder of its position, and its velocity.
    bodies: Vec<(Pose, Vec3, Velocity)>,
    /// By joint row.
    loads: Vec<JointLoad>,
}

impl Checkpoint {
    pub(super) fn save(&mut self, state: &WorldParts, layout: &Layout) {
        let movers = layout.movers.iter().map(|&row| &state.bodies[row]);
        self.bodies.clear();
        self.bodies.extend(movers.map(|body| (body.pose, body.remainder_m, body.velocity)));
        self.loads.clear();
        self.loads.extend(state.joints.iter().map(|(_, joint)| joint.load));
    }

    pub(super) fn restore(&self, state: &mut WorldParts, layout: &Layout) {
        for (&row, &saved) in layout.movers.iter().zip(&self.bodies) {
            let body = &mut state.bodies[row];
            (body.pose, body.remainder_m, body.velocity) = saved;
        }
        for (row, &load) in self.loads.iter().enumerate() {
            state.joints[row].load = load;
        }
    }
}

/// Whether a body that strayed from its plan has sunk into something. The planner's state is from
/// after the solve.
pub(super) fn has_sunk(planner: &Planner, plan: &Plan) -> bool {
    let Planner { state, layout, .. } = planner;
    let strayed = layout.movers.iter().filter(|&&row| has_strayed(state, layout, plan, row));
    let families = Vec::from_iter(strayed.map(|&row| layout.roles[row].family));
    if families.is_empty() {
        return false;
    }
    let (before, after) =
        (&plan.found.pairings, planner.search(plan.at_rest(families)).found.pairings);
    after.chunk_by(|a, b| a.colliders == b.colliders).any(|now| {
        let [from, to] = [
            before.partition_point(|pairing| pairing.colliders < now[0].colliders),
            before.partition_point(|pairing| pairing.colliders <= now[0].colliders),
        ];
        depth_m(now) > depth_m(&before[from..to]) + plan.reach.margin_m / 2.0
    })
}

fn depth_m(pairings: &[Pairing]) -> f32 {
    let touches = pairings.iter().flat_map(|pairing| &pairing.patch.touches);
    touches.map(|touch| -touch.gap_m).fold(0.0, f32::max)
}

fn has_strayed(state: &WorldParts, layout: &Layout, plan: &Plan, row: usize) -> bool {
    let (body, before) = (&state.bodies[row], plan.starts[row].motion.velocity);
    if !body.is_dynamic() || layout.roles[row].is_balanced_wheel {
        return false;
    }
    let gyration_m = (body.mass.principal_inertia().max_element() * body.mass.inv_mass).sqrt();
    let change_mps = body.velocity.linear_mps.distance(before.linear_mps)
        + 2.0 * gyration_m * body.velocity.angular_rad_s.distance(before.angular_rad_s);
    change_mps * plan.span.seconds > plan.reach.margin_m
}
