use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::attached::Attached;
use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD, MAX_SPEED_MPS, MAX_SPIN_RAD_S};
use crate::collide::Motion;
use crate::mass::MassProperties;
use crate::table::IslandId;
use crate::{BodyId, ColliderId, Error, Pose, Quat, Vec3, World};

/// More than half of the step between two positions at the edge of the world, in each direction.
const MAX_REMAINDER_M: f32 = 0.1;

/// What moves a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyKind {
    /// Nothing.
    Fixed,
    /// The caller, by velocity or by target pose. It pushes, and nothing pushes back.
    Kinematic,
    /// Gravity, contacts, joints and forces.
    Dynamic,
}

/// How fast a body moves and turns, in world axes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Velocity {
    /// Of the centre of mass.
    pub linear_mps: Vec3,
    /// The whole spin, for wheels too.
    pub angular_rad_s: Vec3,
}

impl Velocity {
    /// Movement without turning.
    pub fn linear(linear_mps: Vec3) -> Self {
        Self { linear_mps, angular_rad_s: Vec3::ZERO }
    }

    /// Turning without movement.
    pub fn angular(angular_rad_s: Vec3) -> Self {
        Self { linear_mps: Vec3::ZERO, angular_rad_s }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::length("a speed", self.linear_mps, MAX_SPEED_MPS)?;
        check::length("a spin", self.angular_rad_s, MAX_SPIN_RAD_S)
    }
}

/// A body's motion at one instant.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyMotion {
    /// In world space.
    pub centre_of_mass: Vec3,
    /// In world axes.
    pub velocity: Velocity,
}

impl BodyMotion {
    /// The velocity of the body's material at a world point.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity.linear_mps + self.velocity.angular_rad_s.cross(point - self.centre_of_mass)
    }
}

/// The rates at which a dynamic body's velocities decay, from 0 to 1e6.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Damping {
    /// For the linear velocity.
    pub linear_per_s: f32,
    /// For the spin.
    pub angular_per_s: f32,
}

impl Damping {
    fn check(&self) -> Result<(), Error> {
        check::range("linear damping", self.linear_per_s, 0.0, 1e6)?;
        check::range("angular damping", self.angular_per_s, 0.0, 1e6)
    }
}

/// Describes a body for [`World::add_body`]. Its mass comes from its colliders.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BodyDef {
    /// What moves it.
    pub kind: BodyKind,
    /// Where it starts.
    pub pose: Pose,
    /// How it moves at first. Zero for a fixed body.
    pub velocity: Velocity,
    /// None by default.
    pub damping: Damping,
    /// Multiplies gravity for this body: from −100 to 100, by default 1.
    pub gravity_scale: f32,
    /// Whether it may [fall asleep](World#sleep). By default it may.
    pub may_sleep: bool,
}

impl BodyDef {
    /// A body of this kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        let (velocity, damping) = Default::default();
        Self { kind, pose: Pose::IDENTITY, velocity, damping, gravity_scale: 1.0, may_sleep: true }
    }

    /// Sets the position, and keeps the rotation.
    pub fn at(self, position: Vec3) -> Self {
        self.with_pose(Pose::from_parts(position, self.pose.rotation))
    }

    /// Sets [`pose`](Self::pose).
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets [`velocity`](Self::velocity).
    pub fn with_velocity(self, velocity: Velocity) -> Self {
        Self { velocity, ..self }
    }
}

/// A rigid body, as [`World::body`] shows it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Body {
    pub(crate) kind: BodyKind,
    pub(crate) enabled: bool,
    pub(crate) pose: Pose,
    /// The movement that was too small to change the position, and waits to add up.
    pub(crate) remainder_m: Vec3,
    pub(crate) velocity: Velocity,
    pub(crate) damping: Damping,
    pub(crate) gravity_scale: f32,
    /// Acts through the next frame only, as does the torque.
    pub(crate) force_n: Vec3,
    pub(crate) torque_nm: Vec3,
    /// Where a kinematic body is to be when the next frame ends.
    pub(crate) target: Option<Pose>,
    pub(crate) may_sleep: bool,
    /// For how many frames it has rested, up to the number after which it may sleep.
    pub(crate) still_frames: u8,
    /// This and the rest are derived, by [`World::from_parts`] and by each edit.
    #[serde(skip)]
    pub(crate) attached: Arc<Attached>,
    #[serde(skip)]
    pub(crate) mass: MassProperties,
    /// The island that it sleeps in.
    #[serde(skip)]
    pub(crate) island: Option<IslandId>,
    /// It is a wheel whose carrier is disabled.
    #[serde(skip)]
    pub(crate) is_parked: bool,
}

