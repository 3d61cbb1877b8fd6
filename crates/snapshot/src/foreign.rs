//! Loads states that come as bytes. A candidate is built and checked, and only then swapped in.

use physics_core::frozen::Frozen;
use physics_core::stored::v2::State;
use physics_core::{BodyKind, Frame, World};
use serde::de::DeserializeOwned;

use crate::catalogue::Reader;
use crate::engine::Origin;
use crate::envelope::Contents;
use crate::stored::{Definitions, V2};
use crate::{Engine, Error, Policy, cbor, native, old_references};

/// Whether a state must come from the same physics.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Physics {
    Same,
    Adopted,
}

/// # Foreign states
///
/// Each of these checks the whole state, with work that the policy's counts bound. `check` is the
/// caller's own, of the decoded game against the decoded world. On error the engine is unchanged.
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
        let contents = <Contents>::from_bytes(bytes)?;
        if physics == Physics::Same {
            contents.check_engine(&self.origin.version)?;
        }
        let world = self.origin.world_of(&contents, physics)?;
        if physics == Physics::Same {
            contents.check_hash(world.frame(), world.exact_hash())?;
        }
        let game: G = cbor::decode_game(&contents.game)?;
        check(&world, &game).map_err(Error::Game)?;
        check_masses(&world)?;
        Ok((world, game))
    }
}

impl Origin {
    /// Builds a state's world, and holds it to the policy. All counts are checked before any shape
    /// is built or any mass derived, which are the costly parts.
    pub(crate) fn world_of(&self, contents: &Contents, physics: Physics) -> Result<World, Error> {
        if contents.version > 1 {
            contents.check_batches(&self.catalogue.batches)?;
        }
        let V2 { state, settings, definitions } = V2::read(contents.version, &contents.native)?;
        let ours = *self.template.settings();
        if physics == Physics::Same
            && (contents.settings, settings.thaw()) != ((&ours).into(), ours)
        {
            return Err(Error::Settings);
        }
        // Equal settings can still differ in the sign of a zero, which the hash covers.
        let settings = if physics == Physics::Same { settings.thaw() } else { ours };
        let is_written = matches!(definitions, Definitions::Written(_));
        let mut shapes = Reader::new(&self.catalogue);
        let parts = match definitions {
            Definitions::Sealed(digest) => {
                let definitions = native::unseal(&state, &digest, &self.template)?;
                native::join(state, definitions, settings)?
            }
            Definitions::Written(definitions) => {
                let parts = native::join(state, definitions, settings)?;
                if contents.version == 1 {
                    shapes.references = old_references::resolve(self, &contents.batches, &parts)?;
                }
                shapes.name(&parts)?
            }
        };
        self.policy.check_counts(&parts, shapes.new_sizes(), &self.template)?;
        let world = World::from_parts(shapes.build(&parts)?)?;
        self.policy.check(&world, &self.template)?;
        if is_written && self.policy == Policy::Sealed { self.resealed(&world) } else { Ok(world) }
    }

    /// The same world with the template's very definitions. Those that equal them can still differ in
    /// the sign of a zero, and it could then not be saved.
    fn resealed(&self, world: &World) -> Result<World, Error> {
        let (state, _) = State::split(world.parts(), |_| ());
        let definitions = native::definitions_for(&state, &self.template);
        let parts = native::join(state, definitions, *world.settings())?;
        Ok(World::from_parts(Reader::new(&self.catalogue).build(&parts)?)?)
    }
}

/// A world with a dynamic body that has no mass cannot be stepped.
pub(crate) fn check_masses(world: &World) -> Result<(), Error> {
    let massless = world.bodies().find(|(_, body)| {
        body.kind() == BodyKind::Dynamic && body.is_enabled() && body.mass_kg() == 0.0
    });
    massless.map_or(Ok(()), |(id, _)| Err(Error::TrialStep(physics_core::Error::Massless(id))))
}
