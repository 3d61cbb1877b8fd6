//! All of a track's solid triangles, for casting rays that see both of their sides.

use physics_core::glam::DVec3;
use physics_core::parry3d::partitioning::{Bvh, BvhBuildStrategy};
use physics_core::parry3d::query::{Ray, RayCast};
use physics_core::{Frame, Vec3};

use crate::mesh::{self, Mesh};
use crate::{EntityKind, Track};

/// A ray looks at no more triangles than this, so heaps of them cost no more than a road does.
const MAX_CANDIDATES: usize = 256;

/// A triangle reaches this far past its edges, as markers often stand exactly on one.
const RIM_M: f64 = 1e-4;
/// Further than any track is high.
pub(super) const FAR_M: f32 = 1e4;

/// One solid node, in world space and in canonical order.
pub(in crate::import) struct Surface {
    pub(in crate::import) name: String,
    pub(in crate::import) mesh: Mesh,
    /// It neither moves nor breaks.
    pub(in crate::import) is_permanent: bool,
}

/// The solid meshes of a track's entities, as they stand at frame 0.
pub(in crate::import) fn of_entities(track: &Track) -> Vec<Surface> {
    let mut surfaces = Vec::new();
    for entity in &track.course().entities {
        let pose = entity.pose_at(Frame(0));
        let is_permanent = !entity.destructible && !matches!(entity.kind, EntityKind::Moving(_));
        for prop in &entity.props {
            if track.materials().find(&prop.material).is_ok_and(|(_, found)| !found.is_fluid()) {
                let mut mesh = prop.mesh();
                mesh.vertices.iter_mut().for_each(|vertex| *vertex = pose * *vertex);
                surfaces.push(Surface { name: prop.name.clone(), mesh, is_permanent });
            }
        }
    }
    surfaces
}

pub(super) struct Surfaces {
    pub(super) all: Vec<Surface>,
    /// For each leaf of the tree, its surface and its triangle there.
    leaves: Vec<(usize, usize)>,
    tree: Bvh,
}

/// Where a ray crosses a triangle.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub(super) surface: usize,
    pub(super) distance_m: f32,
    /// Out of the triangle's front.
    pub(super) normal: Vec3,
}

impl Surfaces {
    pub(super) fn new(all: Vec<Surface>) -> Self {
        let leaves = all.iter().enumerate().flat_map(|(at, surface)| {
            (0..surface.mesh.triangles.len()).map(move |triangle| (at, triangle))
        });
        let faces = all.iter().flat_map(|surface| surface.mesh.faces());
        let boxes = Vec::from_iter(faces.map(|face| mesh::bounds(face, RIM_M)));
        Self {
            leaves: leaves.collect(),
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
            all,
        }
    }

    /// The nearest face that a ray meets from its front.
    pub(super) fn first_front(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach_m: f32,
    ) -> Option<Crossing> {
        let all = self.crossings(origin, direction, reach_m);
        let fronts = all.filter(|crossing| crossing.normal.dot(direction) < 0.0);
        fronts.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m))
    }

    /// In no order. `direction` is of unit length.
    pub(super) fn crossings(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach_m: f32,
    ) -> impl Iterator<Item = Crossing> {
        let ray = Ray::new(origin, direction);
        let near = self.tree.leaves(move |node| node.aabb().intersects_local_ray(&ray, reach_m));
        near.take(MAX_CANDIDATES).filter_map(move |leaf| {
            let (surface, triangle) = self.leaves[leaf as usize];
            let mesh = &self.all[surface].mesh;
            let face = mesh.corners(mesh.triangles[triangle]);
            let (normal, [origin, direction]) =
                (mesh::normal(face), [origin, direction].map(|v| v.as_dvec3()));
            let distance_m = (face[0] - origin).dot(normal) / direction.dot(normal);
            let hit = origin + direction * distance_m;
            let is_within =
                |&(start, outward): &(DVec3, DVec3)| (hit - start).dot(outward) <= RIM_M;
            let is_met = (0.0..=reach_m.into()).contains(&distance_m)
                && mesh::edges(face).iter().all(is_within);
            is_met.then(|| Crossing {
                surface,
                distance_m: distance_m as f32,
                normal: normal.as_vec3(),
            })
        })
    }
}
