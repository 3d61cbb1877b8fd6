//! Plays the settled inputs that a member or a host sends, and checks the states that they give.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Purpose;
use crate::limits::{HISTORY_FRAMES, MAX_HASHES_AHEAD, MAX_STEPS_PER_TICK};
use crate::node::Node;
use crate::wire::Message;
use crate::{Digest, Error, Frame, PeerId, Simulation};

/// A spectator stays about this many frames behind its inputs, so that jitter does not show.
const JITTER_FRAMES: usize = 8;
/// A player who is this close to its source's settled frame is level with it.
const LEVEL_FRAMES: usize = 4;

pub(crate) struct Feed {
    pub(crate) source: PeerId,
    /// When the source last had more to give.
    fed_at: Duration,
    /// How far the match is known to have settled, once the source has said.
    frontier: Option<Frame>,
    checksums: BTreeMap<Frame, Digest>,
    /// The source no longer holds the inputs that are needed next.
    pub(crate) is_lost: bool,
    /// After running dry, a spectator waits this much longer for its buffer to fill.
    refill_ticks: usize,
}

impl Feed {
    pub(crate) fn new(source: PeerId, now: Duration) -> Self {
        let checksums = BTreeMap::new();
        Self { source, fed_at: now, frontier: None, checksums, is_lost: false, refill_ticks: 0 }
    }

    pub(crate) fn receive<S: Simulation>(&mut self, node: &mut Node<S>, message: Message) {
        let horizon = node.timeline.settled() + HISTORY_FRAMES;
        match message {
            Message::Rows { first, rows, settled } => {
                self.frontier = self.frontier.max(Some(settled));
                for (frame, row) in first.until(horizon).zip(rows) {
                    if frame == node.inputs.complete() {
                        node.inputs.push_row(row);
                        self.fed_at = node.clock.now;
                    }
                }
            }
            Message::Agreed(checksums) => {
                let is_new = |&(frame, _): &(_, _)| node.ledger.agreed < frame && frame < horizon;
                self.checksums.extend(checksums.into_iter().filter(is_new));
                while self.checksums.len() > MAX_HASHES_AHEAD {
                    self.checksums.pop_last();
                }
            }
            Message::Gone(frame) => self.is_lost |= frame == node.inputs.complete(),
            _ => {}
        }
    }

    /// Asks for more, and turns to the next source if this one has had nothing for a while.
    pub(crate) fn ask<S: Simulation>(&mut self, node: &mut Node<S>, sources: &[PeerId]) {
        if node.clock.now - self.fed_at > node.settings().timeout / 4
            || !sources.contains(&self.source)
        {
            let next = sources.iter().find(|&&other| other > self.source).or(sources.first());
            (self.source, self.fed_at) = (*next.unwrap_or(&self.source), node.clock.now);
        }
        let follow = Message::Follow { next: node.inputs.complete(), agreed: node.ledger.agreed };
        node.outbox.send(self.source, &follow);
    }

    /// Simulates the frames that are due, and returns how many.
    pub(crate) fn play<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        purpose: Purpose,
    ) -> Result<usize, Error> {
        let buffered = node.inputs.complete().since(node.timeline.current());
        let is_refilling = self.refill_ticks > 0 && buffered < JITTER_FRAMES;
        let due = match purpose {
            Purpose::Watch if is_refilling => 0,
            Purpose::Watch if buffered <= 2 * JITTER_FRAMES => 1,
            Purpose::Watch | Purpose::Play(_) => MAX_STEPS_PER_TICK,
        };
        self.refill_ticks = match buffered {
            0 => JITTER_FRAMES,
            _ if is_refilling => self.refill_ticks - 1,
            _ => 0,
        };
        let mut steps = 0;
        while steps < due.min(buffered) && node.ledger.end.is_none() {
            node.timeline.advance(&[&node.inputs])?;
            node.settle()?;
            steps += 1;
        }
        Ok(steps)
    }

    /// Compares the states so far with the agreed ones. Returns the frame of one that differs.
    pub(crate) fn check<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<(), Frame> {
        node.measure(self.checksums.len());
        while let Some(entry) = self.checksums.first_entry()
            && *entry.key() <= node.timeline.settled()
        {
            let (frame, theirs) = entry.remove_entry();
            if node.ledger.hash(frame).is_some_and(|ours| ours != theirs) {
                return Err(frame);
            }
            node.ledger.agreed = node.ledger.agreed.max(frame);
            node.ledger.release_through(frame);
        }
        // A match that goes on for the others has ended wrongly here.
        node.ledger.end.filter(|_| !self.checksums.is_empty()).map_or(Ok(()), Err)
    }

    pub(crate) fn is_level<S: Simulation>(&self, node: &Node<S>) -> bool {
        self.frontier
            .is_some_and(|frontier| frontier.since(node.timeline.current()) <= LEVEL_FRAMES)
    }
}
