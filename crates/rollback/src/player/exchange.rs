//! What a member hears from the others, and says to them.

use std::time::Duration;

use super::Player;
use super::council::Council;
use super::poll::Polls;
use crate::input::Packed;
use crate::ledger::HISTORY_FRAMES;
use crate::node::Node;
use crate::roster::Roster;
use crate::wire::{Message, Status, runs};
use crate::{Event, Frame, PeerId, Simulation};

/// A member that has had none of a player's inputs for this long gets them from everyone.
const RELAY_AFTER: Duration = Duration::from_millis(200);
/// Of one player, to one member, in one tick. It is more than any window and delay can leave unsent.
const MAX_INPUTS_SENT: usize = 140;

impl<S: Simulation> Player<S> {
    pub(crate) fn receive(&mut self, node: &mut Node<S>, from: PeerId, message: Message) {
        let (our_epoch, is_member) = (node.roster().epoch, node.roster().members().contains(from));
        let remote = &mut self.remotes[from.index()];
        match message {
            Message::Status(status) if is_member && status.epoch == our_epoch => {
                // They know an earlier process in this seat, or hold inputs that one made.
                self.must_leave |= status.echo_life.is_some_and(|life| life != self.life);
                self.must_leave |= status.held[self.me.index()] > node.inputs.of(self.me).end();
                remote.hear(status, node.now, node.timeline.current());
            }
            Message::Inputs { epoch, player, first, inputs } if is_member && epoch == our_epoch => {
                self.take_inputs(node, player, first, inputs);
            }
            Message::Votes(votes) => self.polls.hear(node, from, votes),
            Message::Outside { epoch, wants_seat } if epoch == our_epoch => {
                remote.has_resigned = is_member;
                remote.asked_for_seat_at = wants_seat.then_some(node.now);
            }
            Message::Roster(roster) if roster.epoch > our_epoch => self.learn(node, roster),
            _ => {}
        }
    }

    fn take_inputs(&mut self, node: &mut Node<S>, player: PeerId, first: Frame, run: Vec<Packed>) {
        if first + run.len() as u32 > self.confirmed + HISTORY_FRAMES {
            node.stats.ignored.far_future += 1;
        } else if player != self.me
            && let Err(frame) = node.inputs.of_mut(player).merge(first, run)
            && !self.equivocators.contains(player)
        {
            self.equivocators = self.equivocators | player;
            node.events.push(Event::Equivocation { peer: player, frame });
        }
    }

    fn learn(&mut self, node: &mut Node<S>, roster: Roster) {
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
    pub(crate) fn speak(&self, node: &mut Node<S>, is_closing: bool) {
        let (council, epoch) = (Council::new(node, self.me, &self.remotes), node.roster().epoch);
        for peer in (council.members - self.me).iter() {
            let remote = &self.remotes[peer.index()];
            if epoch > 0 && remote.status_in(epoch).is_none() {
                node.outbox.send(peer, &Message::Roster(node.roster().clone()));
            }
            let status = Status {
                epoch,
                life: self.life,
                echo_life: remote.status.as_ref().map(|status| status.life),
                sent_ms: node.now.as_millis() as u64,
                echo_ms: remote.status.as_ref().map_or(0, |status| status.sent_ms),
                current: node.timeline.current(),
                lead: remote.lead_to_send(),
                held: node.inputs.streams().map(|stream| stream.end()).collect(),
                confirmed: self.confirmed,
                decided: self.polls.decided,
                end: node.ledger.end,
                is_closing,
                stance: self.election.stance.clone(),
            };
            node.outbox.send(peer, &Message::Status(status));
            self.send_inputs(node, peer);
        }
        Polls::vote(node, &council);
    }

    fn send_inputs(&self, node: &mut Node<S>, to: PeerId) {
        let (remote, &Roster { epoch, floor, .. }) = (&self.remotes[to.index()], node.roster());
        for player in (0..node.settings().players).map(PeerId).filter(|&player| player != to) {
            let held = remote.status.as_ref().map(|status| status.held[player.index()]);
            let first = match held {
                _ if player == self.me => held.unwrap_or(floor),
                Some(held) if remote.starved_for(player, node.now) >= RELAY_AFTER => held,
                _ => continue,
            };
            let owed = node.inputs.of(player).from(first).take(MAX_INPUTS_SENT).cloned();
            for (first, inputs) in runs(first, owed, Packed::wire_bytes) {
                node.outbox.send(to, &Message::Inputs { epoch, player, first, inputs });
            }
        }
    }
}
