//! How the members choose the next roster: one round of Paxos, carried by their statuses.
//!
//! A leader opens a ballot, and each member *promises* to it. From then until the next roster, a
//! member confirms no more frames. The leader gathers all the inputs that the others hold, and
//! proposes where each dropped player's end. A member *accepts* once it holds them too. So every
//! frame that anyone has settled keeps its inputs, whoever fails meanwhile.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::council::Council;
use crate::ids::Players;
use crate::input::InputLog;
use crate::node::Node;
use crate::roster::{Roster, Seat};
use crate::wire::Status;
use crate::{Frame, PeerId, Simulation};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Ballot {
    round: u32,
    leader: PeerId,
}

/// One member's part in an election.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Stance {
    promised: Ballot,
    accepted: Option<(Ballot, Roster)>,
}

impl Stance {
    pub(crate) fn is_sound(&self, players: u8) -> bool {
        self.accepted.as_ref().is_none_or(|(_, roster)| roster.is_sound(players))
    }

    fn has_accepted(&self, ballot: Ballot) -> bool {
        self.accepted.as_ref().is_some_and(|(accepted, _)| *accepted == ballot)
    }
}

#[derive(Default)]
pub(super) struct Election {
    pub(super) stance: Option<Stance>,
    promised_at: Duration,
}

/// What a member brings to an election.
pub(super) struct Elector<'a, S: Simulation> {
    pub(super) node: &'a Node<S>,
    pub(super) council: &'a Council<'a>,
    pub(super) confirmed: Frame,
    pub(super) is_closing: bool,
}

impl Election {
    /// Takes the steps that are open to this member. Returns the next roster once it is chosen.
    pub(super) fn run<S: Simulation>(&mut self, elector: &Elector<S>) -> Option<Roster> {
        let Elector { node, council, .. } = *elector;
        if let Some(highest) = elector.stances().map(|(_, stance)| stance.promised).max() {
            self.promise(highest, node.now);
        }
        if self.should_lead(elector) {
            let round = self.stance.as_ref().map_or(0, |old| old.promised.round.saturating_add(1));
            self.promise(Ballot { round, leader: council.me }, node.now);
        }

        let own = self.stance.as_mut()?;
        let ballot = own.promised;
        if !own.has_accepted(ballot) {
            let roster = if ballot.leader == council.me {
                elector.propose(own)
            } else {
                let mut accepted =
                    elector.stances().filter_map(|(_, other)| other.accepted.as_ref());
                accepted.find(|(theirs, _)| *theirs == ballot).map(|(_, roster)| roster.clone())
            };
            own.accepted = Some((ballot, roster.filter(|roster| holds(&node.inputs, roster))?));
        }
        let (_, roster) = own.accepted.as_ref()?;
        let is_next = roster.epoch == node.roster().epoch + 1;
        (is_next && elector.all(|stance| stance.has_accepted(ballot))).then(|| roster.clone())
    }

    fn promise(&mut self, ballot: Ballot, now: Duration) {
        if self.stance.as_ref().is_none_or(|stance| ballot > stance.promised) {
            let accepted = self.stance.take().and_then(|stance| stance.accepted);
            (self.stance, self.promised_at) = (Some(Stance { promised: ballot, accepted }), now);
        }
    }

    /// The lowest live member leads. It lets another's ballot run for a while, or two members who
    /// cannot hear each other would outbid each other for ever.
    fn should_lead<S: Simulation>(&self, elector: &Elector<S>) -> bool {
        let Elector { node, council, is_closing, .. } = *elector;
        let is_due = match &self.stance {
            None => council.live != council.members || !elector.joining().is_empty(),
            Some(Stance { promised, .. }) => {
                promised.leader != council.me
                    && node.now - self.promised_at > node.settings().timeout
            }
        };
        let candidates = council.live - council.that(|status| status.is_closing);
        is_due
            && !is_closing
            && candidates.lowest() == Some(council.me)
            && council.is_quorum(council.live)
    }
}

impl<'a, S: Simulation> Elector<'a, S> {
    /// Of the other live members, in this epoch.
    fn statuses(&self) -> impl Iterator<Item = (PeerId, &'a Status)> {
        let epoch = self.node.roster().epoch;
        self.council.statuses(self.council.live).filter(move |(_, status)| status.epoch == epoch)
    }

    fn stances(&self) -> impl Iterator<Item = (PeerId, &'a Stance)> {
        self.statuses().filter_map(|(peer, status)| Some((peer, status.stance.as_ref()?)))
    }

    /// Whether the live members are a quorum, and all the others among them pass a test.
    fn all(&self, test: impl Fn(&Stance) -> bool) -> bool {
        let Council { me, live, .. } = *self.council;
        let passing = self.stances().filter(|(_, stance)| test(stance)).map(|(peer, _)| peer);
        (passing.collect::<Players>() | me) == live && self.council.is_quorum(live)
    }

    /// Dropped players who ask to come back, and whose old inputs every live member holds.
    fn joining(&self) -> Players {
        let is_ready = |&(peer, seat): &(PeerId, Seat)| {
            let mut held = self.held(peer).chain([self.node.inputs.of(peer).end()]);
            self.council.remotes[peer.index()].wants_seat(self.node.now)
                && matches!(seat, Seat::Empty { from } if held.all(|end| end >= from))
        };
        self.node.roster().iter().filter(is_ready).map(|(peer, _)| peer).collect()
    }

    /// How much of a player's input each other live member holds.
    fn held(&self, player: PeerId) -> impl Iterator<Item = Frame> {
        self.statuses().map(move |(_, status)| status.held[player.index()])
    }

    /// The roster to propose, once all have promised. One that may already have been chosen stands.
    fn propose(&self, own: &Stance) -> Option<Roster> {
        if !self.all(|stance| stance.promised == own.promised) {
            return None;
        }
        let stances = self.stances().map(|(_, stance)| stance).chain([own]);
        let accepted = stances.filter_map(|stance| stance.accepted.as_ref());
        match accepted.max_by_key(|(ballot, _)| *ballot) {
            Some((_, roster)) => Some(roster.clone()),
            None => Some(self.draft()),
        }
    }

    /// Drops the silent after the last input that anyone holds, and seats the joining at a frame
    /// that nobody has confirmed.
    fn draft(&self) -> Roster {
        let (old, joining) = (self.node.roster(), self.joining());
        let most_held = |peer| self.held(peer).fold(self.node.inputs.of(peer).end(), Frame::max);
        let confirmed = self.statuses().map(|(_, status)| status.confirmed);
        let floor = confirmed.fold(self.confirmed.max(old.floor), Frame::max);
        let fresh = old.iter().map(|(peer, _)| most_held(peer)).fold(floor, Frame::max);
        let seats = old.iter().map(|(peer, seat)| match seat {
            Seat::Taken { .. } if !self.council.live.contains(peer) => {
                Seat::Empty { from: most_held(peer).max(floor) }
            }
            Seat::Empty { from } if joining.contains(peer) => Seat::Taken { from: fresh.max(from) },
            seat => seat,
        });
        Roster { epoch: old.epoch + 1, floor, seats: seats.collect() }
    }
}

/// Whether a log has all the inputs that a roster fixes.
fn holds(log: &InputLog, roster: &Roster) -> bool {
    let has_last =
        |(peer, seat)| !matches!(seat, Seat::Empty { from } if log.of(peer).end() < from);
    roster.is_sound(roster.seats.len() as u8)
        && log.complete() >= roster.floor
        && roster.iter().all(has_last)
}
