//! Finds a frame's events, by comparing its reports with those of the frame before.

use std::cmp::Ordering;

use super::order::key;
use super::sensors::tidy;
use crate::{ColliderId, SensorTouch, WorldEvent, WorldParts};

/// What the awake bodies touched in the frame before, in order.
#[derive(Default)]
pub(super) struct Changes {
    contacts: Vec<[ColliderId; 2]>,
    sensor_touches: Vec<SensorTouch>,
}

impl Changes {
    /// Call it before the reports are replaced. Those of islands that have woken are out of order.
    pub(super) fn remember(&mut self, state: &WorldParts) {
        self.contacts.clear();
        self.contacts.extend(state.contacts.iter().map(|contact| contact.colliders));
        self.contacts.sort_unstable_by_key(|&pair| key(pair));
        self.contacts.dedup();
        self.sensor_touches.clear();
        self.sensor_touches.extend_from_slice(&state.sensor_touches);
        tidy(&mut self.sensor_touches);
    }

    /// Call it after, and before anything falls asleep.
    pub(super) fn find(&self, state: &mut WorldParts) {
        let WorldParts { bodies, colliders, islands, contacts, sensor_touches, events, .. } = state;
        events.clear();
        compare(
            &self.contacts,
            contacts.iter().map(|contact| contact.colliders),
            |pair, is_new| {
                events.push(if is_new {
                    WorldEvent::ContactStarted(pair)
                } else {
                    WorldEvent::ContactEnded(pair)
                });
            },
        );
        // Of two kinematic bodies, one may sleep with their touch while the other goes on reporting it.
        let remembers = |id: ColliderId, touch: &SensorTouch| {
            let island = bodies.get(colliders.get(id).ok()?.body).ok()?.island?;
            islands.get(island).ok()?.sensor_touches.binary_search(touch).ok()
        };
        compare(&self.sensor_touches, sensor_touches.iter().copied(), |touch, is_new| {
            if remembers(touch.sensor, &touch)
                .or_else(|| remembers(touch.collider, &touch))
                .is_none()
            {
                events.push(if is_new {
                    WorldEvent::SensorEntered(touch)
                } else {
                    WorldEvent::SensorLeft(touch)
                });
            }
        });
    }
}

/// Visits what only one of two sorted lists has, and says whether that is the new one.
fn compare<T: Ord + Copy>(
    mut old: &[T],
    new: impl Iterator<Item = T>,
    mut visit: impl FnMut(T, bool),
) {
    for item in new {
        loop {
            match old.first().map_or(Ordering::Greater, |first| first.cmp(&item)) {
                Ordering::Less => visit(old[0], false),
                Ordering::Equal => break old = &old[1..],
                Ordering::Greater => break visit(item, true),
            }
            old = &old[1..];
        }
    }
    old.iter().for_each(|&item| visit(item, false));
}
