//! The native part of a Rapier world's state: Rapier's own serde form, without the large shapes.

use std::borrow::Cow;

use physics_core::rapier3d::prelude::{
    BroadPhaseBvh, ColliderSet, ImpulseJointSet, IslandManager, MultibodyJointSet, NarrowPhase,
    PhysicsWorld, RigidBodySet, SoftBodySet,
};
use physics_core::{Frame, RapierSettings, RapierWorld};
use serde::{Deserialize, Serialize};

use super::shapes::{self, Shapes, Taken};
use crate::Error;

#[derive(Serialize, Deserialize)]
pub(super) struct Native<'a> {
    /// The kind of edit, if the world has one that these bytes lose.
    pub(super) lost: Option<Lost>,
    pub(super) settings: RapierSettings,
    pub(super) frame: Frame,
    pub(super) bodies: Cow<'a, RigidBodySet>,
    pub(super) colliders: ColliderSet,
    pub(super) taken: Taken,
    pub(super) impulse_joints: Cow<'a, ImpulseJointSet>,
    pub(super) multibody_joints: Cow<'a, MultibodyJointSet>,
    pub(super) islands: Cow<'a, IslandManager>,
    pub(super) broad_phase: Cow<'a, BroadPhaseBvh>,
    pub(super) narrow_phase: Cow<'a, NarrowPhase>,
    /// It is empty, but counts the handles that it has given out.
    pub(super) soft_bodies: Cow<'a, SoftBodySet>,
}

/// An edit since the last step that Rapier's serde form does not hold.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Lost {
    Joint,
    Collider,
}

impl From<Lost> for Error {
    fn from(lost: Lost) -> Self {
        Self::EditPending {
            what: match lost {
                Lost::Joint => "the set of joints",
                Lost::Collider => "a collider with a mesh or a hull",
            },
        }
    }
}

impl<'a> Native<'a> {
    pub(super) fn of(world: &'a RapierWorld, shapes: &Shapes) -> Result<Self, Error> {
        world.check_settings()?;
        if world.soft_bodies().next().is_some() {
            return Err(Error::codec("world", &"Rapier does not serialise all of a soft body"));
        }
        let (colliders, taken) = shapes::take(&world.colliders, shapes);
        let is_edited = taken.iter().any(|&(handle, _)| !shapes::can_swap(&colliders[handle]));
        Ok(Self {
            lost: world
                .has_pending_joints()
                .then_some(Lost::Joint)
                .or(is_edited.then_some(Lost::Collider)),
            settings: *world.settings(),
            frame: world.frame(),
            bodies: Cow::Borrowed(&world.bodies),
            colliders,
            taken,
            impulse_joints: Cow::Borrowed(&world.impulse_joints),
            multibody_joints: Cow::Borrowed(&world.multibody_joints),
            islands: Cow::Borrowed(&world.islands),
            broad_phase: Cow::Borrowed(&world.broad_phase),
            narrow_phase: Cow::Borrowed(&world.narrow_phase),
            soft_bodies: Cow::Borrowed(&world.soft_bodies),
        })
    }

    pub(super) fn build(mut self, shapes: &Shapes) -> Result<RapierWorld, Error> {
        shapes::put_back(&mut self.colliders, self.taken, shapes)?;
        let rapier = PhysicsWorld {
            bodies: self.bodies.into_owned(),
            colliders: self.colliders,
            impulse_joints: self.impulse_joints.into_owned(),
            multibody_joints: self.multibody_joints.into_owned(),
            islands: self.islands.into_owned(),
            broad_phase: self.broad_phase.into_owned(),
            narrow_phase: self.narrow_phase.into_owned(),
            soft_bodies: self.soft_bodies.into_owned(),
            ..PhysicsWorld::default()
        };
        Ok(RapierWorld::resume(rapier, self.settings, self.frame)?)
    }
}
