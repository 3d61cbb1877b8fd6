//! A [`Plan`] in each of the two engines, at their defaults, and one judge for both.

use physics_core::rapier3d::prelude::{
    ColliderBuilder, GenericJoint, GenericJointBuilder, JointAxesMask, JointAxis, MotorModel,
    PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, TriMeshFlags,
};
use physics_core::{BodyDef, BodyId, BodyKind, ColliderDef, Pose, Settings, World};

use super::plan::Plan;
use crate::Error;
use crate::scene::ragdoll::Socket;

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
        for socket in &plan.joints {
            world.add_joint(socket.def(&bodies))?;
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
        for socket @ Socket { ends: [(a, _), (b, _)], .. } in &plan.joints {
            world.insert_impulse_joint(bodies[*a], bodies[*b], stock_joint(socket));
        }
        Self { world, bodies }
    }

    pub(super) fn poses(&self) -> Vec<Pose> {
        self.bodies.iter().map(|&body| *self.world.bodies[body].position()).collect()
    }
}

/// Its friction is a brake on each free axis, and its cone a limit on the two swings together.
fn stock_joint(socket: &Socket) -> GenericJoint {
    let (locked, free): (_, &[_]) = match socket.is_hinge {
        true => (JointAxesMask::LOCKED_REVOLUTE_AXES, &[JointAxis::AngX]),
        false => (
            JointAxesMask::LOCKED_SPHERICAL_AXES,
            &[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ],
        ),
    };
    let mut joint = GenericJointBuilder::new(locked)
        .local_frame1(socket.ends[0].1)
        .local_frame2(socket.ends[1].1);
    if let Some(limits) = socket.twist_rad {
        joint = joint.limits(JointAxis::AngX, limits);
    }
    if let Some(limit) = socket.swing_rad {
        joint = joint
            .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
            .limits(JointAxis::AngY, [0.0, limit]);
    }
    for &axis in free.iter().filter(|_| socket.friction_nm > 0.0) {
        joint = joint
            .motor_model(axis, MotorModel::ForceBased)
            .motor_velocity(axis, 0.0, 1e4)
            .motor_max_force(axis, socket.friction_nm);
    }
    joint.contacts_enabled(false).build()
}

/// The plan's bodies in these poses.
fn posed(plan: &Plan, poses: &[Pose]) -> Result<Ours, Error> {
    let mut ours = Ours::new(plan)?;
    ours.bodies.iter().zip(poses).try_for_each(|(&body, &pose)| ours.world.set_pose(body, pose))?;
    Ok(ours)
}

/// The furthest that a joint is past a limit, with the plan's bodies in these poses.
pub(super) fn excess_rad(plan: &Plan, poses: &[Pose]) -> Result<f32, Error> {
    past_limits_rad(&posed(plan, poses)?.world)
}

pub(super) fn past_limits_rad(world: &World) -> Result<f32, Error> {
    world.joints().try_fold(0.0_f32, |most, (id, def)| {
        let (twist, swing) = (world.joint_position(id)?, world.joint_swing_rad(id)?);
        let [min, max] = def.limits.unwrap_or([twist; 2]);
        Ok(most.max(min - twist).max(twist - max).max(swing - def.swing_limit_rad.unwrap_or(swing)))
    })
}

/// The deepest overlap among the plan's bodies in these poses. It looks at geometry alone.
pub(super) fn overlap_m(plan: &Plan, poses: &[Pose]) -> Result<f32, Error> {
    let (Ours { world, bodies }, mut deepest_m) = (posed(plan, poses)?, 0.0_f32);
    for (at, ((shape, _), &pose)) in plan.bodies.iter().zip(poses).enumerate() {
        // Each pair is met once. A body does not collide with the earlier one that it is joined to.
        let parent = plan
            .joints
            .iter()
            .find(|socket| socket.ends[1].0 == at)
            .map(|socket| bodies[socket.ends[0].0]);
        let found = world.overlaps(shape, pose, |_, other| {
            other.body() < bodies[at] && Some(other.body()) != parent
        })?;
        deepest_m = found.iter().map(|overlap| overlap.depth_m).fold(deepest_m, f32::max);
    }
    Ok(deepest_m)
}

/// The widest gap in a joint, or the furthest that a body which should stand has gone.
pub(super) fn drift_m(plan: &Plan, poses: &[Pose]) -> f32 {
    let gaps = plan
        .joints
        .iter()
        .map(|socket| socket.ends.map(|(at, frame)| poses[at] * frame.translation))
        .map(|[a, b]| a.distance(b));
    let standing = plan.bodies.iter().zip(poses).filter(|_| plan.stands);
    let moves = standing.map(|((_, start), now)| start.translation.distance(now.translation));
    gaps.chain(moves).fold(0.0, f32::max)
}
