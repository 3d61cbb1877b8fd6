//! The start grid: cars stand abreast, in order of slot from the left.

use physics_core::Pose;
use track_collision::{LANE_PITCH_M, RoutePoint};

use crate::error::Error;
use crate::limits::MAX_CARS;

/// So that each car starts in the middle of a lane.
const CELL_WIDTH_M: f32 = LANE_PITCH_M as f32;
/// Cars drop onto the road from this height.
pub(crate) const LIFT_M: f32 = 0.05;

/// Each car's pose, by slot.
pub(crate) fn poses(start: &RoutePoint, cars: usize) -> Result<Vec<Pose>, Error> {
    if !(1..=MAX_CARS).contains(&cars) {
        return Err(Error::CarCount(cars));
    }
    let (needed_m, width_m) = (cars as f32 * CELL_WIDTH_M, start.width_m);
    // In whole micrometres, so that rounding cannot refuse an exact fit.
    if (needed_m * 1e6).round() > (width_m * 1e6).round() {
        return Err(Error::GridTooNarrow { cars, needed_m, width_m });
    }
    let rotation = start.pose().rotation;
    let pose = |slot: usize| {
        let across_m = (slot as f32 - (cars - 1) as f32 / 2.0) * CELL_WIDTH_M;
        Pose::from_parts(start.position + start.right() * across_m + start.up * LIFT_M, rotation)
    };
    Ok((0..cars).map(pose).collect())
}
