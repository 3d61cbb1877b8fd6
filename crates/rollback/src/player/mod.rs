//! A member's part in a match: it gives input, predicts, settles and votes.

mod council;
mod election;
mod exchange;
mod poll;
mod remote;

pub(crate) use election::Stance;
pub(crate) use poll::{CHECKSUM_BYTES, Count, MAX_HASHES_AHEAD, MAX_OPEN_POLLS, Verdict};

use crate::ids::Players;
use crate::input::Packed;
use crate::life::Life;
use crate::node::{MAX_STEPS_PER_TICK, Node};
use crate::roster::Roster;
use crate::{Connection, Error, Frame, PeerId, Simulation};
use council::Council;
use election::{Election, Elector};
use poll::Polls;
use remote::Remote;

/// A frame settles a one-way trip after it is confirmed. Play waits if that takes longer than this.
const MAX_SETTLING_FRAMES: u32 = 32;
/// The others' frames are old news, so one who is behind even those by this much is surely behind.
const BEHIND_FRAMES: u32 = 2;

pub(crate) struct Player<S: Simulation> {
    me: PeerId,
    life: Life,
    /// No earlier process can have given input for the frames that this one will.
    owns_seat: bool,
    /// By player. This peer's own is not used.
    remotes: Vec<Remote>,
    /// Every player's input before this frame is held, and will not change.
    confirmed: Frame,
    election: Election,
    polls: Polls<S>,
    equivocators: Players,
    /// It has lost its seat, or its place in the match.
    must_leave: bool,
}

impl<S: Simulation> Player<S> {
    /// Takes a seat of the node's roster.
    pub(crate) fn new(node: &Node<S>, me: PeerId, life: Life) -> Self {
        let settled = node.timeline.settled();
        // If the match has just ended, its anchor is still to be voted on.
        let decided = node.ledger.end.map_or(settled, |end| end - 1);
        Self {
            me,
            life,
            // A later roster seats a player past all its old inputs.
            owns_seat: node.roster().epoch > 0,
            remotes: vec![Remote::new(node.now); node.settings().players.into()],
            confirmed: settled,
            election: Election::default(),
            polls: Polls::new(decided),
            equivocators: Players::default(),
            must_leave: false,
        }
    }

    /// Takes part in choosing the next roster, if one is needed.
    pub(crate) fn elect(&mut self, node: &mut Node<S>, is_closing: bool) {
        let council = Council::new(node, self.me, &self.remotes);
        let elector = Elector { node, council: &council, confirmed: self.confirmed, is_closing };
        if let Some(roster) = self.election.run(&elector) {
            self.install(node, roster);
        }
    }

    fn install(&mut self, node: &mut Node<S>, roster: Roster) {
        let (members, stayed) = (roster.members(), roster.members() & node.roster().members());
        for (remote, peer) in self.remotes.iter_mut().zip((0..).map(PeerId)) {
            if !stayed.contains(peer) {
                *remote = Remote::new(node.now);
            }
        }
        self.polls.named = self.polls.named - (members - stayed);
        self.must_leave |= !members.contains(self.me);
        self.election = Election::default();
        node.inputs.reseat(&roster);
        node.adopt(roster);
    }

    /// Corrects wrong predictions, advances and settles. Returns whether it advanced.
    pub(crate) fn play(
        &mut self,
        node: &mut Node<S>,
        input: &mut dyn FnMut(Frame) -> S::Input,
    ) -> Result<bool, Error> {
        let depth = node.timeline.correct(&node.inputs)?;
        node.stats.rollbacks += u64::from(depth > 0);
        node.stats.replayed_frames += u64::from(depth);
        node.stats.deepest_rollback = node.stats.deepest_rollback.max(depth);

        self.owns_seat = self.owns_seat || self.is_known_to_all(node);
        let advanced = self.owns_seat && self.advance(node, input)?;
        for _ in 1..MAX_STEPS_PER_TICK {
            if !(self.owns_seat && self.is_behind(node) && self.advance(node, input)?) {
                break;
            }
        }
        self.settle(node)?;

        if node.is_out_of_patience() {
            let Council { members, live, .. } = Council::new(node, self.me, &self.remotes);
            let silent = (members - live).iter().collect();
            return Err(Error::CutOff { frame: node.timeline.settled(), silent });
        }
        Ok(advanced)
    }

