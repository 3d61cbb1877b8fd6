//! Where rain and snow can land: a grid over the track, as seen from the sky.

use physics_core::{Vec3, World};

use crate::Error;
use crate::setup::Setup;

/// Along each side.
pub(super) const CELLS: u32 = 64;
/// A drop falls from this far above the track's bounds, to as far below them.
const MARGIN_M: f32 = 1.0;

/// The first ground under the middle of a cell, and its normal. That never changes, and few cells
/// are ever asked for, so none is stored.
pub(super) fn surface(
    setup: &Setup,
    world: &World,
    [column, row]: [u32; 2],
) -> Result<Option<(Vec3, Vec3)>, Error> {
    let (bounds, down) = (setup.def.track.bounds(), setup.def.track.course().gravity.down());
    let across = if down.x.abs() < 0.9 { Vec3::X } else { Vec3::Z };
    let across = across.reject_from_normalized(down).normalize();
    let reach = |axis: Vec3| axis * bounds.half_extents().dot(axis.abs());
    let share = |cell: u32| (2 * cell + 1) as f32 / CELLS as f32 - 1.0;
    let middle =
        bounds.center() + reach(across) * share(column) + reach(down.cross(across)) * share(row);

    let half_way = reach(down) + down * MARGIN_M;
    let is_ground = |id, _: &_| setup.scenery.solid(id).is_some_and(|solid| solid.is_ground);
    let hit = world.cast_ray(middle - half_way, middle + half_way, is_ground)?;
    Ok(hit.filter(|hit| hit.normal.is_normalized()).map(|hit| {
        let depth_m = hit.point.dot(down);
        (hit.point + down * ((depth_m * 1e3).round() / 1e3 - depth_m), hit.normal)
    }))
}
