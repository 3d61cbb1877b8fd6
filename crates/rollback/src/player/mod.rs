//! A member's part in a match among peers: it gives input, predicts, settles and votes.

mod election;
mod exchange;
mod membership;
mod pace;
mod poll;
mod remote;

pub(crate) use poll::{Count, Verdict};

use crate::incarnation::Incarnation;
use crate::input::{Packed, Source};
use crate::limits::MAX_STEPS_PER_TICK;
use crate::node::Node;
use crate::roster::Roster;
use crate::{Connection, Error, Frame, PeerId, Players, Simulation};
use election::{Election, Elector};
use membership::Membership;
use pace::Pace;
use poll::Polls;
use remote::Remote;

/// A frame settles a one-way trip after it is confirmed. Play waits if that takes longer than this.
const MAX_SETTLING_FRAMES: u32 = 32;
/// The others' frames are old news, so one who is behind even those by this much is surely behind.
const BEHIND_FRAMES: u32 = 2;

pub(crate) struct Player {
    me: PeerId,
    incarnation: Incarnation,
    /// No earlier process can have given input for the frames that this one will.
    owns_seat: bool,
    /// By player. This peer's own is not used.
    remotes: Vec<Remote>,
    /// Every player's input before this frame is held, and will not change.
    confirmed: Frame,
    election: Election,
    polls: Polls,
    pace: Pace,
    /// It has given input since it took its seats.
    has_given: bool,
    equivocators: Players,
    /// It has lost its seat, or its place in the match.
    must_leave: bool,
}

impl Player {
    /// Takes a machine's seats in the node's roster. The `missing` had not come when the match started.
    pub(crate) fn new<S: Simulation>(
        node: &Node<S>,
        me: PeerId,
        incarnation: Incarnation,
        missing: Players,
    ) -> Self {
        let settled = node.timeline.settled();
        // If the match has just ended, its anchor is still to be voted on.
        let decided = node.ledger.end.map_or(settled, |end| end - 1);
        Self {
            me,
            incarnation,
            // A later roster seats a player past all its old inputs.
            owns_seat: node.roster().epoch > 0,
            remotes: (0..node.settings().players)
                .map(|peer| Remote::new(node.clock.now, missing.contains(PeerId(peer))))
                .collect(),
            confirmed: settled,
            election: Election::default(),
            polls: Polls::new(decided),
            pace: Pace::new(node.settings()),
            has_given: false,
            equivocators: Players::default(),
            must_leave: false,
        }
    }

    /// Takes part in choosing the next roster, if one is needed.
    pub(crate) fn elect<S: Simulation>(&mut self, node: &mut Node<S>, is_closing: bool) {
        let membership = Membership::new(node, self.me, &self.remotes);
        let Self { incarnation, confirmed, .. } = *self;
        let elector = Elector { node, membership: &membership, incarnation, confirmed, is_closing };
        if let Some(roster) = self.election.run(&elector) {
            self.install(node, roster);
        }
    }

    fn install<S: Simulation>(&mut self, node: &mut Node<S>, roster: Roster) {
        let (members, stayed) = (roster.seated(), roster.seated() & node.members());
        for (remote, peer) in self.remotes.iter_mut().zip((0..).map(PeerId)) {
            if !stayed.contains(peer) {
                *remote = Remote::new(node.clock.now, false);
            }
        }
        self.polls.named = self.polls.named - (members - stayed);
        self.must_leave |= !members.contains(self.me);
        self.election = Election::default();
        node.inputs.reseat(&roster);
        node.adopt(roster);
    }

