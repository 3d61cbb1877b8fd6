//! Removes overlaps and the errors of joints by moving the bodies, which gives them no speed.
//!
//! It solves the same rows for a displacement `Δx` in place of a velocity, with no friction or motors:
//!
//! ```text
//! contacts    g + J Δx ≥ −resting
//! joints      error + J Δx = 0
//! ```
//!
//! The rows hold only for small moves, so the whole result is shortened until no body goes far.

use super::island::Island;

/// In length units a second: how fast any body may be moved.
const MAX_SPEED: f32 = 2.0;
/// In length units: the most that it may be moved at once. All that it could meet is this near.
const MAX_SHIFT: f32 = 0.02;
const MAX_TURN_RAD: f32 = 0.2;
/// The errors that a joint may keep, in length units and in radians.
const JOINT_ERROR: f32 = 1e-5;
const JOINT_ERROR_RAD: f32 = 1e-4;

/// Call it once in a sub-step of this length.
pub(super) fn separate(island: &mut Island, seconds: f32) {
    let Island {
        bodies, contacts, joints, now, trial, passes, tolerance, unit_m, resting_m, ..
    } = island;
    let (error_m, error_rad) = joints.mend(bodies);
    let overlaps = contacts.points.iter().any(|point| point.gap_m < -2.0 * *resting_m);
    if !overlaps && error_m < JOINT_ERROR * *unit_m && error_rad < JOINT_ERROR_RAD {
        return;
    }
    // What cannot be undone at once is not asked for, or a deep overlap would crowd out the rest.
    let most_m = (MAX_SPEED * seconds).min(MAX_SHIFT) * *unit_m;
    contacts
        .points
        .iter_mut()
        .for_each(|point| point.least_speed = (-point.gap_m - *resting_m).min(most_m));
    joints.factor(bodies);
    trial.zero_like(now);
    joints.warm_start(bodies, trial);
    passes.converge(trial, tolerance.scaled(seconds), |trial| {
        contacts.solve(trial, false) + joints.solve(bodies, trial)
    });
    let longest = |moves: &[crate::Vec3]| {
        moves.iter().map(|one| one.length()).fold(f32::MIN_POSITIVE, f32::max)
    };
    bodies.displace(
        trial,
        (most_m / longest(&trial.linear)).min(MAX_TURN_RAD / longest(&trial.angular)).min(1.0),
    );
}