    /// Each member knows only the first process that it hears in a seat, so of two that both think
    /// the match is starting, at most one passes this.
    fn is_known_to_all(&self, node: &Node<S>) -> bool {
        let council = Council::new(node, self.me, &self.remotes);
        let knowing = council.that(|status| status.echo_life == Some(self.life)) | self.me;
        knowing.includes(council.live) && council.is_quorum(knowing)
    }

    /// Takes the input that is due, and simulates a frame if the window allows.
    fn advance(
        &mut self,
        node: &mut Node<S>,
        input: &mut dyn FnMut(Frame) -> S::Input,
    ) -> Result<bool, Error> {
        let (current, settings) = (node.timeline.current(), *node.settings());
        let (due, is_over) = (current + settings.input_delay, node.timeline.head().is_over);
        let own = node.inputs.of_mut(self.me);
        if own.end() <= due && !is_over {
            own.pad_until(due);
            own.push(Packed::new(&input(due))?);
        }
        if self.election.stance.is_none() {
            self.confirmed = node.inputs.complete();
        }
        let edge = self.confirmed.min(node.timeline.settled() + MAX_SETTLING_FRAMES);
        let may_advance = !is_over && current < edge + settings.rollback_window;
        if may_advance {
            node.timeline.advance(&node.inputs)?;
        }
        Ok(may_advance)
    }

    fn is_behind(&self, node: &Node<S>) -> bool {
        let council = Council::new(node, self.me, &self.remotes);
        let frames = council.statuses(council.live).map(|(_, status)| status.current);
        frames.max().is_some_and(|theirs| theirs >= node.timeline.current() + BEHIND_FRAMES)
    }

    /// A frame settles once a quorum holds its inputs. Until then this peer could be dropped, and
    /// the others play that frame without its input.
    fn settle(&mut self, node: &mut Node<S>) -> Result<(), Error> {
        let council = Council::new(node, self.me, &self.remotes);
        for frame in node.timeline.settled().until(self.confirmed.min(node.timeline.current())) {
            let holders = council.that(|status| status.confirmed > frame) | self.me;
            if !(council.is_safe_with(holders) && self.polls.has_room(frame)) {
                break;
            }
            node.settle()?;
            self.polls.open(node);
        }
        let (states, votes) = self.polls.held();
        node.measure(states, votes);
        Ok(())
    }

    /// Closes the next poll that can be closed. One who has been outvoted closes no more.
    pub(crate) fn count_votes(&mut self, node: &Node<S>) -> Option<Count<S>> {
        let council = Council::new(node, self.me, &self.remotes);
        (!self.is_outvoted()).then(|| self.polls.close(node, &council))?
    }

    pub(crate) fn is_outvoted(&self) -> bool {
        self.polls.named.contains(self.me)
    }

    /// Whether every live member has had this one's votes.
    pub(crate) fn is_heard(&self, node: &Node<S>) -> bool {
        let council = Council::new(node, self.me, &self.remotes);
        let done = council.that(|status| status.decided >= self.polls.decided || status.is_closing);
        (done | self.me | self.polls.named).includes(council.live)
    }

    /// Whether it must catch up. One who is outvoted stays until the others have seen why.
    pub(crate) fn must_leave(&self, node: &Node<S>) -> bool {
        self.must_leave || (self.is_outvoted() && self.is_heard(node))
    }

    pub(crate) fn connection(&self, node: &Node<S>, peer: PeerId) -> Option<Connection> {
        let is_other = (node.roster().members() - self.me).contains(peer);
        is_other.then(|| self.remotes[peer.index()].connection(node.now))
    }

    pub(crate) fn frames_ahead(&self, node: &Node<S>) -> f32 {
        let live = Council::new(node, self.me, &self.remotes).live;
        let connections = live.iter().filter_map(|peer| self.connection(node, peer));
        connections.map(|connection| connection.frames_ahead).fold(0.0, f32::max)
    }
}
