//! Recordings of any simulation: settled inputs and hashes, with a state now and then to seek from.

mod framing;
mod reader;
mod recorder;
mod v1;

pub use reader::{MatchRecording, RecordingEnd};
pub(crate) use recorder::Recorder;

use crate::{Error, Frame};
use v1::VERSION;

/// Why a recording cannot be opened, or played.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum RecordingError {
    /// The bytes are something else.
    #[error("it is not a match recording")]
    NotARecording,
    /// A later release wrote it.
    #[error("the recording has format version {0}, and this build reads version {VERSION}")]
    UnknownVersion(u16),
    /// It stops before the state that it would start from.
    #[error("the recording stops before its first state")]
    Empty,
    /// Bytes have changed, and not only at the end.
    #[error("the recording is damaged at byte {at}, where {frame} should be")]
    Damaged { at: usize, frame: Frame },
    /// Frames were cut out, or skipped by a peer that was catching up.
    #[error("the recording lacks the frames from {} up to {}", from.0, until.0)]
    Gap { from: Frame, until: Frame },
    /// A frame was asked for that is before its start, or after its end.
    #[error("{frame} is outside the recording, which runs from {} up to {}", first.0, end.0)]
    Outside { frame: Frame, first: Frame, end: Frame },
    /// The simulation has another [`version`](crate::Simulation::version).
    #[error("the recording is of version {recorded:?}, and the simulation of {ours:?}")]
    OtherVersion { recorded: String, ours: String },
    /// A step left another state than the recorded one.
    #[error("{frame} is the first whose step differs from the recording")]
    Differs { frame: Frame },
    /// A state that it holds is not the one that its hashes say.
    #[error("the recording's state of {frame} is not the one that was played")]
    WrongState { frame: Frame },
    /// The simulation failed on a state or on inputs, or those are of another type.
    #[error("{frame} cannot be played: {cause}")]
    Unplayable { frame: Frame, cause: Error },
}
