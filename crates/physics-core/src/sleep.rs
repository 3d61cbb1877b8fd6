//! Sleeping islands, and what wakes them. [`step`](crate::step) decides when one falls asleep.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use serde::{Deserialize, Serialize};

use crate::collide::Reach;
use crate::index::Leaf;
use crate::shape::boxes_meet;
use crate::step::ContactLoad;
use crate::table::IslandId;
use crate::{BodyId, BodyKind, ColliderId, Contact, Error, SensorTouch, World};

/// Bodies that sleep and wake together, with what their last frame left.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SleepingIsland {
    pub(crate) bodies: Vec<BodyId>,
    pub(crate) contact_loads: Vec<ContactLoad>,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) sensor_touches: Vec<SensorTouch>,
}

/// # Sleep
///
/// Bodies that touch or are joined form an *island*. One that has rested for half a second falls
/// asleep, and then costs nothing in a step, a save or a load. It wakes by itself when it is touched or
/// edited, or when something that it rests on or hangs from is.
impl World {
    /// Wakes a body with its island. It then stays awake for half a second at least.
    pub fn wake(&mut self, id: BodyId) -> Result<(), Error> {
        if let Some(island) = self.body(id)?.island {
            self.wake_island(island)?;
        }
        if self.body(id)?.still_frames > 0 {
            self.parts.bodies.get_mut(id)?.still_frames = 0;
        }
        Ok(())
    }

    /// Lets a body fall asleep, or keeps it and its island awake.
    pub fn set_may_sleep(&mut self, id: BodyId, may_sleep: bool) -> Result<(), Error> {
        self.edit_body(id, |body| body.may_sleep = may_sleep)
    }

    /// The bodies that the next step will move, in order of id. It takes no longer for there being
    /// fixed or sleeping ones.
    pub fn awake_bodies(&self) -> Vec<BodyId> {
        let mut ids = [self.parts.bodies.open_ids(), &self.risen].concat();
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| self.body(id).is_ok_and(crate::Body::is_awake));
        ids
    }

    fn wake_island(&mut self, id: IslandId) -> Result<(), Error> {
        let SleepingIsland { bodies, contact_loads, contacts, sensor_touches } =
            self.parts.islands.remove(id)?;
        for id in bodies {
            self.parts.bodies.get_mut(id)?.island = None;
            let body = self.parts.bodies.get(id)?;
            for (collider, on_body) in self.parts.colliders.enabled_on(body) {
                let bounds = on_body.bounds_on(body);
                self.index.asleep.remove(Leaf { id: collider, body: id }, bounds);
                self.index.follow(collider, || bounds);
            }
            self.rise(id);
        }
        self.parts.contact_loads.extend(contact_loads);
        self.parts.contacts.extend(contacts);
        self.parts.sensor_touches.extend(sensor_touches);
        self.reports.note_waking();
        Ok(())
    }

    /// Derives what follows from an island's being asleep.
    pub(crate) fn lay_down(&mut self, island: IslandId) -> Result<(), Error> {
        for &id in &self.parts.islands.get(island)?.bodies {
            let body = self.parts.bodies.get_mut(id)?;
            if !body.is_awake() {
                return Err(Error::BadIsland(id));
            }
            body.island = Some(island);
            for (collider, on_body) in self.parts.colliders.enabled_on(body) {
                self.index.asleep.insert(Leaf { id: collider, body: id }, on_body.bounds_on(body));
            }
        }
        self.forget_layout();
        Ok(())
    }

    /// Call it for a body that may have become awake.
    pub(crate) fn rise(&mut self, id: BodyId) {
        self.risen.push(id);
        self.forget_layout();
    }

    /// Wakes a body, and all that its joints lead to.
    pub(crate) fn wake_with_joined(&mut self, id: BodyId) -> Result<(), Error> {
        self.wake(id)?;
        // What is joined to an awake dynamic body is awake already.
        let body = self.body(id)?;
        if !(body.is_dynamic() && body.is_awake()) {
            for &joint in &body.attached.clone().joints {
                let ends = self.joint(joint)?.bodies;
                self.wake(ends[usize::from(ends[0] == id)])?;
            }
        }
        Ok(())
    }

    /// Call it before an edit that moves, disables or removes a collider, and
    /// [`put_collider`](Self::put_collider) after. Its body must not be asleep.
    pub(crate) fn lift_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        if let Some((leaf, bounds)) = self.disturb(id)? {
            self.index.fixed.remove(leaf, bounds);
        }
        Ok(())
    }

    pub(crate) fn put_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        if let Some((leaf, bounds)) = self.disturb(id)? {
            self.index.fixed.insert(leaf, bounds);
        }
        let collider = self.parts.colliders.get(id)?;
        let body = self.parts.bodies.get(collider.body)?;
        if body.is_awake() {
            self.index.follow(id, || collider.bounds_on(body));
        }
        Ok(())
    }

    /// Makes an edit that moves, disables or removes a whole body.
    pub(crate) fn displace(
        &mut self,
        id: BodyId,
        edit: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.wake_with_joined(id)?;
        let (body, was_awake) = self.body(id).map(|body| (body, body.is_awake()))?;
        let (attached, is_dynamic) = (body.attached.clone(), body.is_dynamic());
        if !is_dynamic {
            attached.colliders.iter().try_for_each(|&collider| self.lift_collider(collider))?;
        }
        edit(self)?;
        let Ok(body) = self.body(id) else { return Ok(()) };
        if body.is_awake() != was_awake {
            self.rise(id);
        }
        attached.colliders.iter().try_for_each(|&collider| self.put_collider(collider))
    }

    /// Wakes what sleeps near a collider that is in no island with it. Returns its leaf, if it is fixed.
    fn disturb(&mut self, id: ColliderId) -> Result<Option<(Leaf, Aabb)>, Error> {
        let collider = self.collider(id)?;
        let body = self.body(collider.body)?;
        let is_fixed = body.kind == BodyKind::Fixed;
        let matters = is_fixed || (!body.is_dynamic() && !self.index.asleep.is_empty());
        if !(matters && collider.enabled && body.is_active()) {
            return Ok(None);
        }
        let (leaf, bounds) = (Leaf { id, body: collider.body }, collider.bounds_on(body));
        let around = bounds.loosened(Reach::new(self.settings().length_unit_m).margin_m);
        let mut near = Vec::new();
        self.index
            .asleep
            .find(&|other| boxes_meet(other, &around), &mut |leaf| near.push(leaf.body));
        near.sort_unstable();
        near.into_iter().try_for_each(|body| self.wake(body))?;
        Ok(is_fixed.then_some((leaf, bounds)))
    }
}
