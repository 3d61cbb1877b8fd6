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

use super::batch::Batch;
use crate::lanes::{LANES, f32x4, is_set, lesser};

/// In length units a second: how fast any body may be moved.
const MAX_SPEED: f32 = 2.0;
/// In length units: the most that it may be moved at once. All that it could meet is this near.
const MAX_SHIFT: f32 = 0.02;
const MAX_TURN_RAD: f32 = 0.2;
/// The errors that a joint may keep, in length units and in radians.
const JOINT_ERROR: f32 = 1e-5;
const JOINT_ERROR_RAD: f32 = 1e-4;

/// Call it once in a sub-step of this length.
pub(super) fn separate(batch: &mut Batch, seconds: f32) {
    let Batch { bodies, contacts, joints, now, trial, passes, unit_m, resting_m, .. } = batch;
    let errs = joints.mend(bodies, [JOINT_ERROR * *unit_m, JOINT_ERROR_RAD]);
    let overlapping = contacts
        .statuses
        .iter()
        .fold(f32x4::ZERO, |any, status| any | status.gap_m.simd_lt(-2.0 * *resting_m));
    let islands =
        passes.gather(std::array::from_fn(|lane| is_set(overlapping, lane) || errs[lane]));
    if !islands.contains(&true) {
        return;
    }
    // What cannot be undone at once is not asked for, or a deep overlap would crowd out the rest.
    let most_m = (MAX_SPEED * seconds).min(MAX_SHIFT) * *unit_m;
    for status in &mut contacts.statuses {
        status.least_speed = lesser(-status.gap_m - *resting_m, f32x4::splat(most_m));
    }
    bodies.struts.allow_travel(1.0);
    joints.factor(bodies, islands);
    trial.zero_like(now);
    joints.warm_start(bodies, trial, islands, 0.0);
    batch.solve_trial(islands, seconds);

    let (Batch { bodies, trial, .. }, mut shares) = (batch, [1.0_f32; LANES]);
    for ((rigid, shift), turn) in bodies.rigids.iter().zip(&trial.linear).zip(&trial.angular) {
        shares[rigid.lane] = shares[rigid.lane]
            .min(most_m / shift.get().length())
            .min(MAX_TURN_RAD / turn.get().length());
    }
    bodies.displace(trial, shares);
}
