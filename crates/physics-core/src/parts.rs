use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::collide::KeptManifold;
use crate::joint::Joint;
use crate::sleep::SleepingIsland;
use crate::step::ContactLoad;
use crate::table::{IslandId, Table};
use crate::{
    Body, BodyId, BodyKind, Collider, ColliderId, Contact, Error, Frame, JointDef, JointId,
    JointKind, SensorTouch, Settings, Shape, World, WorldEvent,
};

/// All that affects a later frame, as plain data.
///
/// Shapes serialise in full, as [`ShapeDef`](crate::ShapeDef)s. To store references instead, swap
/// them for any type `S` with [`try_map_shapes`](Self::try_map_shapes).
///
/// The serde layout carries no version, and may change between releases: it is the input to a
/// storage format, not one itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorldParts<S = Shape> {
    pub(crate) settings: Settings,
    pub(crate) frame: Frame,
    pub(crate) bodies: Table<BodyId, Body>,
    pub(crate) colliders: Table<ColliderId, Collider<S>>,
    pub(crate) joints: Table<JointId, Joint>,
    pub(crate) islands: Table<IslandId, SleepingIsland>,
    /// In order of their colliders.
    pub(crate) kept_manifolds: Vec<KeptManifold>,
    /// What the last frame left of the awake bodies, in order, and then of each island that has woken.
    pub(crate) contact_loads: Vec<ContactLoad>,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) sensor_touches: Vec<SensorTouch>,
    pub(crate) events: Vec<WorldEvent>,
}

impl<S> WorldParts<S> {
    /// Each collider's shape, in order of id.
    #[doc(hidden)]
    pub fn shapes(&self) -> impl Iterator<Item = (ColliderId, &S)> {
        self.colliders.iter().map(|(id, collider)| (id, &collider.def.shape))
    }

    /// How many of its bodies are not fixed, and how many colliders those have.
    #[doc(hidden)]
    pub fn moving_counts(&self) -> [usize; 2] {
        let moves = |body: &Body| body.kind != BodyKind::Fixed;
        let carriers = self.colliders.iter().filter_map(|(_, one)| self.bodies.get(one.body).ok());
        [
            self.bodies.iter().filter(|(_, body)| moves(body)).count(),
            carriers.filter(|body| moves(body)).count(),
        ]
    }

    /// The settings that it was simulated with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The same state, to be simulated with other settings from here on.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// How many bodies it has.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// How many colliders it has.
    pub fn collider_count(&self) -> usize {
        self.colliders.len()
    }

    /// How many joints it has.
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// The same state with each collider's shape converted, in order of id.
    pub fn try_map_shapes<T, E>(
        &self,
        mut convert: impl FnMut(&S) -> Result<T, E>,
    ) -> Result<WorldParts<T>, E> {
        let colliders = self.colliders.try_map(|c| Ok(c.with_shape(convert(&c.def.shape)?)))?;
        Ok(WorldParts {
            settings: self.settings,
            frame: self.frame,
            bodies: self.bodies.clone(),
            colliders,
            joints: self.joints.clone(),
            islands: self.islands.clone(),
            kept_manifolds: self.kept_manifolds.clone(),
            contact_loads: self.contact_loads.clone(),
            contacts: self.contacts.clone(),
            sensor_touches: self.sensor_touches.clone(),
            events: self.events.clone(),
        })
    }
}

impl WorldParts {
    pub(crate) fn empty(settings: Settings) -> Self {
        Self {
            settings,
            frame: Frame(0),
            bodies: Table::default(),
            colliders: Table::default(),
            joints: Table::default(),
            islands: Table::default(),
            kept_manifolds: Vec::new(),
            contact_loads: Vec::new(),
            contacts: Vec::new(),
            sensor_touches: Vec::new(),
            events: Vec::new(),
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self {
            settings,
            frame,
            bodies,
            colliders,
            joints,
            islands,
            kept_manifolds,
            contact_loads,
            contacts,
            sensor_touches,
            events,
        } = source;
        (self.settings, self.frame) = (*settings, *frame);
        self.bodies.clone_from(bodies);
        self.colliders.clone_from(colliders);
        self.joints.clone_from(joints);
        self.islands.clone_from(islands);
        self.kept_manifolds.clone_from(kept_manifolds);
        self.contact_loads.clone_from(contact_loads);
        self.contacts.clone_from(contacts);
        self.sensor_touches.clone_from(sensor_touches);
        self.events.clone_from(events);
    }

    /// Holds parts from outside to the rules that every edit keeps.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        self.settings.check()?;
        self.bodies.check()?;
        self.colliders.check()?;
        for (id, body) in self.bodies.iter() {
            body.check(id, self.settings.frame_s())?;
        }
        for (_, collider) in self.colliders.iter() {
            collider.def.check(self.bodies.get(collider.body)?.is_dynamic())?;
        }
        self.check_joints()?;
        self.islands.check()?;
        for (_, SleepingIsland { bodies, contact_loads, contacts, sensor_touches }) in
            self.islands.iter()
        {
            let is_ordered = !bodies.is_empty() && bodies.is_sorted();
            is_ordered.then_some(()).ok_or(Error::Unordered { what: "bodies of an island" })?;
            self.check_history(contact_loads, contacts, sensor_touches)?;
        }
        self.check_history(&self.contact_loads, &self.contacts, &self.sensor_touches)?;
        self.events.iter().try_for_each(|event| self.check_event(event))?;
        self.kept_manifolds.iter().try_for_each(KeptManifold::check)?;
        let is_ordered = self.kept_manifolds.is_sorted_by_key(|kept| kept.colliders);
        is_ordered.then_some(()).ok_or(Error::Unordered { what: "kept manifolds" })
    }

