//! One triangle of a mesh, with all that a search for contacts needs of it worked out.
//!
//! It is four planes, side by side in SIMD lanes: one through each edge, square to the face, and then
//! the face's own.

use parry3d::bounding_volume::Aabb;

use crate::lanes::{Vec3x4, extend, f32x4};
use crate::{Pose, Vec3};

/// A normal that passes the limit at an edge by under a degree is put down to rounding, and turned back.
const LEAN_TOLERANCE: f32 = 0.02;
/// Within this of the face's normal, a contact is on the face.
const ON_FACE_COSINE: f32 = 0.9999;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Facet {
    /// A point on each plane. Each edge's is the corner at which it starts.
    points: Vec3x4,
    /// Each edge's points straight out of it.
    normals: Vec3x4,
    /// By edge: the sine of half the angle by which a contact may lean over it.
    half_leans: f32x4,
    /// By edge: one over the distance to the opposite corner.
    per_heights_m: f32x4,
}

/// Some of a facet's edges, as one bit each.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Edges(u32);

impl Edges {
    /// Those whose lanes of a comparison are true.
    #[inline(always)]
    pub(crate) fn of(mask: f32x4) -> Self {
        Self(mask.to_bitmask() & 0b111)
    }

    pub(crate) fn any(self) -> bool {
        self.0 != 0
    }

    pub(crate) fn has(self, edge: usize) -> bool {
        self.0 >> edge & 1 == 1
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Facet {
    pub(super) fn new([a, b, c]: [Vec3; 3], edge_normals: &[Vec3; 3]) -> Self {
        let (sides, across) = ([b - a, c - b, a - c], (b - a).cross(c - a));
        let twice_area = across.length();
        let (normal, lengths_m) = (across / twice_area, Vec3::from(sides.map(Vec3::length)));
        let outward = [0, 1, 2].map(|edge| sides[edge].cross(normal) / lengths_m[edge]);
        let half_leans =
            [0, 1, 2].map(|edge| edge_normals[edge].dot(outward[edge]).clamp(0.0, 1.0));
        Self {
            points: Vec3x4::new([a, b, c, a]),
            normals: Vec3x4::new([outward[0], outward[1], outward[2], normal]),
            half_leans: extend(half_leans.into(), 0.0),
            per_heights_m: extend(lengths_m / twice_area, 0.0),
        }
    }

    pub(crate) fn transform(&mut self, pose: &Pose) {
        self.points = Vec3x4::new([0, 1, 2, 3].map(|at| pose * self.points.lane(at)));
        self.normals = Vec3x4::new([0, 1, 2, 3].map(|at| pose.rotation * self.normals.lane(at)));
    }

    #[inline(always)]
    pub(crate) fn corners(&self) -> [Vec3; 3] {
        [self.points.lane(0), self.points.lane(1), self.points.lane(2)]
    }

    #[inline(always)]
    pub(crate) fn normal(&self) -> Vec3 {
        self.normals.lane(3)
    }

    /// Straight out of an edge, in the face's plane.
    pub(crate) fn outward(&self, edge: usize) -> Vec3 {
        self.normals.lane(edge)
    }

    #[inline(always)]
    pub(crate) fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners();
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    /// How far a point is outside each edge, and in front of the face.
    #[inline(always)]
    pub(crate) fn distances(&self, point: Vec3) -> f32x4 {
        self.normals.dot(Vec3x4::splat(point) - self.points)
    }

    /// How much a movement adds to each of those.
    #[inline(always)]
    pub(crate) fn rates(&self, movement: Vec3) -> f32x4 {
        self.normals.project(movement)
    }

    /// The ridges that could stand more than `slop_m` into a shape of this size whose corners rest on
    /// the faces around them. Under a large shape, many small ridges add up.
    #[inline(always)]
    pub(crate) fn sharp_for(&self, radius_m: f32, slop_m: f32) -> Edges {
        let ridges = (self.per_heights_m * radius_m).fast_max(f32x4::ONE);
        Edges::of((self.half_leans * (2.0 * radius_m) * ridges).simd_gt(slop_m.min(0.1 * radius_m)))
    }

    /// Refuses a contact normal that leans further over an edge than the edge allows. The
    /// neighbour across that edge is in the way, and gives the true contact.
    pub(crate) fn vet(&self, normal: Vec3) -> Option<Vec3> {
        let [leans @ .., up] = self.rates(normal).to_array();
        if up.abs() > ON_FACE_COSINE {
            return (up > 0.0).then_some(self.normal());
        }
        let edge = (0..3).max_by(|&a, &b| leans[a].total_cmp(&leans[b]))?;
        let half = self.half_leans.as_array()[edge];
        let (sine, cosine) = (2.0 * half * (1.0 - half * half).sqrt(), 1.0 - 2.0 * half * half);
        let onward = self.outward(edge) * cosine - self.normal() * sine;
        match normal.dot(onward) {
            ..=0.0 => Some(normal),
            excess @ ..=LEAN_TOLERANCE => Some((normal - onward * excess).normalize()),
            _ => None,
        }
    }
}
