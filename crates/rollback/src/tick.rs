//! What a session hands back each time that it is ticked.

use std::time::Duration;

use crate::{Datagram, Digest, Frame, PeerId, Players, Report, Simulation};

/// Each frame of lead stretches the next wait by this share, up to the most that goes unnoticed.
const STRETCH_PER_FRAME: f32 = 0.03;
const MAX_STRETCH: f32 = 0.1;

/// The result of one tick.
#[must_use = "its datagrams must be sent"]
#[non_exhaustive]
pub struct Tick<S: Simulation> {
    /// What the session is doing.
    pub phase: Phase,
    /// To be sent now. Any may be lost, repeated or overtaken.
    pub datagrams: Vec<Datagram>,
    /// The frames that have just become final, in order. None is delivered twice.
    pub settled: Vec<Settled<S>>,
    /// What else has happened.
    pub events: Vec<Event>,
    /// How far this peer runs ahead of the slowest, or of its host's pace. It does more than its share
    /// of rolling back until it slows down: see [`wait`](Self::wait).
    pub frames_ahead: f32,
    /// The first frame that this tick undid, if it rolled back.
    pub rolled_back_to: Option<Frame>,
    /// The outputs of the frames that it undid, in order. Each was
    /// [predicted](crate::Session::predicted) in an earlier tick.
    pub cancelled: Vec<(Frame, S::Output)>,
    /// While it [records](crate::Session::record), the bytes to append to the recording.
    pub recording: Vec<u8>,
    /// The first frame that this tick simulated.
    pub(crate) simulated_from: Frame,
}

impl<S: Simulation> Tick<S> {
    /// One in which nothing has happened yet.
    pub(crate) fn new() -> Self {
        Self {
            phase: Phase::Starting,
            datagrams: Vec::new(),
            settled: Vec::new(),
            events: Vec::new(),
            frames_ahead: 0.0,
            rolled_back_to: None,
            cancelled: Vec::new(),
            recording: Vec::new(),
            simulated_from: Frame::NEVER,
        }
    }

    /// How long to wait for the next tick: one frame's time, or a little more to lose a lead.
    pub fn wait(&self, frame_time: Duration) -> Duration {
        let stretch = (self.frames_ahead * STRETCH_PER_FRAME).clamp(0.0, MAX_STRETCH);
        frame_time.saturating_add(frame_time.mul_f32(stretch))
    }
}

/// A frame that was simulated with every player's final input, and will never be replayed.
#[non_exhaustive]
pub struct Settled<S: Simulation> {
    /// Which one.
    pub frame: Frame,
    /// By player. An absent player's is the default.
    pub inputs: Vec<S::Input>,
    /// Those who were not absent.
    pub present: Players,
    /// What its step returned.
    pub output: S::Output,
    /// Of the state that it left.
    pub hash: Digest,
}

/// What a session is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Waiting for the other players, and comparing settings.
    Starting,
    /// It advanced in this tick.
    Playing,
    /// It could not advance, for want of another's input or checksum.
    Waiting,
    /// Fetching a checkpoint, or replaying from one.
    CatchingUp,
    /// The outcome is known, but others may still need answers. Keep ticking: it ends in
    /// [`Finished`](Self::Finished) or in an error.
    Closing,
    /// The match has ended, and the players agree on it. More ticks serve late spectators.
    Finished(Anchor),
}

/// The end of a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Anchor {
    /// How many frames it had.
    pub frame: Frame,
    /// Of its final state, which holds its result.
    pub checksum: Digest,
}

/// Something to tell the player, or the developer.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Event {
    /// A player is absent from this frame on. It may be this peer.
    Dropped { peer: PeerId, from: Frame },
    /// A player who was absent, maybe since the start, is present from this frame on. It may be this peer.
    Rejoined { peer: PeerId, from: Frame },
    /// This peer loaded a checkpoint. Earlier frames that it had not settled are never delivered.
    CaughtUp { checkpoint: Frame, source: PeerId },
    /// A checkpoint failed its checks, so the next source is tried.
    SnapshotRefused { source: PeerId, cause: String },
    /// These peers' states differ from the majority's, or the host's. If that includes this peer, it
    /// catches up. In a tie, they are those who differ from this peer.
    Desync { frame: Frame, minority: Vec<PeerId> },
    /// Explains a player's desync, once the other side's state has been fetched.
    Report(Box<Report>),
    /// Two different inputs came for one player and frame. The first stands. This is reported
    /// once for each player.
    Equivocation { peer: PeerId, frame: Frame },
    /// A host's simulation failed on this player's input, so the frame was played without it. If it
    /// fails even when the others are idle, the player is absent for a time-out.
    InputRefused { peer: PeerId, frame: Frame, cause: String },
    /// This peer skipped frames to catch up, so its recording lacks them, and will not verify.
    RecordingGap { from: Frame, until: Frame },
}

impl Event {
    /// Who came and who went, if those present change in a frame.
    pub(crate) fn of_presence(
        old: Players,
        new: Players,
        from: Frame,
    ) -> impl Iterator<Item = Self> {
        let gone = (old - new).iter().map(move |peer| Self::Dropped { peer, from });
        gone.chain((new - old).iter().map(move |peer| Self::Rejoined { peer, from }))
    }
}
