use parry3d::query::details::NormalConstraints;
use parry3d::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use parry3d::shape::{Ball, Shape};

use super::cast::cast;
use super::manifolds::MeshPair;
use super::parts::has_parts;
use crate::collide::Reach;
use crate::{EdgeMesh, Pose, Vec3};

/// Gives a plain Rapier world our contacts and CCD between an [`EdgeMesh`] and any other shape:
/// edge normals, and one manifold for each touched plane in place of one for each nearby triangle.
/// All else goes to Parry's default.
///
/// A [`RapierWorld`](crate::RapierWorld) has it installed. Rapier does not serialise its
/// dispatcher, so in a world of your own, set it again after every decode.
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
}

/// The mesh of two shapes, the other one, and whether the mesh came first.
fn find_mesh<'a>(
    a: &'a dyn Shape,
    b: &'a dyn Shape,
) -> Option<(&'a EdgeMesh, &'a dyn Shape, bool)> {
    let radius = |shape: &dyn Shape| shape.compute_local_bounding_sphere().radius;
    match (a.as_shape(), b.as_shape()) {
        // Of two meshes, the smaller is taken apart.
        (Some(_), Some(mesh)) if radius(a) < radius(b) => Some((mesh, a, false)),
        (Some(mesh), _) if has_parts(b) => Some((mesh, b, true)),
        (_, Some(mesh)) if has_parts(a) => Some((mesh, a, false)),
        _ => None,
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
        let Some((mesh, shape, mesh_is_first)) = find_mesh(shape1, shape2) else {
            return DefaultQueryDispatcher
                .contact_manifolds(pos12, shape1, shape2, prediction, manifolds, workspace);
        };
        // Rapier lets a pair lose manifolds only if it has a workspace, and can decode only those
        // that Parry makes. A pair that is far apart gets an empty one.
        if workspace.is_none() {
            let (far, unused) =
                (Pose::from_translation(Vec3::MAX), &mut Vec::<ContactManifold<M, C>>::new());
            DefaultQueryDispatcher.contact_manifolds(
                &far,
                mesh,
                &Ball::new(0.0),
                0.0,
                unused,
                workspace,
            )?;
        }
        let pose = if mesh_is_first { *pos12 } else { pos12.inverse() };
        let reach = self.reach.with_margin(prediction);
        MeshPair { mesh, shape, pose, mesh_is_first }.update(reach, manifolds);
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

/// Passes a query on to Parry's default dispatcher.
macro_rules! delegate {
    ($query:ident($($argument:ident: $type:ty),*) -> $output:ty) => {
        fn $query(&self, $($argument: $type),*) -> Result<$output, Unsupported> {
            DefaultQueryDispatcher.$query($($argument),*)
        }
    };
}

impl QueryDispatcher for MeshDispatcher {
    delegate!(intersection_test(at: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection);
    delegate!(distance(at: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance);
    delegate!(contact(at: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32) -> Option<Contact>);
    delegate!(closest_points(at: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32) -> ClosestPoints);
    delegate!(cast_shapes(
        at: &Pose, travel: Vec3, a: &dyn Shape, b: &dyn Shape, how: ShapeCastOptions
    ) -> Option<ShapeCastHit>);

    /// Unless it is to stop at any penetration, a mesh stops only what would sink into its front by
    /// more than an eighth of that shape's thickness.
    fn cast_shapes_nonlinear(
        &self,
        path1: &NonlinearRigidMotion,
        shape1: &dyn Shape,
        path2: &NonlinearRigidMotion,
        shape2: &dyn Shape,
        start: f32,
        end: f32,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        match find_mesh(shape1, shape2).filter(|_| !stop_at_penetration) {
            Some((mesh, shape, false)) => {
                Ok(cast((path1, shape), (path2, mesh), [start, end], self.reach))
            }
            Some((mesh, shape, true)) => {
                Ok(cast((path2, shape), (path1, mesh), [start, end], self.reach)
                    .map(ShapeCastHit::swapped))
            }
            None => DefaultQueryDispatcher.cast_shapes_nonlinear(
                path1,
                shape1,
                path2,
                shape2,
                start,
                end,
                stop_at_penetration,
            ),
        }
    }
}
