use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD, MAX_SPIN_RAD_S};
use crate::{BodyId, Error, JointId, Pose, Vec3, World};

/// What a joint leaves free. Its axis is +X of its two frames.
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
}

/// Drives a joint's second body relative to its first, which takes the reaction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// In rad/s about a revolute joint's axis, or m/s along a prismatic one's. 0 is a brake.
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

/// Describes a joint for [`World::add_joint`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JointDef {
    /// What it leaves free.
    pub kind: JointKind,
    /// The bodies that it joins.
    pub bodies: [BodyId; 2],
    /// Where it sits on each of them.
    pub frames: [Pose; 2],
    /// The least and greatest angle (within ±π) or travel. None by default.
    pub limits: Option<[f32; 2]>,
    /// None by default.
    pub motor: Option<Motor>,
    /// Whether the two bodies still collide. By default they do not.
    pub collide: bool,
}

impl JointDef {
    /// Joins a frame on one body to a frame on another.
    pub fn new(kind: JointKind, first: (BodyId, Pose), second: (BodyId, Pose)) -> Self {
        let (bodies, frames) = ([first.0, second.0], [first.1, second.1]);
        Self { kind, bodies, frames, limits: None, motor: None, collide: false }
    }

    /// Sets [`limits`](Self::limits).
    pub fn with_limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Sets [`motor`](Self::motor).
    pub fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// The bound on limits along the one free axis.
    fn free_range(&self) -> Result<f32, Error> {
        match self.kind {
            JointKind::Revolute => Ok(std::f32::consts::PI),
            JointKind::Prismatic => Ok(MAX_COORDINATE_M),
            JointKind::Fixed | JointKind::Spherical => Err(Error::NoFreeAxis),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.bodies[0] == self.bodies[1] {
            return Err(Error::BadJoint(self.bodies[0]));
        }
        self.frames.iter().try_for_each(check::pose)?;
        if let Some([min, max]) = self.limits {
            let bound = self.free_range()?;
            check::range("a joint's lower limit", min, -bound, bound)?;
            check::range("a joint's upper limit", max, min, bound)?;
        }
        if let Some(motor) = self.motor {
            self.free_range()?;
            check::range("a motor's speed", motor.target_speed, -MAX_SPIN_RAD_S, MAX_SPIN_RAD_S)?;
            check::range("a motor's effort", motor.max_effort, 0.0, MAX_LOAD)?;
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Joint {
    pub(crate) def: JointDef,
    /// Made by `add_wheel`: the first body carries the second.
    pub(crate) is_axle: bool,
    pub(crate) load: JointLoad,
}

/// The force and then the torque that a joint last put on its second body, in the first one's frame.
pub(crate) type JointLoad = [f32; 6];

/// # Joints
impl World {
    /// Joins two bodies. For a wheel use [`add_wheel`](Self::add_wheel).
    pub fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        let frames = [check::normalised(def.frames[0])?, check::normalised(def.frames[1])?];
        let def = JointDef { frames, ..def };
        def.check()?;
        def.bodies.iter().try_for_each(|&body| self.body(body).map(drop))?;
        self.insert_joint(def, false)
    }

    pub(crate) fn insert_joint(&mut self, def: JointDef, is_axle: bool) -> Result<JointId, Error> {
        let id = self.parts.joints.insert(Joint { def, is_axle, load: JointLoad::default() })?;
        def.bodies.into_iter().try_for_each(|body| self.wake(body))?;
        self.attach_joint(id)?;
        Ok(id)
    }

    /// Lets a joint's bodies know of it.
    pub(crate) fn attach_joint(&mut self, id: JointId) -> Result<(), Error> {
        let Joint { def: JointDef { bodies, .. }, is_axle, .. } = *self.parts.joints.get(id)?;
        for (side, body) in bodies.into_iter().enumerate() {
            let attached = Arc::make_mut(&mut self.parts.bodies.get_mut(body)?.attached);
            attached.joints.insert(id);
            attached.axles.extend((is_axle && side == 0).then_some(id));
        }
        self.forget_layout();
        Ok(())
    }

    /// Removes a joint. Its bodies keep their velocities.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        let joint = self.parts.joints.remove(id)?;
        for body in joint.def.bodies {
            self.wake(body)?;
            let attached = Arc::make_mut(&mut self.parts.bodies.get_mut(body)?.attached);
            attached.joints.remove(&id);
            attached.axles.remove(&id);
        }
        self.forget_layout();
        if joint.is_axle { self.park(joint.def.bodies[1], false) } else { Ok(()) }
    }

    /// Looks up a joint.
    pub fn joint(&self, id: JointId) -> Result<&JointDef, Error> {
        Ok(&self.parts.joints.get(id)?.def)
    }

    /// Whether a joint was made by [`add_wheel`](Self::add_wheel).
    pub fn is_axle(&self, id: JointId) -> Result<bool, Error> {
        Ok(self.parts.joints.get(id)?.is_axle)
    }

    /// Every joint, in order of id.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (JointId, &JointDef)> {
        self.parts.joints.iter().map(|(id, joint)| (id, &joint.def))
    }

    /// Sets a joint's motor until further notice, or lets the joint run free.
    pub fn set_motor(&mut self, id: JointId, motor: Option<Motor>) -> Result<(), Error> {
        let def = *self.joint(id)?;
        if def.motor == motor {
            return Ok(());
        }
        JointDef { motor, ..def }.check()?;
        self.parts.joints.get_mut(id)?.def.motor = motor;
        def.bodies.into_iter().try_for_each(|body| self.wake(body))
    }

    /// How fast the second body moves along the free axis relative to the first, in rad/s or m/s.
    pub fn joint_speed(&self, id: JointId) -> Result<f32, Error> {
        let def = self.joint(id)?;
        def.free_range()?;
        let [first, second] = [self.body(def.bodies[0])?, self.body(def.bodies[1])?];
        let relative = if def.kind == JointKind::Revolute {
            second.velocity.angular_rad_s - first.velocity.angular_rad_s
        } else {
            let anchor = second.pose * def.frames[1].translation;
            second.motion().velocity_at(anchor) - first.motion().velocity_at(anchor)
        };
        Ok(relative.dot(first.pose.rotation * (def.frames[0].rotation * Vec3::X)))
    }

    /// How far apart the joint's two anchors are, in the directions that it should hold. This is
    /// measured from the bodies' poses alone.
    pub fn joint_error_m(&self, id: JointId) -> Result<f32, Error> {
        let def = self.joint(id)?;
        let between = self.body(def.bodies[0])?.pose.inv_mul(&self.body(def.bodies[1])?.pose);
        let apart = def.frames[0].inverse_transform_point(between * def.frames[1].translation);
        Ok(if def.kind == JointKind::Prismatic { apart.with_x(0.0) } else { apart }.length())
    }
}
