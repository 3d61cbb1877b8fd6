use std::fmt;
use std::ops::{Deref, DerefMut};

use rapier3d::prelude::{
    EventHandler, GenericJoint, ImpulseJointHandle, MultibodyLinkId, PhysicsHooks, PhysicsWorld,
    RigidBodyHandle,
};

use super::{MeshDispatcher, RapierSettings};
use crate::{Error, Frame};

/// A stock Rapier world with a frame counter, hashes, locked settings and [`MeshDispatcher`].
///
/// It dereferences to Rapier's `PhysicsWorld`, so all its sets, queries and controllers work as
/// ever. A clone is a complete copy that shares the shapes, and continues bit for bit like the
/// original.
///
/// ```
/// use physics_core::rapier3d::prelude::*;
/// use physics_core::{RapierSettings, RapierWorld};
///
/// let mut world = RapierWorld::new(RapierSettings::default())?;
/// let (ball, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5));
/// let mut copy = world.clone();
/// world.step()?;
/// copy.step()?;
/// assert!(world.bodies[ball].translation().y < 0.0);
/// assert_eq!(world.exact_hash(), copy.exact_hash());
/// # Ok::<(), physics_core::Error>(())
/// ```
pub struct RapierWorld {
    rapier: PhysicsWorld,
    settings: RapierSettings,
    frame: Frame,
    /// The joints as Rapier last took them in, if that is known.
    applied: Option<JointGraph>,
}

/// Which bodies the joints connect. Rapier queues changes to this privately, until its next step.
#[derive(Clone, PartialEq)]
struct JointGraph {
    impulse: Vec<(ImpulseJointHandle, [RigidBodyHandle; 2], bool)>,
    /// The next joint's handle, which shows one that has come and gone.
    next: ImpulseJointHandle,
    multibody: Vec<(RigidBodyHandle, MultibodyLinkId)>,
}

impl JointGraph {
    fn of(rapier: &PhysicsWorld) -> Self {
        let impulse = rapier.impulse_joints().map(|(handle, joint)| {
            (handle, [joint.body1(), joint.body2()], joint.data.is_enabled())
        });
        let multibody =
            rapier.multibody_joints().map(|(_, &id, _, link)| (link.rigid_body_handle(), id));
        let [a, b] = [0, 1].map(|index| RigidBodyHandle::from_raw_parts(index, 0));
        let next = rapier.impulse_joints.clone().insert(a, b, GenericJoint::default(), false);
        Self { impulse: impulse.collect(), next, multibody: multibody.collect() }
    }
}

impl RapierWorld {
    /// An empty world at frame 0.
    pub fn new(settings: RapierSettings) -> Result<Self, Error> {
        Self::resume(PhysicsWorld::default(), settings, Frame(0))
    }

    /// Takes over a world that you have built, as frame 0. Its gravity and integration parameters
    /// become the locked settings, and our dispatcher replaces its own.
    pub fn adopt(rapier: PhysicsWorld) -> Result<Self, Error> {
        let (gravity_mps2, parameters) = (rapier.gravity, rapier.integration_parameters);
        let settings = RapierSettings { gravity_mps2, parameters, soft_ccd_m: 0.0 };
        Ok(Self { applied: None, ..Self::resume(rapier, settings, Frame(0))? })
    }

