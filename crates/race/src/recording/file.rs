//! A recording as CBOR. `docs/formats.md` describes it.

use physics_core::frozen::{Frozen, Header, Mismatch};
use physics_core::{Frame, erased};
use track_collision::parsing;

use super::assets::Assets;
use super::error::at_most;
use super::texts::{MAX_TEXT_BYTES, ShortTexts};
use super::{
    MAX_RECORDED_FRAMES, MAX_RECORDING_BYTES, Mark, MarkKind, RECORDING_VERSION, Recording,
    RecordingError, Sample, v1, v2,
};
use crate::input::InputEvent;
use crate::limits::MAX_CARS;
use crate::setup::Terms;
use crate::state::RoundEnd;
use crate::view::Standing;

const MAGIC: &str = "backtrack-recording";
/// How we start a file: a map of six fields, and the first of them.
const OPENING: &[u8] = b"\xa6\x66format\x73backtrack-recording";
const MAX_ENGINE_VERSION_BYTES: usize = 128;
/// Far more than a race has parts and entities to break.
const MAX_BREAKS: usize = 10_000;
/// A parser's complaint may quote the file.
const MAX_CAUSE_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct File {
    pub(super) format: String,
    pub(super) version: u32,
    pub(super) engine_version: String,
    pub(super) terms: Terms,
    pub(super) assets: Assets,
    pub(super) race: Body,
}

/// What happened.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Body {
    pub(super) first_frame: Frame,
    /// In order of frame and slot.
    pub(super) inputs: Vec<Press>,
    /// Of the first frame, and of each after it with the inputs that led to it.
    pub(super) hashes: Vec<u8>,
    /// The last frame's exact hash.
    pub(super) last_hash: [u8; 32],
    pub(super) samples: Vec<Sample>,
    pub(super) marks: Vec<Mark>,
    pub(super) end: Option<RoundEnd>,
    pub(super) standings: Vec<Standing>,
}

/// An input that is not empty, for the step from this frame to the next.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Press {
    pub(super) frame: Frame,
    pub(super) slot: u8,
    pub(super) events: Vec<InputEvent>,
}

impl Body {
    pub(super) const HASH_BYTES: usize = 8;

    pub(super) fn hashes(&self) -> &[[u8; Self::HASH_BYTES]] {
        self.hashes.as_chunks().0
    }
}

impl Recording {
    pub(super) fn new(terms: Terms, assets: Assets, race: Body) -> Self {
        let engine_version = snapshot::engine_version();
        Self(File {
            format: MAGIC.into(),
            version: RECORDING_VERSION,
            engine_version,
            terms,
            assets,
            race,
        })
    }

    /// The form to store or send. One that was read keeps its version.
    pub fn to_bytes(&self) -> Result<Vec<u8>, RecordingError> {
        let _span = tracing::debug_span!("write_recording").entered();
        at_most("bytes in its match's id", self.0.terms.match_id.len(), MAX_TEXT_BYTES)?;
        let bytes = match self.0.version {
            1 => serde_cbor::to_vec(&v1::File::freeze(&self.0)),
            _ => serde_cbor::to_vec(&v2::File::freeze(&self.0)),
        };
        let bytes = bytes.expect("a recording is plain data");
        at_most("bytes", bytes.len(), MAX_RECORDING_BYTES).map(|()| bytes)
    }

    /// Reads a recording of any revision of the physics. Nothing is simulated, so believe none of
    /// it before it is [verified](Self::verify).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecordingError> {
        let _span = tracing::debug_span!("read_recording", bytes = bytes.len()).entered();
        at_most("bytes", bytes.len(), MAX_RECORDING_BYTES)?;
        let is_ours = bytes.starts_with(OPENING) || OPENING.starts_with(bytes);
        let refuse = |cause: serde_cbor::Error| match cause.is_eof() && is_ours {
            true => RecordingError::Truncated { bytes: bytes.len() },
            false => RecordingError::Malformed(
                cause.to_string().escape_debug().take(MAX_CAUSE_CHARS).collect(),
            ),
        };
        let parser = || serde_cbor::Deserializer::from_slice(bytes);
        let mut whole = parser();
        let ShortTexts = erased::deserialize(&mut whole).map_err(refuse)?;
        whole.end().map_err(refuse)?;
        let header: Header = erased::deserialize(&mut parser()).map_err(refuse)?;
        let version =
            header.check(MAGIC, RECORDING_VERSION).map_err(|mismatch| match mismatch {
                Mismatch::Format(cause) => RecordingError::Malformed(cause),
                Mismatch::Version(version) => RecordingError::Version(version),
            })?;
        let source = &mut parser();
        let file = match version {
            1 => parsing::read_ours(source, bytes.len()).map(v1::File::thaw),
            _ => parsing::read_ours(source, bytes.len()).map(v2::File::thaw),
        };
        let recording = Self(file.map_err(refuse)?);
        recording.check().map(|()| recording)
    }

    /// So that a viewer may index by whatever it reads.
    fn check(&self) -> Result<(), RecordingError> {
        let File { engine_version, terms, assets, race, .. } = &self.0;
        at_most("frames", race.hashes().len().saturating_sub(1), MAX_RECORDED_FRAMES as usize)?;
        let (cars, frames) = (terms.cars.len(), self.frames());
        at_most(
            "marks",
            race.marks.len(),
            cars.saturating_mul(race.hashes().len()).saturating_add(MAX_BREAKS),
        )?;
        at_most("bytes in its engine's version", engine_version.len(), MAX_ENGINE_VERSION_BYTES)?;
        let sampled = race.samples.iter().map(|sample| sample.frame);
        let rules = [
            ("cars", (1..=MAX_CARS).contains(&cars) && assets.car_count() == cars),
            (
                "hashes",
                !race.hashes.is_empty() && race.hashes.len().is_multiple_of(Body::HASH_BYTES),
            ),
            (
                "inputs",
                race.inputs.is_sorted_by(|a, b| (a.frame, a.slot) < (b.frame, b.slot))
                    && race.inputs.iter().all(|press| {
                        usize::from(press.slot) < cars
                            && !press.events.is_empty()
                            && (*frames.start()..*frames.end()).contains(&press.frame)
                    }),
            ),
            (
                "samples",
                sampled.clone().is_sorted_by(|a, b| a < b)
                    && [sampled.clone().next(), sampled.clone().next_back()]
                        == [*frames.start(), *frames.end()].map(Some)
                    && race.samples.iter().all(|sample| sample.cars.len() == cars),
            ),
            (
                "marks",
                race.marks.is_sorted_by_key(|mark| mark.frame)
                    && race.marks.iter().all(|mark| match mark.kind {
                        MarkKind::Hit { slot, .. } | MarkKind::PartBroke { slot, .. } => {
                            slot < cars
                        }
                        MarkKind::EntityBroke { .. } => true,
                    }),
            ),
            (
                "standings",
                race.standings.len() == cars
                    && race.standings.iter().all(|standing| standing.slot < cars),
            ),
        ];
        let broken = rules.into_iter().find(|(_, holds)| !holds);
        broken.map_or(Ok(()), |(part, _)| {
            Err(RecordingError::Malformed(format!("its {part} do not fit the rest of it")))
        })
    }
}
