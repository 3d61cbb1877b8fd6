//! Steadies light links that are pulled hard.
//!
//! A link that is pulled by `F` on arms `r` swings at `√(Σ F r / I)`, which under a heavy load is too
//! fast for an iteration of `h` to follow. It then gets the inertia that it lacks, `h² Σ F r − I`, which
//! slows only that swing (Andrews, Teichmann and Kry's geometric stiffness).

use super::Joints;
use super::forest::Edge;
use crate::lanes::LANES;
use crate::step::solver::bodies::Bodies;
use crate::step::solver::unknowns::{ByLane, Unknowns, positive};

/// Of the added inertia, in each iteration. At a quarter, a zigzag between neighbours stops at once.
const CALMED_SHARE: f32 = 0.25;

impl Joints {
    /// Finds the inertia that each body's joints need of it, for iterations of this length.
    pub(in crate::step::solver) fn find_needs(&mut self, bodies: &Bodies, seconds: f32) {
        self.needs.clear();
        if self.is_empty() {
            return;
        }
        self.needs.resize(bodies.rigids.len(), 0.0);
        for (joint, load) in self.list.iter().zip(&self.loads) {
            for (bodies, arm_m) in joint.bodies.iter().zip(joint.arms_m) {
                let needs = (arm_m * load.force_n * (seconds * seconds)).to_array();
                bodies
                    .iter()
                    .zip(needs)
                    .take(load.lanes)
                    .for_each(|(body, need)| self.needs[body.0] += need);
            }
        }
    }

    /// Gives that inertia to the bodies of some islands.
    pub(in crate::step::solver) fn steady(&self, bodies: &mut Bodies, islands: ByLane<bool>) {
        for (rigid, need) in bodies.rigids.iter_mut().zip(&self.needs) {
            if islands[rigid.lane] && rigid.is_dynamic() {
                rigid.steadying = positive(need - rigid.moments.min_element());
            }
        }
    }

    /// Those of the islands in which a body needs twice the inertia that it has.
    pub(in crate::step::solver) fn unsteady(
        &self,
        bodies: &Bodies,
        islands: ByLane<bool>,
    ) -> ByLane<bool> {
        let mut lacking = [false; LANES];
        for (rigid, &need) in bodies.rigids.iter().zip(&self.needs) {
            if need > 2.0 * (rigid.moments.min_element() + rigid.steadying) && rigid.is_dynamic() {
                lacking[rigid.lane] = islands[rigid.lane];
            }
        }
        lacking
    }

    /// Damps the bending between two steadied links. Their inertia changes with the load, which would
    /// otherwise pump that bending up.
    pub(in crate::step::solver) fn calm(
        &self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
    ) {
        for Edge { ends: [a, b], .. } in
            self.forest.edges.iter().filter(|edge| islands[edge.island])
        {
            let (first, second) = (&bodies.rigids[a.0], &bodies.rigids[b.0]);
            if first.steadying > 0.0 && second.steadying > 0.0 {
                let inertia = CALMED_SHARE * first.steadying.min(second.steadying);
                let impulse = (now.angular[b.0] - now.angular[a.0]).get() * inertia;
                now.angular[a.0] += first.inverse_inertia * impulse;
                now.angular[b.0] -= second.inverse_inertia * impulse;
            }
        }
    }
}
