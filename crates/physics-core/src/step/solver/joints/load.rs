//! What joints bear: for the next kick to start from, and for the caller to read.

use super::Joints;
use super::joint::Joint;
use super::spatial::Screw;
use super::tree::sign_of;
use crate::check::MAX_LOAD;
use crate::lanes::{Each, LANES, Vec3x4, f32x4, is_set};
use crate::step::solver::bodies::Bodies;
use crate::step::solver::unknowns::{ByLane, Lane, Unknowns};
use crate::{Vec3, WorldParts};

/// Of four joints. Each screw is on the second body, in the first one's frame.
pub(super) struct Load {
    /// Their rows among the world's joints, and how many lanes hold one.
    rows: ByLane<usize>,
    pub(super) lanes: usize,
    /// −1 if the child is their first body, and else 1. A tree's impulses are the child's.
    sign: f32x4,
    /// What a loop's impulse starts from, as a force, since kicks differ in length.
    force: Screw,
    /// In the last solve.
    pub(super) force_n: f32x4,
    /// The impulses of this sub-step so far.
    total: Screw,
}

impl Load {
    /// `side` says which of their two bodies is the child.
    pub(super) fn new(state: &WorldParts, rows: ByLane<usize>, lanes: usize, side: usize) -> Self {
        let [linear, angular] = [0, 3].each(|at| {
            Vec3x4::new(rows.each(|row| Vec3::from_slice(&state.joints[row].load[at..])))
        });
        let (sign, force) = (f32x4::splat(sign_of(side)), Screw { linear, angular });
        Self { rows, lanes, sign, force, force_n: linear.length(), total: Screw::default() }
    }

    /// From a tree's impulse.
    fn in_frame(&self, joint: &Joint, impulse: Screw) -> Screw {
        impulse.map(|part| part.onto(&joint.frame) * self.sign)
    }

    /// Lets its forces act on the bodies, in some lanes and for some time. Returns that as a tree's impulse.
    pub(super) fn apply(
        &self,
        joint: &Joint,
        (lanes, seconds): (f32x4, f32),
        bodies: &Bodies,
        now: &mut Unknowns,
    ) -> Screw {
        let mut impulse =
            (self.force * f32x4::splat(seconds)).map(|part| part.along(&joint.frame) & lanes);
        if joint.form.turns_freely() {
            impulse.angular = Vec3x4::default();
        }
        for (side, own) in joint.bodies.iter().enumerate() {
            let Screw { linear, angular } =
                impulse.impulse_on(joint.arms[side]) * f32x4::splat(sign_of(side));
            for lane in (0..LANES).filter(|&lane| is_set(lanes, lane)) {
                let (body, rigid) = (own[lane].0, &bodies.rigids[own[lane].0]);
                now.linear[body] += rigid.locks.linear(linear.lane(lane) * rigid.inverse_mass);
                now.angular[body] += rigid.inverse_inertia * angular.lane(lane);
            }
        }
        impulse * self.sign
    }
}

impl Joints {
    /// Notes the force that each joint bore in a kick of this length.
    pub(in crate::step::solver) fn note_forces(&mut self, now: &Unknowns, kick_s: f32) {
        for (load, impulse) in self.loads.iter_mut().zip(&now.joints) {
            load.force_n = impulse.linear.length() * kick_s.recip();
        }
    }

    /// Adds the impulses of a kick or a bounce to the joints' totals.
    pub(in crate::step::solver) fn add_totals(&mut self, now: &Unknowns, islands: ByLane<bool>) {
        for bundle in &self.bundles {
            let lanes = bundle.lanes_in(islands);
            for at in bundle.joints.clone() {
                let load = &mut self.loads[at];
                load.total = load.total
                    + load.in_frame(&self.list[at], now.joints[at]).map(|part| part & lanes);
            }
        }
    }

    /// `learn` makes a new force from the old one, an impulse, and the islands that they are in.
    pub(in crate::step::solver) fn learn_forces(
        &mut self,
        now: &Unknowns,
        learn: impl Fn(f32x4, f32x4, ByLane<Lane>) -> f32x4,
    ) {
        for bundle in &self.bundles {
            let learn = |force: Vec3x4, impulse: Vec3x4| Vec3x4 {
                x: learn(force.x, impulse.x, bundle.islands),
                y: learn(force.y, impulse.y, bundle.islands),
                z: learn(force.z, impulse.z, bundle.islands),
            };
            for at in bundle.joints.clone() {
                let load = &mut self.loads[at];
                let Screw { linear, angular } = load.in_frame(&self.list[at], now.joints[at]);
                load.force.linear = learn(load.force.linear, linear);
                load.force.angular = learn(load.force.angular, angular);
            }
        }
    }

    pub(in crate::step::solver) fn store(&self, state: &mut WorldParts) {
        let rate = state.settings.frames_per_second as f32;
        for Load { rows, lanes, force, total, .. } in &self.loads {
            for (lane, &row) in rows.iter().enumerate().take(*lanes) {
                let [force, total] = [force, total].each(|screw| {
                    [screw.linear, screw.angular].each(|part| part.lane(lane).to_array())
                });
                let stored = &mut state.joints[row];
                stored.load.copy_from_slice(force.as_flattened());
                for (borne, total) in stored.borne.iter_mut().flatten().zip(total.as_flattened()) {
                    *borne = (*borne + total * rate).clamp(-MAX_LOAD, MAX_LOAD);
                }
            }
        }
    }
}
