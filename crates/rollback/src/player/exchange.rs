//! What a member hears from the others, and says to them.

use std::time::Duration;

use super::Player;
use super::membership::Membership;
use super::poll::Polls;
use crate::input::Packed;
use crate::limits::HISTORY_FRAMES;
use crate::node::Node;
use crate::roster::Roster;
use crate::wire::{Message, Status};
use crate::{Event, Frame, PeerId, Players, Simulation};

/// A member that has had none of a player's inputs for this long gets them from everyone, since
/// that player may have gone.
const POOL_AFTER: Duration = Duration::from_millis(200);
/// Empty seats are sent the roster once in this many frames, in case they have started a rival match.
const BEACON_FRAMES: u32 = 15;

impl Player {
    pub(crate) fn receive<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        from: PeerId,
        message: Message,
    ) {
        let (our_epoch, is_member) = (node.roster().epoch, node.members().contains(from));
        let remote = &mut self.remotes[from.index()];
        match message {
            // Before this peer's first input, it is the last of an earlier match, still on its way.
            Message::Status(Status { end: Some(end), .. }) if !self.owns_seat && end > Frame(0) => {
            }
            Message::Status(status) if is_member && status.epoch == our_epoch => {
                // They know an earlier process in this seat, or hold inputs that one made.
                self.must_leave |= status
                    .echo_incarnation
                    .is_some_and(|incarnation| incarnation != self.incarnation);
                self.must_leave |= status.held[self.me.index()] > node.inputs.of(self.me).end();
                remote.hear(status, node.clock.now, node.timeline.current());
            }
            Message::Inputs { epoch, player, first, inputs } if is_member && epoch == our_epoch => {
                self.take_inputs(node, player, first, inputs);
            }
            Message::Votes(votes) => self.polls.hear(node, from, votes),
            Message::Outside { epoch, wants_seat } if epoch == our_epoch => {
                remote.has_resigned = is_member;
                remote.asked_for_seat_at = wants_seat.then_some(node.clock.now);
            }
            Message::Roster(roster) if roster.epoch > our_epoch => self.learn(node, roster),
            _ => {}
        }
    }

    fn take_inputs<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        player: PeerId,
        first: Frame,
        run: Vec<Packed>,
    ) {
        if first + run.len() as u32 > self.confirmed + HISTORY_FRAMES {
            node.stats.ignored.far_future += 1;
        } else if node.settings().machine_of(player) != self.me
            && let Err(frame) = node.inputs.of_mut(player).merge(first, run)
            && !self.equivocators.contains(player)
        {
            self.equivocators = self.equivocators | player;
            node.tick.events.push(Event::Equivocation { peer: player, frame });
        }
    }

    fn learn<S: Simulation>(&mut self, node: &mut Node<S>, roster: Roster) {
        // A member of the next roster has promised to it, so it is close to its floor.
        let is_next = roster.epoch == node.roster().epoch + 1;
        if is_next && roster.floor <= self.confirmed + HISTORY_FRAMES {
            self.install(node, roster);
        } else {
            node.adopt(roster);
            self.must_leave = true;
        }
    }

    /// Sends each member this one's status, and the inputs, votes and roster that it lacks.
    pub(crate) fn speak<S: Simulation>(&self, node: &mut Node<S>, is_closing: bool) {
        let (membership, epoch) =
            (Membership::new(node, self.me, &self.remotes), node.roster().epoch);
        for peer in (membership.members - self.me).iter() {
            let remote = &self.remotes[peer.index()];
            if epoch > 0 && remote.status_in(epoch).is_none() {
                node.outbox.send(peer, &Message::Roster(node.roster().clone()));
            }
            let status = Status {
                epoch,
                incarnation: self.incarnation,
                echo_incarnation: remote.status.as_ref().map(|status| status.incarnation),
                sent_ms: node.clock.now.as_millis() as u64,
                echo_ms: remote.status.as_ref().map_or(0, |status| status.sent_ms),
                tick_ms: node.clock.gap.as_millis().try_into().unwrap_or(u16::MAX),
                current: node.timeline.current(),
                lead: remote.lead_to_send(),
                held: node.inputs.streams().map(|stream| stream.end()).collect(),
                confirmed: self.confirmed,
                decided: self.polls.decided,
                end: node.ledger.end,
                is_closing,
                acceptor: self.election.acceptor.clone(),
            };
            node.outbox.send(peer, &Message::Status(status));
            self.send_inputs(node, peer);
        }
        Polls::vote(node, &membership);
        let may_have_rival = epoch > 0 && node.settings().min_players.is_some();
        if may_have_rival && node.timeline.current().0.is_multiple_of(BEACON_FRAMES) {
            let roster = Message::Roster(node.roster().clone());
            let absent = node.settings().all_machines() - membership.members;
            absent.iter().for_each(|peer| node.outbox.send(peer, &roster));
        }
    }

    fn send_inputs<S: Simulation>(&self, node: &mut Node<S>, to: PeerId) {
        let (remote, &Roster { epoch, floor, .. }) = (&self.remotes[to.index()], node.roster());
        let settings = *node.settings();
        for player in (Players::all(settings.players) - settings.players_on(to)).iter() {
            let held = remote.status.as_ref().map(|status| status.held[player.index()]);
            let first = match held {
                _ if settings.machine_of(player) == self.me => held.unwrap_or(floor),
                Some(held) if remote.starved_for(player, node.clock.now) >= POOL_AFTER => held,
                _ => continue,
            };
            node.outbox.send_inputs(to, epoch, &node.inputs, (player, first));
        }
    }
}
