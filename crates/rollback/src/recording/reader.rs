//! Opens a recording, and plays it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::RecordingError;
use super::framing::{self, Unframed};
use super::v1::{Input, Record};
use crate::input::{self, Packed, present_in, unpack_row};
use crate::{Anchor, Digest, Error, Frame, MAX_PLAYERS, Players, Simulation};

/// How a recording ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordingEnd {
    /// With the agreed end of its match.
    Finished(Anchor),
    /// Before that: its writer was killed, gave up, or is still writing. All its frames are whole.
    CutShort {
        /// Those of a last record that was only partly written.
        lost_bytes: usize,
    },
}

/// A match as a [host](crate::Host::record), a [player](crate::Session::record) or a spectator
/// recorded it. It borrows the file's bytes, and decodes only what is played.
#[derive(Debug, Clone)]
pub struct MatchRecording<'a> {
    players: u8,
    frame_time: Duration,
    simulation_version: String,
    /// The records, by frame.
    states: BTreeMap<Frame, &'a [u8]>,
    steps: BTreeMap<Frame, &'a [u8]>,
    /// The frame and the hash of the last state.
    reached: Option<(Frame, Digest)>,
    end: RecordingEnd,
}

impl<'a> MatchRecording<'a> {
    /// Checks every record. A file that was cut short opens up to its last whole frame, and
    /// [`end`](Self::end) says so.
    pub fn open(bytes: &'a [u8]) -> Result<Self, RecordingError> {
        let mut rest = framing::read_preamble(bytes)?;
        let mut recording: Option<Self> = None;
        loop {
            let reached = recording.as_ref().and_then(|recording| recording.reached);
            let frame = reached.map_or(Frame(0), |(frame, _)| frame);
            let damaged = RecordingError::Damaged { at: bytes.len() - rest.len(), frame };
            let record = match framing::take(&mut rest) {
                Ok(record) => record,
                Err(Unframed::CutShort) => break,
                Err(Unframed::Damaged) => return Err(damaged),
            };
            match (&mut recording, framing::decode(record)) {
                (None, Some(header)) => recording = Some(Self::with_header(header).ok_or(damaged)?),
                (Some(recording), Some(read)) => recording.add(read, record, damaged)?,
                (_, None) => return Err(damaged),
            }
        }
        let mut recording =
            recording.filter(|read| read.reached.is_some()).ok_or(RecordingError::Empty)?;
        if let RecordingEnd::CutShort { lost_bytes } = &mut recording.end {
            *lost_bytes = rest.len();
        }
        Ok(recording)
    }

    fn with_header(record: Record) -> Option<Self> {
        let Record::Header { players, frame_time_ns, simulation_version } = record else {
            return None;
        };
        (2..=MAX_PLAYERS).contains(&players).then(|| Self {
            players,
            frame_time: Duration::from_nanos(frame_time_ns),
            simulation_version,
            states: BTreeMap::new(),
            steps: BTreeMap::new(),
            reached: None,
            end: RecordingEnd::CutShort { lost_bytes: 0 },
        })
    }

    /// Adds a record, or gives `damaged` if it cannot come next.
    fn add(
        &mut self,
        read: Record,
        record: &'a [u8],
        damaged: RecordingError,
    ) -> Result<(), RecordingError> {
        match (read, self.reached) {
            _ if matches!(self.end, RecordingEnd::Finished(_)) => return Err(damaged),
            (Record::State { frame, hash, .. }, reached)
                if reached.is_none_or(|(next, _)| next.0 <= frame) =>
            {
                self.states.insert(Frame(frame), record);
                self.reached = Some((Frame(frame), Digest(hash)));
            }
            (Record::Frame { frame, .. } | Record::End { frame }, Some((from, _)))
                if from.0 < frame =>
            {
                return Err(RecordingError::Gap { from, until: Frame(frame) });
            }
            (Record::Frame { frame, inputs, hash }, Some((next, _)))
                if next.0 == frame && inputs.len() == self.players.into() =>
            {
                self.steps.insert(next, record);
                self.reached = Some((next + 1, Digest(hash)));
            }
            (Record::End { frame }, Some((next, checksum))) if next.0 == frame => {
                self.end = RecordingEnd::Finished(Anchor { frame: next, checksum });
            }
            _ => return Err(damaged),
        }
        Ok(())
    }

    /// How many seats the match had. Its simulation gets as many inputs in each step.
    pub fn players(&self) -> u8 {
        self.players
    }

    /// The time that a frame stands for.
    pub fn frame_time(&self) -> Duration {
        self.frame_time
    }

    /// The [`version`](Simulation::version) of the simulation that was recorded.
    pub fn simulation_version(&self) -> &str {
        &self.simulation_version
    }

