//! Hands ready-made contacts to Rapier, through its custom shapes, dispatcher and hooks.
//!
//! Rapier's narrow phase knows no velocities, so it cannot sweep. Each constraint instead puts a
//! *tag* on both of its bodies: a collider with no geometry, whose box overlaps its partner's and
//! no other. Rapier pairs the two, the dispatcher gives the pair its points, and the hook fills
//! in the surface. One tag stands for all that is fixed.

use arrayvec::ArrayVec;
use parry3d::bounding_volume::{Aabb, BoundingSphere};
use parry3d::query::details::NormalConstraints;
use parry3d::query::{
    ContactManifoldsWorkspace, PersistentQueryDispatcher, PointProjection, PointQuery, Ray,
    RayCast, RayIntersection, Unsupported,
};
use parry3d::shape::{FeatureId, PackedFeatureId, Shape, ShapeType, TypedShape};
use rapier3d::geometry::{Contact, ContactData, ContactManifold, ContactManifoldData};
use rapier3d::prelude::{
    ActiveHooks, Collider, ColliderBuilder, ContactModificationContext, PhysicsHooks, SharedShape,
};

use super::constraint::Constraint;
use super::load::Force;
use crate::collide::MAX_TOUCHES;
use crate::mass::MassProperties;
use crate::{Pose, Vec3};

#[derive(Clone)]
pub(super) struct Tag {
    bounds: Aabb,
    /// For each point, the impulse that the solver starts from. Only the first tag has these.
    seeds: ArrayVec<Force, MAX_TOUCHES>,
}

impl Tag {
    /// Tags sit a metre apart on two lines: one for contacts with fixed bodies, one for the rest.
    fn place(index: usize, is_on_fixed: bool) -> Vec3 {
        Vec3::new(index as f32, if is_on_fixed { 0.0 } else { 1.0 }, 0.0)
    }

    /// The tag for a constraint's first body. It must be inserted before its partner.
    pub(super) fn first(
        index: usize,
        constraint: &Constraint,
        is_on_fixed: bool,
        seconds: f32,
    ) -> Collider {
        let place = Self::place(index, is_on_fixed);
        let impulse = |Force { normal, friction }| Force {
            normal: normal * seconds,
            friction: friction * seconds,
        };
        let seeds = constraint.points.iter().map(|point| impulse(point.force)).collect();
        let tag = Self { bounds: Aabb::new(place, place), seeds }.collider();
        tag.user_data(index as u128).active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS).build()
    }

    /// The tag for a constraint's second body, if that moves.
    pub(super) fn second(index: usize) -> Collider {
        let place = Self::place(index, false);
        Self { bounds: Aabb::new(place, place), seeds: ArrayVec::new() }.collider().build()
    }

    /// The one tag for every fixed second body.
    pub(super) fn fixed(count: usize) -> Collider {
        let bounds = Aabb::new(Self::place(0, true), Self::place(count, true));
        Self { bounds, seeds: ArrayVec::new() }.collider().build()
    }

    fn collider(self) -> ColliderBuilder {
        ColliderBuilder::new(SharedShape::new(self)).density(0.0)
    }
}

/// Gives each pair of tags one manifold, with a blank point for each seed.
pub(super) struct TagDispatcher;

impl parry3d::query::QueryDispatcher for TagDispatcher {
    fn intersection_test(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
    ) -> Result<parry3d::query::ShapeIntersection, Unsupported> {
        Err(Unsupported)
    }
    fn distance(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
    ) -> Result<parry3d::query::ShapeDistance, Unsupported> {
        Err(Unsupported)
    }
    fn contact(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: f32,
    ) -> Result<Option<parry3d::query::Contact>, Unsupported> {
        Err(Unsupported)
    }
    fn closest_points(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: f32,
    ) -> Result<parry3d::query::ClosestPoints, Unsupported> {
        Err(Unsupported)
    }
    fn cast_shapes(
        &self,
        _: &Pose,
        _: Vec3,
        _: &dyn Shape,
        _: &dyn Shape,
        _: parry3d::query::ShapeCastOptions,
    ) -> Result<Option<parry3d::query::ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }
    fn cast_shapes_nonlinear(
        &self,
        _: &parry3d::query::NonlinearRigidMotion,
        _: &dyn Shape,
        _: &parry3d::query::NonlinearRigidMotion,
        _: &dyn Shape,
        _: f32,
        _: f32,
        _: bool,
    ) -> Result<Option<parry3d::query::ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for TagDispatcher {
    fn contact_manifolds(
        &self,
        _: &Pose,
        first: &dyn Shape,
        _: &dyn Shape,
        _: f32,
        manifolds: &mut Vec<ContactManifold>,
        _: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let mut manifold = ContactManifold::new();
        manifold.local_n1 = Vec3::Y;
        let seeds = &first.as_shape::<Tag>().ok_or(Unsupported)?.seeds;
        manifold.points.extend(seeds.iter().map(|seed| {
            let unknown = PackedFeatureId::UNKNOWN;
            let mut point = Contact::new(Vec3::ZERO, Vec3::ZERO, unknown, unknown, 0.0);
            point.data.warmstart_impulse = seed.normal;
            point.data.warmstart_tangent_world = seed.friction;
            point
        }));
        *manifolds = vec![manifold];
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

/// Writes each constraint into its blank manifold.
pub(super) struct TagHooks<'a>(pub(super) &'a [Constraint]);

impl PhysicsHooks for TagHooks<'_> {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let constraint = &self.0[context.colliders[context.collider1].user_data as usize];
        let Some(manifold) = context.rigid_mut() else { return };
        *manifold.normal = -constraint.normal;
        *manifold.friction = constraint.friction;
        *manifold.restitution = constraint.restitution;
        for contact in manifold.solver_contacts.iter_mut() {
            let point = &constraint.points[contact.contact_indices()[0] as usize];
            // Rapier takes the middle of the two anchors as the lever.
            let half_gap = constraint.normal * (point.touch.gap_m / 2.0);
            (contact.anchor1, contact.anchor2) = (point.lever + half_gap, point.lever - half_gap);
            contact.dist = point.touch.gap_m;
            contact.tangent_velocity = point.slide_mps;
        }
    }
}

impl Shape for Tag {
    fn compute_aabb(&self, _: &Pose) -> Aabb {
        self.bounds
    }

    fn compute_local_aabb(&self) -> Aabb {
        Aabb::new(Vec3::ZERO, Vec3::ZERO)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        BoundingSphere::new(Vec3::ZERO, 0.0)
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn mass_properties(&self, _: f32) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        0.0
    }

    fn ccd_angular_thickness(&self) -> f32 {
        0.0
    }
}

impl RayCast for Tag {
    fn cast_local_ray_and_get_normal(&self, _: &Ray, _: f32, _: bool) -> Option<RayIntersection> {
        None
    }
}

impl PointQuery for Tag {
    fn project_local_point(&self, _: Vec3, _: bool) -> PointProjection {
        PointProjection::new(false, Vec3::ZERO)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }
}