    fn check_history(
        &self,
        loads: &[ContactLoad],
        contacts: &[Contact],
        touches: &[SensorTouch],
    ) -> Result<(), Error> {
        loads.iter().try_for_each(ContactLoad::check)?;
        contacts.iter().try_for_each(Contact::check)?;
        let touches = touches.iter().map(|touch| [touch.sensor, touch.collider]);
        let pairs = contacts.iter().map(|contact| contact.colliders).chain(touches);
        pairs.flatten().try_for_each(|id| self.colliders.check_issued(id))
    }

    fn check_event(&self, event: &WorldEvent) -> Result<(), Error> {
        let pair = match *event {
            WorldEvent::ContactStarted(pair) | WorldEvent::ContactEnded(pair) => pair,
            WorldEvent::SensorEntered(touch) | WorldEvent::SensorLeft(touch) => {
                [touch.sensor, touch.collider]
            }
            WorldEvent::JointBroken(joint) => return self.joints.check_issued(joint),
        };
        pair.into_iter().try_for_each(|id| self.colliders.check_issued(id))
    }

    fn check_joints(&self) -> Result<(), Error> {
        self.joints.check()?;
        let (mut wheels, mut jointed) = (BTreeSet::new(), BTreeSet::new());
        for (_, joint @ Joint { def, axle, .. }) in self.joints.iter() {
            joint.check()?;
            let [carrier, wheel] = def.bodies;
            self.bodies.get(carrier)?;
            let turns = self.bodies.get(wheel)?.is_dynamic() && def.kind == JointKind::Revolute;
            // A wheel is younger than its carrier, and its axle is its first joint. So one pass finds
            // any wheel on a wheel.
            let carried =
                carrier < wheel && !wheels.contains(&carrier) && !jointed.contains(&wheel);
            jointed.extend(def.bodies);
            if axle.is_some() && !(turns && carried && wheels.insert(wheel)) {
                return Err(Error::BadJoint(wheel));
            }
        }
        Ok(())
    }
}

/// # Saved state
impl World {
    /// The whole state. Reading it changes nothing.
    pub fn parts(&self) -> &WorldParts {
        &self.parts
    }

    /// Makes a world that continues bit for bit like the one that `parts` came from, after
    /// checking every id and every number that a step will read.
    pub fn from_parts(mut parts: WorldParts) -> Result<Self, Error> {
        let _span = tracing::debug_span!("from_parts", frame = parts.frame.0).entered();
        parts.check()?;
        parts.bodies = parts.bodies.try_map(|body| {
            let (attached, mass) = Default::default();
            let mut body = Body { attached, mass, island: None, is_parked: false, ..body.clone() };
            body.take_mass();
            Ok::<_, Error>(body)
        })?;
        let (colliders, joints, islands) =
            (parts.colliders.clone(), parts.joints.clone(), parts.islands.clone());
        let mut world = Self::of(parts);
        for (id, Joint { def: JointDef { bodies: [first, second], .. }, axle, .. }) in joints.iter()
        {
            world.attach_joint(id)?;
            if axle.is_some() {
                world.parts.bodies.get_mut(*second)?.is_parked = !world.body(*first)?.enabled;
            }
        }
        for (id, _) in colliders.iter() {
            world.attach_collider(id)?;
            world.put_collider(id)?;
        }
        islands.iter().try_for_each(|(id, _)| world.lay_down(id))?;
        let awake = world.bodies().filter(|(_, body)| body.is_awake());
        world.risen = awake.map(|(id, _)| id).collect();
        world.reports.note_waking();
        Ok(world)
    }
}