    /// From its first frame up to the one after its last. Both ends can be [sought](Self::seek).
    pub fn frames(&self) -> Range<Frame> {
        let first = self.states.keys().next().copied().unwrap_or_default();
        first..self.reached.map_or(first, |(end, _)| end)
    }

    /// Whether it holds the end of its match.
    pub fn end(&self) -> RecordingEnd {
        self.end
    }

    /// A frame's inputs, by player, and who was present. `I` is the simulation's input.
    pub fn inputs<I: Default + DeserializeOwned>(
        &self,
        frame: Frame,
    ) -> Result<(Vec<I>, Players), RecordingError> {
        let (row, _) = self.row(frame)?;
        Ok((unpack_row(&row).map_err(unplayable(frame))?, present_in(&row)))
    }

    /// Puts a simulation in the state before a frame, from the nearest state that is held.
    pub fn seek<S: Simulation>(
        &self,
        simulation: &mut S,
        frame: Frame,
    ) -> Result<(), RecordingError> {
        let nearest =
            self.states.range(..=frame).next_back().filter(|_| frame <= self.frames().end);
        let (&from, record) = nearest.ok_or_else(|| self.lacking(frame))?;
        self.load(simulation, from, record)?;
        from.until(frame).try_for_each(|frame| self.step(simulation, frame).map(drop))
    }

    /// Plays one frame on a simulation that is in the state before it, and checks what that leaves.
    pub fn step<S: Simulation>(
        &self,
        simulation: &mut S,
        frame: Frame,
    ) -> Result<S::Output, RecordingError> {
        let (row, recorded) = self.row(frame)?;
        let output = input::step(simulation, &row).map_err(unplayable(frame))?;
        let is_same = hash_of(simulation, frame)? == recorded;
        if is_same { Ok(output) } else { Err(RecordingError::Differs { frame }) }
    }

    /// Plays it all, and checks each frame and each state that it holds. The error is of the first
    /// that differs or is missing. On success the simulation is in the last state.
    pub fn verify<S: Simulation>(&self, simulation: &mut S) -> Result<(), RecordingError> {
        let Range { start, end } = self.frames();
        self.seek(simulation, start)?;
        for frame in start.until(end) {
            self.step(simulation, frame)?;
            if let (next, Some(record)) = (frame + 1, self.states.get(&(frame + 1))) {
                let played = hash_of(simulation, next)?;
                if self.load(simulation, next, record)? != played {
                    return Err(RecordingError::WrongState { frame: next });
                }
            }
        }
        Ok(())
    }

    /// Loads a state's record, and returns its hash.
    fn load<S: Simulation>(
        &self,
        simulation: &mut S,
        frame: Frame,
        record: &[u8],
    ) -> Result<Digest, RecordingError> {
        let (recorded, ours) = (&self.simulation_version, simulation.version());
        if *recorded != ours {
            return Err(RecordingError::OtherVersion { recorded: recorded.clone(), ours });
        }
        let Some(Record::State { hash, bytes, .. }) = framing::decode(record) else {
            return Err(self.lacking(frame));
        };
        simulation.decode(&bytes).map_err(Error::simulation).map_err(unplayable(frame))?;
        let is_right = hash_of(simulation, frame)? == Digest(hash);
        if is_right { Ok(Digest(hash)) } else { Err(RecordingError::WrongState { frame }) }
    }

    /// A frame's inputs, and the hash that they led to.
    fn row(&self, frame: Frame) -> Result<(Vec<Packed>, Digest), RecordingError> {
        let record = self.steps.get(&frame).and_then(|record| framing::decode(record));
        let Some(Record::Frame { inputs, hash, .. }) = record else {
            return Err(self.lacking(frame));
        };
        let row = inputs.into_iter().map(|input| match input {
            Input::Absent => Packed::Absent,
            Input::Default => Packed::Idle,
            Input::Bytes(bytes) => Packed::Bytes(bytes),
        });
        Ok((row.collect(), Digest(hash)))
    }

    /// Says why it does not have a frame.
    fn lacking(&self, frame: Frame) -> RecordingError {
        let Range { start: first, end } = self.frames();
        match self.states.range(frame + 1..).next() {
            Some((&until, _)) if frame >= first => {
                let before = self.steps.range(..frame).next_back();
                RecordingError::Gap { from: before.map_or(first, |(&last, _)| last + 1), until }
            }
            _ => RecordingError::Outside { frame, first, end },
        }
    }
}

fn hash_of<S: Simulation>(simulation: &S, frame: Frame) -> Result<Digest, RecordingError> {
    simulation.hash(&simulation.save()).map_err(Error::simulation).map_err(unplayable(frame))
}

fn unplayable(frame: Frame) -> impl Fn(Error) -> RecordingError {
    move |cause| RecordingError::Unplayable { frame, cause }
}
