//! What peers must have in common.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Digest, Error, MAX_PLAYERS, PeerId};

/// With the rest of the terms, it must fit in a datagram.
const MAX_VERSION_BYTES: u128 = 256;

/// How a match is played. Every peer, and every spectator, must have the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// From 2 to 8.
    pub players: u8,
    /// An input applies this many frames after it is taken: 0 to 6, by default 2. A delay of 6 with
    /// a window of 2 suits slow devices.
    pub input_delay: u32,
    /// How many frames may be predicted: 0 to 60, by default 8. With 0 it is plain lockstep.
    pub rollback_window: u32,
    /// States are compared at each multiple of this: 1 to 600, by default 120.
    pub checksum_interval: u32,
    /// The match ends after this many frames, if the simulation has not ended it. By default never.
    pub frames: Option<u32>,
    /// A player who is silent for this long is dropped: 0.1 s to a minute, by default 2 s.
    pub timeout: Duration,
    /// A peer that cannot start, play on or catch up for this long gives up. At least twice the
    /// time-out, and by default 30 s.
    pub patience: Duration,
    /// By default only a majority plays on when the network splits, so there is one history. Of two
    /// equal halves, that is the one with the lowest id.
    ///
    /// Without it, whoever is left plays on, and frames settle sooner. A split then gives each side
    /// its own history, and the last frames that a dropped player settled may not count.
    pub needs_majority: bool,
    /// Datagrams with another are ignored. Change it for each match between the same addresses.
    pub match_id: u32,
}

impl Settings {
    /// The defaults, for this many players.
    pub fn new(players: u8) -> Self {
        Self {
            players,
            input_delay: 2,
            rollback_window: 8,
            checksum_interval: 120,
            frames: None,
            timeout: Duration::from_secs(2),
            patience: Duration::from_secs(30),
            needs_majority: true,
            match_id: 0,
        }
    }

    /// Sets [`frames`](Self::frames).
    pub fn with_frames(self, frames: u32) -> Self {
        Self { frames: Some(frames), ..self }
    }
}

/// All that is compared before frame 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) settings: Settings,
    version: String,
    start: Digest,
}

impl Terms {
    pub(crate) fn new(settings: Settings, version: String, start: Digest) -> Result<Self, Error> {
        let timeout_ms = settings.timeout.as_millis();
        within("players", settings.players, 2..=MAX_PLAYERS.into())?;
        within("input_delay", settings.input_delay, 0..=6)?;
        within("rollback_window", settings.rollback_window, 0..=60)?;
        within("checksum_interval", settings.checksum_interval, 1..=600)?;
        within("timeout, in milliseconds,", timeout_ms, 100..=60_000)?;
        let patience_ms = settings.patience.as_millis();
        within("patience, in milliseconds,", patience_ms, 2 * timeout_ms..=86_400_000)?;
        within("the version's length", version.len() as u64, 0..=MAX_VERSION_BYTES)?;
        Ok(Self { settings, version, start })
    }

    /// Names the first difference.
    pub(crate) fn compare(&self, peer: PeerId, other: &Self) -> Result<(), Error> {
        let differs = self.fields().into_iter().zip(other.fields()).find(|(a, b)| a != b);
        differs.map_or(Ok(()), |((what, ours), (_, theirs))| {
            Err(Error::Mismatch { peer, what, ours, theirs })
        })
    }

    fn fields(&self) -> [(&'static str, String); 10] {
        let Self { settings, version, start } = self;
        let fields: [(_, &dyn Debug); 10] = [
            ("version", version),
            ("players", &settings.players),
            ("input_delay", &settings.input_delay),
            ("rollback_window", &settings.rollback_window),
            ("checksum_interval", &settings.checksum_interval),
            ("frames", &settings.frames),
            ("timeout", &settings.timeout),
            ("patience", &settings.patience),
            ("needs_majority", &settings.needs_majority),
            ("starting state", start),
        ];
        fields.map(|(name, value)| (name, format!("{value:?}")))
    }
}

pub(crate) fn within(
    name: &'static str,
    value: impl Into<u128>,
    range: RangeInclusive<u128>,
) -> Result<(), Error> {
    let value = value.into();
    if range.contains(&value) { Ok(()) } else { Err(Error::OutOfRange { name, value, range }) }
}
