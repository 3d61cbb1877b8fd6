//! The comparison of terms before frame 0.

use crate::ids::Players;
use crate::node::Node;
use crate::wire::{Message, Reply};
use crate::{Error, PeerId, Simulation};

/// How a player enters the match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entry {
    AtTheStart,
    /// It has restarted, or was dropped before it began, so it must catch up.
    Late,
}

pub(crate) struct Greeting {
    others: Players,
    unheard: Players,
    entry: Option<Entry>,
}

impl Greeting {
    pub(crate) fn new(others: Players) -> Self {
        Self { others, unheard: others, entry: None }
    }

    pub(crate) fn receive<S: Simulation>(
        &mut self,
        node: &Node<S>,
        from: PeerId,
        message: &Message,
    ) -> Result<(), Error> {
        let entry = match message {
            Message::Hello(terms) => {
                node.terms.compare(from, terms)?;
                self.unheard = self.unheard - from;
                self.unheard.is_empty().then_some(Entry::AtTheStart)
            }
            // A player who has started has compared everyone's terms with these.
            Message::Started { terms, is_late } => {
                node.terms.compare(from, terms)?;
                Some(if *is_late { Entry::Late } else { Entry::AtTheStart })
            }
            _ => None,
        };
        self.entry = self.entry.max(entry);
        Ok(())
    }

    pub(crate) fn entry<S: Simulation>(&self, node: &Node<S>) -> Result<Option<Entry>, Error> {
        if self.entry.is_none() && node.is_out_of_patience() {
            return Err(Error::NoAnswer { peers: self.unheard.iter().collect() });
        }
        Ok(self.entry)
    }

    pub(crate) fn speak<S: Simulation>(&self, node: &mut Node<S>) {
        let hello = Message::Hello(node.terms.clone());
        self.others.iter().for_each(|peer| node.outbox.send(peer, &hello));
    }
}

/// Answers a player who has not started, when this one has.
pub(crate) fn answer_hello<S: Simulation>(node: &mut Node<S>, from: PeerId) {
    if node.outbox.may_reply(from, Reply::Started) {
        let has_played = node.inputs.of(from).end().0 > node.settings().input_delay;
        let is_late = has_played || node.roster().epoch > 0;
        node.outbox.send(from, &Message::Started { terms: node.terms.clone(), is_late });
    }
}
