//! Datagrams: a header, as many messages as fit, and a checksum or a MAC.

mod ballot;
mod mesh;
mod message;
mod outbox;
mod seal;
mod uplink;

use serde::de::DeserializeOwned;

pub(crate) use ballot::{Acceptor, Ballot};
pub(crate) use mesh::Mesh;
pub(crate) use message::{Blob, Message, Ping, Polling, Pong, Status};
pub(crate) use outbox::{Outbox, Reply};
pub use seal::Secret;
pub(crate) use seal::{Envelope, Key, Kind, ReplayWindow, Sealed};
pub(crate) use uplink::Uplink;

use crate::{Error, Ignored, PeerId, codec};

/// No datagram is larger, so that none is fragmented on any common network.
pub const MAX_DATAGRAM_BYTES: usize = 1200;
/// What is left for messages, in either kind of datagram.
const MAX_BODY_BYTES: usize = MAX_DATAGRAM_BYTES - seal::OVERHEAD_BYTES;
const PROTOCOL_VERSION: u8 = 2;
/// What decoding one message may allocate. An empty input is one byte on the wire, and more here.
const MAX_DECODED_BYTES: usize = 16 * MAX_DATAGRAM_BYTES;

/// Bytes for one peer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Datagram {
    /// Who they are for.
    pub to: PeerId,
    /// At most [`MAX_DATAGRAM_BYTES`].
    pub bytes: Vec<u8>,
}

/// Why a datagram was not read.
pub(crate) enum Unread {
    UnknownSender,
    Malformed,
    Damaged,
    Replayed,
    Excess,
    OtherMatch,
    /// Its sender cannot play with us.
    Mismatch(Error),
}

impl Unread {
    pub(crate) fn count(&self, ignored: &mut Ignored) {
        *match self {
            Self::UnknownSender => &mut ignored.unknown_sender,
            Self::Malformed => &mut ignored.malformed,
            Self::Damaged => &mut ignored.damaged,
            Self::Replayed => &mut ignored.replayed,
            Self::Excess => &mut ignored.excess,
            Self::OtherMatch | Self::Mismatch(_) => &mut ignored.other_match,
        } += 1;
    }
}

/// How every datagram starts, in every version.
#[derive(Clone, Copy, PartialEq)]
struct Preamble {
    magic: [u8; 4],
    version: u8,
    match_id: u32,
}

impl Preamble {
    const BYTES: usize = 9;

    fn new(magic: [u8; 4], match_id: u32) -> Self {
        Self { magic, version: PROTOCOL_VERSION, match_id }
    }

    fn to_bytes(self) -> Vec<u8> {
        [&self.magic[..], &[self.version], &self.match_id.to_le_bytes()].concat()
    }

    fn of(datagram: &[u8]) -> Option<Self> {
        let (&magic, rest) = datagram.split_first_chunk()?;
        let &[version, id @ ..] = rest.first_chunk::<5>()?;
        let is_ours = [mesh::MAGIC, seal::MAGIC].contains(&magic);
        (is_ours && datagram.len() <= MAX_DATAGRAM_BYTES).then_some(Self {
            magic,
            version,
            match_id: u32::from_le_bytes(id),
        })
    }
}

/// The [`match_id`](crate::Settings::match_id) that a datagram claims, so that many matches can
/// share a socket. The match that it is handed to checks the claim.
pub fn match_id_of(datagram: &[u8]) -> Option<u32> {
    Preamble::of(datagram).map(|preamble| preamble.match_id)
}

/// The messages of a datagram's body, if all are sound. `I` is the simulation's input.
pub(crate) fn messages<I: Default + DeserializeOwned>(
    mut body: &[u8],
    players: u8,
) -> Result<Vec<Message>, Unread> {
    let mut messages = Vec::new();
    while !body.is_empty() {
        let message = codec::take::<Message, MAX_DECODED_BYTES>(&mut body).ok();
        messages.push(message.filter(|read| read.is_sound::<I>(players)).ok_or(Unread::Malformed)?);
    }
    Ok(messages)
}
