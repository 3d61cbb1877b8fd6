//! Version 1 of a match recording. These types are frozen: another layout is another version.

use serde::{Deserialize, Serialize};

pub(super) const VERSION: u16 = 1;

#[derive(Serialize, Deserialize)]
pub(super) enum Record {
    /// It comes first, and once.
    Header { players: u8, frame_time_ns: u64, simulation_version: String },
    /// The state before a frame. It comes before the first frame, after each gap, and now and then.
    State {
        frame: u32,
        hash: [u8; 32],
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// A frame's inputs, by player, and the hash of the state that it left.
    Frame { frame: u32, inputs: Vec<Input>, hash: [u8; 32] },
    /// The match ended with the state before this frame, and the players agreed on it.
    End { frame: u32 },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Input {
    Absent,
    Default,
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}
