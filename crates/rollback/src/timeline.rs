//! The simulation, and its frames that are not yet settled.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::input::{self, InputLog, Packed, present_in, unpack_row};
use crate::{Digest, Error, Frame, PeerId, Settled, Simulation, SimulationError, Tick};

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
    /// The state before that, unless play began there.
    before_base: Option<Mark<S>>,
    steps: VecDeque<Step<S>>,
    /// Since the last tick ended: the first frame that was simulated, and the outputs that were undone.
    simulated_from: Frame,
    cancelled: Vec<(Frame, S::Output)>,
    /// Saved states that nothing else holds, to be written over.
    spare: Vec<Arc<S::State>>,
}

impl<S: Simulation> Timeline<S> {
    pub(crate) fn new(simulation: S, frames: Option<u32>) -> Self {
        let last_frame = frames.map_or(Frame::NEVER, Frame);
        let is_over = simulation.is_over() || last_frame == Frame(0);
        let base = Mark { state: Arc::new(simulation.save()), is_over };
        Self {
            simulation,
            last_frame,
            settled: Frame(0),
            base,
            before_base: None,
            steps: VecDeque::new(),
            simulated_from: Frame::NEVER,
            cancelled: Vec::new(),
            spare: Vec::new(),
        }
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

    /// The state of the frame before the current one.
    pub(crate) fn previous(&self) -> Option<&S::State> {
        let settled = self.before_base.iter().chain([&self.base]);
        let marks = settled.chain(self.steps.iter().map(|step| &step.after));
        marks.rev().nth(1).map(|mark| &*mark.state)
    }

    /// Those of the frames that are not settled.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = (Frame, &S::Output)> {
        self.settled.until(Frame::NEVER).zip(self.steps.iter().map(|step| &step.output))
    }

    pub(crate) fn states_held(&self) -> usize {
        2 + self.steps.len() + self.spare.len()
    }

    /// Simulates one frame, and returns whether it could. Each input is from the first log that has
    /// it, or else is predicted.
    ///
    /// A step that fails is an error only if the first log confirms its frame. Otherwise a guess may be
    /// to blame, so it is tried with idle players in place of the guesses, and then left for later.
    pub(crate) fn advance(&mut self, logs: &[&InputLog]) -> Result<bool, Error> {
        let frame = self.current();
        match self.step(self.next_row(logs, Packed::predict::<S>)) {
            Err(_) if frame >= logs[0].complete() => self.rewind(self.steps.len())?,
            done => return done.map(|()| true),
        }
        if self.step(self.next_row(logs, Packed::idle)).is_ok() {
            return Ok(true);
        }
        self.rewind(self.steps.len()).map(|()| false)
    }

    /// The next frame's inputs. One that no log has is guessed from the one before.
    fn next_row(&self, logs: &[&InputLog], guess: fn(&Packed) -> Packed) -> Vec<Packed> {
        let frame = self.current();
        let input = |player: PeerId| {
            known(logs, player, frame).cloned().unwrap_or_else(|| {
                let last = self.steps.back().map(|step| &step.inputs[player.index()]);
                guess(last.or(known(logs, player, frame - 1)).unwrap_or(&Packed::Idle))
            })
        };
        (0..).map(PeerId).take(logs[0].streams().count()).map(input).collect()
    }

    /// Simulates one frame with these inputs. After an error, [`rewind`](Self::rewind) undoes
    /// whatever the simulation had done.
    pub(crate) fn step(&mut self, inputs: Vec<Packed>) -> Result<(), Error> {
        let frame = self.current();
        let output = input::step(&mut self.simulation, &inputs)?;
        let after = self.mark(frame + 1);
        self.steps.push_back(Step { inputs, output, after });
        self.simulated_from = self.simulated_from.min(frame);
        Ok(())
    }

    /// Replays from the first wrong prediction, and returns how many frames that undid.
    pub(crate) fn correct(&mut self, logs: &[&InputLog]) -> Result<u32, Error> {
        let current = self.current();
        let is_wrong = |(frame, step): (Frame, &Step<S>)| {
            let mut used = step.inputs.iter().zip((0..).map(PeerId));
            used.any(|(used, player)| known(logs, player, frame).is_some_and(|real| real != used))
        };
        let Some(right) = self.settled.until(current).zip(&self.steps).position(is_wrong) else {
            return Ok(0);
        };
        let depth = (self.steps.len() - right) as u32;
        let _span = tracing::debug_span!("rollback", to = current.0 - depth, depth).entered();
        self.rewind(right)?;
        while self.current() < current && !self.head().is_over && self.advance(logs)? {}
        Ok(depth)
    }

    /// Undoes all but the first `kept` frames that are not settled.
    pub(crate) fn rewind(&mut self, kept: usize) -> Result<(), Error> {
        let undone = self.steps.split_off(kept);
        for (frame, step) in self.current().until(Frame::NEVER).zip(undone) {
            self.cancelled.push((frame, step.output));
            self.recycle(step.after);
        }
        let state = self.head().state.clone();
        self.simulation.load(&state).map_err(Error::simulation)
    }

    /// Makes the oldest frame final.
    pub(crate) fn settle(&mut self) -> Result<Option<Settled<S>>, Error> {
        let Some(Step { inputs, output, after }) = self.steps.pop_front() else { return Ok(None) };
        let old_base = std::mem::replace(&mut self.base, after);
        if let Some(older) = self.before_base.replace(old_base) {
            self.recycle(older);
        }
        let (frame, present) = (self.settled, present_in(&inputs));
        self.settled = frame + 1;
        let hash = self.simulation.hash(&self.base.state).map_err(Error::simulation)?;
        let mut inputs = unpack_row(&inputs)?;
        S::label(&mut inputs, &output);
        Ok(Some(Settled { frame, inputs, present, output, hash }))
    }

    /// Tells a tick what it simulated, and what it undid.
    pub(crate) fn report_to(&mut self, tick: &mut Tick<S>) {
        tick.simulated_from = std::mem::replace(&mut self.simulated_from, Frame::NEVER);
        tick.cancelled = std::mem::take(&mut self.cancelled);
        tick.rolled_back_to = tick.cancelled.first().map(|&(frame, _)| frame);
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
        (self.settled, self.base, self.before_base) = (frame, mark, None);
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

fn known<'a>(logs: &[&'a InputLog], player: PeerId, frame: Frame) -> Option<&'a Packed> {
    logs.iter().find_map(|log| log.of(player).get(frame))
}
