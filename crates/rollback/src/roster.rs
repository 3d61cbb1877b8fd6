//! Whose input counts, and from when.

use serde::{Deserialize, Serialize};

use crate::incarnation::Incarnation;
use crate::limits::HISTORY_FRAMES;
use crate::{Event, Frame, PeerId, Players};

/// Counts the rosters of a match.
pub(crate) type Epoch = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Seat {
    /// The player's input counts from this frame on.
    Taken { from: Frame },
    /// The player is absent from this frame on.
    Empty { from: Frame },
}

/// The machines whose seats are taken are the *members*. Each roster is chosen by those of the one
/// before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) epoch: Epoch,
    /// Frames before this one may have settled, so no later roster may change them.
    pub(crate) floor: Frame,
    /// The leader who proposed the match's second roster. It tells apart matches that began apart.
    pub(crate) origin: Option<Incarnation>,
    /// By player.
    pub(crate) seats: Vec<Seat>,
}

impl Roster {
    pub(crate) fn full(players: u8) -> Self {
        let seats = vec![Seat::Taken { from: Frame(0) }; players.into()];
        Self { epoch: 0, floor: Frame(0), origin: None, seats }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (PeerId, Seat)> {
        (0..).map(PeerId).zip(self.seats.iter().copied())
    }

    pub(crate) fn seated(&self) -> Players {
        self.seated_before(Frame::NEVER)
    }

    pub(crate) fn seated_before(&self, frame: Frame) -> Players {
        let is_seated = |seat| matches!(seat, Seat::Taken { from } if from < frame);
        self.iter().filter(|&(_, seat)| is_seated(seat)).map(|(peer, _)| peer).collect()
    }

    pub(crate) fn is_sound(&self, players: u8) -> bool {
        let is_near = |&(Seat::Taken { from } | Seat::Empty { from }): &Seat| {
            from <= self.floor + HISTORY_FRAMES
        };
        self.seats.len() == usize::from(players)
            && self.epoch < Epoch::MAX
            && self.seats.iter().all(is_near)
            && !self.seated().is_empty()
    }

    pub(crate) fn is_rival_of(&self, other: &Self) -> bool {
        self.origin.zip(other.origin).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// Of two rivals, the one with fewer players does.
    pub(crate) fn gives_way_to(&self, rival: &Self) -> bool {
        (self.seated().len(), self.origin) < (rival.seated().len(), rival.origin)
    }

    pub(crate) fn changes_since(&self, old: &Self) -> impl Iterator<Item = Event> {
        let changed = self.iter().zip(&old.seats).filter(|((_, seat), old)| seat != *old);
        changed.map(|((peer, seat), _)| match seat {
            Seat::Taken { from } => Event::Rejoined { peer, from },
            Seat::Empty { from } => Event::Dropped { peer, from },
        })
    }
}
