//! The start grid: cars stand abreast, in order of slot from the left. Where the road is too narrow
//! for that they stand in rows, with the last on the line.

use physics_core::Pose;
use track_collision::{LANE_PITCH_M, Route};

use crate::error::Error;
use crate::limits::MAX_CARS;

/// So that each car starts in the middle of a lane.
const CELL_WIDTH_M: f32 = LANE_PITCH_M as f32;
/// The longest car, and a gap.
const ROW_PITCH_UM: i64 = 300_000;
/// Cars drop onto the road from this height.
pub(crate) const LIFT_M: f32 = 0.05;

/// Each car's pose, by slot.
pub(super) fn poses(route: &Route, cars: usize) -> Result<Vec<Pose>, Error> {
    if !(1..=MAX_CARS).contains(&cars) {
        return Err(Error::CarCount(cars));
    }
    let fewest = cars.min(2);
    (fewest..=cars).rev().find_map(|abreast| rows(route, cars, abreast)).ok_or(
        Error::GridTooNarrow {
            cars,
            needed_m: fewest as f32 * CELL_WIDTH_M,
            width_m: route.start().width_m,
        },
    )
}

/// None if the route is too narrow for so many abreast, or too short for their rows.
fn rows(route: &Route, cars: usize, abreast: usize) -> Option<Vec<Pose>> {
    let pose = |slot: usize| {
        let ahead_um = ((cars - 1) / abreast - slot / abreast) as i64 * ROW_PITCH_UM;
        let line = if ahead_um == 0 { *route.start() } else { route.point_at(ahead_um) };
        // In whole micrometres, so that rounding cannot refuse an exact fit.
        let fits = (abreast as f32 * CELL_WIDTH_M * 1e6).round() <= (line.width_m * 1e6).round();
        let across_m = ((slot % abreast) as f32 - (abreast - 1) as f32 / 2.0) * CELL_WIDTH_M;
        let position = line.position + line.right() * across_m + line.up * LIFT_M;
        (fits && ahead_um < route.length_um())
            .then(|| Pose::from_parts(position, line.pose().rotation))
    };
    (0..cars).map(pose).collect()
}
