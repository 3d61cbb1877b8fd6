//! What is kept of settled frames: their hashes, and a few checkpoints.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::catch_up::Checkpoint;
use crate::timeline::Mark;
use crate::{Anchor, Digest, Frame, Simulation};

/// Settled inputs and hashes are kept this long: half a minute, for a slow transfer to catch up on.
pub(crate) const HISTORY_FRAMES: u32 = 1800;
const CHECKPOINT_INTERVAL: u32 = 120;
/// Peers settle at different moments, so each offers a few for a majority to have one in common.
pub(crate) const CHECKPOINTS_KEPT: usize = 3;

pub(crate) struct Ledger<S: Simulation> {
    checksum_interval: u32,
    first: Frame,
    /// Of each frame's state, from the first.
    hashes: VecDeque<Digest>,
    /// The last frame whose state is known to be the majority's.
    pub(crate) agreed: Frame,
    /// Where the match ended.
    pub(crate) end: Option<Frame>,
    pub(crate) checkpoints: VecDeque<Checkpoint<S>>,
}

impl<S: Simulation> Ledger<S> {
    /// Starts from a state that the peers agree on.
    pub(crate) fn new(checksum_interval: u32, first: Frame, mark: &Mark<S>, hash: Digest) -> Self {
        let (hashes, checkpoints) = Default::default();
        let mut ledger =
            Self { checksum_interval, first, hashes, agreed: first, end: None, checkpoints };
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
            let multiple = frame - frame.0 % self.checksum_interval + self.checksum_interval;
            let ends = other_ends.iter().copied().chain(self.end);
            ends.chain([multiple]).filter(|&later| later > frame).min()
        };
        let frames = std::iter::successors(next(&frame.max(self.first - 1)), next);
        frames.map_while(|frame| Some((frame, self.hash(frame)?)))
    }

    /// The end of the match, once it is agreed.
    pub(crate) fn anchor(&self) -> Option<Anchor> {
        let frame = self.end.filter(|&end| end == self.agreed)?;
        Some(Anchor { frame, checksum: self.hash(frame)? })
    }
}
