//! Tells when two things start to touch, however many colliders each of them has.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use physics_core::{ColliderId, Contact, TouchTimes, Vec3};
use serde::{Deserialize, Serialize};
use track_collision::RegionKey;

use super::View;
use crate::stage::Touch;

/// Two things went from not touching to touching. Each is a whole car, a shot, an entity or a region
/// of the track, so passing over a seam, or from one wheel to another, is no collision.
///
/// Its figures are of the frame's contact between them that had the most energy.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// The track or an entity comes before any car, and a lower slot before a higher.
    pub parties: [Party; 2],
    /// In world space.
    pub point: Vec3,
    /// From the first party to the second.
    pub normal: Vec3,
    /// How fast they were closing.
    pub relative_speed_mps: f32,
    /// Half that speed squared, times the mass that the two showed along the normal.
    pub impact_energy_j: f32,
}

/// Something that can collide, or break.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Party {
    /// A region of the track.
    Track(RegionKey),
    /// The entity with this index.
    Entity(usize),
    /// The part with this index, of the car in this slot.
    Car { slot: usize, part: usize },
    /// The projectile with this index, which the car in this slot fired.
    Shot { slot: usize, index: usize },
}

/// What counts as one thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    /// By its colliders' mesh group.
    Region(Option<NonZeroU32>),
    Entity(usize),
    Car {
        slot: usize,
        shot: Option<usize>,
    },
}

/// The pairs that were touching as a frame ended. The world's contacts say it, so it is never saved.
pub(crate) struct Touching(Vec<[Side; 2]>);

impl View<'_> {
    pub(crate) fn touching(self) -> Touching {
        let lasting =
            self.world.contacts().iter().filter(|contact| contact.times.lasts_to_the_end());
        let mut pairs = Vec::from_iter(lasting.map(|contact| self.sides(contact)));
        pairs.dedup();
        Touching(pairs)
    }

    /// In order of their parties.
    pub(super) fn collisions(self, before: &Touching, touches: &[Touch]) -> Vec<Collision> {
        let mut pairs = BTreeMap::<[Side; 2], (TouchTimes, &Touch)>::new();
        for touch in touches {
            let (times, hardest) =
                pairs.entry(self.sides(&touch.contact)).or_insert((touch.contact.times, touch));
            *times = times.union(touch.contact.times);
            if touch.impact_j > hardest.impact_j {
                *hardest = touch;
            }
        }
        let started =
            pairs.into_iter().filter(|(pair, (times, _))| times.starts(before.0.contains(pair)));
        let collisions = started.filter_map(|(_, (_, Touch { contact, impact_j, .. }))| {
            let [first, second] = contact.colliders.map(|id| self.party(id));
            Some(Collision {
                parties: [first?, second?],
                point: contact.point,
                normal: contact.normal,
                relative_speed_mps: Some(contact.closing_speed_mps())
                    .filter(|&mps| mps > 0.0)
                    .unwrap_or(0.0),
                impact_energy_j: *impact_j,
            })
        });
        collisions.collect()
    }

    fn sides(self, contact: &Contact) -> [Side; 2] {
        let [a, b] = contact.colliders.map(|id| self.side(id));
        [a.min(b), a.max(b)]
    }

    fn side(self, collider: ColliderId) -> Side {
        if let Some(owner) = self.setup.owner(collider) {
            return Side::Car { slot: owner.slot, shot: self.setup.shot(&self.game.cars, owner) };
        }
        match self.setup.scenery.solid(collider).and_then(|solid| solid.entity) {
            Some(index) => Side::Entity(index),
            None => Side::Region(
                self.world.collider(collider).ok().and_then(|found| found.def().mesh_group),
            ),
        }
    }

    fn party(self, collider: ColliderId) -> Option<Party> {
        Some(match self.side(collider) {
            Side::Region(_) => Party::Track(
                self.setup.def.track.key_of(self.world.collider(collider).ok()?)?.clone(),
            ),
            Side::Entity(index) => Party::Entity(index),
            Side::Car { slot, shot: Some(index) } => Party::Shot { slot, index },
            Side::Car { slot, shot: None } => {
                Party::Car { slot, part: self.setup.owner(collider)?.part }
            }
        })
    }
}
