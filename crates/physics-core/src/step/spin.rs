//! Split spin: a round body's spin is kept from the solver, and shown to it as a moving surface.
//!
//! Rapier carries a contact's anchor round with the body. A wheel that turns radians in a sub-step
//! would seem to leave the ground, and then sink and stall. Held still, with its tread running
//! like a belt, it has the same contacts at any speed. Friction and motors change the spin as ever.

use glam::Mat3;

use super::axle::twist;
use super::inertia::{Lump, inertia_of};
use super::layout::{Layout, Symmetry};
use crate::{Body, BodyMotion, Pose, Quat, Vec3, WorldParts};

/// A body as a sub-step starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// With its whole spin.
    pub(super) motion: BodyMotion,
    /// The part of that spin which the solver does not see.
    pub(super) hidden_rad_s: Vec3,
    /// The pose that the solver sees. A round wheel is turned back into line with its mount,
    /// since a joint's loads from the last sub-step are only valid at the same angle.
    pub(super) pose: Pose,
    /// What was turned back, in the body's frame.
    twist: Quat,
}

impl Start {
    pub(super) fn visible_rad_s(&self) -> Vec3 {
        self.motion.velocity.angular_rad_s - self.hidden_rad_s
    }

    /// How the hidden spin moves the surface at a world point.
    pub(super) fn surface_velocity(&self, point: Vec3) -> Vec3 {
        self.hidden_rad_s.cross(point - self.motion.centre_of_mass)
    }

    /// Gives a body that the solver has just moved its hidden spin back.
    pub(super) fn rejoin(&self, body: &mut Body, symmetry: Symmetry, seconds: f32) {
        let (spin, turn) = match symmetry {
            Symmetry::None => return,
            Symmetry::Axle => {
                let speed = self.hidden_rad_s.dot(self.pose.rotation * Vec3::X);
                let turn = self.twist * Quat::from_rotation_x(speed * seconds);
                (body.pose.rotation * Vec3::X * speed, body.pose.rotation * turn)
            }
            Symmetry::Full => {
                let turn = Quat::from_scaled_axis(self.hidden_rad_s * seconds);
                (self.hidden_rad_s, turn * body.pose.rotation)
            }
        };
        let centre = body.mass.local_com;
        body.pose.translation += body.pose.rotation * centre - turn * centre;
        body.pose.rotation = turn;
        body.velocity.angular_rad_s += spin;
    }
}

/// Splits every body, by row.
pub(super) fn split(state: &WorldParts, layout: &Layout) -> Vec<Start> {
    let bodies = state.bodies.iter().zip(&layout.roles).enumerate();
    let starts = bodies.map(|(row, ((_, body), role))| {
        let (motion, pose) = (body.motion(), body.pose);
        let whole = Start { motion, hidden_rad_s: Vec3::ZERO, pose, twist: Quat::IDENTITY };
        let spin = body.velocity.angular_rad_s;
        match (role.symmetry, role.axle) {
            _ if !layout.has(row) => whole,
            (Symmetry::Full, _) => Start { hidden_rad_s: spin, ..whole },
            (Symmetry::Axle, Some(axle)) => {
                let mount = state.joints[axle.joint].def.frames[0].rotation;
                let twist =
                    twist(state.bodies[axle.bodies[0]].pose.rotation * mount, pose.rotation);
                let pose = Pose::from_parts(pose.translation, pose.rotation * twist.inverse());
                let hidden_rad_s = spin.project_onto_normalized(pose.rotation * Vec3::X);
                Start { motion, hidden_rad_s, pose, twist }
            }
            _ => whole,
        }
    });
    starts.collect()
}

/// By row, the torque with which a carrier's spinning wheels resist its turning. The solver cannot
/// find this, as it does not see their spin.
pub(super) fn gyroscopic_torques(
    state: &WorldParts,
    layout: &Layout,
    starts: &[Start],
    seconds: f32,
) -> Vec<Vec3> {
    let mut torques = vec![Vec3::ZERO; starts.len()];
    for rig in layout.rigs().filter(|rig| rig.len() > 1) {
        let hidden =
            rig[1..].iter().map(|&row| inertia_of(&state.bodies[row]) * starts[row].hidden_rad_s);
        let (momentum, carrier) = (hidden.sum::<Vec3>(), &state.bodies[rig[0]]);
        // The torque is L × ω at the middle of the sub-step. Taken at the start, it would feed
        // the wobble of a car in flight.
        let half_step = Lump::of(state, rig).inverse_inertia * (seconds / 2.0);
        let spin = carrier.velocity.angular_rad_s + half_step * carrier.torque_nm;
        let [x, y, z] = Vec3::AXES.map(|axis| axis - momentum.cross(half_step * axis));
        torques[rig[0]] = Mat3::from_cols(x, y, z).inverse() * momentum.cross(spin);
    }
    torques
}
