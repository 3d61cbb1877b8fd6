//! What a status carries of an election.

use serde::{Deserialize, Serialize};

use crate::PeerId;
use crate::roster::Roster;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Ballot {
    pub(crate) round: u32,
    pub(crate) leader: PeerId,
}

/// One member's state as a Paxos acceptor.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Acceptor {
    pub(crate) promised: Ballot,
    pub(crate) accepted: Option<(Ballot, Roster)>,
}

impl Acceptor {
    pub(super) fn is_sound(&self, players: u8) -> bool {
        self.accepted.as_ref().is_none_or(|(_, roster)| roster.is_sound(players))
    }

    pub(crate) fn has_accepted(&self, ballot: Ballot) -> bool {
        self.accepted.as_ref().is_some_and(|(accepted, _)| *accepted == ballot)
    }
}
