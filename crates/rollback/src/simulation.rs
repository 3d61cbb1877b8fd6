use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Difference, Digest, Players};

/// Any error of a [`Simulation`]'s own. It ends the session, except from
/// [`decode`](Simulation::decode), from a step that is only predicted, and from a
/// [`Host`](crate::Host)'s step that a player's input fails.
pub type SimulationError = Box<dyn std::error::Error + Send + Sync>;

/// A deterministic game: the same state and inputs must give the same bits, on every peer.
pub trait Simulation {
    /// What one player does in one frame. The default is doing nothing. Its serde form may take
    /// [`MAX_INPUT_BYTES`](crate::MAX_INPUT_BYTES), and need not describe itself.
    type Input: Default + Serialize + DeserializeOwned;
    /// A copy of all that affects a later frame.
    type State;
    /// What a frame gives out. It can be [seen](crate::Session::predicted) at once, and is delivered
    /// when the frame has settled.
    type Output;

    /// Advances one frame, with an input for each player, in order.
    fn step(&mut self, inputs: &[Self::Input]) -> Result<Self::Output, SimulationError>;

    /// Copies the state. This is done on every frame.
    fn save(&self) -> Self::State;

    /// Goes back to a state that it saved.
    fn load(&mut self, state: &Self::State) -> Result<(), SimulationError>;

    /// A state as bytes, for another peer. Equal states must give equal bytes on every peer, unless
    /// you override [`hash`](Self::hash). A general compressor's bytes may depend on the CPU.
    fn encode(&self, state: &Self::State) -> Result<Vec<u8>, SimulationError>;

    /// Goes to a state that another peer encoded. Check it, and refuse what no game could reach.
    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError>;

    /// Advances one frame, knowing who is there. This is what a match calls, and by default it is
    /// [`step`](Self::step). Override it to tell an absent player from an idle one: the input of
    /// both is the default. Presence is agreed and rolled back just as inputs are.
    fn step_with_presence(
        &mut self,
        inputs: &[Self::Input],
        _present: Players,
    ) -> Result<Self::Output, SimulationError> {
        self.step(inputs)
    }

    /// Copies the state over an older one. Override this to reuse its memory.
    fn save_into(&self, state: &mut Self::State) {
        *state = self.save();
    }

    /// Hashes every bit of a state. It is the state's identity, in votes and in catching up. This is
    /// done once for each settled frame, so override it if there is a faster way than encoding.
    fn hash(&self, state: &Self::State) -> Result<Digest, SimulationError> {
        Ok(Digest::of(&self.encode(state)?))
    }

    /// Guesses a player's input from the one before. By default it repeats. A host's stand-in for a late
    /// input is this guess too.
    fn predict(last: Self::Input) -> Self::Input {
        last
    }

    /// Notes on a [settled](crate::Settled) frame's inputs which step they made. A peer that catches
    /// up skips frames, so whatever plays its inputs again can tell from this that some are missing.
    fn label(_inputs: &mut [Self::Input], _output: &Self::Output) {}

    /// Whether the match has ended. It must follow from the state alone.
    fn is_over(&self) -> bool {
        false
    }

    /// Names the build and its rules, in at most 256 bytes. Peers with another do not start.
    fn version(&self) -> String {
        String::new()
    }

    /// Names what differs between two encoded states. By default, the first byte that does.
    fn explain(&self, ours: &[u8], theirs: &[u8]) -> Vec<Difference> {
        let bytes = |at: usize| [ours, theirs].map(|state| state.get(at));
        let first = (0..ours.len().max(theirs.len())).find(|&at| bytes(at)[0] != bytes(at)[1]);
        let show = |byte: Option<&u8>| byte.map_or("absent".into(), u8::to_string);
        Vec::from_iter(
            first.map(|at| Difference::new("state", format!("byte {at}"), bytes(at).map(show))),
        )
    }
}
