//! The simulation, and its frames that are not yet settled.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::input::{InputLog, Packed, unpack_row};
use crate::{Digest, Error, Frame, Settled, Simulation, SimulationError};

/// A saved state, and whether the match ends with it.
pub(crate) struct Mark<S: Simulation> {
    pub(crate) state: Arc<S::State>,
    pub(crate) is_over: bool,
}

struct Step<S: Simulation> {
    /// Real or predicted, by player.
    inputs: Vec<Packed>,
    output: S::Output,
    after: Mark<S>,
}

pub(crate) struct Timeline<S: Simulation> {
    simulation: S,
    last_frame: Frame,
    settled: Frame,
    /// The state of the first frame that is not settled.
    base: Mark<S>,
    steps: VecDeque<Step<S>>,
    /// Saved states that nothing else holds, to be written over.
    spare: Vec<Arc<S::State>>,
}

impl<S: Simulation> Timeline<S> {
    pub(crate) fn new(simulation: S, frames: Option<u32>) -> Self {
        let last_frame = frames.map_or(Frame::NEVER, Frame);
        let is_over = simulation.is_over() || last_frame == Frame(0);
        let base = Mark { state: Arc::new(simulation.save()), is_over };
        let (steps, spare) = Default::default();
        Self { simulation, last_frame, settled: Frame(0), base, steps, spare }
    }

    pub(crate) fn simulation(&self) -> &S {
        &self.simulation
    }

    pub(crate) fn into_simulation(self) -> S {
        self.simulation
    }

    /// The first frame that is not settled.
    pub(crate) fn settled(&self) -> Frame {
        self.settled
    }

    /// The next frame to simulate.
    pub(crate) fn current(&self) -> Frame {
        self.settled + self.steps.len() as u32
    }

    pub(crate) fn base(&self) -> &Mark<S> {
        &self.base
    }

    pub(crate) fn head(&self) -> &Mark<S> {
        self.steps.back().map_or(&self.base, |step| &step.after)
    }

    pub(crate) fn states_held(&self) -> usize {
        1 + self.steps.len() + self.spare.len()
    }

    /// Simulates one frame, and predicts the inputs that the log lacks.
    pub(crate) fn advance(&mut self, log: &InputLog) -> Result<(), Error> {
        let frame = self.current();
        let inputs = log.streams().enumerate().map(|(player, stream)| match stream.get(frame) {
            Some(real) => Ok(real.clone()),
            None => {
                let last = self.steps.back().map(|step| &step.inputs[player]);
                let last = last.or(stream.get(frame - 1)).map(Packed::unpack).transpose()?;
                Packed::new(&S::predict(last.unwrap_or_default()))
            }
        });
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let output = self.simulation.step(&unpack_row(&inputs)?).map_err(Error::simulation)?;
        let after = self.mark(frame + 1);
        self.steps.push_back(Step { inputs, output, after });
        Ok(())
    }

    /// Replays from the first wrong prediction, and returns how many frames that undid.
    pub(crate) fn correct(&mut self, log: &InputLog) -> Result<u32, Error> {
        let current = self.current();
        let is_wrong = |(frame, step): (Frame, &Step<S>)| {
            let mut used = log.streams().zip(&step.inputs);
            used.any(|(stream, used)| stream.get(frame).is_some_and(|real| real != used))
        };
        let Some(right) = self.settled.until(current).zip(&self.steps).position(is_wrong) else {
            return Ok(0);
        };
        let depth = (self.steps.len() - right) as u32;
        let _span = tracing::debug_span!("rollback", to = current.0 - depth, depth).entered();
        self.rewind(right)?;
        while self.current() < current && !self.head().is_over {
            self.advance(log)?;
        }
        Ok(depth)
    }

    /// Undoes all but the first `kept` frames that are not settled.
    pub(crate) fn rewind(&mut self, kept: usize) -> Result<(), Error> {
        for step in self.steps.split_off(kept) {
            self.recycle(step.after);
        }
        let state = self.head().state.clone();
        self.simulation.load(&state).map_err(Error::simulation)
    }

    /// Makes the oldest frame final.
    pub(crate) fn settle(&mut self) -> Result<Option<Settled<S>>, Error> {
        let Some(Step { inputs, output, after }) = self.steps.pop_front() else { return Ok(None) };
        let old = std::mem::replace(&mut self.base, after);
        self.recycle(old);
        let frame = self.settled;
        self.settled = frame + 1;
        let hash = self.simulation.hash(&self.base.state).map_err(Error::simulation)?;
        Ok(Some(Settled { frame, inputs: unpack_row(&inputs)?, output, hash }))
    }

    /// Starts again from another peer's state, which must have this hash. If it has another, or the
    /// simulation refuses it, nothing has changed.
    pub(crate) fn jump(
        &mut self,
        frame: Frame,
        hash: Digest,
        bytes: &[u8],
    ) -> Result<Result<(), SimulationError>, Error> {
        self.rewind(0)?;
        if let Err(refusal) = self.simulation.decode(bytes) {
            return self.rewind(0).map(|()| Err(refusal));
        }
        let mark = self.mark(frame);
        if self.simulation.hash(&mark.state).map_err(Error::simulation)? != hash {
            self.rewind(0)?;
            return Ok(Err("its hash is not the one that the majority named".into()));
        }
        (self.settled, self.base) = (frame, mark);
        Ok(Ok(()))
    }

    fn mark(&mut self, frame: Frame) -> Mark<S> {
        let reused = self.spare.pop().and_then(|mut state| {
            self.simulation.save_into(Arc::get_mut(&mut state)?);
            Some(state)
        });
        Mark {
            state: reused.unwrap_or_else(|| Arc::new(self.simulation.save())),
            is_over: self.simulation.is_over() || frame >= self.last_frame,
        }
    }

    fn recycle(&mut self, mark: Mark<S>) {
        self.spare.extend((Arc::strong_count(&mark.state) == 1).then_some(mark.state));
    }
}
