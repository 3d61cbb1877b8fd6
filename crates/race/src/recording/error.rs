use physics_core::Frame;

/// Why a recording could not be made, read or verified.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum RecordingError {
    /// The file ends too soon.
    #[error("the recording is cut short: it ends after {bytes} bytes")]
    Truncated { bytes: usize },
    /// The file is not a recording, or its parts disagree.
    #[error("this is not a sound recording: {0}")]
    Malformed(String),
    /// It was written by a later version.
    #[error("the recording is of version {0}, which this library cannot read")]
    Version(u32),
    /// It is past a limit.
    #[error("the recording has {count} {what}, and the limit is {limit}")]
    TooLarge { what: &'static str, count: u64, limit: u64 },
    /// Only the physics that made it can repeat it. Its poses and result can still be read.
    #[error("the recording is not re-verified: it was made by {theirs:?}, and this is {ours:?}")]
    OtherEngine { theirs: String, ours: String },
    /// It is not of the race that it was checked against.
    #[error("the recording is of another race: its {0} differs")]
    OtherRace(&'static str),
    /// Its inputs do not give its hashes.
    #[error("the recording is not what its inputs give: the hash first differs at frame {frame}")]
    Diverged { frame: Frame },
    /// Its inputs give its hashes, but not what it says of the race.
    #[error("the recording is not what its inputs give: its {0} differs")]
    Misreported(&'static str),
    /// A session's settled inputs are not those of the frame that the recorder has reached.
    #[error(
        "the recording has reached frame {next}, and these inputs are of frame {given}: a peer that catches up skips frames"
    )]
    Gap { next: Frame, given: Frame },
    /// A match's recording could not be played, as this says.
    #[error("{0}")]
    Match(String),
    /// The race refused something.
    #[error(transparent)]
    Race(#[from] crate::error::Error),
}

pub(super) fn at_most(
    what: &'static str,
    count: usize,
    limit: usize,
) -> Result<(), RecordingError> {
    let [count, limit] = [count as u64, limit as u64];
    (count <= limit).then_some(()).ok_or(RecordingError::TooLarge { what, count, limit })
}
