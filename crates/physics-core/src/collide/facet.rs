use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::Motion;
use super::patch::Source;
use crate::{EdgeMesh, Pose, Vec3};

/// A normal may pass the limit at an edge by about a degree, which covers rounding.
const LEAN_TOLERANCE: f32 = 0.02;
/// Within this of the face's normal, a contact is on the face.
const ON_FACE_COSINE: f32 = 0.9999;

/// The triangles of one mesh, or one group of them, near one group of colliders, in world space.
pub(crate) struct Facets {
    list: Vec<Facet>,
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
        self.motion = motion;
    }

    /// Adds the triangles that pass through `bounds` during the sub-step.
    pub(crate) fn gather(&mut self, mesh: &EdgeMesh, pose: &Pose, bounds: &Aabb) {
        let motion = self.motion;
        let arm = bounds.center().distance(motion.centre) + bounds.half_extents().length();
        let drift =
            motion.shift.length() + motion.turn_rad.min(2.0) * (arm + motion.shift.length());
        let local = bounds.loosened(drift).transform_by(&pose.inverse());
        self.triangles.clear();
        self.triangles.extend(mesh.triangles_in(&local));
        self.triangles.sort_unstable();
        self.list.extend(self.triangles.iter().map(|&t| Facet::new(mesh, t, pose, drift)));
    }

    /// Selects those that pass through `bounds`, and returns whether there are any.
    pub(crate) fn select(&mut self, bounds: &Aabb) -> bool {
        self.selected.resize(self.list.len(), 0);
        // No branches, as none could be predicted.
        let mut count = 0;
        for (at, Facet { bounds: own, .. }) in self.list.iter().enumerate() {
            self.selected[count] = at;
            let meets = own.mins.cmple(bounds.maxs) & bounds.mins.cmple(own.maxs);
            count += usize::from(meets.x & meets.y & meets.z);
        }
        self.selected.truncate(count);
        count > 0
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = &Facet> {
        self.selected.iter().map(|&at| &self.list[at])
    }
}

pub(super) struct Facet {
    bounds: Aabb,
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
    /// The distance to the opposite corner.
    height_m: f32,
}

impl Facet {
    fn new(mesh: &EdgeMesh, triangle: u32, pose: &Pose, drift_m: f32) -> Self {
        let local = mesh.corners(triangle);
        let across = (local[1] - local[0]).cross(local[2] - local[0]);
        let twice_area = across.length();
        let (normal, is_posed) = (across * twice_area.recip(), *pose != Pose::IDENTITY);
        let turned = |vector: Vec3| if is_posed { pose.rotation * vector } else { vector };
        let edges = [0, 1, 2].map(|i| {
            let side = local[(i + 1) % 3] - local[i];
            let per_m = side.length_recip();
            let outward = side.cross(normal) * per_m;
            Edge {
                start: turned(local[i]) + pose.translation,
                outward: turned(outward),
                half_lean: mesh.edge_normals()[triangle as usize][i].dot(outward).clamp(0.0, 1.0),
                height_m: twice_area * per_m,
            }
        });
        let [a, b, c] = edges.each_ref().map(|edge| edge.start);
        let bounds = Aabb::new(a.min(b).min(c) - drift_m, a.max(b).max(c) + drift_m);
        Self { bounds, normal: turned(normal), edges }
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
        (lean(edge) * cosine - up * sine <= LEAN_TOLERANCE).then_some(normal)
    }
}

impl Edge {
    /// How far a point is outside the edge.
    pub(super) fn beyond(&self, point: Vec3) -> f32 {
        (point - self.start).dot(self.outward)
    }

    /// Whether the ridge could stand more than `slop_m` into a shape of this size whose corners
    /// rest on the faces around it. Under a large shape, many small ridges add up.
    pub(super) fn is_sharp_for(&self, radius_m: f32, slop_m: f32) -> bool {
        let ridges = (radius_m / self.height_m).max(1.0);
        2.0 * self.half_lean * radius_m * ridges > slop_m.min(radius_m / 10.0)
    }
}
