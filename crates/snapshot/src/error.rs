/// Why a state was refused, or could not be made. The engine is always left as it was.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// An own state was offered to an engine that did not make it.
    #[error("the state was saved by another engine, or before this one was rebuilt")]
    NotOwn,
    /// The state is over [`MAX_STATE_BYTES`](crate::MAX_STATE_BYTES), or would unpack to more than
    /// [`MAX_UNPACKED_BYTES`](crate::MAX_UNPACKED_BYTES).
    #[error("the state has {bytes} bytes, and the limit is {limit}")]
    TooLarge { bytes: u64, limit: usize },
    /// The bytes are not a saved state.
    #[error("this is not a saved state: {0}")]
    Envelope(String),
    /// It was written by a later version of this library.
    #[error("the state is of format version {0}, which this library cannot read")]
    Version(u32),
    /// The content is not what its digest says.
    #[error("the state is damaged: its digest does not match")]
    Digest,
    /// It was simulated by other physics. [`Engine::migrate_state`](crate::Engine::migrate_state)
    /// can still open it.
    #[error("the state is from {theirs:?}, and this engine is {ours:?}")]
    EngineVersion { theirs: String, ours: String },
    /// It belongs to a world with other meshes or hulls.
    #[error("the state's shape batches are not this world's")]
    Batches,
    /// The world or the game could not be encoded or decoded.
    #[error("the {part} cannot be converted: {cause}")]
    Codec { part: &'static str, cause: String },
    /// A shape's reference leads nowhere, or a shape could not be registered.
    #[error(transparent)]
    Registry(#[from] shape_registry::Error),
    /// The world holds an id or a number that no world may.
    #[error(transparent)]
    Physics(#[from] physics_core::Error),
    /// It was made with other locked settings.
    #[error("the state's settings are not this world's")]
    Settings,
    /// A sealed world's fixed facts differ.
    #[error("{subject} differs from the sealed world's in its {field}")]
    Sealed { subject: String, field: &'static str },
    /// The state, or an open world, holds too much.
    #[error("the state has {count} {what}, and the limit is {limit}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    /// The envelope's frame or hash is not that of the world inside it.
    #[error("the state's world does not match its recorded frame and hash")]
    RuntimeHash,
    /// A Rapier world holds an edit that Rapier has not yet taken in, and does not serialise.
    #[error(
        "{what} was edited after the last step, which bytes cannot hold: edit it before the step, or call `apply_edits`"
    )]
    EditPending { what: &'static str },
    /// It is of a Rapier world before its first step, and this engine started from another.
    #[error("the state is the start of a world that was built differently")]
    OtherStart,
    /// The caller's own check failed.
    #[error("the game refused the state: {0}")]
    Game(String),
    /// The world could not be stepped, as an enabled dynamic body has no mass.
    #[error("the state does not survive a step: {0}")]
    TrialStep(physics_core::Error),
}

impl Error {
    pub(crate) fn codec(part: &'static str, cause: &dyn std::fmt::Display) -> Self {
        Self::Codec { part, cause: cause.to_string() }
    }
}
