//! How the members choose the next roster: one round of Paxos, carried by their statuses.
//!
//! A leader opens a ballot, and each member *promises* to it. From then until the next roster, a
//! member confirms no more frames. The leader gathers all the inputs that the others hold, and
//! proposes where each dropped player's end. A member *accepts* once it holds them too. So every
//! frame that anyone has settled keeps its inputs, whoever fails meanwhile.

use std::time::Duration;

use super::membership::Membership;
use crate::incarnation::Incarnation;
use crate::input::InputLog;
use crate::node::Node;
use crate::roster::{Roster, Seat};
use crate::wire::{Acceptor, Ballot, Status};
use crate::{Frame, PeerId, Players, Simulation};

#[derive(Default)]
pub(super) struct Election {
    pub(super) acceptor: Option<Acceptor>,
    promised_at: Duration,
}

/// What a member brings to an election.
pub(super) struct Elector<'a, S: Simulation> {
    pub(super) node: &'a Node<S>,
    pub(super) membership: &'a Membership<'a>,
    pub(super) incarnation: Incarnation,
    pub(super) confirmed: Frame,
    pub(super) is_closing: bool,
}

impl Election {
    /// Takes the steps that are open to this member. Returns the next roster once it is chosen.
    pub(super) fn run<S: Simulation>(&mut self, elector: &Elector<S>) -> Option<Roster> {
        let Elector { node, membership, .. } = *elector;
        if let Some(highest) = elector.acceptors().map(|(_, acceptor)| acceptor.promised).max() {
            self.promise(highest, node.clock.now);
        }
        if self.should_lead(elector) {
            let round =
                self.acceptor.as_ref().map_or(0, |old| old.promised.round.saturating_add(1));
            self.promise(Ballot { round, leader: membership.me }, node.clock.now);
        }

        let own = self.acceptor.as_mut()?;
        let ballot = own.promised;
        if !own.has_accepted(ballot) {
            let roster = if ballot.leader == membership.me {
                elector.propose(own)
            } else {
                let mut accepted =
                    elector.acceptors().filter_map(|(_, other)| other.accepted.as_ref());
                accepted.find(|(theirs, _)| *theirs == ballot).map(|(_, roster)| roster.clone())
            };
            own.accepted = Some((ballot, roster.filter(|roster| holds(&node.inputs, roster))?));
        }
        let (_, roster) = own.accepted.as_ref()?;
        let is_next = roster.epoch == node.roster().epoch + 1;
        (is_next && elector.all(|acceptor| acceptor.has_accepted(ballot))).then(|| roster.clone())
    }

    fn promise(&mut self, ballot: Ballot, now: Duration) {
        if self.acceptor.as_ref().is_none_or(|acceptor| ballot > acceptor.promised) {
            let accepted = self.acceptor.take().and_then(|acceptor| acceptor.accepted);
            (self.acceptor, self.promised_at) =
                (Some(Acceptor { promised: ballot, accepted }), now);
        }
    }

    /// The lowest live member leads. It lets another's ballot run for a while, or two members who
    /// cannot hear each other would outbid each other for ever.
    fn should_lead<S: Simulation>(&self, elector: &Elector<S>) -> bool {
        let Elector { node, membership, is_closing, .. } = *elector;
        let is_due = match &self.acceptor {
            None => membership.live != membership.members || !elector.joining().is_empty(),
            Some(Acceptor { promised, .. }) => {
                promised.leader != membership.me
                    && node.clock.now - self.promised_at > node.settings().timeout
            }
        };
        let candidates = membership.live - membership.that(|status| status.is_closing);
        is_due
            && !is_closing
            && candidates.lowest() == Some(membership.me)
            && membership.is_quorum(membership.live)
    }
}

impl<'a, S: Simulation> Elector<'a, S> {
    /// Of the other live members, in this epoch.
    fn statuses(&self) -> impl Iterator<Item = (PeerId, &'a Status)> {
        let epoch = self.node.roster().epoch;
        self.membership
            .statuses(self.membership.live)
            .filter(move |(_, status)| status.epoch == epoch)
    }

    fn acceptors(&self) -> impl Iterator<Item = (PeerId, &'a Acceptor)> {
        self.statuses().filter_map(|(peer, status)| Some((peer, status.acceptor.as_ref()?)))
    }

    /// Whether the live members are a quorum, and all the others among them pass a test.
    fn all(&self, test: impl Fn(&Acceptor) -> bool) -> bool {
        let Membership { me, live, .. } = *self.membership;
        let passing = self.acceptors().filter(|(_, acceptor)| test(acceptor)).map(|(peer, _)| peer);
        (passing.collect::<Players>() | me) == live && self.membership.is_quorum(live)
    }

    /// The players of absent machines that ask for seats, if every live member holds their old inputs.
    fn joining(&self) -> Players {
        let (node, settings) = (self.node, self.node.settings());
        let is_whole = |player: PeerId| {
            let mut held = self.held(player).chain([node.inputs.of(player).end()]);
            let seat = node.roster().seats[player.index()];
            matches!(seat, Seat::Empty { from } if held.all(|end| end >= from))
        };
        settings.players_on(settings.all_machines().that(|machine| {
            self.membership.remotes[machine.index()].wants_seat(node.clock.now)
                && settings.players_on(machine).iter().all(is_whole)
        }))
    }

    /// How much of a player's input each other live member holds.
    fn held(&self, player: PeerId) -> impl Iterator<Item = Frame> {
        self.statuses().map(move |(_, status)| status.held[player.index()])
    }

    /// The roster to propose, once all have promised. One that may already have been chosen stands.
    fn propose(&self, own: &Acceptor) -> Option<Roster> {
        if !self.all(|acceptor| acceptor.promised == own.promised) {
            return None;
        }
        let acceptors = self.acceptors().map(|(_, acceptor)| acceptor).chain([own]);
        let accepted = acceptors.filter_map(|acceptor| acceptor.accepted.as_ref());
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
        let live = self.node.settings().players_on(self.membership.live);
        let seats = old.iter().map(|(peer, seat)| match seat {
            Seat::Taken { .. } if !live.contains(peer) => {
                Seat::Empty { from: most_held(peer).max(floor) }
            }
            Seat::Empty { from } if joining.contains(peer) => Seat::Taken { from: fresh.max(from) },
            seat => seat,
        });
        let origin = old.origin.or(Some(self.incarnation));
        Roster { epoch: old.epoch + 1, floor, origin, seats: seats.collect() }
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
