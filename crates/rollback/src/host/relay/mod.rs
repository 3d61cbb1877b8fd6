//! A host that does not simulate, and so learns the state from its players.

mod escrow;
mod poll;

use super::hub::Hub;
use crate::checkpoint::Offer;
use crate::settings::Terms;
use crate::wire::Message;
use crate::{Frame, PeerId};
use escrow::Escrow;
use poll::Poll;

pub(super) struct Relay {
    pub(super) poll: Poll,
    pub(super) escrow: Escrow,
}

impl Relay {
    pub(super) fn new(terms: &Terms) -> Self {
        Self { poll: Poll::new(terms.start), escrow: Escrow::default() }
    }

    /// Takes a player's message, when the match has settled this far.
    pub(super) fn receive(
        &mut self,
        hub: &mut Hub,
        from: PeerId,
        message: Message,
        settled: Frame,
    ) {
        match message {
            Message::Ping(ping) => self.poll.hear_ping(from, ping, settled),
            Message::Outside { .. } => self.poll.excuse(from, settled),
            Message::Votes(votes) => self.poll.hear_votes(from, votes, settled, &mut hub.stats),
            message => self.escrow.receive(from, &message, &self.poll, &hub.clock),
        }
    }

    pub(super) fn offers(&mut self, hub: &Hub) -> Vec<Offer> {
        self.escrow.offers(&self.poll, &hub.clock)
    }

    pub(super) fn fetch_checkpoint(&mut self, hub: &mut Hub) {
        self.escrow.fetch(hub, &self.poll);
    }
}
