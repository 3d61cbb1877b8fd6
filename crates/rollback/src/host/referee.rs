//! A host's own simulation, whose state is the truth.

use std::sync::Arc;

use crate::checkpoint::Offer;
use crate::input::{InputLog, Packed};
use crate::inquiry::Evidence;
use crate::ledger::Ledger;
use crate::limits::{CHECKPOINT_INTERVAL, MAX_LEAD_FRAMES};
use crate::recording::Recorder;
use crate::settings::Terms;
use crate::timeline::Timeline;
use crate::{Anchor, Digest, Error, Frame, PeerId, Simulation, Tick};

/// An input that was taken out of its frame.
pub(super) struct Refusal {
    pub(super) player: PeerId,
    pub(super) cause: String,
    /// It fails even when all the others are idle.
    pub(super) fails_alone: bool,
}

pub(super) struct Referee<S: Simulation> {
    timeline: Timeline<S>,
    ledger: Ledger<S>,
    pub(super) recorder: Recorder,
}

impl<S: Simulation> Referee<S> {
    pub(super) fn new(simulation: S, terms: &Terms) -> Self {
        let timeline = Timeline::new(simulation, terms.settings.frames);
        let ledger = Ledger::new(terms.settings, Frame(0), timeline.base(), terms.start);
        Self { timeline, ledger, recorder: Recorder::default() }
    }

    pub(super) fn simulation(&self) -> &S {
        self.timeline.simulation()
    }

    pub(super) fn is_over(&self) -> bool {
        self.timeline.head().is_over
    }

    /// Simulates a frame. Inputs that make it fail are taken out of the row. An error is one that no
    /// input accounts for.
    pub(super) fn simulate(&mut self, row: &mut Vec<Packed>) -> Result<Vec<Refusal>, Error> {
        if self.timeline.step(row.clone()).is_ok() {
            return Ok(Vec::new());
        }
        // From a row of idle players, each input is put back in turn, and stays if the step still works.
        let idle = Vec::from_iter(row.iter().map(Packed::idle));
        let (mut kept, mut refusals) = (idle.clone(), Vec::new());
        // Of two inputs that fail only together the later loses, so the first turn goes round.
        let first = self.timeline.settled().0 as usize % row.len();
        for seat in (first..row.len()).chain(0..first).filter(|&seat| row[seat] != idle[seat]) {
            let with_it = |others: &[Packed]| {
                [&others[..seat], &row[seat..=seat], &others[seat + 1..]].concat()
            };
            match self.retry(with_it(&kept))? {
                Ok(()) => kept = with_it(&kept),
                Err(error) => refusals.push(Refusal {
                    player: PeerId(seat as u8),
                    cause: error.to_string(),
                    fails_alone: self.retry(with_it(&idle))?.is_err(),
                }),
            }
        }
        row.clone_from(&kept);
        self.retry(kept)?.map(|()| refusals)
    }

    /// Simulates the frame again. The inner error is the step's.
    fn retry(&mut self, row: Vec<Packed>) -> Result<Result<(), Error>, Error> {
        self.timeline.rewind(0)?;
        Ok(self.timeline.step(row))
    }

    /// Settles the frame that was simulated. Returns how many states and hashes it now holds.
    pub(super) fn settle(
        &mut self,
        log: &InputLog,
        tick: &mut Tick<S>,
    ) -> Result<(usize, usize), Error> {
        self.recorder.before_frame(&self.timeline, &self.ledger, tick)?;
        if let Some(settled) = self.timeline.settle()? {
            self.ledger.record(self.timeline.base(), settled.hash);
            self.recorder.frame(log, &settled, tick);
            tick.settled.push(settled);
        }
        // Nobody has seen the outputs of attempts that were undone.
        self.timeline.report_to(&mut Tick::new());
        self.ledger.agreed = self.timeline.settled();
        // A player finds a desync, and asks about it, within a round trip.
        self.ledger.release_through(self.ledger.agreed - MAX_LEAD_FRAMES);
        Ok((self.timeline.states_held() + self.ledger.states_held(), self.ledger.len()))
    }

    /// The end of the match, if it has come.
    pub(super) fn conclude(&mut self, tick: &mut Tick<S>) -> Result<Option<Anchor>, Error> {
        let Some(anchor) = self.ledger.anchor() else { return Ok(None) };
        self.recorder.finish(&self.timeline, &self.ledger, tick)?;
        Ok(Some(anchor))
    }

    pub(super) fn hashes_after(&self, frame: Frame) -> impl Iterator<Item = (Frame, Digest)> {
        self.ledger.agreed_after(frame)
    }

    pub(super) fn offers(&mut self) -> Result<Vec<Offer>, Error> {
        self.ledger.offers(self.timeline.simulation())
    }

    pub(super) fn checkpoint(&mut self, frame: Frame) -> Result<Option<Arc<[u8]>>, Error> {
        self.ledger.checkpoint(self.timeline.simulation(), frame)
    }

    /// Its side of a desync that a player found at a frame.
    pub(super) fn evidence(&self, frame: Frame) -> Result<Option<Arc<[u8]>>, Error> {
        let gather = |_| {
            Evidence::gather(self.simulation(), &self.ledger, frame - CHECKPOINT_INTERVAL, frame)
        };
        Ok(self.ledger.hash(frame).map(gather).transpose()?.map(|evidence| evidence.to_bytes()))
    }
}
