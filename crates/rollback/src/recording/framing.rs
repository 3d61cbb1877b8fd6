//! Records, framed so that a file that was cut short can be told from one that is damaged.
//!
//! Each is its length, the CRC-32 of that length, its bytes, and their CRC-32.

use super::RecordingError;
use super::v1::{Record, VERSION};
use crate::codec;

const MAGIC: &[u8; 15] = b"backtrack-match";
/// What decoding one record may allocate. It is far more than a peer can catch up from.
const MAX_RECORD_BYTES: usize = 1 << 28;

pub(super) fn write_preamble(out: &mut Vec<u8>) {
    out.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
}

/// The bytes after the preamble.
pub(super) fn read_preamble(bytes: &[u8]) -> Result<&[u8], RecordingError> {
    let rest = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    match rest.map(|(&version, rest)| (u16::from_le_bytes(version), rest)) {
        Some((VERSION, rest)) => Ok(rest),
        Some((other, _)) => Err(RecordingError::UnknownVersion(other)),
        None if bytes.iter().zip(MAGIC).all(|(a, b)| a == b) => Err(RecordingError::Empty),
        None => Err(RecordingError::NotARecording),
    }
}

pub(super) fn write(out: &mut Vec<u8>, record: &Record) {
    let bytes = codec::plain_bytes(record);
    for part in [&(bytes.len() as u32).to_le_bytes()[..], &bytes] {
        out.extend(part.iter().chain(&codec::checksum(part)));
    }
}

pub(super) enum Unframed {
    /// The file stops in this record.
    CutShort,
    Damaged,
}

/// The next record's bytes. `rest` moves past it, unless it is not whole.
pub(super) fn take<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Unframed> {
    let (length, after) = checked(rest, 4)?;
    let length = u32::from_le_bytes(*length.first_chunk().ok_or(Unframed::Damaged)?);
    let (record, after) = checked(after, length as usize)?;
    *rest = after;
    Ok(record)
}

/// A part of this length that is followed by its checksum, and what comes after that.
fn checked(bytes: &[u8], length: usize) -> Result<(&[u8], &[u8]), Unframed> {
    let (part, rest) = bytes.split_at_checked(length).ok_or(Unframed::CutShort)?;
    let (&checksum, after) = rest.split_first_chunk().ok_or(Unframed::CutShort)?;
    if codec::checksum(part) == checksum {
        Ok((part, after))
    } else if rest[3..].iter().all(|&byte| byte == 0) {
        // After a power cut, a file can have its new length and zeros for its new bytes.
        Err(Unframed::CutShort)
    } else {
        Err(Unframed::Damaged)
    }
}

pub(super) fn decode(record: &[u8]) -> Option<Record> {
    codec::from_bytes::<_, MAX_RECORD_BYTES>(record).ok()
}