    /// Corrects wrong predictions, advances and settles. Returns whether it advanced.
    pub(crate) fn play<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        input: &mut Source<S>,
    ) -> Result<bool, Error> {
        node.correct(None)?;
        let membership = Membership::new(node, self.me, &self.remotes);
        let others_ms = membership.statuses(membership.live).map(|(_, status)| status.tick_ms);
        self.pace.tick(node.settings(), node.clock.gap, others_ms.min());
        self.must_leave |= self.pace.is_too_slow();

        self.owns_seat = self.owns_seat || self.is_known_to_all(node);
        let mut steps = 0;
        while self.owns_seat
            && steps < MAX_STEPS_PER_TICK
            && (steps == 0 || (self.pace.may_hurry() && self.is_behind(node, steps)))
            && self.advance(node, input)?
        {
            self.pace.note_step();
            steps += 1;
        }
        self.settle(node)?;

        if node.is_out_of_patience() {
            let Membership { members, live, .. } = Membership::new(node, self.me, &self.remotes);
            let silent = (members - live).iter().collect();
            return Err(Error::CutOff { frame: node.timeline.settled(), silent });
        }
        Ok(steps > 0)
    }

    /// Each member knows only the first process that it hears in a seat, so of two that both think
    /// the match is starting, at most one passes this.
    fn is_known_to_all<S: Simulation>(&self, node: &Node<S>) -> bool {
        let membership = Membership::new(node, self.me, &self.remotes);
        let knowing =
            membership.that(|status| status.echo_incarnation == Some(self.incarnation)) | self.me;
        knowing.includes(membership.live) && membership.is_quorum(knowing)
    }

    /// Takes the input that is due, and simulates a frame if the window allows.
    fn advance<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        input: &mut Source<S>,
    ) -> Result<bool, Error> {
        let (current, settings) = (node.timeline.current(), *node.settings());
        let is_over = node.timeline.head().is_over;
        for player in settings.players_on(self.me).iter().filter(|_| !is_over) {
            let (due, own) =
                (current + node.input_delays[player.index()], node.inputs.of_mut(player));
            if !self.has_given {
                own.pad_until(due, Packed::Idle);
            }
            // There are more of these when the delay has just grown, and none when it has shrunk.
            for frame in own.end().until(due + 1) {
                own.push(Packed::new(&input(player, frame))?);
            }
        }
        self.has_given |= !is_over;
        if self.election.acceptor.is_none() {
            self.confirmed = node.inputs.complete();
        }
        let edge = self.confirmed.min(node.timeline.settled() + MAX_SETTLING_FRAMES);
        let may_advance = !is_over && current < edge + settings.rollback_window;
        Ok(may_advance && node.timeline.advance(&[&node.inputs])?)
    }

    /// Whether it should take another step, after this many in this tick.
    fn is_behind<S: Simulation>(&self, node: &Node<S>, steps: usize) -> bool {
        let membership = Membership::new(node, self.me, &self.remotes);
        let frames = membership.statuses(membership.live).map(|(_, status)| status.current);
        frames.max().is_some_and(|theirs| theirs >= node.timeline.current() + BEHIND_FRAMES)
            || (self.pace.spans_more_than(steps) && self.frames_ahead(node) < 1.0)
    }

    /// A frame settles once a quorum holds its inputs. Until then this peer could be dropped, and
    /// the others play that frame without its input.
    fn settle<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<(), Error> {
        node.ledger.release_through(self.polls.decided);
        let membership = Membership::new(node, self.me, &self.remotes);
        for frame in node.timeline.settled().until(self.confirmed.min(node.timeline.current())) {
            let holders = membership.that(|status| status.confirmed > frame) | self.me;
            if !(membership.is_safe_with(holders) && self.polls.has_room(node)) {
                break;
            }
            node.settle()?;
        }
        node.measure(self.polls.votes_held());
        Ok(())
    }

    /// Closes the next poll that can be closed. One who has been outvoted closes no more.
    pub(crate) fn count_votes<S: Simulation>(&mut self, node: &Node<S>) -> Option<Count> {
        let membership = Membership::new(node, self.me, &self.remotes);
        (!self.is_outvoted()).then(|| self.polls.close(node, &membership))?
    }

    pub(crate) fn is_outvoted(&self) -> bool {
        self.polls.named.contains(self.me)
    }

    /// Whether every live member has had this one's votes.
    pub(crate) fn is_heard<S: Simulation>(&self, node: &Node<S>) -> bool {
        let membership = Membership::new(node, self.me, &self.remotes);
        let done =
            membership.that(|status| status.decided >= self.polls.decided || status.is_closing);
        (done | self.me | self.polls.named).includes(membership.live)
    }

    /// Whether it must catch up. One who is outvoted stays until the others have seen why.
    pub(crate) fn must_leave<S: Simulation>(&self, node: &Node<S>) -> bool {
        self.must_leave || (self.is_outvoted() && self.is_heard(node))
    }

    pub(crate) fn connection<S: Simulation>(
        &self,
        node: &Node<S>,
        peer: PeerId,
    ) -> Option<Connection> {
        let is_other = (node.members() - self.me).contains(peer);
        is_other.then(|| self.remotes[peer.index()].connection(node.clock.now))
    }

    pub(crate) fn frames_ahead<S: Simulation>(&self, node: &Node<S>) -> f32 {
        let live = Membership::new(node, self.me, &self.remotes).live;
        let connections = live.iter().filter_map(|peer| self.connection(node, peer));
        connections.map(|connection| connection.frames_ahead).fold(0.0, f32::max)
    }
}
