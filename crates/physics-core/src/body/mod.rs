mod edit;
mod options;

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use options::BodyOptions;
pub use options::{BodyMass, Locks};

use crate::attached::Attached;
use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD, MAX_SPEED_MPS, MAX_SPIN_RAD_S};
use crate::collide::Motion;
use crate::mass::MassProperties;
use crate::table::IslandId;
use crate::{BodyId, ColliderId, Error, Pose, Quat, Vec3};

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

/// Describes a body for [`World::add_body`](crate::World::add_body).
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
    /// Whether it may [fall asleep](crate::World#sleep). By default it may.
    pub may_sleep: bool,
    /// None by default.
    pub locks: Locks,
    /// By default none, and its mass comes from its colliders.
    pub mass: Option<BodyMass>,
    /// Bodies of one group never touch each other: the limbs of a ragdoll, say. Wheels get their
    /// carrier's when they are added. None by default.
    pub group: Option<NonZeroU32>,
    /// Yours, for instance an entity's number. It is saved and hashed.
    pub user_data: u64,
}

impl BodyDef {
    /// A body of this kind, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        let (velocity, damping) = Default::default();
        Self {
            kind,
            pose: Pose::IDENTITY,
            velocity,
            damping,
            gravity_scale: 1.0,
            may_sleep: true,
            locks: Locks::NONE,
            mass: None,
            group: None,
            user_data: 0,
        }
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

    /// Sets [`locks`](Self::locks).
    pub fn with_locks(self, locks: Locks) -> Self {
        Self { locks, ..self }
    }

    /// Sets [`mass`](Self::mass).
    pub fn with_mass(self, mass: BodyMass) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets [`group`](Self::group). 0 is none.
    pub fn with_group(self, group: u32) -> Self {
        Self { group: NonZeroU32::new(group), ..self }
    }

    /// Sets [`user_data`](Self::user_data).
    pub fn with_user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }
}

/// A rigid body, as [`World::body`](crate::World::body) shows it.
#[derive(Debug, Serialize, Deserialize)]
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
    /// None if they are the defaults, as most are. A copy of the world then has less to copy.
    pub(crate) options: Option<Arc<BodyOptions>>,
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

impl Clone for Body {
    fn clone(&self) -> Self {
        Self { options: self.options.clone(), attached: self.attached.clone(), ..*self }
    }

    /// A save mostly copies a body over an older self. Counting references would be most of that.
    fn clone_from(&mut self, source: &Self) {
        let Self {
            kind,
            enabled,
            pose,
            remainder_m,
            velocity,
            damping,
            gravity_scale,
            force_n,
            torque_nm,
            target,
            may_sleep,
            still_frames,
            options,
            attached,
            mass,
            island,
            is_parked,
        } = source;
        (self.kind, self.enabled, self.pose, self.remainder_m) =
            (*kind, *enabled, *pose, *remainder_m);
        (self.velocity, self.damping, self.gravity_scale) = (*velocity, *damping, *gravity_scale);
        (self.force_n, self.torque_nm, self.target) = (*force_n, *torque_nm, *target);
        (self.may_sleep, self.still_frames) = (*may_sleep, *still_frames);
        (self.mass, self.island, self.is_parked) = (*mass, *island, *is_parked);
        self.options.clone_from(options);
        if !Arc::ptr_eq(&self.attached, attached) {
            self.attached.clone_from(attached);
        }
    }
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

    /// Whether it [sleeps](crate::World#sleep).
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

    /// The mass that it was given, or else that of its enabled colliders. It is 0 if it is not dynamic.
    pub fn mass_kg(&self) -> f32 {
        self.mass.mass()
    }

    /// The change of spin that an angular impulse would cause, in world axes.
    pub fn spin_from(&self, angular_impulse_nms: Vec3) -> Vec3 {
        let axes = self.pose.rotation * self.mass.principal_inertia_local_frame;
        if self.is_dynamic() && self.locks().holds_rotation() {
            return self.locks().inverse_inertia(axes.as_dquat(), self.mass.principal_inertia())
                * angular_impulse_nms;
        }
        axes * (self.mass.inv_principal_inertia * (axes.inverse() * angular_impulse_nms))
    }

    /// The change of velocity that an impulse would cause.
    pub(crate) fn velocity_from(&self, impulse_ns: Vec3) -> Vec3 {
        self.locks().linear(impulse_ns * self.mass.inv_mass)
    }

    /// One over the mass that it shows along a direction, at the end of an arm from its centre.
    pub(crate) fn lightness(&self, arm: Vec3, direction: Vec3) -> f32 {
        let lever = arm.cross(direction);
        direction.dot(self.velocity_from(direction)) + lever.dot(self.spin_from(lever))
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
        self.set_exact_position(
            self.pose.translation.as_dvec3() + (shift_m + self.remainder_m).as_dvec3(),
        );
    }

    /// With what rounding has taken from it.
    pub(crate) fn exact_position(&self) -> DVec3 {
        self.pose.translation.as_dvec3() + self.remainder_m.as_dvec3()
    }

    pub(crate) fn set_exact_position(&mut self, position: DVec3) {
        self.pose.translation = position.as_vec3();
        self.remainder_m = (position - self.pose.translation.as_dvec3()).as_vec3();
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

    pub(crate) fn check(&self, id: BodyId, frame_s: f32) -> Result<(), Error> {
        self.given_mass().iter().try_for_each(BodyMass::check)?;
        check::pose(&self.pose)?;
        check::length("a position's remainder", self.remainder_m, MAX_REMAINDER_M)?;
        if let Some(target) = &self.target {
            self.require(id, self.kind == BodyKind::Kinematic, "follow a target")?;
            check::pose(target)?;
            self.velocity_towards(target, frame_s).check()?;
        }
        self.velocity.check()?;
        self.damping.check()?;
        check::range("the gravity scale", self.gravity_scale, -100.0, 100.0)?;
        check::length("a force", self.force_n, MAX_LOAD)?;
        check::length("a torque", self.torque_nm, MAX_LOAD)?;
        let is_still = self.velocity == Velocity::default();
        self.require(id, is_still || self.kind != BodyKind::Fixed, "have a velocity")
    }

    /// How it will move in the coming frame, if nothing acts on it.
    pub(crate) fn coming_velocity(&self, frame_s: f32) -> Velocity {
        self.target.map_or(self.velocity, |target| self.velocity_towards(&target, frame_s))
    }

    /// The velocity that reaches `target` in one frame, turning the short way.
    fn velocity_towards(&self, target: &Pose, frame_s: f32) -> Velocity {
        if *target == self.pose {
            return Velocity::default();
        }
        let turn = target.rotation * self.pose.rotation.inverse();
        let (axis, sine) = turn.xyz().normalize_and_length();
        let angle = 2.0 * libm::atan2f(sine, turn.w.abs()) * turn.w.signum();
        Velocity {
            linear_mps: (target.translation - self.pose.translation) / frame_s,
            angular_rad_s: axis * (angle / frame_s),
        }
    }

    pub(crate) fn require(
        &self,
        body: BodyId,
        able: bool,
        action: &'static str,
    ) -> Result<(), Error> {
        able.then_some(()).ok_or(Error::WrongBodyKind { body, kind: self.kind, action })
    }
}
