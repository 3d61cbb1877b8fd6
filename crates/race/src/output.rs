//! What a frame gives out, for drawing, sound and scores.

use std::sync::Arc;

use physics_core::{ColliderId, Contact, Frame, Pose, StepStats, Vec3, Velocity};
use track_collision::RegionKey;

use crate::{Car, PartState, Race};

/// A broken part's fragments are shown for five seconds.
const FRAGMENT_FRAMES: u32 = 300;

/// What a frame gives out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StepOutput {
    /// How many steps the race has now taken.
    pub frame: Frame,
    /// By slot.
    pub vehicles: Vec<VehicleState>,
    /// One for each pair of colliders that began to touch.
    pub collisions: Vec<Collision>,
    /// The slots of all the cars that have finished so far, in order of slot.
    pub finished: Vec<usize>,
    /// The parts that broke in the last five seconds. Their fragments are only to be drawn.
    pub fragments: Vec<Fragments>,
    /// How much work the physics took.
    pub work: StepStats,
}

/// One car after a frame.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct VehicleState {
    /// Of its primary body.
    pub pose: Pose,
    /// Of its primary body.
    pub velocity: Velocity,
    /// By the part's index.
    pub parts: Vec<PartState>,
    /// Those of its weapon's links and projectiles that are left.
    pub weapon_nodes: Vec<WeaponNode>,
    /// What is left in its battery, from 0 to 100.
    pub charge_pct: f32,
    /// How many it has completed.
    pub laps: u8,
    /// How many of its rivals' parts it has broken.
    pub destructions: u32,
}

/// A link or a projectile of a weapon.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct WeaponNode {
    /// As the car's file gives it.
    pub name: Arc<str>,
    /// In the car's frame, or in world space once it is fired.
    pub pose: Pose,
    /// Whether it has left the car.
    pub is_fired: bool,
}

/// Two things began to touch.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// The track comes before any car, and a lower slot before a higher.
    pub parties: [Party; 2],
    /// In world space.
    pub point: Vec3,
    /// How fast they were closing.
    pub relative_speed_mps: f32,
}

/// One side of a [`Collision`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Party {
    /// A region of the track.
    Track(RegionKey),
    /// The part with this index, of the car in this slot.
    Car { slot: usize, part: usize },
    /// The projectile with this index, which the car in this slot fired.
    Shot { slot: usize, index: usize },
}

/// What is left of a part that broke.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragments {
    /// Of its car.
    pub slot: usize,
    /// Its index there.
    pub part: usize,
    /// When it broke.
    pub frame: Frame,
}

impl Race {
    pub(crate) fn output(&self, work: StepStats) -> StepOutput {
        let (frame, cars) = (self.frame(), || self.cars().enumerate());
        let started = self.world().contacts().iter().filter(|contact| contact.started);
        let fragments = cars().flat_map(|(slot, car)| {
            let parts = car.parts().iter().enumerate();
            parts.filter_map(move |(part, state)| {
                Some(Fragments { slot, part, frame: state.broken?.frame })
            })
        });
        StepOutput {
            frame,
            vehicles: self.cars().map(vehicle).collect(),
            collisions: started.filter_map(|contact| self.collision(contact)).collect(),
            finished: cars().filter_map(|(slot, car)| car.finished_at().and(Some(slot))).collect(),
            fragments: fragments
                .filter(|shown| frame.0 - shown.frame.0 < FRAGMENT_FRAMES)
                .collect(),
            work,
        }
    }

    fn collision(&self, contact: &Contact) -> Option<Collision> {
        let [first, second] = contact.colliders.map(|id| self.party(id));
        let relative_speed_mps = contact.closing_speed_mps().max(0.0);
        Some(Collision { parties: [first?, second?], point: contact.point, relative_speed_mps })
    }

    fn party(&self, collider: ColliderId) -> Option<Party> {
        let Some(owner) = self.setup.owner(collider) else {
            return Some(Party::Track(
                self.track().key_of(self.world().collider(collider).ok()?)?.clone(),
            ));
        };
        Some(match self.setup.shot(&self.engine.game, owner) {
            Some(index) => Party::Shot { slot: owner.slot, index },
            None => Party::Car { slot: owner.slot, part: owner.part },
        })
    }
}

fn vehicle(car: Car) -> VehicleState {
    VehicleState {
        pose: car.primary().pose(),
        velocity: car.primary().velocity(),
        parts: car.parts().into(),
        weapon_nodes: weapon_nodes(car),
        charge_pct: car.charge_pct(),
        laps: car.laps(),
        destructions: car.destructions(),
    }
}

fn weapon_nodes(car: Car) -> Vec<WeaponNode> {
    let Some(weapon) = &car.spec().0.weapon else { return Vec::new() };
    let pieces =
        car.spec().parts()[weapon.part].pieces.iter().zip(&car.assembly.parts[weapon.part].pieces);
    let nodes = pieces.enumerate().filter_map(|(at, (piece, &(body, _)))| {
        let pose = car.world.body(body).ok().filter(|body| body.is_enabled())?.pose();
        let is_fired = at < car.shots_fired();
        let pose = if is_fired { pose } else { car.primary().pose().inv_mul(&pose) };
        Some(WeaponNode { name: Arc::clone(&piece.name), pose, is_fired })
    });
    nodes.collect()
}
