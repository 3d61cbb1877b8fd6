//! Fetches the other side of a desync, and compares the two.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catch_up::{Download, Server};
use crate::ledger::Ledger;
use crate::limits::{HISTORY_FRAMES, MAX_SNAPSHOT_BYTES};
use crate::node::Node;
use crate::wire::Blob;
use crate::{Digest, Error, Event, Frame, PeerId, Report, Simulation, codec};

const MAX_EVIDENCE_BYTES: usize = MAX_SNAPSHOT_BYTES + 64 * HISTORY_FRAMES as usize;

/// One side of a desync.
#[derive(Serialize, Deserialize)]
pub(crate) struct Evidence {
    /// Of the states up to the one that was compared, and back to the last that was agreed.
    hashes: Vec<Digest>,
    #[serde(with = "serde_bytes")]
    state: Option<Vec<u8>>,
}

impl Evidence {
    pub(crate) fn gather<S: Simulation>(
        simulation: &S,
        ledger: &Ledger<S>,
        agreed: Frame,
        compared: Frame,
    ) -> Result<Self, Error> {
        let state = ledger.compared.get(&compared).map(|state| simulation.encode(state));
        let state = state.transpose().map_err(Error::simulation)?;
        Ok(Self {
            hashes: agreed.until(compared).filter_map(|frame| ledger.hash(frame + 1)).collect(),
            state: state.filter(|state| state.len() <= MAX_SNAPSHOT_BYTES),
        })
    }

    pub(crate) fn to_bytes(&self) -> Arc<[u8]> {
        codec::plain_bytes(self).into()
    }
}

pub(crate) struct Inquiry {
    pub(crate) download: Download,
    hashes: Vec<Digest>,
    /// So far, with this side alone.
    report: Report,
}

impl Inquiry {
    /// Publishes this side, and starts to fetch the opponent's.
    pub(crate) fn open<S: Simulation>(
        node: &Node<S>,
        server: &mut Server,
        compared: Frame,
        opponent: PeerId,
    ) -> Result<Self, Error> {
        let agreed = node.ledger.agreed.max(node.ledger.first());
        let ours = Evidence::gather(node.timeline.simulation(), &node.ledger, agreed, compared)?;
        server.publish_evidence(compared, ours.to_bytes());

        let report = Report {
            peer: Some(opponent),
            agreed,
            diverged_in: None,
            compared,
            states: [ours.state, None],
            differences: Vec::new(),
            inputs: agreed.until(compared).map_while(|frame| node.inputs.row(frame)).collect(),
        };
        let download =
            Download::new(opponent, Blob::Evidence(compared), MAX_EVIDENCE_BYTES, node.clock.now);
        Ok(Self { download, hashes: ours.hashes, report })
    }

    /// Goes on fetching, and gives itself back. Once it has all that it can get, it reports.
    pub(crate) fn pursue<S: Simulation>(mut self, node: &mut Node<S>) -> Option<Self> {
        match self.download.bytes() {
            Some(bytes) => {
                if let Ok(theirs) = codec::from_bytes::<_, MAX_EVIDENCE_BYTES>(&bytes) {
                    self.compare(node.timeline.simulation(), theirs);
                }
            }
            None if self.download.idle_for(node.clock.now) > node.settings().timeout => {}
            None => {
                self.download.ask(&mut node.outbox, node.clock.now);
                return Some(self);
            }
        }
        tracing::warn!("{}", self.report);
        node.tick.events.push(Event::Report(Box::new(self.report)));
        None
    }

    fn compare<S: Simulation>(&mut self, simulation: &S, theirs: Evidence) {
        let report = &mut self.report;
        // Both lists end at the same frame, but one side may have agreed more recently.
        let pairs = self.hashes.iter().rev().zip(theirs.hashes.iter().rev());
        let differing = (1..).zip(pairs).filter(|(_, (ours, theirs))| ours != theirs);
        report.diverged_in = differing.last().map(|(back, _)| -> Frame { report.compared - back });
        if let (Some(ours), Some(theirs)) = (&report.states[0], &theirs.state) {
            report.differences = simulation.explain(ours, theirs);
        }
        report.states[1] = theirs.state;
    }
}
