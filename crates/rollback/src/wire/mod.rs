//! Datagrams: a header, and then as many messages as fit.

mod message;
mod outbox;

use bincode::config::standard;
use bincode::error::{DecodeError, EncodeError};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use message::{Blob, Message, Offer, Status};
pub(crate) use outbox::{Outbox, Reply, runs};

use crate::PeerId;

/// No datagram is larger, so that none is fragmented on any common network.
pub const MAX_DATAGRAM_BYTES: usize = 1200;
const MAGIC: &[u8; 4] = b"BTRB";
pub(crate) const PROTOCOL_VERSION: u8 = 2;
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
    Malformed,
    OtherMatch,
    OtherVersion(u8),
}

fn header(match_id: u32) -> Vec<u8> {
    [&MAGIC[..], &[PROTOCOL_VERSION], &match_id.to_le_bytes()].concat()
}

pub(crate) fn read(datagram: &[u8], match_id: u32) -> Result<Vec<Message>, Unread> {
    let parts = datagram.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk::<5>);
    let (&[version, id @ ..], mut rest) =
        parts.filter(|_| datagram.len() <= MAX_DATAGRAM_BYTES).ok_or(Unread::Malformed)?;
    if u32::from_le_bytes(id) != match_id {
        return Err(Unread::OtherMatch);
    } else if version != PROTOCOL_VERSION {
        return Err(Unread::OtherVersion(version));
    }
    let mut messages = Vec::new();
    while !rest.is_empty() || messages.is_empty() {
        let config = standard().with_limit::<MAX_DECODED_BYTES>();
        let (message, used) =
            bincode::serde::decode_from_slice(rest, config).map_err(|_| Unread::Malformed)?;
        messages.push(message);
        rest = &rest[used..];
    }
    Ok(messages)
}

pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, EncodeError> {
    bincode::serde::encode_to_vec(value, standard())
}

/// Reads one value, which must take all the bytes and allocate at most `LIMIT`.
pub(crate) fn from_bytes<T: DeserializeOwned, const LIMIT: usize>(
    bytes: &[u8],
) -> Result<T, DecodeError> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, standard().with_limit::<LIMIT>())?;
    (used == bytes.len()).then_some(value).ok_or(DecodeError::Other("bytes are left over"))
}
