//! Fetches the other side of a desync, and compares the two.

use serde::{Deserialize, Serialize};

use crate::catch_up::{Download, Server};
use crate::ledger::HISTORY_FRAMES;
use crate::node::Node;
use crate::player::Count;
use crate::wire::{self, Blob};
use crate::{Digest, Error, Event, Frame, MAX_SNAPSHOT_BYTES, PeerId, Report, Simulation};

const MAX_EVIDENCE_BYTES: usize = MAX_SNAPSHOT_BYTES + 64 * HISTORY_FRAMES as usize;

/// One side of a desync.
#[derive(Serialize, Deserialize)]
struct Evidence {
    /// Of the states up to the one that was compared, and back to the last that was agreed.
    hashes: Vec<Digest>,
    #[serde(with = "serde_bytes")]
    state: Option<Vec<u8>>,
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
        count: &Count<S>,
        opponent: PeerId,
    ) -> Result<Self, Error> {
        let (agreed, compared) = (node.ledger.agreed.max(node.ledger.first()), count.frame);
        let state = count.state.as_ref().map(|state| node.timeline.simulation().encode(state));
        let state = state.transpose().map_err(Error::simulation)?;
        let ours = Evidence {
            hashes: agreed
                .until(compared)
                .filter_map(|frame| node.ledger.hash(frame + 1))
                .collect(),
            state: state.filter(|state| state.len() <= MAX_SNAPSHOT_BYTES),
        };
        server.publish_evidence(compared, wire::to_bytes(&ours).expect("it holds only plain data"));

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
            Download::new(opponent, Blob::Evidence(compared), MAX_EVIDENCE_BYTES, node.now);
        Ok(Self { download, hashes: ours.hashes, report })
    }

    /// Goes on fetching, and gives itself back. Once it has all that it can get, it reports.
    pub(crate) fn pursue<S: Simulation>(mut self, node: &mut Node<S>) -> Option<Self> {
        match self.download.bytes() {
            Some(bytes) => {
                if let Ok(theirs) = wire::from_bytes::<_, MAX_EVIDENCE_BYTES>(&bytes) {
                    self.compare(node.timeline.simulation(), theirs);
                }
            }
            None if self.download.idle_for(node.now) > node.settings().timeout => {}
            None => {
                self.download.ask(&mut node.outbox, node.now);
                return Some(self);
            }
        }
        tracing::warn!("{}", self.report);
        node.events.push(Event::Report(Box::new(self.report)));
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
