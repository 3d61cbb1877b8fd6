//! A mesh in the unit cube, as bytes that do not depend on the order of its vertices.

use std::array::from_fn;

use glam::DVec3;

use crate::geometry::Bounds;
use crate::weld::{reindex, weld};

pub(super) struct Pose {
    /// The rotation's rows, before any mirroring.
    pub(super) axes: [DVec3; 3],
    /// After rotating and mirroring, and before scaling. The vertex mean is at the origin.
    pub(super) bounds: Bounds,
    /// After quantising.
    pub(super) vertex_count: u32,
    /// The vertices and then the triangles, each list after its length.
    pub(super) bytes: Vec<u8>,
}

impl Pose {
    /// Of the four poses that the signs of two axes allow, the one whose bytes sort first.
    pub(super) fn canonical(
        centred: &[DVec3],
        triangles: &[[u32; 3]],
        [x, y]: [DVec3; 2],
        is_mirror: bool,
    ) -> Self {
        let pose = |x: DVec3, y| Self::new(centred, triangles, [x, y, x.cross(y)], is_mirror);
        let [minus_x, minus_y] = [x, y].map(|axis| DVec3::ZERO - axis);
        let others = [(x, minus_y), (minus_x, y), (minus_x, minus_y)].into_iter();
        others
            .map(|(x, y)| pose(x, y))
            .fold(pose(x, y), |best, next| if next.bytes < best.bytes { next } else { best })
    }

    fn new(centred: &[DVec3], triangles: &[[u32; 3]], axes: [DVec3; 3], is_mirror: bool) -> Self {
        let place = |point: DVec3| {
            let [x, y, z] = axes.map(|axis| axis.dot(point));
            DVec3::new(if is_mirror { -x } else { x }, y, z)
        };
        let bounds = Bounds::of(centred.iter().copied().map(place));
        let side = bounds.longest_side();
        let to_grid = |&point| ((place(point) - bounds.low) / side).to_array().map(quantise);
        let grid: Vec<[u16; 3]> = centred.iter().map(to_grid).collect();
        let key = |[x, y, z]: [u16; 3]| u64::from(x) << 32 | u64::from(y) << 16 | u64::from(z);
        let (vertices, new_index) = weld(&grid, key, |first, _| first);
        let triangles = reindex(triangles, &new_index);

        let vertex_count = vertices.len() as u32;
        let mut bytes = Vec::from(vertex_count.to_le_bytes());
        bytes.extend(vertices.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        bytes.extend((triangles.len() as u32).to_le_bytes());
        bytes.extend(triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
        Self { axes, bounds, vertex_count, bytes }
    }

    pub(super) fn extents(&self) -> [u16; 3] {
        (self.bounds.size() / self.bounds.longest_side()).to_array().map(quantise)
    }

    /// Along each axis, how far the vertex mean is from the nearer face of the bounds.
    pub(super) fn barycenter(&self) -> [u16; 3] {
        let Bounds { low, high } = self.bounds;
        from_fn(|axis| quantise(high[axis].min(-low[axis]) / self.bounds.longest_side()))
    }
}

fn quantise(share: f64) -> u16 {
    (share * f64::from(u16::MAX)).round() as u16
}
