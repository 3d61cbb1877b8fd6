//! Saving and loading a race.

use physics_core::{StateHash, StateHasher, World};
use snapshot::OwnState;

use crate::car::CarState;
use crate::race::{Setup, hash};
use crate::{Error, Race};

/// A copy of a race's state in memory. Only the race that made it, or a clone, accepts it.
#[derive(Debug)]
pub struct SavedRace(OwnState<Vec<CarState>>);

impl SavedRace {
    /// The race's [`exact_hash`](Race::exact_hash) when it was saved.
    pub fn exact_hash(&self) -> StateHash {
        hash(StateHasher::exact(), self.0.world(), self.0.game())
    }

    /// Its wire form, for [`Race::load_state`].
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.0.to_bytes()?)
    }
}

/// # Saved states
///
/// Saving changes nothing, and so does a load that fails.
impl Race {
    /// Copies the state, for rolling back.
    pub fn save_state(&self) -> SavedRace {
        SavedRace(self.engine.save_state())
    }

    /// The same, but over an older state, whose memory it reuses.
    pub fn save_into(&self, saved: &mut SavedRace) {
        self.engine.save_into(&mut saved.0);
    }

    /// Goes to one of its own states.
    pub fn load_own_state(&mut self, saved: &SavedRace) -> Result<(), Error> {
        Ok(self.engine.load_own_state(&saved.0)?)
    }

    /// The wire form of the present state.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.engine.to_bytes()?)
    }

    /// Checks and loads the state of any race that has the same track and cars.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.engine.load_state_with(bytes, |world, cars| self.setup.check(world, cars))?)
    }

    /// The same, for a state that was stored by an earlier revision of the physics.
    pub fn migrate_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.engine.migrate_state(bytes, |world, cars| self.setup.check(world, cars))?)
    }
}

impl Setup {
    /// Whether a race could have come to this state.
    fn check(&self, world: &World, cars: &[CarState]) -> Result<(), String> {
        if cars.len() != self.cars.len() {
            return Err(format!("it has {} cars, not {}", cars.len(), self.cars.len()));
        }
        if let Some((id, _)) = world.bodies().find(|(_, body)| !body.is_enabled()) {
            return Err(format!("{id} is disabled"));
        }
        let is_part = |id| self.cars.iter().any(|car| car.loose_parts(world).contains(&id));
        if let Some((id, _)) =
            world.colliders().find(|&(id, collider)| !collider.is_enabled() && !is_part(id))
        {
            return Err(format!("{id} is disabled"));
        }
        for (slot, (car, state)) in self.cars.iter().zip(cars).enumerate() {
            if !state.battery.is_sound(&car.spec) {
                return Err(format!("car {slot} has more charge than its battery holds"));
            } else if !state.laps.is_sound(&self.route, self.laps, world.frame()) {
                return Err(format!("car {slot} has progress that no car could make"));
            }
        }
        Ok(())
    }
}
