//! Values as bytes, in bincode's standard encoding, and the checksum that guards such bytes.

use bincode::config::standard;
use bincode::error::{DecodeError, EncodeError};
use crc::{CRC_32_ISO_HDLC, Crc};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, EncodeError> {
    bincode::serde::encode_to_vec(value, standard())
}

/// For this crate's own types, all of which can be encoded.
pub(crate) fn plain_bytes(value: &impl Serialize) -> Vec<u8> {
    to_bytes(value).expect("it holds only plain data")
}

/// Reads one value, which may allocate at most `LIMIT`, and moves `bytes` past it.
pub(crate) fn take<T: DeserializeOwned, const LIMIT: usize>(
    bytes: &mut &[u8],
) -> Result<T, DecodeError> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, standard().with_limit::<LIMIT>())?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// Reads one value, which must take all the bytes.
pub(crate) fn from_bytes<T: DeserializeOwned, const LIMIT: usize>(
    mut bytes: &[u8],
) -> Result<T, DecodeError> {
    let value = take::<T, LIMIT>(&mut bytes)?;
    bytes.is_empty().then_some(value).ok_or(DecodeError::Other("bytes are left over"))
}

/// The CRC-32 of zlib and Ethernet, as it is written.
pub(crate) fn checksum(bytes: &[u8]) -> [u8; 4] {
    static CRC_32: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    CRC_32.checksum(bytes).to_le_bytes()
}