impl Body {
    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// A disabled body stays where it is, and its colliders and joints do nothing. A wheel is
    /// disabled while its carrier is.
    pub fn is_enabled(&self) -> bool {
        self.enabled && !self.is_parked
    }

    /// Whether it [sleeps](World#sleep).
    pub fn is_asleep(&self) -> bool {
        self.island.is_some()
    }

    /// Whether it may fall asleep.
    pub fn may_sleep(&self) -> bool {
        self.may_sleep
    }

    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// How fast it moves and turns.
    pub fn velocity(&self) -> Velocity {
        self.velocity
    }

    /// How fast its velocities decay.
    pub fn damping(&self) -> Damping {
        self.damping
    }

    /// What gravity is multiplied by for it.
    pub fn gravity_scale(&self) -> f32 {
        self.gravity_scale
    }

    /// In world space. For a body that is not dynamic, its origin.
    pub fn centre_of_mass(&self) -> Vec3 {
        self.pose * self.mass.local_com
    }

    /// Its centre of mass and velocity together.
    pub fn motion(&self) -> BodyMotion {
        BodyMotion { centre_of_mass: self.centre_of_mass(), velocity: self.velocity }
    }

    /// The mass of its enabled colliders, or 0 if it is not dynamic.
    pub fn mass_kg(&self) -> f32 {
        self.mass.mass()
    }

    /// The change of spin that an angular impulse would cause, in world axes.
    pub fn spin_from(&self, angular_impulse_nms: Vec3) -> Vec3 {
        let axes = self.pose.rotation * self.mass.principal_inertia_local_frame;
        axes * (self.mass.inv_principal_inertia * (axes.inverse() * angular_impulse_nms))
    }

    /// Its colliders, in order of id.
    pub fn colliders(&self) -> &[ColliderId] {
        &self.attached.colliders
    }

    pub(crate) fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// It is enabled, and has not fallen to the edge of the world.
    pub(crate) fn is_active(&self) -> bool {
        self.is_enabled() && !self.is_lost()
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_dynamic() && self.pose.translation.abs().max_element() >= MAX_COORDINATE_M
    }

    pub(crate) fn is_awake(&self) -> bool {
        self.kind != BodyKind::Fixed && self.island.is_none() && self.is_active()
    }

