//! All that changes in a race, outside the physics world. All of it is saved and hashed.

use physics_core::{Frame, StateHash, StateHasher, World};
use serde::{Deserialize, Serialize};

use crate::RoundEnd;
use crate::entities::Wear;
use crate::state::CarState;
use crate::weather::Patches;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Game {
    /// By slot.
    pub(crate) cars: Vec<CarState>,
    /// By index.
    pub(crate) entities: Vec<Wear>,
    pub(crate) weather: Patches,
    pub(crate) end: Option<RoundEnd>,
}

impl Game {
    pub(crate) fn hash(&self, mut hasher: StateHasher, world: &World) -> StateHash {
        let Self { cars, entities, weather, end } = self;
        hasher.world(world);
        cars.iter().for_each(|car| car.hash(&mut hasher));
        for &Wear { fatigue, broken_at } in entities {
            hasher.real(fatigue).integer(stamp(broken_at));
        }
        weather.hash(&mut hasher);
        hasher
            .integer(stamp(end.map(|end| end.frame)))
            .integer(end.map_or(0, |end| end.reason as u64));
        hasher.finish().expect("a race holds only finite numbers")
    }
}

/// By hand, as a derived `clone_from` would not reuse the buffers.
impl Clone for Game {
    fn clone(&self) -> Self {
        let Self { cars, entities, weather, end } = self;
        Self { cars: cars.clone(), entities: entities.clone(), weather: weather.clone(), end: *end }
    }

    fn clone_from(&mut self, Self { cars, entities, weather, end }: &Self) {
        self.cars.clone_from(cars);
        self.entities.clone_from(entities);
        self.weather.clone_from(weather);
        self.end = *end;
    }
}

/// A frame that may not have come, for a hash.
pub(crate) fn stamp(frame: Option<Frame>) -> u64 {
    frame.map_or(0, |frame| u64::from(frame.0) + 1)
}
