use rapier3d::prelude::{
    Collider, ContactPair, GenericJoint, InteractionGroups, RigidBody, RigidBodyHandle,
};

use super::RapierWorld;
use crate::{Error, StateHash, StateHasher};

impl StateHasher {
    /// Adds a Rapier world. An exact hash covers its bodies, colliders, joints and contact impulses
    /// as Rapier shows them, but not its shapes, trees or islands.
    pub fn rapier_world(&mut self, world: &RapierWorld) -> &mut Self {
        self.integer(world.frame().0.into());
        for (_, body) in world.bodies.iter().filter(|(_, body)| !body.is_fixed()) {
            self.pose(body.position()).vector(body.linvel()).vector(body.angvel());
        }
        if !self.exact {
            return self;
        }
        self.integer(world.bodies.len() as u64);
        for (handle, body) in world.bodies.iter() {
            self.handle(handle.into_raw_parts()).rapier_body(body);
        }
        self.integer(world.colliders.len() as u64);
        for (handle, collider) in world.colliders.iter() {
            self.handle(handle.into_raw_parts()).rapier_collider(collider);
        }
        self.integer(world.impulse_joints.len() as u64);
        for (handle, joint) in world.impulse_joints() {
            self.handle(handle.into_raw_parts());
            self.handle(joint.body1().into_raw_parts()).handle(joint.body2().into_raw_parts());
            self.rapier_joint(&joint.data).impulses(&joint.impulses);
        }
        for multibody in world.multibody_joints.multibodies() {
            self.integer(multibody.num_links() as u64);
            for link in multibody.links() {
                self.handle(link.rigid_body_handle().into_raw_parts())
                    .rapier_joint(&link.joint.data);
            }
            self.reals(multibody.generalized_velocity().as_slice());
        }
        world.contact_pairs().for_each(|pair| self.rapier_contacts(pair));
        self
    }

    fn handle(&mut self, (index, generation): (u32, u32)) -> &mut Self {
        self.words(&[index, generation])
    }

    fn user_data(&mut self, data: u128) -> &mut Self {
        self.integer(data as u64).integer((data >> 64) as u64)
    }

    /// The sign of an impulse that was clamped to zero depends on the CPU. Adding zero drops it.
    fn impulses(&mut self, impulses: &[f32]) -> &mut Self {
        impulses.iter().fold(self, |hasher, impulse| hasher.real(impulse + 0.0))
    }

    fn rapier_body(&mut self, body: &RigidBody) {
        let flags = [body.is_enabled(), body.is_sleeping(), body.is_ccd_enabled()].map(u32::from);
        self.words(&flags).words(&[body.body_type() as u32, body.locked_axes().bits().into()]);
        self.words(&[body.dominance_group() as u32, body.additional_solver_iterations() as u32]);
        self.pose(body.position()).pose(body.next_position());
        self.vector(body.user_force()).vector(body.user_torque()).user_data(body.user_data);
        self.reals(&[
            body.mass(),
            body.linear_damping(),
            body.angular_damping(),
            body.gravity_scale(),
        ]);
        self.reals(&[body.activation().time_since_can_sleep, body.soft_ccd_prediction()]);
    }

    fn rapier_collider(&mut self, collider: &Collider) {
        let bits = |groups: InteractionGroups| [groups.memberships.bits(), groups.filter.bits()];
        self.handle(collider.parent().unwrap_or(RigidBodyHandle::invalid()).into_raw_parts());
        self.words(&[collider.is_enabled(), collider.is_sensor()].map(u32::from));
        self.words(&bits(collider.collision_groups())).words(&bits(collider.solver_groups()));
        self.pose(collider.position_wrt_parent().unwrap_or(collider.position()));
        self.reals(&[collider.friction(), collider.restitution(), collider.contact_skin()]);
        self.user_data(collider.user_data);
    }

    fn rapier_joint(&mut self, joint: &GenericJoint) -> &mut Self {
        let masks = [joint.locked_axes, joint.limit_axes, joint.motor_axes, joint.coupled_axes];
        self.words(&masks.map(|mask| mask.bits().into()));
        self.words(&[joint.is_enabled(), joint.contacts_enabled].map(u32::from));
        self.pose(&joint.local_frame1).pose(&joint.local_frame2);
        for (limit, motor) in joint.limits.iter().zip(&joint.motors) {
            self.reals(&[limit.min, limit.max, motor.target_pos, motor.target_vel]);
            self.reals(&[motor.stiffness, motor.damping, motor.max_force]);
            self.impulses(&[limit.impulse, motor.impulse]);
        }
        self
    }

    fn rapier_contacts(&mut self, pair: &ContactPair) {
        self.handle(pair.collider1.into_raw_parts()).handle(pair.collider2.into_raw_parts());
        for point in pair.solver_manifolds().iter().flat_map(|manifold| &manifold.points) {
            self.impulses(&[point.data.impulse, point.data.warmstart_impulse]);
            self.impulses(&point.data.warmstart_tangent_world.to_array());
        }
    }
}

/// # Hashes
impl RapierWorld {
    /// The [exact](StateHasher::rapier_world) hash of this world alone.
    pub fn exact_hash(&self) -> StateHash {
        StateHasher::exact().rapier_world(self).digest()
    }

    /// The [quantised](StateHasher::quantised) hash of this world alone. It fails if a body was
    /// given a pose or a velocity that is not finite.
    pub fn state_hash(&self) -> Result<StateHash, Error> {
        StateHasher::quantised().rapier_world(self).finish()
    }
}
