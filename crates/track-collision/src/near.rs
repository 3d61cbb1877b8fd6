//! Finds the boxes that a triangle touches, within a budget.

use std::cell::Cell;

use physics_core::glam::DVec3;
use physics_core::parry3d::bounding_volume::{Aabb, BoundingVolume};
use physics_core::parry3d::partitioning::Bvh;

use crate::options::check_count;
use crate::{Error, mesh};

/// A real mesh has a few finds for each triangle. Thousands of triangles on one spot have
/// thousands each, and would take hours.
const FINDS_PER_TRIANGLE: u64 = 64;
const SPARE_FINDS: u64 = 4_000_000;
/// Among slivers a search can look at countless boxes and find none, so this many count as a find.
const LOOKS_PER_FIND: u64 = 6;

/// Counts what the searches of one pass have found.
pub(crate) struct Searches {
    found: Cell<u64>,
    limit: u64,
}

impl Searches {
    pub(crate) fn among(triangles: usize) -> Self {
        Self { found: Cell::new(0), limit: SPARE_FINDS + FINDS_PER_TRIANGLE * triangles as u64 }
    }

    /// Adds the leaves within `margin_m` of a triangle to a list. A long triangle that lies aslant
    /// fills little of its own box, so its plane and edges are tested too.
    pub(crate) fn find(
        &self,
        tree: &Bvh,
        triangle: [DVec3; 3],
        margin_m: f64,
        list: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let (bounds, before) = (mesh::bounds(triangle, margin_m), list.len());
        let planes = std::cell::LazyCell::new(|| {
            let ([a, b, c], normal) = (mesh::edges(triangle), mesh::normal(triangle));
            [a, b, c, (triangle[0], normal), (triangle[0], -normal)]
        });
        let looks = Cell::new(0);
        let touches = |other: Aabb| {
            looks.set(looks.get() + 1);
            let (centre, half) = (other.center().as_dvec3(), other.half_extents().as_dvec3());
            let reaches = |&(origin, outward): &(DVec3, DVec3)| {
                (centre - origin).dot(outward)
                    <= half.dot(outward.abs()) + margin_m + mesh::rounding_m([centre.abs() + half])
            };
            other.intersects(&bounds) && planes.iter().all(reaches)
        };
        list.extend(tree.leaves(|node| touches(node.aabb())));
        let finds = (looks.get() / LOOKS_PER_FIND).max((list.len() - before) as u64);
        self.found.set(self.found.get() + finds);
        check_count("overlaps between triangles", self.found.get(), self.limit)
    }
}
