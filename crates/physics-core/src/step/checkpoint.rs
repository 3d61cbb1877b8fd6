//! All that a sub-step changes in place, so that it can be taken back.

use super::layout::{Layout, Scope};
use crate::joint::Wrench;
use crate::{Pose, Vec3, Velocity, WorldParts};

#[derive(Default)]
pub(super) struct Checkpoint {
    /// By mover: its pose, the remainder of its position, and its velocity.
    pub(super) bodies: Vec<(Pose, Vec3, Velocity)>,
    /// By joint: its load, and what it has borne.
    loads: Vec<(Wrench, Option<Wrench>)>,
}

impl Checkpoint {
    pub(super) fn save(&mut self, state: &WorldParts, (layout, scope): (&Layout, &Scope)) {
        let movers = scope.movers.iter().map(|&row| &state.bodies[row]);
        self.bodies.clear();
        self.bodies.extend(movers.map(|body| (body.pose, body.remainder_m, body.velocity)));
        self.loads.clear();
        let joints = scope.joints(layout).map(|link| &state.joints[link.joint]);
        self.loads.extend(joints.map(|joint| (joint.load, joint.borne)));
    }

    pub(super) fn restore(&self, state: &mut WorldParts, (layout, scope): (&Layout, &Scope)) {
        for (&row, &saved) in scope.movers.iter().zip(&self.bodies) {
            let body = &mut state.bodies[row];
            (body.pose, body.remainder_m, body.velocity) = saved;
        }
        for (link, &saved) in scope.joints(layout).zip(&self.loads) {
            let joint = &mut state.joints[link.joint];
            (joint.load, joint.borne) = saved;
        }
    }
}
