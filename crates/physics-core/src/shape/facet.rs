//! One triangle of a mesh, with all that a search for contacts needs of it worked out.

use parry3d::bounding_volume::Aabb;

use crate::{Pose, Vec3};

/// A normal that passes the limit at an edge by under a degree is put down to rounding, and turned back.
const LEAN_TOLERANCE: f32 = 0.02;
/// Within this of the face's normal, a contact is on the face.
const ON_FACE_COSINE: f32 = 0.9999;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Facet {
    pub(crate) normal: Vec3,
    /// Each starts at the corner of the same number.
    pub(crate) edges: [Edge; 3],
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) start: Vec3,
    /// Straight out of the edge, in the face's plane.
    pub(crate) outward: Vec3,
    /// The sine of half the angle by which a contact may lean over the edge.
    half_lean: f32,
    /// One over the distance to the opposite corner.
    per_height_m: f32,
}

impl Facet {
    pub(super) fn new([a, b, c]: [Vec3; 3], leans: &[Vec3; 3]) -> Self {
        let across = (b - a).cross(c - a);
        let twice_area = across.length();
        let normal = across * twice_area.recip();
        let edges = [
            Edge::new([a, b], normal, leans[0], twice_area),
            Edge::new([b, c], normal, leans[1], twice_area),
            Edge::new([c, a], normal, leans[2], twice_area),
        ];
        Self { normal, edges }
    }

    pub(crate) fn transform(&mut self, pose: &Pose) {
        self.normal = pose.rotation * self.normal;
        for edge in &mut self.edges {
            (edge.start, edge.outward) = (pose * edge.start, pose.rotation * edge.outward);
        }
    }

    pub(crate) fn bounds(&self) -> Aabb {
        let [Edge { start: a, .. }, Edge { start: b, .. }, Edge { start: c, .. }] = self.edges;
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    /// How far a point is in front of the face.
    pub(crate) fn height(&self, point: Vec3) -> f32 {
        (point - self.edges[0].start).dot(self.normal)
    }

    pub(crate) fn middle(&self) -> Vec3 {
        self.edges.iter().map(|edge| edge.start).sum::<Vec3>() / 3.0
    }

    /// Refuses a contact normal that leans further over an edge than the edge allows. The
    /// neighbour across that edge is in the way, and gives the true contact.
    pub(crate) fn vet(&self, normal: Vec3) -> Option<Vec3> {
        let up = normal.dot(self.normal);
        if up.abs() > ON_FACE_COSINE {
            return (up > 0.0).then_some(self.normal);
        }
        let lean = |edge: &Edge| normal.dot(edge.outward);
        let edge = self.edges.iter().max_by(|a, b| lean(a).total_cmp(&lean(b)))?;
        let half = edge.half_lean;
        let (sine, cosine) = (2.0 * half * (1.0 - half * half).sqrt(), 1.0 - 2.0 * half * half);
        let onward = edge.outward * cosine - self.normal * sine;
        match normal.dot(onward) {
            ..=0.0 => Some(normal),
            excess @ ..=LEAN_TOLERANCE => Some((normal - onward * excess).normalize()),
            _ => None,
        }
    }
}

impl Edge {
    fn new([start, end]: [Vec3; 2], face: Vec3, edge_normal: Vec3, twice_area: f32) -> Self {
        let side = end - start;
        let length_m = side.length();
        let outward = side.cross(face) * length_m.recip();
        let half_lean = edge_normal.dot(outward).clamp(0.0, 1.0);
        Self { start, outward, half_lean, per_height_m: length_m / twice_area }
    }

    /// How far a point is outside the edge.
    pub(crate) fn beyond(&self, point: Vec3) -> f32 {
        (point - self.start).dot(self.outward)
    }

    /// Whether the ridge could stand more than `slop_m` into a shape of this size whose corners
    /// rest on the faces around it. Under a large shape, many small ridges add up.
    pub(crate) fn is_sharp_for(&self, radius_m: f32, slop_m: f32) -> bool {
        let ridges = (radius_m * self.per_height_m).max(1.0);
        2.0 * self.half_lean * radius_m * ridges > slop_m.min(0.1 * radius_m)
    }
}
