//! Where each body is expected to go in a sub-step of length `T`, if nothing acts on it:
//!
//! ```text
//! shift = v T      turn = (ω − hidden spin) T
//! ```
//!
//! A turn that leaves a body looking the same is hidden: all of a free ball's, and a round wheel's
//! about its axle. Such a body has the same contacts, at the same cost, at any spin.

use super::layout::{Layout, Scope};
use crate::collide::Motion;
use crate::{BodyMotion, Vec3, Velocity, WorldParts};

/// A body as a sub-step starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) motion: BodyMotion,
    /// For a wheel, its [roundness](super::tread::Tread::roundness) and its
    /// [drag](super::tread::Tread::drag_m).
    pub(super) roundness: f32,
    pub(super) drag_m: f32,
}

impl Start {
    const GROUND: Self = Self {
        motion: BodyMotion {
            centre_of_mass: Vec3::ZERO,
            velocity: Velocity { linear_mps: Vec3::ZERO, angular_rad_s: Vec3::ZERO },
        },
        roundness: 0.0,
        drag_m: 0.0,
    };
}

/// Finds the start and the motion of each body of a scope, and of the ground, by row.
pub(super) fn predict(
    state: &WorldParts,
    (layout, scope): (&Layout, &Scope),
    seconds: f32,
    starts: &mut Vec<Start>,
    motions: &mut Vec<Motion>,
) {
    starts.resize(layout.roles.len(), Start::GROUND);
    motions.resize(layout.roles.len(), Motion::STILL);
    (starts[layout.ground()], motions[layout.ground()]) = (Start::GROUND, Motion::STILL);
    let gravity_mps2 = state.settings.gravity_mps2.length();
    for &row in &scope.movers {
        let (body, start) = (&state.bodies[row], &mut starts[row]);
        *start = Start { motion: body.motion(), ..Start::GROUND };
        let (linear_mps, mut visible_rad_s) =
            (body.velocity.linear_mps, body.velocity.angular_rad_s);
        if let Some(tread) = layout.tread(row) {
            // A roller that flies along idle is spun up the moment that it touches.
            let axle = body.pose.rotation * Vec3::X;
            let (spin_rad_s, travel_mps) =
                (visible_rad_s.dot(axle), linear_mps.cross(axle).length());
            let speed_mps = travel_mps.max(spin_rad_s.abs() * tread.radius_m);
            (start.roundness, start.drag_m) =
                (tread.roundness(speed_mps, gravity_mps2), tread.drag_m(speed_mps, gravity_mps2));
            if start.roundness == 1.0 {
                visible_rad_s -= axle * spin_rad_s;
            }
        } else if layout.roles[row].is_free_ball {
            visible_rad_s = Vec3::ZERO;
        }
        motions[row] =
            Motion::new(start.motion.centre_of_mass, linear_mps * seconds, visible_rad_s * seconds);
    }
}
