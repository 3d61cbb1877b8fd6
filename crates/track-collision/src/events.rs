//! Tells when something starts to touch a region, however many colliders either of them has.

use std::collections::BTreeMap;

use physics_core::{Collider, Contact, TouchTimes, World};
use serde::{Deserialize, Serialize};

use crate::{Error, PlacedTrack, RegionKey, Track};

/// Remembers who was touching which region as the last frame ended. `O` names an *owner*, such as
/// a car with all its wheels.
///
/// It is game state: save and restore it with the world, and events repeat exactly.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TouchTracker<O> {
    pub(crate) touching: Vec<(O, RegionKey)>,
}

impl<O> Default for TouchTracker<O> {
    fn default() -> Self {
        Self { touching: Vec::new() }
    }
}

/// An owner went from touching none of a region to touching some of it. Passing from one piece to
/// the next, or from one wheel to another, is no event.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TouchEvent<O> {
    /// Who.
    pub owner: O,
    /// What it touched.
    pub key: RegionKey,
    /// Of the frame's contacts between the two, the one with the most energy.
    pub contact: Contact,
    /// That contact's [`World::impact_energy_j`].
    pub impact_energy_j: f32,
}

impl<O: Ord + Clone> TouchTracker<O> {
    /// Call it after every step. It returns the frame's events, in order of owner and key.
    /// Colliders for which `owner_of` gives None are ignored.
    pub fn update(
        &mut self,
        world: &World,
        (track, placed): (&Track, &PlacedTrack),
        owner_of: impl Fn(&Collider) -> Option<O>,
    ) -> Result<Vec<TouchEvent<O>>, Error> {
        let mut touches: BTreeMap<(O, &RegionKey), (TouchTimes, f32, &Contact)> = BTreeMap::new();
        for contact in world.contacts() {
            let [a, b] =
                [world.collider(contact.colliders[0])?, world.collider(contact.colliders[1])?];
            let (ground, other) = if a.body() == placed.body { (a, b) } else { (b, a) };
            let key = track.key_of(ground).filter(|_| ground.body() == placed.body);
            let Some(pair) = key.and_then(|key| Some((owner_of(other)?, key))) else { continue };
            let energy_j = world.impact_energy_j(contact)?;
            let (times, most_j, hardest) =
                touches.entry(pair).or_insert((contact.times, energy_j, contact));
            *times = times.union(contact.times);
            if energy_j > *most_j {
                (*most_j, *hardest) = (energy_j, contact);
            }
        }

        let (mut events, mut touching) = (Vec::new(), Vec::new());
        for ((owner, key), (times, impact_energy_j, &contact)) in touches {
            let pair = (owner, key.clone());
            if times.starts(self.touching.binary_search(&pair).is_ok()) {
                let (owner, key) = pair.clone();
                events.push(TouchEvent { owner, key, contact, impact_energy_j });
            }
            touching.extend(times.lasts_to_the_end().then_some(pair));
        }
        self.touching = touching;
        Ok(events)
    }
}
