//! Where each body is expected to go in a sub-step of length `T`, if nothing acts on it:
//!
//! ```text
//! shift = v T      turn = (ω − hidden spin) T
//! ```
//!
//! A turn that leaves a body looking the same is hidden: all of a free ball's, and a round wheel's
//! about its axle. Such a body has the same contacts, at the same cost, at any spin.

use super::layout::Layout;
use crate::collide::Motion;
use crate::{BodyMotion, Vec3, WorldParts};

/// A body as a sub-step starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) motion: BodyMotion,
    /// For a wheel, its [roundness](super::tread::Tread::roundness) and its
    /// [drag](super::tread::Tread::drag_m).
    pub(super) roundness: f32,
    pub(super) drag_m: f32,
}

/// Each body's start and motion, by row.
pub(super) fn predict(
    state: &WorldParts,
    layout: &Layout,
    seconds: f32,
) -> (Vec<Start>, Vec<Motion>) {
    let still = state.bodies.iter().map(|(_, body)| Start {
        motion: body.motion(),
        roundness: 0.0,
        drag_m: 0.0,
    });
    let (mut starts, mut motions) =
        (Vec::from_iter(still), vec![Motion::STILL; state.bodies.len()]);
    let gravity_mps2 = state.settings.gravity_mps2.length();
    for &row in &layout.movers {
        let (body, start) = (&state.bodies[row], &mut starts[row]);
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
    (starts, motions)
}
