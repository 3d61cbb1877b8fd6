//! The limits on input, and the checks that enforce them.

use crate::{Error, Pose, Vec3};

/// How far from the origin anything may be. A dynamic body that gets this far stops, and touches
/// nothing until it is moved back.
pub const MAX_COORDINATE_M: f32 = 1e6;
/// The fastest that a body may move. Faster input is refused, and the solver stops here.
pub const MAX_SPEED_MPS: f32 = 1e3;
/// The fastest that a body may spin. Faster input is refused, and the solver stops here.
pub const MAX_SPIN_RAD_S: f32 = 2e4;

/// Bounds forces, torques and impulses, so that their squares stay finite.
pub(crate) const MAX_LOAD: f32 = 1e15;

/// Lets through rotations that were typed to four digits, or composed without renormalising.
const UNIT_TOLERANCE: f32 = 1e-3;

pub(crate) fn range(what: &'static str, value: f32, min: f32, max: f32) -> Result<(), Error> {
    if !value.is_finite() {
        Err(Error::NotFinite { what })
    } else if value < min || value > max {
        Err(Error::OutOfRange { what, value, min, max })
    } else {
        Ok(())
    }
}

pub(crate) fn length(what: &'static str, vector: Vec3, max: f32) -> Result<(), Error> {
    if !vector.is_finite() {
        return Err(Error::NotFinite { what });
    }
    range(what, vector.as_dvec3().length().min(f32::MAX.into()) as f32, 0.0, max)
}

pub(crate) fn point(what: &'static str, point: Vec3) -> Result<(), Error> {
    point.to_array().iter().try_for_each(|&x| range(what, x, -MAX_COORDINATE_M, MAX_COORDINATE_M))
}

pub(crate) fn unit(what: &'static str, length: f32) -> Result<(), Error> {
    range(what, length, 1.0 - UNIT_TOLERANCE, 1.0 + UNIT_TOLERANCE)
}

pub(crate) fn pose(pose: &Pose) -> Result<(), Error> {
    point("a position", pose.translation)?;
    unit("a rotation's length", pose.rotation.length())
}

/// Checks a caller's pose, and takes the slack out of its rotation.
pub(crate) fn normalised(given: Pose) -> Result<Pose, Error> {
    pose(&given)?;
    Ok(Pose::from_parts(given.translation, given.rotation.normalize()))
}
