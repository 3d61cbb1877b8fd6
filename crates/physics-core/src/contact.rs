use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::sleep::SleepingIsland;
use crate::{BodyMotion, ColliderId, Error, Vec3, World, check};

/// What passed between two colliders during a frame.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// The lower id comes first.
    pub colliders: [ColliderId; 2],
    /// At some time in the frame the pair went from apart to touching.
    pub started: bool,
    /// When in the frame it touched.
    pub times: TouchTimes,
    /// The centre of pressure, in world space, of the frame's fastest impact, or else of its
    /// hardest push.
    pub point: Vec3,
    /// That push's direction, from the first collider to the second.
    pub normal: Vec3,
    /// The two bodies as they went into that push, before the solver acted.
    pub before: [BodyMotion; 2],
    /// How fast the surfaces still slid at [`point`](Self::point) after that push.
    pub slip_speed_mps: f32,
    /// Summed over all points and the whole frame. It is 0 for a touch without pressure.
    pub normal_impulse_ns: f32,
    /// What friction gave the second collider, summed likewise. The first got the opposite.
    pub friction_impulse_ns: Vec3,
}

impl Contact {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check::unit("a contact normal's length", self.normal.length())?;
        let [a, b] = self.before.map(|motion| {
            [motion.centre_of_mass, motion.velocity.linear_mps, motion.velocity.angular_rad_s]
        });
        let others = [
            self.point,
            self.friction_impulse_ns,
            Vec3::new(self.slip_speed_mps, self.normal_impulse_ns, 0.0),
        ];
        let is_finite = [a, b, others].as_flattened().iter().all(|vector| vector.is_finite());
        is_finite.then_some(()).ok_or(Error::NotFinite { what: "a contact report" })
    }

    /// How fast the two were approaching along the normal, before the solver acted.
    pub fn closing_speed_mps(&self) -> f32 {
        let [first, second] = self.before.map(|motion| motion.velocity_at(self.point));
        (first - second).dot(self.normal)
    }
}

/// The parts of a frame in which something touched, to a sixteenth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TouchTimes(pub(crate) u16);

impl TouchTimes {
    /// From one share of the frame to a later one, rounded outwards.
    pub(crate) fn between(from: f32, to: f32) -> Self {
        Self(((1_u32 << (to * 16.0).ceil() as u32) - (1 << (from * 16.0) as u32)) as u16)
    }

    /// Without this share of its length at the start: at least one sixteenth, but never its last.
    pub(crate) fn later(self, share: f32) -> Self {
        let count = self.0.count_ones();
        let dropped = ((count as f32 * share) as u32).max(1).min(count - 1);
        Self(self.0 & self.0 << dropped)
    }

    /// When either touched.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether a touch began, given whether one lasted to the end of the frame before.
    pub fn starts(self, was_touching: bool) -> bool {
        self.0 & !(self.0 << 1 | u16::from(was_touching)) != 0
    }

    /// Whether it was still touching when the frame ended.
    pub fn lasts_to_the_end(self) -> bool {
        self.0 >> 15 == 1
    }
}

/// A solid collider touched a sensor at some time during a frame, however briefly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SensorTouch {
    /// The sensor.
    pub sensor: ColliderId,
    /// What touched it.
    pub collider: ColliderId,
}

/// The reports of the awake and the sleeping bodies together, once a caller has asked for them.
#[derive(Debug, Default)]
pub(crate) struct Reports {
    /// An island's reports have joined those of the awake bodies, which are then out of order.
    has_woken: bool,
    contacts: OnceLock<Vec<Contact>>,
    sensor_touches: OnceLock<Vec<SensorTouch>>,
}

impl Clone for Reports {
    fn clone(&self) -> Self {
        Self { has_woken: self.has_woken, ..Self::default() }
    }
}

impl Reports {
    pub(crate) fn note_waking(&mut self) {
        self.has_woken = true;
    }
}

/// # Reports
///
/// A sleeping body goes on reporting what it touched when it fell asleep.
impl World {
    /// The last frame's contacts: one for each pair of colliders, in order of their ids.
    pub fn contacts(&self) -> &[Contact] {
        let (awake, all) = (&self.parts.contacts, &self.reports.contacts);
        self.with_sleepers(awake, all, |island| &island.contacts, |contact| contact.colliders)
    }

    /// The same without those of sleeping bodies, which spares gathering them. They are in order until
    /// an edit wakes something.
    pub fn awake_contacts(&self) -> &[Contact] {
        &self.parts.contacts
    }

    fn with_sleepers<'a, T: Copy>(
        &self,
        awake: &'a [T],
        all: &'a OnceLock<Vec<T>>,
        of_island: impl Fn(&SleepingIsland) -> &[T],
        key: impl Fn(&T) -> [ColliderId; 2],
    ) -> &'a [T] {
        if self.parts.islands.len() == 0 && !self.reports.has_woken {
            return awake;
        }
        all.get_or_init(|| {
            let asleep = self.parts.islands.iter().flat_map(|(_, island)| of_island(island));
            let mut all = Vec::from_iter(awake.iter().chain(asleep).copied());
            all.sort_by_cached_key(&key);
            all.dedup_by_key(|report| key(report));
            all
        })
    }

    /// The energy that a contact's closing speed carried: half its square, times the mass that the
    /// two bodies show at that point along the normal.
    pub fn impact_energy_j(&self, contact: &Contact) -> Result<f32, Error> {
        let mut lightness = 0.0;
        for (&collider, before) in contact.colliders.iter().zip(&contact.before) {
            let body = self.body(self.collider(collider)?.body)?;
            lightness += body.lightness(contact.point - before.centre_of_mass, contact.normal);
        }
        let closing_mps = contact.closing_speed_mps().max(0.0);
        Ok(if lightness > 0.0 { closing_mps * closing_mps / (2.0 * lightness) } else { 0.0 })
    }

    /// The last frame's sensor touches, in order of sensor and then collider.
    pub fn sensor_touches(&self) -> &[SensorTouch] {
        let (awake, all) = (&self.parts.sensor_touches, &self.reports.sensor_touches);
        self.with_sleepers(
            awake,
            all,
            |island| &island.sensor_touches,
            |touch| [touch.sensor, touch.collider],
        )
    }
}
