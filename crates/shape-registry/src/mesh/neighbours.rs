//! Finds the regions of a part that a watertight one could enclose something of.

use glam::DVec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::{Mesh, MeshError};

/// A few seconds' work.
const MAX_TESTS: u64 = 20_000_000;

/// Refuses regions that overlap too much for [`exposed_areas`](crate::exposed_areas) to finish in
/// seconds. That tests each triangle against each watertight region whose bounds meet its own
/// region's, and the limit is 20,000,000 such tests.
pub fn check_overlap(regions: &[Mesh]) -> Result<(), MeshError> {
    let neighbours = Neighbours::new(regions);
    let pairs = neighbours.shells().flat_map(|shell| neighbours.of(shell));
    let mut tests = pairs.map(|region| regions[region].triangles.len() as u64);
    let left = tests.try_fold(MAX_TESTS, u64::checked_sub);
    left.map(drop).ok_or(MeshError::TooMuchOverlap { limit: MAX_TESTS })
}

pub(super) struct Neighbours<'a> {
    regions: &'a [Mesh],
    boxes: Vec<Aabb>,
    tree: Bvh,
}

impl<'a> Neighbours<'a> {
    pub(super) fn new(regions: &'a [Mesh]) -> Self {
        // Rounding keeps the order of two numbers, so boxes that met still do.
        let round = |corner: DVec3| corner.as_vec3().to_array().into();
        let boxes =
            regions.iter().map(|mesh| Aabb::new(round(mesh.bounds.low), round(mesh.bounds.high)));
        let boxes = Vec::from_iter(boxes);
        Self { regions, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), boxes }
    }

    /// The watertight regions, in order.
    pub(super) fn shells(&self) -> impl Iterator<Item = usize> {
        (0..self.regions.len()).filter(|&at| self.regions[at].is_watertight())
    }

    /// The other regions whose bounds meet its own, in no order.
    pub(super) fn of(&self, shell: usize) -> impl Iterator<Item = usize> {
        let near = self.tree.intersect_aabb(&self.boxes[shell]).map(|at| at as usize);
        near.filter(move |&at| {
            at != shell && self.regions[shell].bounds.meets(&self.regions[at].bounds)
        })
    }
}
