//! A player's answers to those who are catching up, watching, or looking into a desync.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Uploads;
use crate::node::Node;
use crate::wire::{Blob, Message, Reply};
use crate::{Error, Frame, PeerId, Simulation};

/// Its side of this many desyncs can still be fetched.
const EVIDENCE_KEPT: usize = 4;

#[derive(Default)]
pub(crate) struct Server {
    pub(crate) uploads: Uploads,
    evidence: VecDeque<(Frame, Arc<[u8]>)>,
}

impl Server {
    pub(crate) fn publish_evidence(&mut self, frame: Frame, bytes: Arc<[u8]>) {
        self.evidence.push_front((frame, bytes));
        self.evidence.truncate(EVIDENCE_KEPT);
    }

    /// Answers a message if it is a request. Only a player in good standing `is_source`.
    pub(crate) fn answer<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        from: PeerId,
        message: &Message,
        is_source: bool,
    ) -> Result<(), Error> {
        let Node { outbox, ledger, timeline, .. } = node;
        match *message {
            Message::Fetch { blob: blob @ Blob::Evidence(frame), ref chunks } => {
                let held = self.evidence.iter().find(|(held, _)| *held == frame);
                let bytes = || Ok(held.map(|(_, bytes)| Arc::clone(bytes)));
                self.uploads.serve(outbox, from, blob, chunks, bytes)?;
            }
            _ if !is_source => {}
            Message::Fetch { blob: blob @ Blob::Checkpoint(frame), ref chunks } => {
                let bytes = || ledger.checkpoint(timeline.simulation(), frame);
                self.uploads.serve(outbox, from, blob, chunks, bytes)?;
            }
            Message::Ask if outbox.may_reply(from, Reply::Offers) => {
                let offers = ledger.offers(timeline.simulation())?;
                outbox.send(from, &Message::Offers { terms: node.terms.clone(), offers });
            }
            Message::Follow { next, agreed } if outbox.may_reply(from, Reply::Rows) => {
                outbox.send_rows(from, &node.inputs, next, timeline.settled());
                outbox.send_checksums(from, Message::Agreed, ledger.agreed_after(agreed));
            }
            _ => {}
        }
        Ok(())
    }
}
