//! What is kept of settled frames: their hashes, and a few of their states.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::checkpoint::{Checkpoint, Offer};
use crate::limits::{CHECKPOINT_INTERVAL, CHECKPOINTS_KEPT, HISTORY_FRAMES, MAX_OPEN_POLLS};
use crate::timeline::Mark;
use crate::{Anchor, Digest, Error, Frame, Settings, Simulation};

pub(crate) struct Ledger<S: Simulation> {
    settings: Settings,
    first: Frame,
    /// Of each frame's state, from the first.
    hashes: VecDeque<Digest>,
    /// The last frame whose state is known to be the majority's, or the host's.
    pub(crate) agreed: Frame,
    /// Where the match ended.
    pub(crate) end: Option<Frame>,
    checkpoints: VecDeque<Checkpoint<S>>,
    /// The latest of the states that are compared, in case a desync has to be explained.
    pub(crate) compared: BTreeMap<Frame, Arc<S::State>>,
}

impl<S: Simulation> Ledger<S> {
    /// Starts from a state that the peers agree on.
    pub(crate) fn new(settings: Settings, first: Frame, mark: &Mark<S>, hash: Digest) -> Self {
        let (hashes, checkpoints, compared) = Default::default();
        let mut ledger =
            Self { settings, first, hashes, agreed: first, end: None, checkpoints, compared };
        ledger.record(mark, hash);
        ledger
    }

    /// Adds the next frame's state.
    pub(crate) fn record(&mut self, mark: &Mark<S>, hash: Digest) {
        let frame = self.first + self.hashes.len() as u32;
        self.hashes.push_back(hash);
        if self.hashes.len() > HISTORY_FRAMES as usize {
            self.hashes.pop_front();
            self.first = self.first + 1;
        }
        self.end = mark.is_over.then_some(frame);
        if mark.is_over || frame.0.is_multiple_of(CHECKPOINT_INTERVAL) {
            if self.checkpoints.len() == CHECKPOINTS_KEPT {
                self.checkpoints.pop_front();
            }
            self.checkpoints.push_back(Checkpoint::new(frame, hash, Arc::clone(&mark.state)));
        }
        if mark.is_over || self.settings.next_checksum(frame - 1) == frame {
            if self.compared.len() == MAX_OPEN_POLLS {
                self.compared.pop_first();
            }
            self.compared.insert(frame, Arc::clone(&mark.state));
        }
    }

    /// Lets go of the compared states up to a frame.
    pub(crate) fn release_through(&mut self, frame: Frame) {
        self.compared.retain(|&later, _| later > frame);
    }

    pub(crate) fn offers(&mut self, simulation: &S) -> Result<Vec<Offer>, Error> {
        self.checkpoints.iter_mut().map(|held| Ok(held.encoded(simulation)?.0)).collect()
    }

    /// The bytes of a frame's checkpoint, if it is held.
    pub(crate) fn checkpoint(
        &mut self,
        simulation: &S,
        frame: Frame,
    ) -> Result<Option<Arc<[u8]>>, Error> {
        let held = self.checkpoints.iter_mut().find(|held| held.frame == frame);
        held.map(|held| Ok(Arc::clone(&held.encoded(simulation)?.1))).transpose()
    }

    pub(crate) fn states_held(&self) -> usize {
        self.checkpoints.len() + self.compared.len()
    }

    pub(crate) fn first(&self) -> Frame {
        self.first
    }

    pub(crate) fn len(&self) -> usize {
        self.hashes.len()
    }

    pub(crate) fn hash(&self, frame: Frame) -> Option<Digest> {
        self.hashes.get(frame.0.checked_sub(self.first.0)? as usize).copied()
    }

    /// The states after `frame` that peers compare, as far as they are held: each multiple of the
    /// interval, and each frame at which some peer's match ended.
    pub(crate) fn checksums_after(
        &self,
        frame: Frame,
        other_ends: &[Frame],
    ) -> impl Iterator<Item = (Frame, Digest)> {
        let next = move |&frame: &Frame| {
            let ends = other_ends.iter().copied().chain(self.end);
            ends.chain([self.settings.next_checksum(frame)]).filter(|&later| later > frame).min()
        };
        let frames = std::iter::successors(next(&frame.max(self.first - 1)), next);
        frames.map_while(|frame| Some((frame, self.hash(frame)?)))
    }

    /// Those of them that are agreed.
    pub(crate) fn agreed_after(&self, frame: Frame) -> impl Iterator<Item = (Frame, Digest)> {
        self.checksums_after(frame, &[]).take_while(|&(frame, _)| frame <= self.agreed)
    }

    /// The end of the match, once it is agreed.
    pub(crate) fn anchor(&self) -> Option<Anchor> {
        let frame = self.end.filter(|&end| end == self.agreed)?;
        Some(Anchor { frame, checksum: self.hash(frame)? })
    }
}
