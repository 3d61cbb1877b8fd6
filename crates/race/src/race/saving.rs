//! Saving and loading a race.

use physics_core::{StateHash, StateHasher};
use snapshot::OwnState;

use super::Race;
use crate::error::Error;
use crate::state::Game;

/// A copy of a race's state in memory. Only the race that made it, or a clone, accepts it.
#[derive(Debug)]
pub struct SavedRace(OwnState<Game>);

impl SavedRace {
    /// The race's [`exact_hash`](Race::exact_hash) when it was saved.
    pub fn exact_hash(&self) -> StateHash {
        self.0.game().hash(StateHasher::exact(), self.0.world())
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
        Ok(self.engine.load_state_with(bytes, |world, game| self.setup.check(world, game))?)
    }

    /// The same, for a state that was stored by an earlier revision of the physics.
    pub fn migrate_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.engine.migrate_state(bytes, |world, game| self.setup.check(world, game))?)
    }
}
