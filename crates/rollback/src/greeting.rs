//! Among peers, the wait for the others and the comparison of terms before frame 0.

use crate::node::Node;
use crate::wire::{Message, Reply};
use crate::{Error, Frame, PeerId, Players, Simulation};

/// How a player enters the match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entry {
    AtTheStart,
    /// The match has moved on without it, or it has restarted, so it must catch up.
    Late,
}

pub(crate) struct Greeting {
    others: Players,
    pub(crate) unheard: Players,
    entry: Option<Entry>,
    /// A peer that still ticks a match that has ended. It may yet start the next.
    finished: Option<PeerId>,
}

impl Greeting {
    pub(crate) fn new(others: Players) -> Self {
        Self { others, unheard: others, entry: None, finished: None }
    }

    pub(crate) fn receive<S: Simulation>(
        &mut self,
        node: &Node<S>,
        from: PeerId,
        message: &Message,
    ) -> Result<(), Error> {
        match *message {
            Message::Hello(ref terms) => node.terms.compare(from, terms)?,
            // One who has started has compared these terms with those of all who were there.
            Message::Started { ref terms, is_late, missing } => {
                node.terms.compare(from, terms)?;
                self.unheard = self.unheard & missing;
                self.entry =
                    self.entry.max(Some(if is_late { Entry::Late } else { Entry::AtTheStart }));
            }
            Message::Over => {
                self.finished = Some(from);
                return Ok(());
            }
            _ => return Ok(()),
        }
        self.unheard = self.unheard - from;
        Ok(())
    }

    /// It starts when another has, when all are there, or when enough have waited for the rest.
    pub(crate) fn entry<S: Simulation>(&self, node: &Node<S>) -> Result<Option<Entry>, Error> {
        let (settings, all) = (node.settings(), node.settings().all_machines());
        let there = all - self.unheard;
        let is_majority = 2 * there.len() > all.len();
        // Without a majority it may be a joiner, so it first gives a running match time to answer.
        let has_listened = is_majority || node.clock.now >= settings.timeout / 2;
        let may_start = has_listened && settings.may_start(there, node.clock.now, is_majority);
        let entry = self.entry.or(may_start.then_some(Entry::AtTheStart));
        if entry.is_some() || !node.is_out_of_patience() {
            return Ok(entry);
        }
        Err(match self.finished.filter(|&peer| self.unheard.contains(peer)) {
            Some(peer) => Error::MatchOver { peer },
            None => Error::NoAnswer { peers: self.unheard.iter().collect() },
        })
    }

    pub(crate) fn speak<S: Simulation>(&self, node: &mut Node<S>) {
        let hello = Message::Hello(node.terms.clone());
        self.others.iter().for_each(|peer| node.outbox.send(peer, &hello));
    }
}

/// Answers a player who has not started, when this one has.
pub(crate) fn answer_hello<S: Simulation>(
    node: &mut Node<S>,
    from: PeerId,
    missing: Players,
    has_ended: bool,
) {
    if node.outbox.may_reply(from, Reply::Started) {
        let is_late = node.inputs.of(from).end() > Frame(0) || node.roster().epoch > 0;
        let started = Message::Started { terms: node.terms.clone(), is_late, missing };
        node.outbox.send(from, if has_ended { &Message::Over } else { &started });
    }
}
