//! Adding, removing and changing bodies.

use std::sync::Arc;

use super::{Body, BodyDef, BodyKind, BodyOptions, Damping, Velocity};
use crate::mass::MassProperties;
use crate::{BodyId, Error, MAX_SPEED_MPS, Pose, Vec3, World, check};

/// # Bodies
impl World {
    /// Adds a body. A dynamic one needs a mass, its own or a collider's, before the next step.
    pub fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let BodyDef { locks, mass, group, user_data, .. } = def;
        let mut body = Body {
            kind: def.kind,
            enabled: true,
            pose: check::normalised(def.pose)?,
            remainder_m: Vec3::ZERO,
            velocity: def.velocity,
            damping: def.damping,
            gravity_scale: def.gravity_scale,
            force_n: Vec3::ZERO,
            torque_nm: Vec3::ZERO,
            target: None,
            may_sleep: def.may_sleep,
            still_frames: 0,
            options: BodyOptions { locks, mass, group, user_data }.shared(),
            attached: Arc::default(),
            mass: MassProperties::default(),
            island: None,
            is_parked: false,
        };
        body.check(self.parts.bodies.next_id()?, self.settings().frame_s())?;
        body.velocity = body.allowed(def.velocity);
        body.take_mass();
        let id = self.parts.bodies.insert(body)?;
        if def.kind != BodyKind::Fixed {
            self.rise(id);
        }
        Ok(id)
    }

    /// Removes a body with its colliders and joints. Its wheels roll on alone.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.displace(id, |world| {
            let attached = world.body(id)?.attached.clone();
            attached.joints.iter().try_for_each(|&joint| world.remove_joint(joint))?;
            for &collider in &attached.colliders {
                world.parts.colliders.remove(collider)?;
            }
            if world.parts.bodies.remove(id)?.kind != BodyKind::Fixed {
                world.forget_layout();
            }
            Ok(())
        })
    }

    /// Looks up a body.
    pub fn body(&self, id: BodyId) -> Result<&Body, Error> {
        self.parts.bodies.get(id)
    }

    /// Every body, in order of id.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = (BodyId, &Body)> {
        self.parts.bodies.iter()
    }

    /// Takes a body out of the simulation with its wheels, or puts them back as they were.
    pub fn set_body_enabled(&mut self, id: BodyId, enabled: bool) -> Result<(), Error> {
        if self.body(id)?.enabled == enabled {
            return Ok(());
        }
        self.forget_layout();
        self.displace(id, |world| {
            world.parts.bodies.get_mut(id).map(|body| body.enabled = enabled)
        })?;
        self.wheels_of(id)?.into_iter().try_for_each(|wheel| self.park(wheel, !enabled))
    }

    /// Changes what moves a body. It goes on as it was moving, unless it becomes fixed. A wheel stays
    /// dynamic, and a body with a mesh cannot be.
    pub fn set_kind(&mut self, id: BodyId, kind: BodyKind) -> Result<(), Error> {
        let body = self.body(id)?;
        if body.kind == kind {
            return Ok(());
        }
        body.require(id, !self.is_wheel(id)?, "change its kind while it is a wheel")?;
        for &collider in body.colliders() {
            self.collider(collider)?.def.check(kind == BodyKind::Dynamic)?;
        }
        let motion = body.motion();
        self.forget_layout();
        // Only on a fixed body does a manifold name the leader of a group of meshes.
        self.parts.kept_manifolds.clear();
        self.displace(id, |world| {
            let body = world.parts.bodies.get_mut(id)?;
            (body.kind, body.target) = (kind, None);
            (body.remainder_m, body.force_n, body.torque_nm) = Default::default();
            world.weigh_again(id)?;
            let body = world.parts.bodies.get_mut(id)?;
            let linear_mps =
                motion.velocity_at(body.centre_of_mass()).clamp_length_max(0.9999 * MAX_SPEED_MPS);
            body.velocity = match kind {
                BodyKind::Fixed => Velocity::default(),
                _ => body.allowed(Velocity { linear_mps, ..motion.velocity }),
            };
            Ok(())
        })
    }

    /// Teleports a body with its wheels: nothing is hit on the way, and no velocity is imparted.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let pose = check::normalised(pose)?;
        self.edit_with_wheels(id, |body| {
            (body.pose, body.remainder_m) = (pose, Vec3::ZERO);
            if body.target.is_some() {
                (body.target, body.velocity) = (Some(pose), Velocity::default());
            }
        })
    }

    /// Sets a velocity, which its wheels share, keeping their spin on it. A kinematic body keeps it
    /// until told otherwise.
    pub fn set_velocity(&mut self, id: BodyId, velocity: Velocity) -> Result<(), Error> {
        velocity.check()?;
        self.edit_with_wheels(id, |body| {
            (body.velocity, body.target) = (body.allowed(velocity), None)
        })
    }

    /// Moves a kinematic body to `pose` over the next frame, pushing what is in its way. It then
    /// waits there. Its velocity is at once that of the coming frame.
    pub fn set_target(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let (pose, frame_s) = (check::normalised(pose)?, self.settings().frame_s());
        self.edit_body(id, |body| {
            (body.velocity, body.target) = (body.velocity_towards(&pose, frame_s), Some(pose))
        })
    }

    /// Replaces a body's damping.
    pub fn set_damping(&mut self, id: BodyId, damping: Damping) -> Result<(), Error> {
        self.edit_body(id, |body| body.damping = damping)
    }

    /// Changes a dynamic body's velocity at once, by an impulse at its centre of mass.
    pub fn apply_impulse(&mut self, id: BodyId, impulse_ns: Vec3) -> Result<(), Error> {
        self.push_body(id, |body| body.velocity.linear_mps += body.velocity_from(impulse_ns))
    }

    /// Changes a dynamic body's velocity and spin at once, by an impulse at a world point.
    pub fn apply_impulse_at(
        &mut self,
        id: BodyId,
        impulse_ns: Vec3,
        point: Vec3,
    ) -> Result<(), Error> {
        self.push_body(id, |body| {
            let moment = (point - body.centre_of_mass()).cross(impulse_ns);
            body.velocity.linear_mps += body.velocity_from(impulse_ns);
            body.velocity.angular_rad_s += body.spin_from(moment);
        })
    }

    /// Changes a dynamic body's spin at once.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse_nms: Vec3) -> Result<(), Error> {
        self.push_body(id, |body| body.velocity.angular_rad_s += body.spin_from(impulse_nms))
    }

    /// Adds a force at a dynamic body's centre of mass, through the next frame only.
    pub fn add_force(&mut self, id: BodyId, force_n: Vec3) -> Result<(), Error> {
        self.push_body(id, |body| body.force_n += force_n)
    }

    /// Adds a torque on a dynamic body, through the next frame only.
    pub fn add_torque(&mut self, id: BodyId, torque_nm: Vec3) -> Result<(), Error> {
        self.push_body(id, |body| body.torque_nm += torque_nm)
    }

    fn push_body(&mut self, id: BodyId, push: impl FnOnce(&mut Body)) -> Result<(), Error> {
        let body = self.body(id)?;
        body.require(id, body.is_dynamic(), "be pushed")?;
        if body.mass.inv_mass == 0.0 {
            return Err(Error::Massless(id));
        }
        self.edit_body(id, push)
    }

    /// Keeps the edit only if the body is still valid after it.
    pub(crate) fn edit_body(
        &mut self,
        id: BodyId,
        edit: impl FnOnce(&mut Body),
    ) -> Result<(), Error> {
        let mut body = self.body(id)?.clone();
        edit(&mut body);
        body.check(id, self.settings().frame_s())?;
        self.replace_body(id, body)
    }

    /// Takes a valid, edited copy of a body, and wakes all that the edit concerns.
    pub(crate) fn replace_body(&mut self, id: BodyId, edited: Body) -> Result<(), Error> {
        let old = self.body(id)?;
        if old.is_same(&edited) {
            return Ok(());
        }
        let has_moved = old.pose != edited.pose;
        let replace = |world: &mut Self| {
            *world.parts.bodies.get_mut(id)? = Body { island: None, still_frames: 0, ..edited };
            Ok(())
        };
        if has_moved {
            return self.displace(id, replace);
        }
        self.wake_with_joined(id)?;
        replace(self)
    }
}
