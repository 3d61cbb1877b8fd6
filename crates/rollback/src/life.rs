//! Tells a player's process from the one that it had before a restart.

use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};

/// Only ever compared, and of one size on the wire, so its value has no effect on a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Life([u8; 4]);

impl Life {
    pub(crate) fn numbered(number: u32) -> Self {
        Self(number.to_le_bytes())
    }

    /// Not from a generator that the game may have seeded, which would repeat after a restart.
    #[allow(clippy::disallowed_types, reason = "it must vary by run, and reaches no frame")]
    pub(crate) fn random() -> Self {
        Self::numbered(std::hash::RandomState::new().hash_one(()) as u32)
    }
}
