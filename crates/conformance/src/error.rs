use std::path::PathBuf;

/// Why a scene could not be run or checked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// No scene has this name.
    #[error("there is no scene named {name:?}: choose from {known}")]
    UnknownScene { name: String, known: String },
    /// Blessing would hide a change of physics from peers.
    #[error(
        "{scene} moved at frame {frame}, but PHYSICS_REVISION is still {revision}: raise it, then bless"
    )]
    RevisionNotRaised { scene: &'static str, frame: u32, revision: u32 },
    /// A golden could not be read or written.
    #[error("{}: {cause}", path.display())]
    GoldenFile { path: PathBuf, cause: String },
    /// A fleet's file, or one of its cars, was refused.
    #[error("{}: {cause}", path.display())]
    Fleet { path: PathBuf, cause: String },
    /// A car was refused.
    #[error(transparent)]
    Car(#[from] race::CarError),
    /// The baseline could not be encoded.
    #[error(transparent)]
    Encode(#[from] bincode::error::EncodeError),
    /// The baseline could not be decoded.
    #[error(transparent)]
    Decode(#[from] bincode::error::DecodeError),
    /// Another process failed.
    #[error("the other process failed: {0}")]
    Elsewhere(String),
    /// A peer's session ended in an error.
    #[error("{peer}: {cause}")]
    Peer { peer: rollback::PeerId, cause: rollback::Error },
    /// A session could not be made.
    #[error(transparent)]
    Rollback(#[from] rollback::Error),
    /// A socket failed.
    #[error(transparent)]
    Socket(#[from] std::io::Error),
    /// A state could not be saved or loaded.
    #[error(transparent)]
    Snapshot(#[from] snapshot::Error),
    /// A recording could not be made or read.
    #[error(transparent)]
    Recording(#[from] race::RecordingError),
    /// The race refused something.
    #[error(transparent)]
    Race(#[from] race::Error),
    /// The track could not be built.
    #[error(transparent)]
    Track(#[from] track_collision::Error),
    /// The world refused something.
    #[error(transparent)]
    Physics(#[from] physics_core::Error),
}
