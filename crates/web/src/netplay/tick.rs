//! What a session hands back.

use std::time::Duration;

use rollback::{Frame, PeerId, Session, Simulation};
use serde::Serialize;
use serde_bytes::ByteBuf;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, write};

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** Players are numbered from 0. A host is `HOST`. */
export type PeerId = number;
/** Counts steps from 0. */
export type Frame = number;
"#;

/// A simulation whose inputs and outputs JavaScript can give and take.
pub(super) trait Playable: Simulation {
    fn read_input(input: JsValue) -> Result<Self::Input>;
    fn write_input(input: &Self::Input) -> Result<JsValue>;
    fn write_output(output: &Self::Output) -> Result<JsValue>;
}

/// A value that is JavaScript's already.
#[derive(Serialize)]
struct Written(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

/// The result of one tick.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct Tick<Input, Output> {
    phase: Phase,
    /// To be sent now. Any may be lost, repeated or overtaken.
    datagrams: Vec<Datagram>,
    /// How long to wait for the next tick: a frame's time, or a little more to lose a lead.
    wait_ms: f64,
    /// The frames that have just become final, in order. Take scores and results from these.
    settled: Vec<Settled<Input, Output>>,
    /// The frames that this tick simulated, settled or not. Each stands unless a later tick cancels it.
    predicted: Vec<Dated<Output>>,
    /// Those that this tick undid.
    cancelled: Vec<Dated<Output>>,
    /// The first of those.
    rolled_back_to: Option<Frame>,
    events: Vec<SessionEvent>,
    /// While it records, the bytes to append to the recording.
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    recording: ByteBuf,
    /// The end that the players agree on, once the phase is `"finished"`.
    anchor: Option<Anchor>,
}

/// What a session is doing. Keep ticking through `"closing"`, as others may still need answers.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Starting,
    Playing,
    Waiting,
    CatchingUp,
    Closing,
    Finished,
}

/// At most 1,200 bytes, for one peer.
#[derive(Serialize, Tsify)]
pub(super) struct Datagram {
    to: PeerId,
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    bytes: ByteBuf,
}

/// A frame that was simulated with every player's final input, and will never be replayed.
#[derive(Serialize, Tsify)]
struct Settled<Input, Output> {
    frame: Frame,
    /// By player. An absent player's is empty.
    inputs: Vec<Input>,
    present: Vec<PeerId>,
    output: Output,
    /// Of the state that it left.
    hash: String,
}

/// What one frame's step gave out.
#[derive(Serialize, Tsify)]
struct Dated<Output> {
    frame: Frame,
    output: Output,
}

/// The end of a match.
#[derive(Serialize, Tsify)]
struct Anchor {
    /// How many frames it had.
    frame: Frame,
    /// Of its final state.
    hash: String,
}

/// Something to tell the player, or the developer. A `"report"` explains a desync by frame and field.
#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum SessionEvent {
    Dropped { peer: PeerId, from: Frame },
    Rejoined { peer: PeerId, from: Frame },
    CaughtUp { checkpoint: Frame, source: PeerId },
    SnapshotRefused { source: PeerId, cause: String },
    Desync { frame: Frame, minority: Vec<PeerId> },
    Report { text: String },
    Equivocation { peer: PeerId, frame: Frame },
    RecordingGap { from: Frame, until: Frame },
}

/// Counts since a session began.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// How often a wrong prediction was corrected.
    rollbacks: u64,
    replayed_frames: u64,
    deepest_rollback: u32,
    /// Ticks in which play could not advance.
    waits: u64,
    desyncs: u64,
    /// This player's inputs that missed a host's deadline.
    late_inputs: u64,
    bytes_sent: u64,
    bytes_received: u64,
}

pub(super) fn write_tick<S: Playable>(
    session: &Session<S>,
    tick: rollback::Tick<S>,
    frame_time: Duration,
) -> Result<JsValue> {
    let dated = |frame, output| Ok(Dated { frame, output: Written(S::write_output(output)?) });
    let settled = tick.settled.iter().map(|settled| {
        Ok(Settled {
            frame: settled.frame,
            inputs: settled
                .inputs
                .iter()
                .map(|input| S::write_input(input).map(Written))
                .collect::<Result<_>>()?,
            present: settled.present.iter().collect(),
            output: Written(S::write_output(&settled.output)?),
            hash: settled.hash.to_string(),
        })
    });
    let (phase, anchor) = match tick.phase {
        rollback::Phase::Starting => (Phase::Starting, None),
        rollback::Phase::Playing => (Phase::Playing, None),
        rollback::Phase::CatchingUp => (Phase::CatchingUp, None),
        rollback::Phase::Closing => (Phase::Closing, None),
        rollback::Phase::Finished(end) => {
            (Phase::Finished, Some(Anchor { frame: end.frame, hash: end.checksum.to_string() }))
        }
        _ => (Phase::Waiting, None),
    };
    write(&Tick {
        phase,
        anchor,
        wait_ms: tick.wait(frame_time).as_secs_f64() * 1e3,
        settled: settled.collect::<Result<_>>()?,
        predicted: session
            .predicted(&tick)
            .map(|(frame, output)| dated(frame, output))
            .collect::<Result<_>>()?,
        cancelled: tick
            .cancelled
            .iter()
            .map(|(frame, output)| dated(*frame, output))
            .collect::<Result<_>>()?,
        rolled_back_to: tick.rolled_back_to,
        datagrams: tick.datagrams.into_iter().map(Datagram::of).collect(),
        events: tick.events.into_iter().filter_map(SessionEvent::of).collect(),
        recording: tick.recording.into(),
    })
}

impl Datagram {
    pub(super) fn of(rollback::Datagram { to, bytes }: rollback::Datagram) -> Self {
        Self { to, bytes: bytes.into() }
    }
}

impl SessionEvent {
    fn of(event: rollback::Event) -> Option<Self> {
        use rollback::Event;
        Some(match event {
            Event::Dropped { peer, from } => Self::Dropped { peer, from },
            Event::Rejoined { peer, from } => Self::Rejoined { peer, from },
            Event::CaughtUp { checkpoint, source } => Self::CaughtUp { checkpoint, source },
            Event::SnapshotRefused { source, cause } => Self::SnapshotRefused { source, cause },
            Event::Desync { frame, minority } => Self::Desync { frame, minority },
            Event::Report(report) => Self::Report { text: report.to_string() },
            Event::Equivocation { peer, frame } => Self::Equivocation { peer, frame },
            Event::RecordingGap { from, until } => Self::RecordingGap { from, until },
            // Only a host has any other.
            _ => return None,
        })
    }
}

impl Stats {
    pub(super) fn of(stats: rollback::Stats) -> Self {
        let rollback::Stats {
            rollbacks,
            replayed_frames,
            deepest_rollback,
            waits,
            desyncs,
            late_inputs,
            bytes_sent,
            bytes_received,
            ..
        } = stats;
        Self {
            rollbacks,
            replayed_frames,
            deepest_rollback,
            waits,
            desyncs,
            late_inputs,
            bytes_sent,
            bytes_received,
        }
    }
}
