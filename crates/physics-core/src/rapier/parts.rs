//! Takes any of Rapier's shapes apart into convex ones, and finds where those touch a mesh.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::{Cuboid, Shape, TypedShape};

use crate::collide::{Facets, Motion, Patches, Reach, Sweep, mesh_patches};
use crate::shape::Solid;
use crate::{EdgeMesh, Pose};

/// In margins: how far a shape with no thickness may sink behind a face, and still be held.
const THIN_SINK: f32 = 4.0;

/// Visits the convex parts that may reach into `bounds`, which is in the shape's own frame. Each
/// comes with its number, if it is a compound's, and its pose in that frame.
pub(super) fn for_each_part(
    shape: &dyn Shape,
    bounds: &Aabb,
    mut visit: impl FnMut(u32, &Pose, &dyn Shape),
) {
    match (shape.as_typed_shape(), shape.as_composite_shape()) {
        (TypedShape::HeightField(field), _) => {
            field
                .map_elements_in_local_aabb(bounds, &mut |_, cell| visit(0, &Pose::IDENTITY, cell));
        }
        (TypedShape::Voxels(voxels), _) => {
            let cube = Cuboid::new(voxels.voxel_size() / 2.0);
            for voxel in voxels.voxels_intersecting_local_aabb(bounds) {
                if !voxel.state.is_empty() {
                    visit(0, &Pose::from_translation(voxel.center), &cube);
                }
            }
        }
        (typed, Some(composite)) => {
            let mut parts = Vec::from_iter(composite.bvh().intersect_aabb(bounds));
            parts.sort_unstable();
            for part in parts {
                let number = if matches!(typed, TypedShape::Compound(_)) { part } else { 0 };
                composite.map_part_at(part, &mut |pose, shape, _| {
                    visit(number, pose.unwrap_or(&Pose::IDENTITY), shape);
                });
            }
        }
        _ => visit(0, &Pose::IDENTITY, shape),
    }
}

/// Whether [`for_each_part`] can take a shape apart. A half-space has no bounds.
pub(super) fn has_parts(shape: &dyn Shape) -> bool {
    shape.as_support_map().is_some()
        || shape.as_composite_shape().is_some()
        || matches!(shape.as_typed_shape(), TypedShape::HeightField(_) | TypedShape::Voxels(_))
}

/// A mesh, and the room to search it.
pub(super) struct MeshSearch<'a> {
    mesh: &'a EdgeMesh,
    reach: Reach,
    facets: Facets,
}

impl<'a> MeshSearch<'a> {
    pub(super) fn new(mesh: &'a EdgeMesh, reach: Reach) -> Self {
        Self { mesh, reach, facets: Facets::default() }
    }

    /// Adds the patches of a convex part. Its pose and its motion are in the mesh's frame.
    pub(super) fn add(&mut self, part: &dyn Shape, pose: Pose, motion: &Motion, to: &mut Patches) {
        let is_flat =
            matches!(part.as_typed_shape(), TypedShape::Triangle(_) | TypedShape::Segment(_));
        let sink_m = if is_flat { THIN_SINK * self.reach.margin_m } else { 0.0 };
        let sweep = Sweep::new(Solid::new(part), pose, motion).allowing_sink(sink_m);
        let bounds = sweep.bounds().loosened(self.reach.margin_m + sink_m);
        self.facets.restart(Motion::STILL);
        self.facets.gather(self.mesh, &Pose::IDENTITY, &bounds);
        if self.facets.select(&bounds) {
            mesh_patches(&sweep, &self.facets, self.reach, to);
        }
    }
}
