//! What changes about a car, outside the physics world. All of it is saved and hashed.

use arrayvec::ArrayVec;
use physics_core::{Frame, StateHasher, Vec3};
use serde::{Deserialize, Serialize};

use super::{Battery, Conduct, Laps, Stamps, WeaponState, stamp};
use crate::setup::{Air, Assembly, Owner, Setup};
use crate::spec::{CarSpec, MAX_PARTS, Part, PartKind, Proxy};

#[derive(Debug, Clone)]
pub(crate) struct CarState {
    pub(crate) battery: Battery,
    pub(crate) laps: Laps,
    pub(crate) conduct: Conduct,
    pub(crate) stamps: Stamps,
    pub(crate) parts: ArrayVec<PartState, MAX_PARTS>,
    pub(crate) weapon: WeaponState,
    /// How many of its rivals' parts it has broken.
    pub(crate) destructions: u8,
    /// When its player left.
    pub(crate) left_at: Option<Frame>,
}

/// How one part of a car is faring.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PartState {
    /// From 0 to 1, where it breaks. It never falls.
    pub fatigue: f32,
    /// It has one temperature throughout.
    pub celsius: f32,
    /// Once it is broken, nothing about it changes.
    pub broken: Option<Break>,
}

/// When and why a part broke.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Break {
    /// The first that it was missing from.
    pub frame: Frame,
    /// Why.
    pub cause: BreakCause,
}

/// Why a part broke.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BreakCause {
    /// Hits, rubbing, wear or acid.
    Fatigue,
    /// It passed its thermal limit.
    Heat,
    /// It was made wholly of fluid, or [`Race::break_part`](crate::Race::break_part) took it.
    Removed,
}

impl CarState {
    pub(crate) fn new(spec: &CarSpec, centre: Vec3, air: Air) -> Self {
        let fresh = |part: &Part| {
            let spilt = Break { frame: Frame(0), cause: BreakCause::Removed };
            let broken = (!part.proxies.iter().any(Proxy::is_solid)).then_some(spilt);
            PartState { fatigue: 0.0, celsius: air.celsius, broken }
        };
        Self {
            battery: Battery::full(spec),
            laps: Laps::new(centre),
            conduct: Conduct::new(centre),
            stamps: Stamps::default(),
            parts: spec.parts().iter().map(fresh).collect(),
            weapon: WeaponState::new(spec),
            destructions: 0,
            left_at: None,
        }
    }

    pub(crate) fn has(&self, part: usize) -> bool {
        self.parts[part].broken.is_none()
    }

    /// Without its chassis, it is no longer simulated.
    pub(crate) fn is_retired(&self, car: &Assembly) -> bool {
        !self.has(car.spec.0.roles.chassis)
    }

    /// Whether it has yet to finish, quit or retire.
    pub(crate) fn competes(&self, car: &Assembly) -> bool {
        self.laps.finished_at.is_none() && self.left_at.is_none() && !self.is_retired(car)
    }

    /// Whether it may drive, and use skills.
    pub(crate) fn is_free(&self, car: &Assembly) -> bool {
        self.is_powered(car) && self.conduct.penalty.is_none()
    }

    /// Whether it has all that makes it go.
    pub(crate) fn is_powered(&self, car: &Assembly) -> bool {
        let roles = car.spec.0.roles;
        [roles.chassis, roles.motor, roles.battery].into_iter().all(|part| self.has(part))
    }

    /// Which of its shots a piece of a part is, if it has been fired.
    pub(crate) fn shot(&self, part: &Part, piece: Option<usize>) -> Option<usize> {
        piece.filter(|&piece| part.kind == PartKind::Weapon && piece < self.weapon.shots.len())
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self { battery, laps, conduct, stamps, parts, weapon, destructions, left_at } = self;
        hasher
            .integer(battery.remaining_q)
            .integer((*destructions).into())
            .integer(stamp(*left_at));
        laps.hash(hasher);
        conduct.hash(hasher);
        stamps.hash(hasher);
        weapon.hash(hasher);
        for &PartState { fatigue, celsius, broken } in parts {
            hasher.real(fatigue).real(celsius).integer(stamp(broken.map(|broken| broken.frame)));
            hasher.integer(broken.map_or(0, |broken| broken.cause as u64));
        }
    }
}

impl Setup {
    /// Which of its car's shots a proxy is on, if it has been fired.
    pub(crate) fn shot(&self, cars: &[CarState], owner: Owner) -> Option<usize> {
        cars[owner.slot].shot(self.part(owner), self.proxy(owner).piece)
    }
}
