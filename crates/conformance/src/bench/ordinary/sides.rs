//! A [`Plan`] in each of the two engines, at their defaults, and one judge for both.

use physics_core::rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, SphericalJointBuilder,
    TriMeshFlags,
};
use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, JointDef, JointKind, Pose, Settings, World,
};

use super::plan::Plan;
use crate::Error;

pub(super) struct Ours {
    pub(super) world: World,
    /// In the plan's order.
    pub(super) bodies: Vec<BodyId>,
}

impl Ours {
    pub(super) fn new(plan: &Plan) -> Result<Self, Error> {
        let mut world = World::new(Settings::default())?;
        let mut add = |kind, (shape, pose): &(physics_core::Shape, Pose)| {
            let mut def = BodyDef::new(kind).with_pose(*pose);
            def.may_sleep = plan.may_sleep;
            let body = world.add_body(def)?;
            world.add_collider(body, ColliderDef::new(shape.clone())).map(|_| body)
        };
        add(BodyKind::Fixed, &plan.ground)?;
        let bodies = plan.bodies.iter().map(|body| add(BodyKind::Dynamic, body));
        let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
        for ends in &plan.joints {
            let [a, b] = ends.map(|(at, anchor)| (bodies[at], Pose::from_translation(anchor)));
            world.add_joint(JointDef::new(JointKind::Spherical, a, b))?;
        }
        Ok(Self { world, bodies })
    }

    pub(super) fn poses(&self) -> Vec<Pose> {
        self.world.bodies().skip(1).map(|(_, body)| body.pose()).collect()
    }
}

pub(super) struct Stock {
    pub(super) world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

impl Stock {
    pub(super) fn new(plan: &Plan) -> Self {
        let (mut world, (shape, pose)) = (PhysicsWorld::default(), &plan.ground);
        let ground = shape.as_mesh().and_then(|mesh| {
            let (vertices, triangles) = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
            ColliderBuilder::trimesh_with_flags(
                vertices,
                triangles,
                TriMeshFlags::FIX_INTERNAL_EDGES,
            )
            .ok()
        });
        let ground = ground.unwrap_or_else(|| ColliderBuilder::new(shape.parry().clone()));
        world.insert_collider(ground.position(*pose), None);
        let bodies = Vec::from_iter(plan.bodies.iter().map(|(shape, pose)| {
            let body = RigidBodyBuilder::dynamic().pose(*pose).can_sleep(plan.may_sleep);
            world.insert(body, ColliderBuilder::new(shape.parry().clone())).0
        }));
        for &[(a, on_a), (b, on_b)] in &plan.joints {
            let joint = SphericalJointBuilder::new().local_anchor1(on_a).local_anchor2(on_b);
            world.insert_impulse_joint(bodies[a], bodies[b], joint.contacts_enabled(false));
        }
        Self { world, bodies }
    }

    pub(super) fn poses(&self) -> Vec<Pose> {
        self.bodies.iter().map(|&body| *self.world.bodies[body].position()).collect()
    }
}

/// The deepest overlap among the plan's bodies in these poses. It looks at geometry alone.
pub(super) fn overlap_m(plan: &Plan, poses: &[Pose]) -> Result<f32, Error> {
    let (Ours { mut world, bodies }, mut deepest_m) = (Ours::new(plan)?, 0.0_f32);
    bodies.iter().zip(poses).try_for_each(|(&body, &pose)| world.set_pose(body, pose))?;
    for (at, ((shape, _), &pose)) in plan.bodies.iter().zip(poses).enumerate() {
        // Each pair is met once. Neighbours in a chain do not collide.
        let first_spared = bodies[at.saturating_sub(usize::from(!plan.joints.is_empty()))];
        let found = world.overlaps(shape, pose, |_, other| other.body() < first_spared)?;
        deepest_m = found.iter().map(|overlap| overlap.depth_m).fold(deepest_m, f32::max);
    }
    Ok(deepest_m)
}

/// The widest gap in a joint, or the furthest that a body which should stand has gone.
pub(super) fn drift_m(plan: &Plan, poses: &[Pose]) -> f32 {
    let gaps = plan
        .joints
        .iter()
        .map(|&[(a, on_a), (b, on_b)]| (poses[a] * on_a).distance(poses[b] * on_b));
    let standing = plan.bodies.iter().zip(poses).filter(|_| plan.stands);
    let moves = standing.map(|((_, start), now)| start.translation.distance(now.translation));
    gaps.chain(moves).fold(0.0, f32::max)
}
