use std::collections::VecDeque;

use crate::input::{self, Packed};
use crate::settings::within;
use crate::{Digest, Error, Frame, MAX_PLAYERS, PeerId, Players, Report, Simulation};

/// One frame, as it first ran.
struct Step<S: Simulation> {
    inputs: Vec<Packed>,
    after: S::State,
    hash: Digest,
}

/// Finds what would desync a match, with no network.
///
/// After every frame it rolls back and replays, as a session might. State that is not saved, or an
/// input that does not survive serde, then gives another hash.
pub struct SyncTest<S: Simulation> {
    simulation: S,
    depth: usize,
    /// The frame that is rolled back to, and its state.
    first: Frame,
    base: S::State,
    steps: VecDeque<Step<S>>,
}

impl<S: Simulation> SyncTest<S> {
    /// Each rollback is `depth` frames deep: from 1 to 60.
    pub fn new(simulation: S, depth: u32) -> Result<Self, Error> {
        within("the depth", depth, 1..=60)?;
        let (base, depth) = (simulation.save(), depth as usize);
        Ok(Self { simulation, depth, first: Frame(0), base, steps: VecDeque::new() })
    }

    /// Advances one frame, and then replays the last few. The first state that comes out
    /// differently is [`Error::NotRepeatable`].
    pub fn step(&mut self, inputs: &[S::Input]) -> Result<S::Output, Error> {
        self.step_with_presence(inputs, Players::all(inputs.len().min(MAX_PLAYERS.into()) as u8))
    }

    /// The same, with only some players present. The inputs of the others should be the default.
    pub fn step_with_presence(
        &mut self,
        inputs: &[S::Input],
        present: Players,
    ) -> Result<S::Output, Error> {
        let mut packed = inputs.iter().map(Packed::new).collect::<Result<Vec<_>, _>>()?;
        for (player, input) in (0..MAX_PLAYERS).map(PeerId).zip(&mut packed) {
            if !present.contains(player) {
                *input = Packed::Absent;
            }
        }
        let output =
            self.simulation.step_with_presence(inputs, present).map_err(Error::simulation)?;
        let after = self.simulation.save();
        let hash = self.simulation.hash(&after).map_err(Error::simulation)?;
        self.steps.push_back(Step { inputs: packed, after, hash });
        if let Some(oldest) =
            (self.steps.len() > self.depth).then(|| self.steps.pop_front()).flatten()
        {
            (self.first, self.base) = (self.first + 1, oldest.after);
        }
        self.replay()?;
        Ok(output)
    }

    /// The simulation, after the last frame.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    fn replay(&mut self) -> Result<(), Error> {
        // Written over, as a session's states are, so that a faulty `save_into` shows too.
        let mut state = self.simulation.save();
        self.simulation.load(&self.base).map_err(Error::simulation)?;
        for (at, step) in self.steps.iter().enumerate() {
            input::step(&mut self.simulation, &step.inputs)?;
            self.simulation.save_into(&mut state);
            if self.simulation.hash(&state).map_err(Error::simulation)? != step.hash {
                return Err(Error::NotRepeatable(Box::new(self.report(at, &state)?)));
            }
        }
        Ok(())
    }

    fn report(&self, at: usize, replayed: &S::State) -> Result<Report, Error> {
        let encode = |state| self.simulation.encode(state).map_err(Error::simulation);
        let (ours, theirs) = (encode(&self.steps[at].after)?, encode(replayed)?);
        let frame = self.first + at as u32;
        Ok(Report {
            peer: None,
            agreed: self.first,
            diverged_in: Some(frame),
            compared: frame + 1,
            differences: self.simulation.explain(&ours, &theirs),
            states: [Some(ours), Some(theirs)],
            inputs: self.steps.iter().take(at + 1).map(|step| step.inputs.clone()).collect(),
        })
    }
}
