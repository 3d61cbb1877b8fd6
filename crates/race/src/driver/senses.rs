//! What a driver sees from its car.

use physics_core::{Quat, Vec3, Velocity};
use track_collision::{RouteKind, RoutePoint};

use crate::limits::MAX_CARS;
use crate::race::Race;
use crate::state::SURFACE_FRAMES;
use crate::view::Car;

/// A rival within this of the line that a car is taking is in its way.
const CAR_WIDTH_M: f32 = 0.12;
/// The route is looked at in steps of this.
const LOOK_STEP_M: f32 = 0.5;

pub(super) struct Senses<'a> {
    pub(super) race: &'a Race,
    pub(super) car: Car<'a>,
    slot: usize,
    /// The race's frame, shifted so that drivers do not all press at once.
    clock: u32,
    pub(super) centre: Vec3,
    pub(super) rotation: Quat,
    pub(super) velocity: Velocity,
    /// How far along the route it is.
    distance_um: i64,
}

/// Another car, from this one.
pub(super) struct Rival<'a> {
    pub(super) car: Car<'a>,
    pub(super) offset: Vec3,
    pub(super) relative_mps: Vec3,
}

impl<'a> Senses<'a> {
    pub(super) fn new(race: &'a Race, car: Car<'a>, slot: usize, seed: u32) -> Self {
        let primary = car.primary();
        Self {
            race,
            car,
            slot,
            clock: race.frame().0.wrapping_add(phase(seed, slot)),
            centre: primary.centre_of_mass(),
            rotation: primary.pose().rotation,
            velocity: primary.velocity(),
            distance_um: car.state.laps.position_um,
        }
    }

    /// True in one frame of so many. A driver has no memory, so this is what spaces its presses.
    pub(super) fn every(&self, frames: u32) -> bool {
        self.clock.is_multiple_of(frames)
    }

    pub(super) fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    pub(super) fn is_aloft(&self) -> bool {
        self.car.state.conduct.frames_aloft >= SURFACE_FRAMES
    }

    pub(super) fn route_ahead(&self, metres: f32) -> RoutePoint {
        let (route, um) = (self.race.route(), self.distance_um + (metres * 1e6) as i64);
        route.point_at(if route.kind() == RouteKind::Loop {
            um.rem_euclid(route.length_um())
        } else {
            um
        })
    }

    /// The cosine of the most that the route turns, climbs or dips from the car's heading, so far ahead.
    pub(super) fn straightness(&self, metres: f32) -> f32 {
        let steps = (0..=(metres / LOOK_STEP_M) as u16).map(|step| f32::from(step) * LOOK_STEP_M);
        steps
            .map(|ahead_m| self.route_ahead(ahead_m).forward.dot(self.forward()))
            .fold(1.0, f32::min)
    }

    /// How far it has left to drive.
    pub(super) fn remaining_m(&self) -> f32 {
        let laps = i64::from(self.race.setup.goal.laps - self.car.laps());
        (laps * self.race.route().length_um() - self.distance_um) as f32 / 1e6
    }

    /// Those within a range that no wall hides.
    pub(super) fn rivals(&self, range_m: f32) -> impl Iterator<Item = Rival<'a>> {
        let others = self
            .race
            .cars()
            .enumerate()
            .filter(|(slot, car)| *slot != self.slot && !car.is_retired());
        let rivals = others.map(|(_, car)| Rival {
            car,
            offset: car.primary().centre_of_mass() - self.centre,
            relative_mps: car.primary().velocity().linear_mps - self.velocity.linear_mps,
        });
        rivals.filter(move |rival| {
            rival.offset.length() < range_m && !self.meets_scenery(rival.offset)
        })
    }

    /// Those of them that it is heading for.
    pub(super) fn rivals_in_the_way(&self, range_m: f32) -> impl Iterator<Item = Rival<'a>> {
        self.rivals(range_m).filter(|rival| rival.is_along(self.forward(), CAR_WIDTH_M))
    }

    pub(super) fn meets_scenery(&self, offset: Vec3) -> bool {
        let is_scenery = |id, _: &_| self.race.setup.scenery.solid(id).is_some();
        matches!(
            self.race.world().cast_ray(self.centre, self.centre + offset, is_scenery),
            Ok(Some(_))
        )
    }
}

impl Rival<'_> {
    /// Whether it lies in a direction, and no further than this from that line.
    pub(super) fn is_along(&self, direction: Vec3, miss_m: f32) -> bool {
        self.offset.dot(direction) > 0.0
            && self.offset.reject_from_normalized(direction).length() < miss_m
    }
}

/// The top bits of a multiplicative hash, which differ for nearby seeds and slots.
fn phase(seed: u32, slot: usize) -> u32 {
    (seed.wrapping_mul(MAX_CARS as u32).wrapping_add(slot as u32)).wrapping_mul(0x9e37_79b9) >> 16
}
