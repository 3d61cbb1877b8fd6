//! Saving and loading a race.

use std::sync::Arc;

use physics_core::{StateHash, StateHasher, World};
use snapshot::OwnState;

use super::Race;
use crate::error::Error;
use crate::setup::Setup;
use crate::state::Game;
use crate::view::{RenderFrame, View};

/// A copy of a race's state in memory. Only the race that made it, or a clone, accepts it.
#[derive(Debug)]
pub struct SavedRace {
    state: OwnState<Game>,
    setup: Arc<Setup>,
}

impl SavedRace {
    /// The race's [`exact_hash`](Race::exact_hash) when it was saved.
    pub fn exact_hash(&self) -> StateHash {
        self.state.game().hash(StateHasher::exact(), self.state.world())
    }

    /// The race's [`render_frame`](Race::render_frame) when it was saved.
    pub fn render_frame(&self) -> RenderFrame {
        View { setup: &self.setup, world: self.state.world(), game: self.state.game() }
            .render_frame()
    }

    /// Its wire form, for [`Race::load_state`].
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.state.to_bytes()?)
    }
}

/// # Saved states
///
/// Saving changes nothing, and so does a load that fails.
impl Race {
    /// Copies the state, for rolling back.
    pub fn save_state(&self) -> SavedRace {
        SavedRace { state: self.engine.save_state(), setup: Arc::clone(&self.setup) }
    }

    /// The same, but over an older state, whose memory it reuses.
    pub fn save_into(&self, saved: &mut SavedRace) {
        self.engine.save_into(&mut saved.state);
        saved.setup.clone_from(&self.setup);
    }

    /// Goes to one of its own states.
    pub fn load_own_state(&mut self, saved: &SavedRace) -> Result<(), Error> {
        Ok(self.engine.load_own_state(&saved.state)?)
    }

    /// The wire form of the present state.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.engine.to_bytes()?)
    }

    /// Checks and loads the state of any race that has the same [terms](Self::terms_digest).
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let check = |world: &World, game: &Game| match game.terms {
            Some(_) => self.setup.check(world, game),
            None => Err("it does not name the terms of its race".into()),
        };
        Ok(self.engine.load_state_with(bytes, check)?)
    }

    /// The same, for a state that was stored by an earlier revision of the physics. One of version 1
    /// names no terms, and takes this race's if it has the same bodies and shapes.
    pub fn migrate_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.engine.migrate_state(bytes, |world, game| self.setup.check(world, game))?;
        self.engine.game.terms = Some(self.terms_digest());
        Ok(())
    }
}
