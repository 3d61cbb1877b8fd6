//! Checksums, and the vote on each.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::council::Council;
use crate::ids::Players;
use crate::ledger::HISTORY_FRAMES;
use crate::node::Node;
use crate::wire::{Message, runs};
use crate::{Digest, Frame, PeerId, Simulation};

/// Settling waits when this many polls are open, since each holds a state.
pub(crate) const MAX_OPEN_POLLS: usize = 64;
/// No honest peer sends this many hashes that have yet to be compared.
pub(crate) const MAX_HASHES_AHEAD: usize = 2 * MAX_OPEN_POLLS;
/// A frame and a digest.
pub(crate) const CHECKSUM_BYTES: usize = 37;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Unanimous,
    WithMajority,
    Outvoted,
    Tied,
}

/// A poll that has closed.
pub(crate) struct Count<S: Simulation> {
    pub(crate) frame: Frame,
    pub(crate) verdict: Verdict,
    /// Those who differ from the majority, or in a tie from this peer.
    pub(crate) minority: Players,
    /// One whose state is not this peer's: of the majority, if that is against it.
    pub(crate) opponent: Option<PeerId>,
    /// None only at a frame where another peer's match ended, and this one's did not.
    pub(crate) state: Option<Arc<S::State>>,
}

pub(super) struct Polls<S: Simulation> {
    /// No poll is open up to this frame.
    pub(super) decided: Frame,
    votes: BTreeMap<(Frame, PeerId), Digest>,
    states: BTreeMap<Frame, Arc<S::State>>,
    /// Those who were outvoted, and have no say until they have caught up.
    pub(super) named: Players,
}

impl<S: Simulation> Polls<S> {
    pub(super) fn new(decided: Frame) -> Self {
        Self { decided, votes: BTreeMap::new(), states: BTreeMap::new(), named: Players::default() }
    }

    /// How many states and votes it holds.
    pub(super) fn held(&self) -> (usize, usize) {
        (self.states.len(), self.votes.len())
    }

    /// Whether another frame may settle, with every open poll's hashes and inputs still held.
    pub(super) fn has_room(&self, settled: Frame) -> bool {
        self.states.len() < MAX_OPEN_POLLS && settled < self.decided + HISTORY_FRAMES / 2
    }

    /// Keeps the state that has just settled, if it is to be compared.
    pub(super) fn open(&mut self, node: &Node<S>) {
        let (frame, mark) = (node.timeline.settled(), node.timeline.base());
        if mark.is_over || frame.0.is_multiple_of(node.settings().checksum_interval) {
            self.states.insert(frame, Arc::clone(&mark.state));
        }
    }

    pub(super) fn hear(&mut self, node: &mut Node<S>, from: PeerId, votes: Vec<(Frame, Digest)>) {
        // Honest peers vote only on the polls that this one will open next.
        let span =
            (MAX_HASHES_AHEAD as u32 * node.settings().checksum_interval).min(HISTORY_FRAMES);
        let mut held = self.votes.keys().filter(|&&(_, peer)| peer == from).count();
        for (frame, hash) in votes {
            if frame > self.decided + span || held == MAX_HASHES_AHEAD {
                node.stats.ignored.far_future += 1;
            } else if frame > self.decided {
                held += usize::from(self.votes.insert((frame, from), hash).is_none());
            }
        }
    }

    /// Sends each member the hashes that it still needs.
    pub(super) fn vote(node: &mut Node<S>, council: &Council) {
        let ends = ends(council);
        for (peer, status) in council.statuses(council.members) {
            let owed = node.ledger.checksums_after(status.decided, &ends).take(MAX_OPEN_POLLS);
            for (_, votes) in runs(status.decided, owed, |_| CHECKSUM_BYTES) {
                node.outbox.send(peer, &Message::Votes(votes));
            }
        }
    }

    /// Closes the oldest poll, if every live member who simulated its frame has voted.
    pub(super) fn close(&mut self, node: &Node<S>, council: &Council) -> Option<Count<S>> {
        let (frame, own) = node.ledger.checksums_after(self.decided, &ends(council)).next()?;
        let cast = self.votes.range((frame, PeerId(0))..=(frame, PeerId(u8::MAX)));
        let cast = cast.map(|(&(_, peer), &hash)| (peer, hash));
        let votes: Vec<_> = cast
            .filter(|&(peer, _)| !self.named.contains(peer))
            .chain([(council.me, own)])
            .collect();
        let voters: Players = votes.iter().map(|&(peer, _)| peer).collect();
        let excused = self.named | (council.members - node.roster().seated_before(frame));
        if !((voters | excused).includes(council.live) && council.is_quorum(voters | excused)) {
            return None;
        }

        let (verdict, side) = tally(own, &votes);
        let minority = voters - side;
        let opponent = if verdict == Verdict::Outvoted { side } else { minority }.after(council.me);
        self.named = self.named | minority;
        self.decided = frame;
        self.votes.retain(|&(later, _), _| later > frame);
        Some(Count { frame, verdict, minority, opponent, state: self.states.remove(&frame) })
    }
}

/// The frames at which other members' matches ended.
fn ends(council: &Council) -> Vec<Frame> {
    council.statuses(council.members).filter_map(|(_, status)| status.end).collect()
}

/// The verdict for one who voted `own`, and the strict majority. In a tie, those who voted alike.
fn tally(own: Digest, votes: &[(PeerId, Digest)]) -> (Verdict, Players) {
    let side = |hash| votes.iter().filter(|vote| vote.1 == hash).map(|vote| vote.0).collect();
    let ours: Players = side(own);
    let mut sides = votes.iter().map(|&(_, hash)| side(hash));
    match sides.find(|side: &Players| 2 * side.len() > votes.len()) {
        Some(all) if all.len() == votes.len() => (Verdict::Unanimous, all),
        Some(majority) if majority == ours => (Verdict::WithMajority, majority),
        Some(majority) => (Verdict::Outvoted, majority),
        None => (Verdict::Tied, ours),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_strict_majority_wins() {
        let verdict = |letters: &str| {
            let hashes = letters.bytes().map(|letter| Digest([letter; 32]));
            let votes: Vec<_> = (0..).map(PeerId).zip(hashes).collect();
            tally(votes[0].1, &votes).0
        };
        assert_eq!(verdict("aaa"), Verdict::Unanimous);
        assert_eq!(["aab", "abcaa"].map(verdict), [Verdict::WithMajority; 2]);
        assert_eq!(["abb", "abbbc"].map(verdict), [Verdict::Outvoted; 2]);
        assert_eq!(["ab", "aabb", "aabc", "abc"].map(verdict), [Verdict::Tied; 4]);
    }
}
