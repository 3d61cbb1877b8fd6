//! What a caller says of a joint.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD, MAX_SPIN_RAD_S};
use crate::{BodyId, Error, Pose, Quat, Vec3};

/// What a joint leaves free. Its axis is +X of its two frames.
///
/// | Kind | Position, and its limits | Motor | Spring and friction |
/// |---|---|---|---|
/// | `Fixed` | | | |
/// | `Revolute` | The angle about the axis | Yes | Yes |
/// | `Prismatic` | The travel along it | Yes | Yes |
/// | `Distance` | The distance between the anchors | Yes | Yes |
/// | `Spherical` | The twist about the axis. Its swing has a limit of its own. | | In every direction |
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Nothing.
    Fixed,
    /// Turning about the axis.
    Revolute,
    /// Sliding along the axis.
    Prismatic,
    /// Turning in every direction.
    Spherical,
    /// Everything. Its limits make it a [rod](JointDef::rod) or a [rope](JointDef::rope).
    Distance,
}

/// Drives a joint's second body relative to its first, which takes the reaction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// In rad/s for a revolute joint, and else in m/s. 0 is a brake.
    pub target_speed: f32,
    /// The most that it exerts, in N·m or N.
    pub max_effort: f32,
}

impl Motor {
    /// A motor that works towards a speed with a limited torque or force.
    pub fn new(target_speed: f32, max_effort: f32) -> Self {
        Self { target_speed, max_effort }
    }
}

/// Pulls a joint towards a position, with `stiffness × the error − damping × the speed`. It is stable at
/// any stiffness and damping. With a limit on its effort, it is a servo.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spring {
    /// An angle within ±π, or a length. A ball joint ignores it.
    pub target: f32,
    /// Only for a ball joint: how its second frame should lie in its first.
    pub target_rotation: Quat,
    /// In N·m/rad or N/m.
    pub stiffness: f32,
    /// In N·m·s/rad or N·s/m.
    pub damping: f32,
    /// The most that it exerts on any one axis, in N·m or N. By default there is no limit to speak of.
    pub max_effort: f32,
}

impl Spring {
    /// One whose target is 0.
    pub fn new(stiffness: f32, damping: f32) -> Self {
        Self {
            target: 0.0,
            target_rotation: Quat::IDENTITY,
            stiffness,
            damping,
            max_effort: MAX_LOAD,
        }
    }

    /// Sets [`target`](Self::target).
    pub fn towards(self, target: f32) -> Self {
        Self { target, ..self }
    }

    /// Sets [`target_rotation`](Self::target_rotation).
    pub fn towards_rotation(self, target_rotation: Quat) -> Self {
        Self { target_rotation, ..self }
    }

    /// Sets [`max_effort`](Self::max_effort).
    pub fn with_max_effort(self, max_effort: f32) -> Self {
        Self { max_effort: bounded(max_effort), ..self }
    }

    pub(crate) fn check(&self, [least, most]: [f32; 2]) -> Result<(), Error> {
        check::range("a spring's target", self.target, least, most)?;
        check::unit("a rotation's length", self.target_rotation.length())?;
        check::range("a spring's stiffness", self.stiffness, 0.0, MAX_LOAD)?;
        check::range("a spring's damping", self.damping, 0.0, MAX_LOAD)?;
        check::range("a spring's effort", self.max_effort, 0.0, MAX_LOAD)
    }
}

/// The most that a joint can bear. It is removed at the end of a frame whose [load](crate::World::joint_load)
/// passes either, and [an event](crate::WorldEvent::JointBroken) says so.
///
/// Rigid joints that are more than a body needs, such as a fourth rope under a plate, may share its load in
/// any way that balances. To have them share it evenly, make them stiff [springs](Spring).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strength {
    /// In any direction.
    pub force_n: f32,
    /// About any axis through its anchor.
    pub torque_nm: f32,
}

impl Strength {
    /// Either may be infinite.
    pub fn new(force_n: f32, torque_nm: f32) -> Self {
        Self { force_n: bounded(force_n), torque_nm: bounded(torque_nm) }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::range("a joint's strength", self.force_n, 0.0, MAX_LOAD)?;
        check::range("a joint's strength", self.torque_nm, 0.0, MAX_LOAD)
    }
}

/// No load is greater, so this is as good as infinite. A NaN stays, to be refused.
fn bounded(load: f32) -> f32 {
    if load > MAX_LOAD { MAX_LOAD } else { load }
}

