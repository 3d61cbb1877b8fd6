//! All that changes in a race, outside the physics world. All of it is saved and hashed.

mod battery;
mod car;
mod conduct;
mod inventory;
mod laps;
mod patch;
mod round;
mod soundness;
pub(crate) mod v2;
mod weapon;
mod wear;
mod weather;
mod wreckage;

use physics_core::frozen::Frozen;
use physics_core::{Frame, StateHash, StateHasher, World, erased};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use track_collision::Digest;

use crate::error::Error;
use crate::setup::Setup;

pub(crate) use battery::Battery;
pub(crate) use car::CarState;
pub use car::{Break, BreakCause, PartState};
pub(crate) use conduct::{Conduct, Headway, SURFACE_FRAMES};
pub use conduct::{Penalty, PenaltyCause, PenaltyPhase};
pub(crate) use inventory::take_away;
pub(crate) use laps::Laps;
pub use patch::WeatherPatch;
pub(crate) use round::Stamps;
pub use round::{EndReason, RoundEnd};
pub(crate) use weapon::{Fate, RELOAD_FRAMES, Shot, WeaponState};
pub(crate) use wear::{BLOCKING_DEPTH_M, Wear, is_at};
pub(crate) use weather::Patches;
pub(crate) use wreckage::{FRAGMENT_FRAMES, Site, Wreckage};

#[derive(Debug)]
pub(crate) struct Game {
    /// By slot.
    pub(crate) cars: Vec<CarState>,
    /// By index.
    pub(crate) entities: Vec<Wear>,
    pub(crate) weather: Patches,
    pub(crate) end: Option<RoundEnd>,
    pub(crate) wreckage: Wreckage,
    /// Of its race. Only a state of version 1 has none, until it is loaded.
    pub(crate) terms: Option<Digest>,
}

impl Game {
    /// At frame 0. It takes out of the world the parts that start broken.
    pub(crate) fn new(setup: &Setup, world: &mut World) -> Result<Self, Error> {
        let mut cars = Vec::new();
        for car in &setup.cars {
            let state =
                CarState::new(&car.spec, world.body(car.primary)?.centre_of_mass(), setup.air);
            take_away(world, car, &state)?;
            cars.push(state);
        }
        let course = setup.def.track.course();
        let entities = vec![Wear::default(); course.entities.len()];
        Ok(Self {
            cars,
            entities,
            weather: Patches::new(course.weather.patches),
            end: None,
            wreckage: Wreckage::default(),
            terms: Some(setup.terms.digest()),
        })
    }

    pub(crate) fn hash(&self, mut hasher: StateHasher, world: &World) -> StateHash {
        self.hash_cars(hasher.world(world));
        self.hash_course(&mut hasher);
        finish(&hasher)
    }

    pub(crate) fn part_hashes(&self, world: &World) -> Vec<(&'static str, StateHash)> {
        let [mut motion, mut cars, mut course] = [(); 3].map(|()| StateHasher::exact());
        for (_, body) in world.bodies() {
            let (pose, velocity) = (body.pose(), body.velocity());
            motion.vector(pose.translation).vector(pose.rotation.xyz()).real(pose.rotation.w);
            motion.vector(velocity.linear_mps).vector(velocity.angular_rad_s);
        }
        self.hash_cars(&mut cars);
        self.hash_course(&mut course);
        vec![
            ("motion", finish(&motion)),
            ("world", world.exact_hash()),
            ("cars", finish(&cars)),
            ("course", finish(&course)),
        ]
    }

    fn hash_cars(&self, hasher: &mut StateHasher) {
        self.cars.iter().for_each(|car| car.hash(hasher));
        self.wreckage.hash(hasher);
    }

    fn hash_course(&self, hasher: &mut StateHasher) {
        // The terms never change, and a load checks them.
        let Self { cars: _, entities, weather, end, wreckage: _, terms: _ } = self;
        for &Wear { fatigue, broken_at } in entities {
            hasher.real(fatigue).integer(stamp(broken_at));
        }
        weather.hash(hasher);
        hasher
            .integer(stamp(end.map(|end| end.frame)))
            .integer(end.map_or(0, |end| end.reason as u64));
    }
}

fn finish(hasher: &StateHasher) -> StateHash {
    hasher.finish().expect("a race holds only finite numbers")
}

/// By hand, as a derived `clone_from` would not reuse the buffers.
impl Clone for Game {
    fn clone(&self) -> Self {
        let Self { cars, entities, weather, end, wreckage, terms } = self;
        Self {
            cars: cars.clone(),
            entities: entities.clone(),
            weather: weather.clone(),
            end: *end,
            wreckage: wreckage.clone(),
            terms: *terms,
        }
    }

    fn clone_from(&mut self, Self { cars, entities, weather, end, wreckage, terms }: &Self) {
        self.cars.clone_from(cars);
        self.entities.clone_from(entities);
        self.weather.clone_from(weather);
        self.wreckage.sites.clone_from(&wreckage.sites);
        (self.end, self.terms) = (*end, *terms);
    }
}

impl Serialize for Game {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        v2::Game::freeze(self).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Game {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        erased::deserialize(from).map(v2::Game::thaw)
    }
}

/// A frame that may not have come, for a hash.
pub(crate) fn stamp(frame: Option<Frame>) -> u64 {
    frame.map_or(0, |frame| u64::from(frame.0) + 1)
}
