use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::Motion;
use super::patch::Source;
use crate::shape::boxes_meet;
use crate::{EdgeMesh, Pose, Vec3};

/// A normal that passes the limit at an edge by under a degree is put down to rounding, and turned back.
const LEAN_TOLERANCE: f32 = 0.02;
/// Within this of the face's normal, a contact is on the face.
const ON_FACE_COSINE: f32 = 0.9999;

/// The triangles of one mesh, or one group of them, near one group of colliders, in world space.
pub(crate) struct Facets {
    list: Vec<Facet>,
    /// By facet: all that it passes through.
    bounds: Vec<Aabb>,
    all_bounds: Aabb,
    /// The places in that list of those near one collider.
    selected: Vec<usize>,
    /// The movement of the mesh itself.
    pub(super) motion: Motion,
    triangles: Vec<u32>,
}

impl Default for Facets {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            bounds: Vec::new(),
            all_bounds: Aabb::new_invalid(),
            selected: Vec::new(),
            motion: Motion::STILL,
            triangles: Vec::new(),
        }
    }
}

impl Facets {
    /// Starts a new list, for meshes with this movement.
    pub(crate) fn restart(&mut self, motion: Motion) {
        self.list.clear();
        self.bounds.clear();
        self.all_bounds = Aabb::new_invalid();
        self.motion = motion;
    }

    /// Adds the triangles that pass through `bounds` during the sub-step.
    pub(crate) fn gather(&mut self, mesh: &EdgeMesh, pose: &Pose, bounds: &Aabb) {
        let (motion, is_posed) = (&self.motion, *pose != Pose::IDENTITY);
        let arm = bounds.center().distance(motion.centre) + bounds.half_extents().length();
        let drift =
            motion.shift.length() + motion.turn_rad.min(2.0) * (arm + motion.shift.length());
        let bounds = bounds.loosened(drift);
        let local = if is_posed { bounds.transform_by(&pose.inverse()) } else { bounds };
        self.triangles.clear();
        self.triangles.extend(mesh.triangles_in(&local));
        self.triangles.sort_unstable();
        for &triangle in &self.triangles {
            let mut facet = Facet::new(mesh, triangle);
            if is_posed {
                facet.transform(pose);
            }
            let own = facet.bounds().loosened(drift);
            self.all_bounds.merge(&own);
            self.bounds.push(own);
            self.list.push(facet);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Selects those that pass through `bounds`, and returns whether there are any.
    #[inline]
    pub(crate) fn select(&mut self, bounds: &Aabb) -> bool {
        self.selected.clear();
        if !boxes_meet(&self.all_bounds, bounds) {
            return false;
        }
        self.selected.resize(self.list.len(), 0);
        let mut count = 0;
        for (at, own) in self.bounds.iter().enumerate() {
            self.selected[count] = at;
            count += usize::from(boxes_meet(own, bounds));
        }
        self.selected.truncate(count);
        count > 0
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = &Facet> {
        self.selected.iter().map(|&at| &self.list[at])
    }
}

pub(super) struct Facet {
    pub(super) normal: Vec3,
    /// Each starts at the corner of the same number.
    pub(super) edges: [Edge; 3],
}

pub(super) struct Edge {
    pub(super) start: Vec3,
    /// Straight out of the edge, in the face's plane.
    pub(super) outward: Vec3,
    /// The sine of half the angle by which a contact may lean over the edge.
    half_lean: f32,
    /// One over the distance to the opposite corner.
    per_height_m: f32,
}

impl Facet {
    #[inline]
    fn new(mesh: &EdgeMesh, triangle: u32) -> Self {
        let ([a, b, c], leans) = (mesh.corners(triangle), &mesh.edge_normals()[triangle as usize]);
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

    fn transform(&mut self, pose: &Pose) {
        self.normal = pose.rotation * self.normal;
        for edge in &mut self.edges {
            (edge.start, edge.outward) = (pose * edge.start, pose.rotation * edge.outward);
        }
    }

    fn bounds(&self) -> Aabb {
        let [Edge { start: a, .. }, Edge { start: b, .. }, Edge { start: c, .. }] = self.edges;
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    /// How far a point is in front of the face.
    pub(super) fn height(&self, point: Vec3) -> f32 {
        (point - self.edges[0].start).dot(self.normal)
    }

    /// For a manifold on one of its edges.
    pub(super) fn edge_source(&self) -> Source {
        let middle = self.edges.iter().map(|edge| edge.start).sum::<Vec3>() / 3.0;
        Source::Edge { face: self.normal, middle }
    }

    /// Refuses a contact normal that leans further over an edge than the edge allows. The
    /// neighbour across that edge is in the way, and gives the true contact.
    pub(super) fn vet(&self, normal: Vec3) -> Option<Vec3> {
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
    #[inline(always)]
    fn new([start, end]: [Vec3; 2], face: Vec3, edge_normal: Vec3, twice_area: f32) -> Self {
        let side = end - start;
        let length_m = side.length();
        let outward = side.cross(face) * length_m.recip();
        let half_lean = edge_normal.dot(outward).clamp(0.0, 1.0);
        Self { start, outward, half_lean, per_height_m: length_m / twice_area }
    }

    /// How far a point is outside the edge.
    pub(super) fn beyond(&self, point: Vec3) -> f32 {
        (point - self.start).dot(self.outward)
    }

    /// Whether the ridge could stand more than `slop_m` into a shape of this size whose corners
    /// rest on the faces around it. Under a large shape, many small ridges add up.
    pub(super) fn is_sharp_for(&self, radius_m: f32, slop_m: f32) -> bool {
        let ridges = (radius_m * self.per_height_m).max(1.0);
        2.0 * self.half_lean * radius_m * ridges > slop_m.min(0.1 * radius_m)
    }
}
