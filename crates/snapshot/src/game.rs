//! An [`Engine`] as a [`Simulation`].

use physics_core::World;
use rollback::{Difference, Digest, Players, Simulation, SimulationError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Engine, OwnState, cbor, diff};

/// A game's state and rules. An [`Engine`] that holds one is a [`Simulation`], which saves, hashes, checks
/// and compares the world and the game together.
///
/// All that affects a later frame must be in the world, or serialised with the game.
pub trait Game: Clone + Serialize + DeserializeOwned {
    /// What one player does in one frame. The default is doing nothing.
    type Input: Default + Serialize + DeserializeOwned;
    /// What a frame gives out, such as sounds to play.
    type Output;
    /// Names its rules, in at most 128 bytes. Peers with other rules, or other physics, do not start.
    const VERSION: &'static str = "";

    /// Plays one frame, and steps the world once. There is an input for each player, in order: the default
    /// for those who are not `present`.
    fn step(
        &mut self,
        world: &mut World,
        inputs: &[Self::Input],
        present: Players,
    ) -> Result<Self::Output, SimulationError>;

    /// Refuses a state from another peer that no game could reach. The world has been checked already.
    fn check(&self, _world: &World) -> Result<(), String> {
        Ok(())
    }

    /// See [`Simulation::predict`].
    fn predict(last: Self::Input) -> Self::Input {
        last
    }

    /// See [`Simulation::is_over`].
    fn is_over(&self, _world: &World) -> bool {
        false
    }
}

impl<G: Game> Simulation for Engine<G> {
    type Input = G::Input;
    type State = OwnState<G>;
    type Output = G::Output;

    fn step(&mut self, inputs: &[G::Input]) -> Result<G::Output, SimulationError> {
        self.step_with_presence(inputs, Players::all(inputs.len().try_into()?))
    }

    fn step_with_presence(
        &mut self,
        inputs: &[G::Input],
        present: Players,
    ) -> Result<G::Output, SimulationError> {
        self.game.step(&mut self.world, inputs, present)
    }

    fn save(&self) -> OwnState<G> {
        self.save_state()
    }

    fn save_into(&self, state: &mut OwnState<G>) {
        Self::save_into(self, state);
    }

    fn load(&mut self, state: &OwnState<G>) -> Result<(), SimulationError> {
        Ok(self.load_own_state(state)?)
    }

    fn encode(&self, state: &OwnState<G>) -> Result<Vec<u8>, SimulationError> {
        Ok(state.to_bytes()?)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        Ok(self.load_state_with(bytes, |world, game| game.check(world))?)
    }

    fn hash(&self, state: &OwnState<G>) -> Result<Digest, SimulationError> {
        let world = state.world().exact_hash();
        Ok(Digest::of(&[&world.0[..], &cbor::encode_game(state.game())?].concat()))
    }

    fn predict(last: G::Input) -> G::Input {
        G::predict(last)
    }

    fn is_over(&self) -> bool {
        self.game.is_over(&self.world)
    }

    fn version(&self) -> String {
        format!("{}; {}", self.origin.version, G::VERSION)
    }

    fn explain(&self, ours: &[u8], theirs: &[u8]) -> Vec<Difference> {
        diff(ours, theirs).into_iter().flatten().map(Into::into).collect()
    }
}

impl From<crate::Difference> for Difference {
    fn from(found: crate::Difference) -> Self {
        Self::new(found.subject.to_string(), found.field, found.values)
    }
}
