use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::{self, MAX_LOAD};
use crate::index::QueryIndex;
use crate::joint::Joint;
use crate::step::ContactLoad;
use crate::table::{Id, Table};
use crate::{
    Body, BodyId, Collider, ColliderId, Contact, Error, Frame, JointId, JointKind, SensorTouch,
    Settings, Shape, World,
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
    /// Colliders seldom change, so copies share them until one does.
    pub(crate) colliders: Arc<Table<ColliderId, Collider<S>>>,
    pub(crate) joints: Table<JointId, Joint>,
    pub(crate) contact_loads: Vec<ContactLoad>,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) sensor_touches: Vec<SensorTouch>,
}

impl<S> WorldParts<S> {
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
            colliders: Arc::new(colliders),
            joints: self.joints.clone(),
            contact_loads: self.contact_loads.clone(),
            contacts: self.contacts.clone(),
            sensor_touches: self.sensor_touches.clone(),
        })
    }
}

impl WorldParts {
    pub(crate) fn empty(settings: Settings) -> Self {
        Self {
            settings,
            frame: Frame(0),
            bodies: Table::default(),
            colliders: Arc::default(),
            joints: Table::default(),
            contact_loads: Vec::new(),
            contacts: Vec::new(),
            sensor_touches: Vec::new(),
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self {
            settings,
            frame,
            bodies,
            colliders,
            joints,
            contact_loads,
            contacts,
            sensor_touches,
        } = source;
        (self.settings, self.frame) = (*settings, *frame);
        self.bodies.clone_from(bodies);
        self.colliders.clone_from(colliders);
        self.joints.clone_from(joints);
        self.contact_loads.clone_from(contact_loads);
        self.contacts.clone_from(contacts);
        self.sensor_touches.clone_from(sensor_touches);
    }

    /// Holds parts from outside to the rules that every edit keeps.
    fn check(&self) -> Result<(), Error> {
        self.settings.check()?;
        self.bodies.check()?;
        self.colliders.check()?;
        for (id, body) in self.bodies.iter() {
            body.check(id)?;
        }
        for (_, collider) in self.colliders.iter() {
            collider.def.check(self.bodies.get(collider.body)?.is_dynamic())?;
        }
        self.check_joints()?;
        self.contact_loads.iter().try_for_each(ContactLoad::check)?;
        self.contacts.iter().try_for_each(Contact::check)?;
        // A collider may have been removed since it was reported.
        let touches = self.sensor_touches.iter().map(|touch| [touch.sensor, touch.collider]);
        let pairs = self.contacts.iter().map(|contact| contact.colliders).chain(touches);
        if let Some(id) = pairs.flatten().find(|id| id.number() >= self.colliders.issued()) {
            return Err(id.unknown());
        }
        let ordered = self.contact_loads.is_sorted_by_key(|load| load.colliders)
            && self.contacts.is_sorted_by(|a, b| a.colliders < b.colliders)
            && self.sensor_touches.is_sorted();
        ordered.then_some(()).ok_or(Error::Unordered { what: "contacts" })
    }

    fn check_joints(&self) -> Result<(), Error> {
        self.joints.check()?;
        let mut wheels = BTreeSet::new();
        for (_, Joint { def, is_axle, load }) in self.joints.iter() {
            def.check()?;
            load.iter()
                .try_for_each(|&x| check::range("a joint's load", x, -MAX_LOAD, MAX_LOAD))?;
            let [carrier, wheel] = def.bodies;
            self.bodies.get(carrier)?;
            let turns = self.bodies.get(wheel)?.is_dynamic() && def.kind == JointKind::Revolute;
            // A wheel is younger than its carrier, so one pass finds any wheel on a wheel.
            let carried = carrier < wheel && !wheels.contains(&carrier);
            if *is_axle && !(turns && carried && wheels.insert(wheel)) {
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
        for row in 0..parts.bodies.len() {
            let body = &mut parts.bodies[row];
            (body.colliders, body.may_carry, body.is_parked) = Default::default();
        }
        for (id, collider) in parts.colliders.iter() {
            Arc::make_mut(&mut parts.bodies.get_mut(collider.body)?.colliders).push(id);
        }
        let mut world = Self { parts, index: QueryIndex::default(), layout: Default::default() };
        for row in 0..world.parts.bodies.len() {
            world.refresh_body(world.parts.bodies.id_at(row))?;
        }
        for row in 0..world.parts.joints.len() {
            if let Joint { def, is_axle: true, .. } = world.parts.joints[row] {
                world.adopt_wheel(def.bodies)?;
            }
        }
        Ok(world)
    }
}