    /// Goes on from a decoded world, which had no [pending joints](Self::has_pending_joints) when
    /// it was encoded.
    pub fn resume(
        mut rapier: PhysicsWorld,
        settings: RapierSettings,
        frame: Frame,
    ) -> Result<Self, Error> {
        settings.check()?;
        (rapier.gravity, rapier.integration_parameters) =
            (settings.gravity_mps2, settings.parameters);
        rapier
            .narrow_phase
            .set_query_dispatcher(MeshDispatcher::new(settings.parameters.length_unit));
        Ok(Self { applied: Some(JointGraph::of(&rapier)), rapier, settings, frame })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &RapierSettings {
        &self.settings
    }

    /// How many steps it has taken.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// Advances one frame. It fails, and changes nothing, if the locked settings were written to.
    pub fn step(&mut self) -> Result<(), Error> {
        self.step_with_events(&(), &())
    }

    /// The same, with Rapier's hooks and events.
    pub fn step_with_events(
        &mut self,
        hooks: &dyn PhysicsHooks,
        events: &dyn EventHandler,
    ) -> Result<(), Error> {
        let _span = tracing::trace_span!("step", frame = self.frame.0).entered();
        let frame = self.frame.0.checked_add(1).ok_or(Error::Exhausted { what: "frames" })?;
        self.run(self.settings.parameters.dt, hooks, events)?;
        self.frame = Frame(frame);
        Ok(())
    }

    /// Has Rapier take in the edits since the last step and find the contacts again, with no time
    /// passing. It affects later frames, so every peer must call it at the same point.
    pub fn apply_edits(
        &mut self,
        hooks: &dyn PhysicsHooks,
        events: &dyn EventHandler,
    ) -> Result<(), Error> {
        self.run(0.0, hooks, events)
    }

    /// Whether a joint was added, removed, enabled or disabled since the last step. A clone keeps
    /// such an edit, but Rapier does not serialise it.
    pub fn has_pending_joints(&self) -> bool {
        self.applied.as_ref().is_none_or(|applied| *applied != JointGraph::of(&self.rapier))
    }

    /// Fails if the gravity or the integration parameters were written to.
    pub fn check_settings(&self) -> Result<(), Error> {
        let is_same = self.rapier.gravity == self.settings.gravity_mps2
            && self.rapier.integration_parameters == self.settings.parameters;
        is_same.then_some(()).ok_or(Error::SettingsChanged)
    }

    fn run(
        &mut self,
        seconds: f32,
        hooks: &dyn PhysicsHooks,
        events: &dyn EventHandler,
    ) -> Result<(), Error> {
        self.check_settings()?;
        if self.settings.soft_ccd_m > 0.0 {
            let bodies = self.rapier.bodies.iter();
            let bare =
                bodies.filter(|(_, body)| body.is_dynamic() && body.soft_ccd_prediction() == 0.0);
            for handle in Vec::from_iter(bare.map(|(handle, _)| handle)) {
                self.rapier.bodies[handle].set_soft_ccd_prediction(self.settings.soft_ccd_m);
            }
        }
        self.rapier.integration_parameters.dt = seconds;
        self.rapier.step_with_events(hooks, events);
        self.rapier.integration_parameters = self.settings.parameters;
        self.applied = Some(JointGraph::of(&self.rapier));
        Ok(())
    }
}

impl Clone for RapierWorld {
    fn clone(&self) -> Self {
        let PhysicsWorld {
            gravity,
            integration_parameters,
            islands,
            broad_phase,
            narrow_phase,
            bodies,
            colliders,
            impulse_joints,
            multibody_joints,
            soft_bodies,
            // These cache by counters that come round again after a rollback, so a copy gets new ones.
            physics_pipeline: _,
            collision_pipeline: _,
            ccd_solver: _,
        } = &self.rapier;
        let rapier = PhysicsWorld {
            gravity: *gravity,
            integration_parameters: *integration_parameters,
            islands: islands.clone(),
            broad_phase: broad_phase.clone(),
            narrow_phase: narrow_phase.clone(),
            bodies: bodies.clone(),
            colliders: colliders.clone(),
            impulse_joints: impulse_joints.clone(),
            multibody_joints: multibody_joints.clone(),
            soft_bodies: soft_bodies.clone(),
            physics_pipeline: Default::default(),
            collision_pipeline: Default::default(),
            ccd_solver: Default::default(),
        };
        Self { rapier, applied: self.applied.clone(), ..*self }
    }
}

impl Deref for RapierWorld {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.rapier
    }
}

impl DerefMut for RapierWorld {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.rapier
    }
}

impl fmt::Debug for RapierWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bodies, colliders) = (self.bodies.len(), self.colliders.len());
        write!(f, "RapierWorld(frame {}, {bodies} bodies, {colliders} colliders)", self.frame)
    }
}
