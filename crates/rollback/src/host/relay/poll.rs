//! A relay's count of its players' hashes. A strict majority says what the state is, and where the
//! match ends.
//!
//! Each compared frame has one poll. A player whose match ended since the last poll votes with that
//! end, so nobody can add a poll, or put one off.

use std::collections::BTreeMap;

use crate::host::hub::Hub;
use crate::limits::{CHECKPOINT_INTERVAL, HISTORY_FRAMES, MAX_HASHES_AHEAD};
use crate::wire::{Ping, Polling};
use crate::{Anchor, Digest, Error, Event, Frame, MAX_PLAYERS, PeerId, Players, Stats};

#[derive(Clone, Copy, PartialEq)]
enum Vote {
    GoesOn(Digest),
    Ended(Anchor),
}

#[derive(Default)]
struct Voter {
    votes: BTreeMap<Frame, Digest>,
    /// How it says that the match ended.
    end: Option<Anchor>,
    /// It was catching up, so it is not waited for in polls up to this frame.
    excused_through: Frame,
}

pub(in crate::host) struct Poll {
    /// By machine.
    voters: [Voter; MAX_PLAYERS as usize],
    decided: Frame,
    is_tied: bool,
    agreed: BTreeMap<Frame, Digest>,
    /// Those who differed in the last poll that closed.
    pub(super) minority: Players,
}

impl Poll {
    pub(super) fn new(start: Digest) -> Self {
        let (voters, decided, minority) = Default::default();
        Self {
            voters,
            decided,
            is_tied: false,
            agreed: BTreeMap::from([(Frame(0), start)]),
            minority,
        }
    }

    pub(super) fn hear_ping(&mut self, from: PeerId, ping: Ping, settled: Frame) {
        // A ping from before the end may come after it.
        let voter = &mut self.voters[from.index()];
        let end = ping.end.map(|(frame, checksum)| Anchor { frame, checksum });
        voter.end = end.filter(|end| end.frame <= settled).or(voter.end);
        if !ping.is_level {
            voter.excused_through = settled;
        }
    }

    /// The player is on its way to a checkpoint, so what it said of its old state is void.
    pub(super) fn excuse(&mut self, from: PeerId, settled: Frame) {
        let voter = &mut self.voters[from.index()];
        (voter.excused_through, voter.end) = (settled, None);
    }

    pub(super) fn hear_votes(
        &mut self,
        from: PeerId,
        votes: Vec<(Frame, Digest)>,
        settled: Frame,
        stats: &mut Stats,
    ) {
        let held = &mut self.voters[from.index()].votes;
        for (frame, hash) in votes.into_iter().filter(|&(frame, _)| frame > self.decided) {
            if frame > settled {
                stats.ignored.far_future += 1;
                break;
            }
            held.entry(frame).or_insert(hash);
            if held.len() > MAX_HASHES_AHEAD {
                held.pop_last();
            }
        }
    }

    /// Closes the polls that can be closed. Returns the end of the match, once most agree on it.
    pub(in crate::host) fn count(
        &mut self,
        hub: &mut Hub,
        events: &mut Vec<Event>,
    ) -> Result<Option<Anchor>, Error> {
        loop {
            let frame = hub.settings().next_checksum(self.decided);
            let vote = |peer: PeerId| self.vote(peer, frame);
            let (all, live) = (hub.settings().all_machines(), hub.machines(|_| true));
            let voted = all.that(|peer| vote(peer).is_some());
            let electorate =
                voted | live.that(|peer| self.voters[peer.index()].excused_through < frame);
            let is_majority = |side: Players| 2 * side.len() > electorate.len();

            let side_of = |choice| voted.that(|peer| vote(peer) == Some(choice));
            let Some(winner) =
                voted.iter().filter_map(vote).find(|&choice| is_majority(side_of(choice)))
            else {
                // One who is catching up may yet break a tie.
                if voted.is_empty() || !voted.includes(live) {
                    return Ok(None);
                }
                (self.decided, self.is_tied) = (frame, true);
                return Err(Error::Tied { frame });
            };
            self.minority = voted - side_of(winner);
            let (frame, hash) = match winner {
                Vote::GoesOn(hash) => (frame, hash),
                Vote::Ended(anchor) => (anchor.frame, anchor.checksum),
            };
            if !self.minority.is_empty() {
                events.push(Event::Desync { frame, minority: self.minority.iter().collect() });
                hub.stats.desyncs += 1;
            }
            self.agree(frame, hash);
            if let Vote::Ended(anchor) = winner {
                return Ok(Some(anchor));
            }
        }
    }

    /// A machine's vote in the open poll, which is of this frame.
    fn vote(&self, machine: PeerId, frame: Frame) -> Option<Vote> {
        let Voter { votes, end, .. } = &self.voters[machine.index()];
        let end = end.filter(|end| self.decided < end.frame && end.frame <= frame);
        end.map(Vote::Ended).or(votes.get(&frame).copied().map(Vote::GoesOn))
    }

    fn agree(&mut self, frame: Frame, hash: Digest) {
        self.decided = frame;
        self.agreed.insert(frame, hash);
        self.agreed = self.agreed.split_off(&(frame - HISTORY_FRAMES));
        self.voters.iter_mut().for_each(|voter| voter.votes.retain(|&later, _| later > frame));
    }

    pub(in crate::host) fn needs(&self) -> Polling {
        Polling { decided: self.decided, is_tied: self.is_tied }
    }

    pub(in crate::host) fn agreed_after(
        &self,
        frame: Frame,
    ) -> impl Iterator<Item = (Frame, Digest)> {
        self.agreed.range(frame + 1..).map(|(&frame, &hash)| (frame, hash))
    }

    pub(super) fn has_agreed(&self, frame: Frame, hash: Digest) -> bool {
        self.agreed.get(&frame) == Some(&hash)
    }

    /// The frame of the latest checkpoint whose hash is agreed.
    pub(super) fn latest_checkpoint(&self) -> Frame {
        self.decided - self.decided.0 % CHECKPOINT_INTERVAL
    }

    pub(in crate::host) fn hashes_held(&self) -> usize {
        self.agreed.len() + self.voters.iter().map(|voter| voter.votes.len()).sum::<usize>()
    }
}
