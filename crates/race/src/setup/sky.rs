//! Where rain and snow can land: a grid over the track, as seen from the sky.

use physics_core::parry3d::bounding_volume::Aabb;
use physics_core::{Frame, Vec3, World};
use sha2::{Digest as _, Sha256};
use track_collision::Track;

use super::Scenery;
use crate::error::Error;

/// Along each side.
const CELLS: u32 = 64;
/// A drop falls from this far above the track's bounds, to as far below them.
const MARGIN_M: f32 = 1.0;
/// If this many cells are all empty, the patch is lost.
const ATTEMPTS: u32 = 8;

/// Decides where a race's patches fall.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Seed(u32);

impl Seed {
    fn new(match_id: &str, round_index: u32, track_digest: &str) -> Self {
        Self(words(format!("{match_id}\0{round_index}\0{track_digest}").as_bytes())[0])
    }

    fn cell(self, ordinal: u32, frame: Frame, attempt: u32) -> [u32; 2] {
        words([self.0, ordinal, frame.0, attempt].map(u32::to_le_bytes).as_flattened())
            .map(|word| word % CELLS)
    }
}

/// The start of a SHA-256.
fn words(bytes: &[u8]) -> [u32; 2] {
    let hash = Sha256::digest(bytes);
    [0, 1].map(|at| u32::from_le_bytes(hash.as_chunks().0[at]))
}

/// Drops rain and snow on one track, in one round.
#[derive(Debug, Clone)]
pub(crate) struct Sky {
    seed: Seed,
    bounds: Aabb,
    down: Vec3,
}

impl Sky {
    pub(crate) fn new(track: &Track, match_id: &str, round_index: u32) -> Self {
        let seed = Seed::new(match_id, round_index, &track.manifest().id().digest.to_string());
        Self { seed, bounds: track.bounds(), down: track.course().gravity.down() }
    }

    /// Where the patch with this id lands, if it finds ground, and the normal there.
    pub(crate) fn landing(
        &self,
        scenery: &Scenery,
        world: &World,
        id: u32,
        now: Frame,
    ) -> Result<Option<(Vec3, Vec3)>, Error> {
        let cells = (0..ATTEMPTS).map(|attempt| self.seed.cell(id, now, attempt));
        cells.filter_map(|cell| self.surface(scenery, world, cell).transpose()).next().transpose()
    }

    /// The first ground under the middle of a cell, and its normal. That never changes, and few cells
    /// are ever asked for, so none is stored.
    fn surface(
        &self,
        scenery: &Scenery,
        world: &World,
        [column, row]: [u32; 2],
    ) -> Result<Option<(Vec3, Vec3)>, Error> {
        let Self { bounds, down, .. } = *self;
        let across = if down.x.abs() < 0.9 { Vec3::X } else { Vec3::Z };
        let across = across.reject_from_normalized(down).normalize();
        let reach = |axis: Vec3| axis * bounds.half_extents().dot(axis.abs());
        let share = |cell: u32| (2 * cell + 1) as f32 / CELLS as f32 - 1.0;
        let middle = bounds.center()
            + reach(across) * share(column)
            + reach(down.cross(across)) * share(row);

        let half_way = reach(down) + down * MARGIN_M;
        let is_ground = |id, _: &_| scenery.solid(id).is_some_and(|solid| solid.is_ground);
        let hit = world.cast_ray(middle - half_way, middle + half_way, is_ground)?;
        Ok(hit.filter(|hit| hit.normal.is_normalized()).map(|hit| {
            let depth_m = hit.point.dot(down);
            (hit.point + down * ((depth_m * 1e3).round() / 1e3 - depth_m), hit.normal)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_and_its_first_cell_match_their_worked_figures() {
        let seed = Seed::new("m1", 0, "abc");
        assert_eq!((seed, seed.cell(0, Frame(0), 0)), (Seed(1_233_906_190), [63, 55]));
    }
}
