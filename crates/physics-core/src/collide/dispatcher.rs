use parry3d::bounding_volume::BoundingVolume;
use parry3d::query::details::NormalConstraints;
use parry3d::query::{
    ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher,
    TrackedContact, Unsupported,
};
use parry3d::shape::{PackedFeatureId, Shape};

use super::{Facets, Motion, Patch, Patches, Reach, Sweep, mesh_patches};
use crate::{EdgeMesh, Pose};

/// A patch inherits the impulses of an earlier one within about 25°.
const SAME_PATCH_COSINE: f32 = 0.9;

/// Gives a plain Rapier world our contacts on an [`EdgeMesh`]: edge normals, and one manifold for
/// each touched plane in place of one for each nearby triangle. All else goes to Parry's default.
///
/// It sees no velocities, so unlike [`World`](crate::World) it does nothing against tunnelling.
/// Rapier does not serialise its dispatcher: set it again after every decode.
///
/// ```
/// use physics_core::{MeshDispatcher, rapier3d::prelude::*};
///
/// let mut world = PhysicsWorld::default();
/// world.narrow_phase.set_query_dispatcher(MeshDispatcher::new(1.0));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct MeshDispatcher {
    reach: Reach,
}

impl MeshDispatcher {
    /// For a world of this [scale](crate::Settings::length_unit_m).
    pub fn new(length_unit_m: f32) -> Self {
        Self { reach: Reach::new(length_unit_m) }
    }

    /// Works in the mesh's frame.
    fn patches(&self, mesh: &EdgeMesh, shape: &dyn Shape, pose: Pose, margin_m: f32) -> Patches {
        let sweep = Sweep::new(shape, pose, &Motion::STILL);
        let bounds = sweep.bounds().loosened(margin_m);
        let (mut facets, mut patches) = (Facets::default(), Patches::default());
        facets.gather(mesh, &Pose::IDENTITY, &bounds);
        facets.select(&bounds);
        mesh_patches(&sweep, &facets, Reach { margin_m, ..self.reach }, &mut patches);
        patches
    }
}

impl<M, C> PersistentQueryDispatcher<M, C> for MeshDispatcher
where
    M: Default + Clone + Send + Sync,
    C: Default + Copy + Send + Sync,
{
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let (mesh, shape, pose, mesh_is_first) = match (shape1.as_shape(), shape2.as_shape()) {
            (Some(mesh), _) if Sweep::has_corners(shape2) => (mesh, shape2, *pos12, true),
            (_, Some(mesh)) if Sweep::has_corners(shape1) => (mesh, shape1, pos12.inverse(), false),
            _ => {
                return DefaultQueryDispatcher
                    .contact_manifolds(pos12, shape1, shape2, prediction, manifolds, workspace);
            }
        };
        // Rapier lets a pair lose manifolds only if it has a workspace, and can decode only those
        // that Parry's own dispatcher makes.
        if workspace.is_none() {
            let unused = &mut Vec::<ContactManifold<M, C>>::new();
            DefaultQueryDispatcher
                .contact_manifolds(pos12, shape1, shape2, 0.0, unused, workspace)?;
        }

        let mut previous = std::mem::take(manifolds);
        for patch in self.patches(mesh, shape, pose, prediction).drain() {
            let mut manifold = manifold(&patch, &pose, mesh_is_first);
            inherit_impulses(&mut manifold, &mut previous, mesh_is_first);
            manifolds.push(manifold);
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        limits1: Option<&dyn NormalConstraints>,
        limits2: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pos12, shape1, shape2, limits1, limits2, prediction, manifold,
        )
    }
}

fn manifold<M: Default, C: Default + Copy>(
    patch: &Patch,
    pose: &Pose,
    mesh_is_first: bool,
) -> ContactManifold<M, C> {
    let mut manifold = ContactManifold::new();
    let normals = (pose.inverse_transform_vector(-patch.normal), patch.normal);
    (manifold.local_n1, manifold.local_n2) =
        if mesh_is_first { (normals.1, normals.0) } else { normals };
    manifold.points.extend(patch.touches.iter().map(|touch| {
        let (on_shape, unknown) =
            (pose.inverse_transform_point(touch.points[0]), PackedFeatureId::UNKNOWN);
        TrackedContact::flipped(
            on_shape,
            touch.points[1],
            unknown,
            unknown,
            touch.gap_m,
            mesh_is_first,
        )
    }));
    manifold
}

/// Moves each impulse of the most alike previous manifold to the nearest new point.
fn inherit_impulses<M, C: Copy>(
    manifold: &mut ContactManifold<M, C>,
    previous: &mut Vec<ContactManifold<M, C>>,
    mesh_is_first: bool,
) {
    let normal = |m: &ContactManifold<M, C>| if mesh_is_first { m.local_n1 } else { m.local_n2 };
    let place = |p: &TrackedContact<C>| if mesh_is_first { p.local_p2 } else { p.local_p1 };
    let alike =
        previous.iter().position(|old| normal(old).dot(normal(manifold)) > SAME_PATCH_COSINE);
    for old in alike.map(|at| previous.remove(at).points).unwrap_or_default() {
        let distance = |new: &TrackedContact<C>| place(new).distance_squared(place(&old));
        if let Some(new) =
            manifold.points.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        {
            new.data = old.data;
        }
    }
}

/// Implements Parry's stateless queries for a dispatcher by passing them all to the default one.
macro_rules! delegate_queries {
    ($dispatcher:ty) => {
        const _: () = {
            use parry3d::query::*;
            use parry3d::shape::Shape;
            use $crate::{Pose, Vec3};

            impl QueryDispatcher for $dispatcher {
                delegate_queries!(@ intersection_test(at: &Pose, a: &dyn Shape, b: &dyn Shape)
                    -> ShapeIntersection);
                delegate_queries!(@ distance(at: &Pose, a: &dyn Shape, b: &dyn Shape)
                    -> ShapeDistance);
                delegate_queries!(@ contact(at: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32)
                    -> Option<Contact>);
                delegate_queries!(@ closest_points(
                    at: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32
                ) -> ClosestPoints);
                delegate_queries!(@ cast_shapes(
                    at: &Pose, travel: Vec3, a: &dyn Shape, b: &dyn Shape, how: ShapeCastOptions
                ) -> Option<ShapeCastHit>);
                delegate_queries!(@ cast_shapes_nonlinear(
                    path_a: &NonlinearRigidMotion, a: &dyn Shape,
                    path_b: &NonlinearRigidMotion, b: &dyn Shape,
                    start: f32, end: f32, stop: bool
                ) -> Option<ShapeCastHit>);
            }
        };
    };
    (@ $query:ident($($argument:ident: $type:ty),*) -> $output:ty) => {
        fn $query(&self, $($argument: $type),*) -> Result<$output, Unsupported> {
            DefaultQueryDispatcher.$query($($argument),*)
        }
    };
}
pub(crate) use delegate_queries;

delegate_queries!(MeshDispatcher);
