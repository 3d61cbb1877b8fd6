//! Joints: what defines one, what a world keeps of it, and how it is measured.

mod def;
mod measure;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use def::{JointDef, JointKind, Motor, Spring, Strength};
pub use measure::JointLoad;

use crate::check::{self, MAX_LOAD};
use crate::wheel::Axle;
use crate::{Error, JointId, Pose, Suspension, World};

/// A force and then a torque on a joint's second body, in the joint's frame on the first.
pub(crate) type Wrench = [f32; 6];

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Joint {
    pub(crate) def: JointDef,
    /// Made by `add_wheel`: the first body carries the second.
    pub(crate) axle: Option<Axle>,
    /// What the solver starts from.
    pub(crate) load: Wrench,
    /// The mean over the last frame. None for a balanced wheel's axle, which is never solved as a joint.
    pub(crate) borne: Option<Wrench>,
}

impl Joint {
    /// Its frame on the first body, turned by any steering.
    pub(crate) fn first_frame(&self) -> Pose {
        self.axle.map_or(self.def.frames[0], |axle| axle.steered(self.def.frames[0]))
    }

    pub(crate) fn suspension(&self) -> Option<Suspension> {
        self.axle?.suspension
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.def.check()?;
        self.axle.iter().try_for_each(Axle::check)?;
        let mut loads = self.load.iter().chain(self.borne.iter().flatten());
        loads.try_for_each(|&x| check::range("a joint's load", x, -MAX_LOAD, MAX_LOAD))
    }
}

/// # Joints
impl World {
    /// Joins two bodies. For a wheel use [`add_wheel`](Self::add_wheel).
    pub fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        let frames = [check::normalised(def.frames[0])?, check::normalised(def.frames[1])?];
        let def = JointDef { frames, ..def };
        def.check()?;
        def.bodies.iter().try_for_each(|&body| self.body(body).map(drop))?;
        self.insert_joint(def, None)
    }

    pub(crate) fn insert_joint(
        &mut self,
        def: JointDef,
        axle: Option<Axle>,
    ) -> Result<JointId, Error> {
        let id =
            self.parts.joints.insert(Joint { def, axle, load: Wrench::default(), borne: None })?;
        def.bodies.into_iter().try_for_each(|body| self.wake(body))?;
        self.attach_joint(id)?;
        Ok(id)
    }

    /// Lets a joint's bodies know of it.
    pub(crate) fn attach_joint(&mut self, id: JointId) -> Result<(), Error> {
        let Joint { def: JointDef { bodies, .. }, axle, .. } = *self.parts.joints.get(id)?;
        for (side, body) in bodies.into_iter().enumerate() {
            let attached = Arc::make_mut(&mut self.parts.bodies.get_mut(body)?.attached);
            attached.joints.insert(id);
            attached.axles.extend((axle.is_some() && side == 0).then_some(id));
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
        if joint.axle.is_some() { self.park(joint.def.bodies[1], false) } else { Ok(()) }
    }

    /// Looks up a joint.
    pub fn joint(&self, id: JointId) -> Result<&JointDef, Error> {
        Ok(&self.parts.joints.get(id)?.def)
    }

    /// Whether a joint was made by [`add_wheel`](Self::add_wheel).
    pub fn is_axle(&self, id: JointId) -> Result<bool, Error> {
        Ok(self.parts.joints.get(id)?.axle.is_some())
    }

    /// Every joint, in order of id.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (JointId, &JointDef)> {
        self.parts.joints.iter().map(|(id, joint)| (id, &joint.def))
    }

    /// Sets a joint's motor until further notice, or lets the joint run free.
    pub fn set_motor(&mut self, id: JointId, motor: Option<Motor>) -> Result<(), Error> {
        self.drive_joint(id, |def| def.motor = motor)
    }

    /// Sets a joint's spring or servo until further notice, or takes it away.
    pub fn set_spring(&mut self, id: JointId, spring: Option<Spring>) -> Result<(), Error> {
        // A wheel with a spring is no longer one that runs free.
        let changes_wheel =
            self.is_axle(id)? && self.joint(id)?.spring.is_some() != spring.is_some();
        self.drive_joint(id, |def| def.spring = spring)?;
        if changes_wheel {
            self.forget_layout();
        }
        Ok(())
    }

    fn drive_joint(&mut self, id: JointId, edit: impl FnOnce(&mut JointDef)) -> Result<(), Error> {
        let old = self.joint(id)?;
        let mut def = *old;
        edit(&mut def);
        if (def.motor, def.spring) == (old.motor, old.spring) {
            return Ok(());
        }
        def.check()?;
        self.parts.joints.get_mut(id)?.def = def;
        def.bodies.into_iter().try_for_each(|body| self.wake(body))
    }
}