/// Describes a joint for [`World::add_joint`](crate::World::add_joint). All that is optional is off by default.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JointDef {
    /// What it leaves free.
    pub kind: JointKind,
    /// The bodies that it joins.
    pub bodies: [BodyId; 2],
    /// Where it sits on each of them.
    pub frames: [Pose; 2],
    /// Its least and greatest [position](JointKind). An angle is within ±π.
    pub limits: Option<[f32; 2]>,
    /// For a ball joint: the greatest angle between its two frames' axes, up to π.
    pub swing_limit_rad: Option<f32>,
    /// It works towards a speed.
    pub motor: Option<Motor>,
    /// It works towards a position.
    pub spring: Option<Spring>,
    /// The torque or force that resists its motion, at any speed.
    #[serde(default)]
    pub friction: f32,
    /// What breaks it.
    pub strength: Option<Strength>,
    /// Whether the two bodies still collide. By default only those of a distance joint do.
    pub collide: bool,
}

impl JointDef {
    /// Joins a frame on one body to a frame on another.
    pub fn new(kind: JointKind, first: (BodyId, Pose), second: (BodyId, Pose)) -> Self {
        let (bodies, frames) = ([first.0, second.0], [first.1, second.1]);
        let (limits, swing_limit_rad, motor, spring, friction, strength) = Default::default();
        let collide = kind == JointKind::Distance;
        Self {
            kind,
            bodies,
            frames,
            limits,
            swing_limit_rad,
            motor,
            spring,
            friction,
            strength,
            collide,
        }
    }

    /// A distance joint between a point on each body, which does nothing until it is given limits, a
    /// spring or a motor.
    pub fn distance(first: (BodyId, Vec3), second: (BodyId, Vec3)) -> Self {
        let [first, second] =
            [first, second].map(|(body, point)| (body, Pose::from_translation(point)));
        Self::new(JointKind::Distance, first, second)
    }

    /// Keeps two points this far apart.
    pub fn rod(first: (BodyId, Vec3), second: (BodyId, Vec3), length_m: f32) -> Self {
        Self::distance(first, second).with_limits(length_m, length_m)
    }

    /// Keeps two points at most this far apart.
    pub fn rope(first: (BodyId, Vec3), second: (BodyId, Vec3), length_m: f32) -> Self {
        Self::distance(first, second).with_limits(0.0, length_m)
    }

    /// Sets [`limits`](Self::limits).
    pub fn with_limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Sets [`swing_limit_rad`](Self::swing_limit_rad).
    pub fn with_swing_limit(self, limit_rad: f32) -> Self {
        Self { swing_limit_rad: Some(limit_rad), ..self }
    }

    /// Sets [`motor`](Self::motor).
    pub fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Sets [`spring`](Self::spring).
    pub fn with_spring(self, spring: Spring) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Sets [`friction`](Self::friction).
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`strength`](Self::strength).
    pub fn with_strength(self, strength: Strength) -> Self {
        Self { strength: Some(strength), ..self }
    }

    /// Whether it has limits, a spring or friction.
    pub(crate) fn is_restrained(&self) -> bool {
        self.limits.is_some()
            || self.swing_limit_rad.is_some()
            || self.spring.is_some()
            || self.friction > 0.0
    }

    /// The bounds on its position.
    pub(super) fn free_range(&self) -> Result<[f32; 2], Error> {
        match self.kind {
            JointKind::Revolute | JointKind::Spherical => Ok([-PI, PI]),
            JointKind::Prismatic => Ok([-MAX_COORDINATE_M, MAX_COORDINATE_M]),
            JointKind::Distance => Ok([0.0, MAX_COORDINATE_M]),
            JointKind::Fixed => Err(Error::NoFreeAxis),
        }
    }

    /// Whether one number says how it moves.
    pub(super) fn has_one_axis(&self) -> Result<(), Error> {
        let lacks_it = matches!(self.kind, JointKind::Fixed | JointKind::Spherical);
        if lacks_it { Err(Error::NoFreeAxis) } else { Ok(()) }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.bodies[0] == self.bodies[1] {
            return Err(Error::BadJoint(self.bodies[0]));
        }
        self.frames.iter().try_for_each(check::pose)?;
        if let Some([min, max]) = self.limits {
            let [least, most] = self.free_range()?;
            check::range("a joint's lower limit", min, least, most)?;
            check::range("a joint's upper limit", max, min, most)?;
        }
        if let Some(limit_rad) = self.swing_limit_rad {
            (self.kind == JointKind::Spherical).then_some(()).ok_or(Error::NoFreeAxis)?;
            check::range("a joint's swing limit", limit_rad, 0.0, PI)?;
        }
        if let Some(motor) = self.motor {
            self.has_one_axis()?;
            check::range("a motor's speed", motor.target_speed, -MAX_SPIN_RAD_S, MAX_SPIN_RAD_S)?;
            check::range("a motor's effort", motor.max_effort, 0.0, MAX_LOAD)?;
        }
        if self.friction != 0.0 {
            self.free_range()?;
            check::range("a joint's friction", self.friction, 0.0, MAX_LOAD)?;
        }
        self.spring.iter().try_for_each(|spring| spring.check(self.free_range()?))?;
        self.strength.iter().try_for_each(Strength::check)
    }
}
