use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{Frame, MAX_INPUT_BYTES, PeerId, Report, SimulationError};

/// Why a session could not start, or cannot go on.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A setting or an id is outside its range.
    #[error("{name} is {value}, and must be from {} to {}", range.start(), range.end())]
    OutOfRange { name: &'static str, value: u128, range: RangeInclusive<u128> },
    /// An id stands for a machine, but is not that of its lowest player.
    #[error("{0} is not the lowest player of a machine: see `Settings::machines`")]
    NotAMachine(PeerId),
    /// A session was asked to act for a player on another machine.
    #[error("{0} does not play on this machine")]
    NotLocal(PeerId),
    /// The system gives no random numbers.
    #[error("there is no source of random numbers: {0}")]
    NoEntropy(String),
    /// A relay was asked for what only a simulation has.
    #[error("a relay does not simulate, so it cannot record")]
    RelayCannotRecord,
    /// A peer has another setting, version or starting state.
    #[error("{peer} differs in its {what}: ours is {ours}, and theirs {theirs}")]
    Mismatch { peer: PeerId, what: &'static str, ours: String, theirs: String },
    /// The match never started.
    #[error("the match could not start: there was no answer from {}", list(peers))]
    NoAnswer { peers: Vec<PeerId> },
    /// This session came to a match that was already over. A new one needs new sessions all round.
    #[error("the match of {peer} had ended before this player took part")]
    MatchOver { peer: PeerId },
    /// Two groups each started the match, and this peer's gives way. A new session joins the other.
    #[error("{peer} is in another match with this id, which started apart from ours")]
    Rival { peer: PeerId },
    /// Too few players could be reached to play on.
    #[error("play stopped at {frame}, with no word from {}", list(silent))]
    CutOff { frame: Frame, silent: Vec<PeerId> },
    /// Peers disagree, and no strict majority says who is right. The match is void.
    #[error("the states of {frame} differ, and none has a majority")]
    Tied { frame: Frame },
    /// This peer goes wrong again after each catch-up.
    #[error("our state keeps differing from the agreed one, last at {frame}")]
    PersistentDesync { frame: Frame },
    /// No checkpoint, or no more frames, could be had from the players.
    #[error("no player could be followed from {frame}")]
    NoSource { frame: Frame },
    /// Each player that offered the checkpoint sent one that failed its checks.
    #[error("every copy of the checkpoint was refused, and the last, from {peer}, because {cause}")]
    BadSnapshot { peer: PeerId, cause: String },
    /// The state is too large to send.
    #[error("the checkpoint has {bytes} bytes, and the limit is {limit}")]
    SnapshotTooLarge { bytes: u64, limit: usize },
    /// An input is too large to send.
    #[error("an input has {0} bytes, and the limit is {MAX_INPUT_BYTES}")]
    InputTooLarge(usize),
    /// An input's serde form cannot be written, or read back.
    #[error("an input cannot be converted: {0}")]
    InputCodec(String),
    /// A [`SyncTest`](crate::SyncTest) replayed a frame, and got another state.
    #[error("a replay gave another state: {0}")]
    NotRepeatable(Box<Report>),
    /// The simulation failed.
    #[error("the simulation failed: {0}")]
    Simulation(Arc<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn simulation(cause: SimulationError) -> Self {
        Self::Simulation(cause.into())
    }
}

fn list(peers: &[PeerId]) -> String {
    let names: Vec<_> = peers.iter().map(PeerId::to_string).collect();
    if names.is_empty() { "enough players".into() } else { names.join(", ") }
}
