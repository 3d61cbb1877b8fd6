//! Tells a process from the one that had its place before a restart.

use serde::{Deserialize, Serialize};

use crate::{Error, Settings, entropy};

/// A nonce. It has one size on the wire, so that its value has no effect on what fits a datagram.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Incarnation([u8; 4]);

impl Incarnation {
    pub(crate) fn new(settings: &Settings) -> Result<Self, Error> {
        settings.nonce.map_or_else(entropy::random, |nonce| Ok(nonce.to_le_bytes())).map(Self)
    }
}
