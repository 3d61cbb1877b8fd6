//! Datagrams between a host and its guests: authenticated with the guest's secret, and numbered.
//!
//! A guest says *hello* with its incarnation. The host's *welcome* gives the host's incarnation, and
//! a sequence number past all that it has seen from that seat. All later datagrams carry both
//! incarnations and a rising number, so none of an earlier process or match can be played again.

use std::fmt;

use bincode::config::legacy;
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::{Preamble, Unread};
use crate::incarnation::Incarnation;
use crate::{Error, PeerId, entropy};

pub(super) const MAGIC: [u8; 4] = *b"BTRH";
const ENVELOPE_BYTES: usize = 18;
/// HMAC-SHA-256, cut to 128 bits.
const TAG_BYTES: usize = 16;
pub(super) const OVERHEAD_BYTES: usize = Preamble::BYTES + ENVELOPE_BYTES + TAG_BYTES;

/// The key to one seat of a hosted match. Whoever has it speaks for that seat.
///
/// Make one for each seat, and give it to the [`Host`](crate::Host) and to that player over a
/// private channel, such as your matchmaker's. It does not show in `Debug` output.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secret(pub [u8; 32]);

impl Secret {
    /// Draws one from the system's random numbers.
    pub fn random() -> Result<Self, Error> {
        entropy::random().map(Self)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Each goes one way only, so that none can be reflected to its sender.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kind(u8);

impl Kind {
    pub(crate) const HELLO: Self = Self(0);
    pub(crate) const WELCOME: Self = Self(1);
    pub(crate) const TO_HOST: Self = Self(2);
    pub(crate) const TO_GUEST: Self = Self(3);
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Envelope {
    pub(crate) seat: PeerId,
    pub(crate) kind: Kind,
    pub(crate) host: Incarnation,
    pub(crate) guest: Incarnation,
    pub(crate) sequence: u64,
}

/// A datagram whose tag has not been checked.
pub(crate) struct Sealed<'a> {
    pub(crate) envelope: Envelope,
    signed: &'a [u8],
    tag: &'a [u8; TAG_BYTES],
}

impl<'a> Sealed<'a> {
    pub(crate) fn parse(datagram: &'a [u8], match_id: u32) -> Result<Self, Unread> {
        if Preamble::of(datagram).ok_or(Unread::Malformed)? != Preamble::new(MAGIC, match_id) {
            return Err(Unread::OtherMatch);
        }
        let (signed, tag) = datagram.split_last_chunk().ok_or(Unread::Malformed)?;
        let rest = signed.get(Preamble::BYTES..).ok_or(Unread::Malformed)?;
        let (envelope, _) =
            bincode::serde::decode_from_slice(rest, legacy()).map_err(|_| Unread::Malformed)?;
        Ok(Self { envelope, signed, tag })
    }
}

/// A secret, made ready for one match.
pub(crate) struct Key {
    mac: Hmac<Sha256>,
    preamble: Preamble,
}

impl Key {
    pub(crate) fn new(secret: &Secret, match_id: u32) -> Self {
        let mac = Hmac::new_from_slice(&secret.0).expect("HMAC takes a key of any length");
        Self { mac, preamble: Preamble::new(MAGIC, match_id) }
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.mac.clone().finalize() == other.mac.clone().finalize()
    }

    pub(crate) fn seal(&self, envelope: Envelope, body: &[u8]) -> Vec<u8> {
        let envelope = bincode::serde::encode_to_vec(envelope, legacy()).expect("it is plain data");
        let mut bytes = [&self.preamble.to_bytes()[..], &envelope, body].concat();
        let tag = self.mac.clone().chain_update(&bytes).finalize().into_bytes();
        bytes.extend(&tag[..TAG_BYTES]);
        bytes
    }

    /// The body, if this key sealed it.
    pub(crate) fn open<'a>(&self, sealed: &Sealed<'a>) -> Result<&'a [u8], Unread> {
        let mac = self.mac.clone().chain_update(sealed.signed);
        mac.verify_truncated_left(sealed.tag).map_err(|_| Unread::Damaged)?;
        Ok(&sealed.signed[Preamble::BYTES + ENVELOPE_BYTES..])
    }
}

/// Lets each sequence number through once, unless 128 later ones have overtaken it.
#[derive(Default)]
pub(crate) struct ReplayWindow {
    pub(crate) newest: u64,
    /// Bit n is set if `newest - n` has come.
    seen: u128,
}

impl ReplayWindow {
    pub(crate) fn admit(&mut self, sequence: u64) -> Result<(), Unread> {
        let shift = |bits: u128, by: u64| bits.unbounded_shl(by.try_into().unwrap_or(u32::MAX));
        if sequence > self.newest {
            (self.seen, self.newest) = (shift(self.seen, sequence - self.newest), sequence);
        }
        let unseen = shift(1, self.newest - sequence) & !self.seen;
        self.seen |= unseen;
        if unseen == 0 { Err(Unread::Replayed) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_passes_once_and_only_within_the_window() {
        let mut window = ReplayWindow::default();
        let passes = [200, 200, 73, 73, 72, 201, 199, 73, u64::MAX, 202];
        assert_eq!(
            passes.map(|sequence| window.admit(sequence).is_ok()),
            [true, false, true, false, false, true, true, false, true, false]
        );
    }
}
