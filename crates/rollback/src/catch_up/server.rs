//! Answers those who are catching up, watching, or looking into a desync.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::transfer::upload;
use crate::input::Packed;
use crate::node::Node;
use crate::player::{CHECKSUM_BYTES, MAX_OPEN_POLLS};
use crate::wire::{Blob, Message, Offer, Reply, runs};
use crate::{Digest, Error, Frame, PeerId, Simulation};

/// One requester gets another checkpoint no sooner than this.
const TRANSFER_INTERVAL_TICKS: u32 = 120;
const MAX_ROWS_SENT: usize = 64;
/// Its side of this many desyncs can still be fetched.
const EVIDENCE_KEPT: usize = 4;

/// A settled state. It is encoded only if someone asks.
pub(crate) struct Checkpoint<S: Simulation> {
    frame: Frame,
    hash: Digest,
    state: Arc<S::State>,
    encoded: Option<(Offer, Arc<[u8]>)>,
}

impl<S: Simulation> Checkpoint<S> {
    pub(crate) fn new(frame: Frame, hash: Digest, state: Arc<S::State>) -> Self {
        Self { frame, hash, state, encoded: None }
    }

    fn encoded(&mut self, simulation: &S) -> Result<&(Offer, Arc<[u8]>), Error> {
        let encoded = match self.encoded.take() {
            Some(encoded) => encoded,
            None => {
                let state = simulation.encode(&self.state).map_err(Error::simulation)?;
                let (bytes, digest) = (state.len() as u64, Digest::of(&state));
                (Offer { frame: self.frame, hash: self.hash, bytes, digest }, state.into())
            }
        };
        Ok(self.encoded.insert(encoded))
    }
}

/// Holds a checkpoint for one requester, for as long as it is being fetched.
struct Transfer {
    frame: Frame,
    bytes: Arc<[u8]>,
    age_ticks: u32,
    idle_ticks: u32,
}

#[derive(Default)]
pub(crate) struct Server {
    transfers: BTreeMap<PeerId, Transfer>,
    evidence: VecDeque<(Frame, Vec<u8>)>,
}

impl Server {
    pub(crate) fn publish_evidence(&mut self, frame: Frame, bytes: Vec<u8>) {
        self.evidence.push_front((frame, bytes));
        self.evidence.truncate(EVIDENCE_KEPT);
    }

    pub(crate) fn tick(&mut self) {
        self.transfers.retain(|_, transfer| {
            transfer.age_ticks = transfer.age_ticks.saturating_add(1);
            transfer.idle_ticks += 1;
            transfer.idle_ticks < TRANSFER_INTERVAL_TICKS
        });
    }

    /// Answers a message if it is a request. Only a member in good standing `is_source`.
    pub(crate) fn answer<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        from: PeerId,
        message: &Message,
        is_source: bool,
    ) -> Result<(), Error> {
        let mut may_reply = |kind| node.outbox.may_reply(from, kind);
        match *message {
            Message::Fetch { blob: blob @ Blob::Evidence(frame), ref chunks } => {
                let held = self.evidence.iter().find(|(held, _)| *held == frame);
                if let Some((_, bytes)) = held.filter(|_| may_reply(Reply::Chunks)) {
                    upload(&mut node.outbox, from, blob, bytes, chunks);
                }
            }
            _ if !is_source => {}
            Message::Fetch { blob: blob @ Blob::Checkpoint(frame), ref chunks }
                if may_reply(Reply::Chunks) =>
            {
                if let Some(bytes) = self.transfer(node, from, frame)? {
                    upload(&mut node.outbox, from, blob, &bytes, chunks);
                }
            }
            Message::Ask if may_reply(Reply::Offers) => offer(node, from)?,
            Message::Follow { next, agreed } if may_reply(Reply::Rows) => {
                feed(node, from, next, agreed)
            }
            _ => {}
        }
        Ok(())
    }

    /// The bytes of the requester's transfer of this checkpoint, if it has or may start one.
    fn transfer<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        to: PeerId,
        frame: Frame,
    ) -> Result<Option<Arc<[u8]>>, Error> {
        let may_start = self.transfers.get(&to).is_none_or(|running| {
            running.frame != frame && running.age_ticks >= TRANSFER_INTERVAL_TICKS
        });
        let checkpoint = node.ledger.checkpoints.iter_mut().find(|held| held.frame == frame);
        if let Some(checkpoint) = checkpoint.filter(|_| may_start) {
            let bytes = Arc::clone(&checkpoint.encoded(node.timeline.simulation())?.1);
            self.transfers.insert(to, Transfer { frame, bytes, age_ticks: 0, idle_ticks: 0 });
        }
        let running = self.transfers.get_mut(&to).filter(|running| running.frame == frame);
        Ok(running.map(|running| {
            running.idle_ticks = 0;
            Arc::clone(&running.bytes)
        }))
    }
}

fn offer<S: Simulation>(node: &mut Node<S>, to: PeerId) -> Result<(), Error> {
    let simulation = node.timeline.simulation();
    let offers = node.ledger.checkpoints.iter_mut().map(|held| Ok(held.encoded(simulation)?.0));
    let offers = offers.collect::<Result<_, Error>>()?;
    node.outbox.send(to, &Message::Offers { terms: node.terms.clone(), offers });
    Ok(())
}

fn feed<S: Simulation>(node: &mut Node<S>, to: PeerId, next: Frame, agreed: Frame) {
    if next < node.ledger.first() {
        return node.outbox.send(to, &Message::Gone(next));
    }
    let settled = node.timeline.settled();
    let rows = next.until(settled).take(MAX_ROWS_SENT).map_while(|frame| node.inputs.row(frame));
    let row_bytes = |row: &Vec<Packed>| 1 + row.iter().map(Packed::wire_bytes).sum::<usize>();
    for (first, rows) in runs(next, rows, row_bytes) {
        node.outbox.send(to, &Message::Rows { first, rows, settled });
    }
    let checksums = node.ledger.checksums_after(agreed, &[]).take(MAX_OPEN_POLLS);
    let checksums = checksums.take_while(|&(frame, _)| frame <= node.ledger.agreed);
    for (_, checksums) in runs(agreed, checksums, |_| CHECKSUM_BYTES) {
        node.outbox.send(to, &Message::Agreed(checksums));
    }
}