    /// Whether an edit that made the one of the other would change nothing.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let edited = |body: &Self| {
            let Self { pose, velocity, damping, force_n, torque_nm, target, may_sleep, .. } = *body;
            (pose, velocity, damping, force_n, torque_nm, target, may_sleep)
        };
        edited(self) == edited(other)
    }

    /// Moves it. What rounding would lose is kept for next time, so slow motion adds up far away too.
    pub(crate) fn translate(&mut self, shift_m: Vec3) {
        let wanted = self.pose.translation.as_dvec3() + (shift_m + self.remainder_m).as_dvec3();
        self.pose.translation = wanted.as_vec3();
        self.remainder_m = (wanted - self.pose.translation.as_dvec3()).as_vec3();
    }

    /// Moves a kinematic body, or damps a dynamic one. Then holds it to the limits on input, so that
    /// every state can be loaded again. None if it is no longer finite.
    pub(crate) fn finish_sub_step(&mut self, seconds: f32, motion: &Motion) -> Option<()> {
        if !self.is_dynamic() {
            self.translate(motion.shift);
            self.pose.rotation =
                (Quat::from_scaled_axis(motion.turn) * self.pose.rotation).normalize();
        }
        let Self {
            kind,
            pose,
            remainder_m,
            velocity: Velocity { linear_mps, angular_rad_s },
            damping,
            ..
        } = self;
        if *kind == BodyKind::Dynamic {
            *linear_mps = (*linear_mps / (1.0 + seconds * damping.linear_per_s))
                .clamp_length_max(0.9999 * MAX_SPEED_MPS);
            *angular_rad_s = (*angular_rad_s / (1.0 + seconds * damping.angular_per_s))
                .clamp_length_max(0.9999 * MAX_SPIN_RAD_S);
        }
        let is_finite = pose.is_finite() && linear_mps.is_finite() && angular_rad_s.is_finite();
        if pose.translation.abs().max_element() > MAX_COORDINATE_M {
            let bound = Vec3::splat(MAX_COORDINATE_M);
            (pose.translation, *remainder_m) = (pose.translation.clamp(-bound, bound), Vec3::ZERO);
        }
        is_finite.then_some(())
    }

    pub(crate) fn check(&self, id: BodyId) -> Result<(), Error> {
        check::pose(&self.pose)?;
        check::length("a position's remainder", self.remainder_m, MAX_REMAINDER_M)?;
        if let Some(target) = &self.target {
            self.require(id, self.kind == BodyKind::Kinematic, "follow a target")?;
            check::pose(target)?;
            self.velocity_towards(target).check()?;
        }
        self.velocity.check()?;
        self.damping.check()?;
        check::range("the gravity scale", self.gravity_scale, -100.0, 100.0)?;
        check::length("a force", self.force_n, MAX_LOAD)?;
        check::length("a torque", self.torque_nm, MAX_LOAD)?;
        let is_still = self.velocity == Velocity::default();
        self.require(id, is_still || self.kind != BodyKind::Fixed, "have a velocity")
    }

    /// The velocity that reaches `target` in one frame, turning the short way.
    pub(crate) fn velocity_towards(&self, target: &Pose) -> Velocity {
        if *target == self.pose {
            return Velocity::default();
        }
        let turn = target.rotation * self.pose.rotation.inverse();
        let (axis, sine) = turn.xyz().normalize_and_length();
        let angle = 2.0 * libm::atan2f(sine, turn.w.abs()) * turn.w.signum();
        Velocity {
            linear_mps: (target.translation - self.pose.translation) / crate::FRAME_S,
            angular_rad_s: axis * (angle / crate::FRAME_S),
        }
    }

    fn require(&self, body: BodyId, able: bool, action: &'static str) -> Result<(), Error> {
        able.then_some(()).ok_or(Error::WrongBodyKind { body, kind: self.kind, action })
    }
}

/// # Bodies
impl World {
    /// Adds a body. A dynamic one needs a collider with mass before the next step.
    pub fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let body = Body {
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
            attached: Arc::default(),
            mass: MassProperties::default(),
            island: None,
            is_parked: false,
        };
        body.check(self.parts.bodies.next_id()?)?;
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
        self.edit_with_wheels(id, |body| (body.velocity, body.target) = (velocity, None))
    }

    /// Moves a kinematic body to `pose` over the next frame, pushing what is in its way. It then
    /// waits there. Its velocity is at once that of the coming frame.
    pub fn set_target(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let pose = check::normalised(pose)?;
        self.edit_body(id, |body| {
            (body.velocity, body.target) = (body.velocity_towards(&pose), Some(pose))
        })
    }

    /// Replaces a body's damping.
    pub fn set_damping(&mut self, id: BodyId, damping: Damping) -> Result<(), Error> {
        self.edit_body(id, |body| body.damping = damping)
    }

    /// Changes a dynamic body's velocity at once, by an impulse at its centre of mass.
    pub fn apply_impulse(&mut self, id: BodyId, impulse_ns: Vec3) -> Result<(), Error> {
        self.push_body(id, |body| body.velocity.linear_mps += impulse_ns * body.mass.inv_mass)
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
            body.velocity.linear_mps += impulse_ns * body.mass.inv_mass;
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
        body.check(id)?;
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
