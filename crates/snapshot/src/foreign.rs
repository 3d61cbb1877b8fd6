//! Loads states that come as bytes. A candidate is built and checked, and only then swapped in.

use physics_core::frozen::Frozen;
use physics_core::{Frame, World};
use serde::de::DeserializeOwned;

use crate::envelope::{self, Contents};
use crate::{Engine, Error, native};

/// Whether a state must come from the same physics.
#[derive(Clone, Copy, PartialEq)]
enum Physics {
    Same,
    Adopted,
}

/// # Foreign states
///
/// Each of these runs every check in [`Error`]'s list. `check` is the caller's own, of the decoded
/// game against the decoded world. On error the engine is unchanged.
impl<G: DeserializeOwned> Engine<G> {
    /// Loads a state, for a game whose every value is sound.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.load_state_with(bytes, |_, _| Ok(()))
    }

    /// Loads a state.
    pub fn load_state_with(
        &mut self,
        bytes: &[u8],
        check: impl FnOnce(&World, &G) -> Result<(), String>,
    ) -> Result<(), Error> {
        (self.world, self.game) = self.candidate(bytes, Physics::Same, check)?;
        Ok(())
    }

    /// Loads a stored state of any format version and any revision of the physics, and gives it
    /// this engine's settings. It opens whole, but will not continue as it would have.
    pub fn migrate_state(
        &mut self,
        bytes: &[u8],
        check: impl FnOnce(&World, &G) -> Result<(), String>,
    ) -> Result<(), Error> {
        (self.world, self.game) = self.candidate(bytes, Physics::Adopted, check)?;
        Ok(())
    }

    /// The frame of a state that would load. It changes nothing.
    pub fn saved_state_frame(
        &self,
        bytes: &[u8],
        check: impl FnOnce(&World, &G) -> Result<(), String>,
    ) -> Result<Frame, Error> {
        Ok(self.candidate(bytes, Physics::Same, check)?.0.frame())
    }

    fn candidate(
        &self,
        bytes: &[u8],
        physics: Physics,
        check: impl FnOnce(&World, &G) -> Result<(), String>,
    ) -> Result<(World, G), Error> {
        let _span = tracing::debug_span!("foreign_load", bytes = bytes.len()).entered();
        let (origin, contents) = (&*self.origin, <Contents>::from_bytes(bytes)?);
        let settings = *origin.template.settings();
        let version =
            if physics == Physics::Same { &origin.version } else { &contents.engine_version };
        contents.check_origin(version, &origin.shapes.batches)?;
        let mut parts = native::decode(contents.version, &contents.native)?;
        let game: G = envelope::from_cbor("game", &contents.game)?;
        if physics == Physics::Adopted {
            parts = parts.with_settings(settings);
        } else if [contents.settings.thaw(), *parts.settings()] != [settings; 2] {
            return Err(Error::Settings);
        }
        // Before any shape is built, which is the costly part.
        origin.policy.check_counts(&parts, &origin.template)?;
        let world = native::build(&parts, &origin.shapes)?;
        origin.policy.check(&world, &origin.template, &origin.shapes)?;

        if physics == Physics::Same {
            contents.check_hash(world.frame(), world.exact_hash())?;
        }
        check(&world, &game).map_err(Error::Game)?;
        world.clone().step().map_err(Error::TrialStep)?;
        Ok((world, game))
    }
}
