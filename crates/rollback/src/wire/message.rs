//! All that peers say to each other. Each message is repeated until it is no longer needed, so
//! none has to arrive, and hearing one twice does no harm.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Acceptor;
use crate::checkpoint::Offer;
use crate::incarnation::Incarnation;
use crate::input::Packed;
use crate::limits::CHECKPOINTS_KEPT;
use crate::roster::{Epoch, Roster};
use crate::settings::Terms;
use crate::{Digest, Frame, PeerId, Players};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Message {
    /// From a player who has not started.
    Hello(Terms),
    /// The answer of one who has. `is_late` if the match has moved on without the asker.
    Started {
        terms: Terms,
        is_late: bool,
        /// The machines that it started without.
        missing: Players,
    },

    /// From a member, on every tick.
    Status(Status),
    /// A run of one player's inputs, from that player or relayed.
    Inputs {
        epoch: Epoch,
        player: PeerId,
        first: Frame,
        inputs: Vec<Packed>,
    },
    /// The sender's own hashes.
    Votes(Vec<(Frame, Digest)>),
    /// For a peer whose epoch is old.
    Roster(Roster),
    /// The sender is not playing. If it has a seat in this epoch, it gives that up.
    Outside {
        epoch: Epoch,
        wants_seat: bool,
    },

    /// Asks what checkpoints there are.
    Ask,
    Offers {
        terms: Terms,
        offers: Vec<Offer>,
    },
    /// Asks for chunks. The asker stops once it has them, which is their acknowledgement.
    Fetch {
        blob: Blob,
        chunks: Vec<u16>,
    },
    Chunk {
        blob: Blob,
        index: u16,
        count: u16,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// Asks for the settled inputs from `next` on, and the agreed hashes after `agreed`.
    Follow {
        next: Frame,
        agreed: Frame,
    },
    /// Settled inputs, by frame and then by player, and how far the sender has settled.
    Rows {
        first: Frame,
        rows: Vec<Vec<Packed>>,
        settled: Frame,
    },
    /// Hashes that a majority has agreed on, or a host's own.
    Agreed(Vec<(Frame, Digest)>),
    /// The inputs of this frame are no longer held.
    Gone(Frame),

    /// The answer to a hello, from a peer whose match has ended.
    Over,
    /// From a player to its host, on every tick.
    Ping(Ping),
    /// From a host to each guest, on every tick.
    Pong(Pong),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ping {
    /// On the player's clock.
    pub(crate) sent_ms: u64,
    /// It is close enough to the host's frame to play, and to vote in good time.
    pub(crate) is_level: bool,
    /// Where its match ended, and the hash of that state.
    pub(crate) end: Option<(Frame, Digest)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pong {
    /// The latest `sent_ms` that the host has from the receiver.
    pub(crate) echo_ms: u64,
    /// The match's time when that came, once the match's clock runs.
    pub(crate) arrived_ms: Option<u64>,
    /// How far the match has settled, once it has started.
    pub(crate) settled: Option<Frame>,
    pub(crate) is_over: bool,
    /// Only from a relay.
    pub(crate) polling: Option<Polling>,
}

/// The votes that a relay needs.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Polling {
    /// It needs none up to this frame.
    pub(crate) decided: Frame,
    /// The poll at `decided` had no majority, so the match is void.
    pub(crate) is_tied: bool,
}

/// Where a member stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Status {
    pub(crate) epoch: Epoch,
    pub(crate) incarnation: Incarnation,
    /// The receiver's, as the sender first heard it.
    pub(crate) echo_incarnation: Option<Incarnation>,
    /// On the sender's clock.
    pub(crate) sent_ms: u64,
    /// The latest `sent_ms` that it has from the receiver.
    pub(crate) echo_ms: u64,
    /// The time between its last two ticks.
    pub(crate) tick_ms: u16,
    pub(crate) current: Frame,
    /// How far it seems to itself to be ahead of the receiver, in sixteenths of a frame.
    pub(crate) lead: i16,
    /// By player, the first input that it lacks. This is the acknowledgement.
    pub(crate) held: Vec<Frame>,
    /// It vouches for every player's input before this frame.
    pub(crate) confirmed: Frame,
    /// It needs no more votes up to this frame.
    pub(crate) decided: Frame,
    /// Where its match ended.
    pub(crate) end: Option<Frame>,
    pub(crate) is_closing: bool,
    /// Its part in choosing the next roster.
    pub(crate) acceptor: Option<Acceptor>,
}

/// Something too large for one datagram.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Blob {
    Checkpoint(Frame),
    /// One side of a desync.
    Evidence(Frame),
}

impl Message {
    /// Whether its lists have the right lengths, its ids are players', and its inputs are `I`s.
    pub(crate) fn is_sound<I: Default + DeserializeOwned>(&self, players: u8) -> bool {
        let are_inputs = |inputs: &[Packed]| inputs.iter().all(|input| input.unpack::<I>().is_ok());
        match self {
            Self::Status(Status { held, acceptor, .. }) => {
                held.len() == usize::from(players)
                    && acceptor.as_ref().is_none_or(|acceptor| acceptor.is_sound(players))
            }
            Self::Inputs { player, inputs, .. } => player.0 < players && are_inputs(inputs),
            Self::Roster(roster) => roster.is_sound(players),
            Self::Offers { offers, .. } => offers.len() <= CHECKPOINTS_KEPT,
            Self::Rows { rows, .. } => {
                rows.iter().all(|row| row.len() == usize::from(players) && are_inputs(row))
            }
            _ => true,
        }
    }
}
