//! Triangle meshes in canonical form: the same triangles, in any order, give the same bytes.

use physics_core::Vec3;
use physics_core::glam::DVec3;
use physics_core::parry3d::bounding_volume::Aabb;
use shape_registry::weld::{rotated, weld};

/// Positions that round to the same micrometre are one vertex.
const WELDS_PER_M: f64 = 1e6;
/// A face steeper than 60° is a wall.
const WALL_NORMAL_Y: f64 = 0.5;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The canonical form: welded vertices in order of position, and each distinct triangle once,
    /// starting at its least index, in order. Triangles without an area are dropped.
    pub(crate) fn canonical(&self) -> Self {
        let mut welded = self.welded();
        let triangles = std::mem::take(&mut welded.triangles).into_iter();
        let mut kept: Vec<_> =
            triangles.map(rotated).filter(|&t| has_area(welded.corners(t))).collect();
        kept.sort_unstable();
        kept.dedup();
        welded.subset(&kept)
    }

    /// The same triangles in the same order, on welded vertices.
    pub(crate) fn welded(&self) -> Self {
        // Adding 0 turns −0 into 0.
        let positions = Vec::from_iter(self.vertices.iter().map(|&vertex| vertex + 0.0));
        let least = |a: Vec3, b: Vec3| if b.to_array() < a.to_array() { b } else { a };
        let (vertices, numbers) = weld(&positions, |vertex| weld_key(&vertex), least);
        let triangles =
            self.triangles.iter().map(|triangle| triangle.map(|old| numbers[old as usize]));
        Self { vertices, triangles: triangles.collect() }
    }

    /// A mesh of these triangles, with only the vertices that they use, in the same order.
    pub(crate) fn subset(&self, triangles: &[[u32; 3]]) -> Self {
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let renumber = |old: u32| used.partition_point(|&other| other < old) as u32;
        Self {
            triangles: triangles.iter().map(|triangle| triangle.map(renumber)).collect(),
            vertices: used.iter().map(|&old| self.vertices[old as usize]).collect(),
        }
    }

    pub(crate) fn append(&mut self, vertices: &[Vec3], triangles: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend_from_slice(vertices);
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }

    pub(crate) fn corners(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.vertices[index as usize].as_dvec3())
    }

    /// Each triangle's corners.
    pub(crate) fn faces(&self) -> impl ExactSizeIterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|&triangle| self.corners(triangle))
    }

    /// Whether a canonical mesh also holds this triangle facing the other way.
    pub(crate) fn has_reverse(&self, [a, b, c]: [u32; 3]) -> bool {
        self.triangles.binary_search(&[a, c, b]).is_ok()
    }

    /// Each side of each triangle, as its two vertices in order and the triangle's number. They
    /// are sorted, so the triangles on one edge are adjacent.
    pub(crate) fn sides(&self) -> Vec<([u32; 2], u32)> {
        let sides = self.triangles.iter().zip(0..).flat_map(|(&[a, b, c], triangle)| {
            [[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], triangle))
        });
        let mut sides: Vec<_> = sides.collect();
        sides.sort_unstable();
        sides
    }
}

pub(crate) fn weld_key(vertex: &Vec3) -> [i64; 3] {
    vertex.to_array().map(|x| (f64::from(x) * WELDS_PER_M).round() as i64)
}

/// A sliver thinner than rounding has a normal that points anywhere.
pub(crate) fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    let longest_m = a.distance(b).max(b.distance(c)).max(c.distance(a));
    (b - a).cross(c - a).length() > longest_m * (1.0 / WELDS_PER_M + rounding_m([a, b, c]))
}

/// A few times the spacing of `f32`s as large as these points' coordinates.
pub(crate) fn rounding_m(points: impl IntoIterator<Item = DVec3>) -> f64 {
    points.into_iter().map(|point| point.abs().max_element()).fold(0.0, f64::max)
        / f64::from(1 << 22)
}

pub(crate) fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

pub(crate) fn area_m2([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / 2.0
}

/// Of a closed surface. It is negative if that faces inwards.
pub(crate) fn volume_m3(faces: impl Iterator<Item = [DVec3; 3]>) -> f64 {
    faces.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

pub(crate) fn centroid([a, b, c]: [DVec3; 3]) -> DVec3 {
    (a + b + c) / 3.0
}

pub(crate) fn is_steep(corners: [DVec3; 3]) -> bool {
    normal(corners).y.abs() < WALL_NORMAL_Y
}

/// Each edge of a triangle, as its start and the way straight out of it in the triangle's plane.
pub(crate) fn edges(corners: [DVec3; 3]) -> [(DVec3, DVec3); 3] {
    let face = normal(corners);
    [0, 1, 2].map(|at| {
        (corners[at], (corners[(at + 1) % 3] - corners[at]).cross(face).normalize_or_zero())
    })
}

/// A box around some points, and a margin.
pub(crate) fn bounds<const N: usize>(points: [DVec3; N], margin_m: f64) -> Aabb {
    let (low, high) =
        points.iter().fold((DVec3::MAX, DVec3::MIN), |(l, h), &p| (l.min(p), h.max(p)));
    let margin_m = margin_m + rounding_m([low, high]);
    Aabb::new((low - margin_m).as_vec3(), (high + margin_m).as_vec3())
}
