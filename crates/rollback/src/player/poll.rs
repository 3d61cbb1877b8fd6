//! Checksums, and the vote on each.

use std::collections::BTreeMap;

use super::membership::Membership;
use crate::limits::{HISTORY_FRAMES, MAX_HASHES_AHEAD, MAX_OPEN_POLLS};
use crate::node::Node;
use crate::wire::Message;
use crate::{Digest, Frame, PeerId, Players, Settings, Simulation};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Unanimous,
    WithMajority,
    Outvoted,
    Tied,
}

/// A poll that has closed.
pub(crate) struct Count {
    pub(crate) frame: Frame,
    pub(crate) verdict: Verdict,
    /// Those who differ from the majority, or in a tie from this peer.
    pub(crate) minority: Players,
    /// One whose state is not this peer's: of the majority, if that is against it.
    pub(crate) opponent: Option<PeerId>,
}

pub(super) struct Polls {
    /// No poll is open up to this frame.
    pub(super) decided: Frame,
    votes: BTreeMap<(Frame, PeerId), Digest>,
    /// Those who were outvoted, and have no say until they have caught up.
    pub(super) named: Players,
}

impl Polls {
    pub(super) fn new(decided: Frame) -> Self {
        Self { decided, votes: BTreeMap::new(), named: Players::default() }
    }

    pub(super) fn votes_held(&self) -> usize {
        self.votes.len()
    }

    /// Whether another frame may settle, with every open poll's state, hashes and inputs still held.
    pub(super) fn has_room<S: Simulation>(&self, node: &Node<S>) -> bool {
        node.ledger.compared.len() < MAX_OPEN_POLLS
            && node.timeline.settled() < self.decided + HISTORY_FRAMES / 2
    }

    pub(super) fn hear<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        from: PeerId,
        votes: Vec<(Frame, Digest)>,
    ) {
        let horizon = horizon(self.decided, node.settings());
        let mut held = self.votes.keys().filter(|&&(_, peer)| peer == from).count();
        for (frame, hash) in votes {
            if frame > horizon || held == MAX_HASHES_AHEAD {
                node.stats.ignored.far_future += 1;
            } else if frame > self.decided {
                held += usize::from(self.votes.insert((frame, from), hash).is_none());
            }
        }
    }

    /// Sends each member the hashes that it still needs.
    pub(super) fn vote<S: Simulation>(node: &mut Node<S>, membership: &Membership) {
        let ends = ends(membership);
        for (peer, status) in membership.statuses(membership.members) {
            let owed = node.ledger.checksums_after(status.decided, &ends);
            let horizon = horizon(status.decided, node.settings());
            let owed = owed.take_while(|&(frame, _)| frame <= horizon);
            node.outbox.send_checksums(peer, Message::Votes, owed);
        }
    }

    /// Closes the oldest poll, if every live member who simulated its frame has voted.
    pub(super) fn close<S: Simulation>(
        &mut self,
        node: &Node<S>,
        membership: &Membership,
    ) -> Option<Count> {
        let (frame, own) = node.ledger.checksums_after(self.decided, &ends(membership)).next()?;
        let cast = self.votes.range((frame, PeerId(0))..=(frame, PeerId(u8::MAX)));
        let cast = cast.map(|(&(_, peer), &hash)| (peer, hash));
        let votes: Vec<_> = cast
            .filter(|&(peer, _)| !self.named.contains(peer))
            .chain([(membership.me, own)])
            .collect();
        let voters: Players = votes.iter().map(|&(peer, _)| peer).collect();
        let excused = self.named | (membership.members - node.roster().seated_before(frame));
        if !((voters | excused).includes(membership.live) && membership.is_quorum(voters | excused))
        {
            return None;
        }

        let (verdict, side) = tally(own, &votes);
        let minority = voters - side;
        let opponent =
            if verdict == Verdict::Outvoted { side } else { minority }.after(membership.me);
        self.named = self.named | minority;
        self.decided = frame;
        self.votes.retain(|&(later, _), _| later > frame);
        Some(Count { frame, verdict, minority, opponent })
    }
}

/// The last frame on which a peer takes votes, if it has decided this far.
fn horizon(decided: Frame, settings: &Settings) -> Frame {
    decided + (MAX_HASHES_AHEAD as u32 * settings.checksum_interval).min(HISTORY_FRAMES)
}

/// The frames at which other members' matches ended.
fn ends(membership: &Membership) -> Vec<Frame> {
    membership.statuses(membership.members).filter_map(|(_, status)| status.end).collect()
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
