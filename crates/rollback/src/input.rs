//! Inputs as bytes, and the log of every player's.
//!
//! A peer's own inputs make the same trip through bytes as the others', so all simulate with equal
//! values. Bytes are also what is compared, since `0.0 == -0.0`.

use std::collections::VecDeque;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::roster::{Roster, Seat};
use crate::{Error, Frame, MAX_PLAYERS, PeerId, Players, Simulation, codec};

/// The most that one input may take, so that eight fit in a datagram.
pub const MAX_INPUT_BYTES: usize = 128;

/// What one seat gives in one frame.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Packed {
    Absent,
    /// The default input.
    Idle,
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Packed {
    pub(crate) fn new<I: Default + Serialize>(input: &I) -> Result<Self, Error> {
        let encode = |input| codec::to_bytes(input).map_err(|e| Error::InputCodec(e.to_string()));
        let (bytes, default) = (encode(input)?, I::default());
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(Error::InputTooLarge(bytes.len()));
        }
        Ok(if bytes == encode(&default)? { Self::Idle } else { Self::Bytes(bytes) })
    }

    pub(crate) fn unpack<I: Default + DeserializeOwned>(&self) -> Result<I, Error> {
        match self {
            Self::Absent | Self::Idle => Ok(I::default()),
            Self::Bytes(bytes) if bytes.len() > MAX_INPUT_BYTES => {
                Err(Error::InputTooLarge(bytes.len()))
            }
            Self::Bytes(bytes) => codec::from_bytes::<_, { 16 * MAX_INPUT_BYTES }>(bytes)
                .map_err(|cause| Error::InputCodec(cause.to_string())),
        }
    }

    /// A guess at the one that follows it.
    pub(crate) fn predict<S: Simulation>(&self) -> Self {
        if *self == Self::Absent {
            return Self::Absent;
        }
        self.unpack().and_then(|last| Self::new(&S::predict(last))).unwrap_or(Self::Idle)
    }

    /// Its player, doing nothing.
    pub(crate) fn idle(&self) -> Self {
        if *self == Self::Absent { Self::Absent } else { Self::Idle }
    }

    /// With its variant and its length.
    pub(crate) fn wire_bytes(&self) -> usize {
        if let Self::Bytes(bytes) = self { 2 + bytes.len() } else { 1 }
    }
}

pub(crate) fn unpack_row<I: Default + DeserializeOwned>(row: &[Packed]) -> Result<Vec<I>, Error> {
    row.iter().map(Packed::unpack).collect()
}

pub(crate) fn present_in(row: &[Packed]) -> Players {
    let seats = (0..MAX_PLAYERS).map(PeerId).zip(row);
    seats.filter(|(_, input)| **input != Packed::Absent).map(|(player, _)| player).collect()
}

/// Simulates one frame's row.
pub(crate) fn step<S: Simulation>(simulation: &mut S, row: &[Packed]) -> Result<S::Output, Error> {
    simulation.step_with_presence(&unpack_row(row)?, present_in(row)).map_err(Error::simulation)
}

/// Asks the caller for a player's input for a frame.
pub(crate) type Source<'a, S> = dyn FnMut(PeerId, Frame) -> <S as Simulation>::Input + 'a;

/// One player's real inputs, with no gaps.
#[derive(Clone)]
pub(crate) struct Stream {
    first: Frame,
    inputs: VecDeque<Packed>,
    /// A dropped player is absent from here on.
    closed_at: Option<Frame>,
}

impl Stream {
    pub(crate) fn starting_at(first: Frame) -> Self {
        Self { first, inputs: VecDeque::new(), closed_at: None }
    }

    pub(crate) fn first(&self) -> Frame {
        self.first
    }

    /// The first frame that is not held.
    pub(crate) fn end(&self) -> Frame {
        self.first + self.inputs.len() as u32
    }

    fn is_whole(&self) -> bool {
        self.closed_at.is_some_and(|cut| self.end() >= cut)
    }

    pub(crate) fn get(&self, frame: Frame) -> Option<&Packed> {
        if self.closed_at.is_some_and(|cut| frame >= cut) {
            return Some(&Packed::Absent);
        }
        self.inputs.get(frame.0.checked_sub(self.first.0)? as usize)
    }

    /// Those that a peer lacks, if it holds all before `frame`.
    pub(crate) fn from(&self, frame: Frame) -> impl Iterator<Item = &Packed> {
        let end = self.end().min(self.closed_at.unwrap_or(Frame::NEVER));
        frame.until(end).map_while(|frame| self.get(frame))
    }

    pub(crate) fn push(&mut self, input: Packed) {
        self.inputs.push_back(input);
    }

    /// Adds what is new in a run of inputs. Returns the first frame in which the run contradicts
    /// what is held, and then adds nothing.
    pub(crate) fn merge(&mut self, first: Frame, run: Vec<Packed>) -> Result<(), Frame> {
        for (frame, input) in first.until(Frame::NEVER).zip(run) {
            match self.get(frame) {
                Some(held) if *held != input => return Err(frame),
                None if frame == self.end() => self.push(input),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn pad_until(&mut self, end: Frame, with: Packed) {
        self.inputs.resize(self.inputs.len().max(end.since(self.first)), with);
    }
}

/// Every player's stream.
pub(crate) struct InputLog(Vec<Stream>);

impl InputLog {
    pub(crate) fn new(players: u8, first: Frame) -> Self {
        Self(vec![Stream::starting_at(first); players.into()])
    }

    pub(crate) fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.0.iter()
    }

    pub(crate) fn of(&self, player: PeerId) -> &Stream {
        &self.0[player.index()]
    }

    pub(crate) fn of_mut(&mut self, player: PeerId) -> &mut Stream {
        &mut self.0[player.index()]
    }

    /// The first frame that is held for every player.
    pub(crate) fn first(&self) -> Frame {
        self.0.iter().map(Stream::first).max().unwrap_or_default()
    }

    /// The first frame for which some player's input is missing.
    pub(crate) fn complete(&self) -> Frame {
        let open = self.0.iter().filter(|stream| !stream.is_whole());
        open.map(Stream::end).min().unwrap_or(Frame::NEVER)
    }

    pub(crate) fn row(&self, frame: Frame) -> Option<Vec<Packed>> {
        self.0.iter().map(|stream| stream.get(frame).cloned()).collect()
    }

    /// Adds the row for the first frame that is not [complete](Self::complete).
    pub(crate) fn push_row(&mut self, row: Vec<Packed>) {
        self.0.iter_mut().zip(row).for_each(|(stream, input)| stream.push(input));
    }

    /// Ends the streams of those who were dropped, and starts again those of any who are back.
    pub(crate) fn reseat(&mut self, roster: &Roster) {
        for (stream, seat) in self.0.iter_mut().zip(&roster.seats) {
            match *seat {
                Seat::Empty { from } if stream.closed_at.is_none() => {
                    stream.inputs.truncate(from.since(stream.first));
                    stream.closed_at = Some(from);
                }
                Seat::Empty { .. } => {}
                Seat::Taken { from } => {
                    if stream.is_whole() {
                        stream.pad_until(from, Packed::Absent);
                    }
                    stream.closed_at = None;
                }
            }
        }
    }

    /// Keeps a span of frames. Absences are written out up to its end, so that a long one
    /// leaves no long gap to fill.
    pub(crate) fn keep(&mut self, first: Frame, settled: Frame) {
        for stream in &mut self.0 {
            if stream.is_whole() {
                stream.pad_until(settled, Packed::Absent);
            }
            let old = first.since(stream.first).min(stream.inputs.len());
            stream.inputs.drain(..old);
            stream.first = stream.first + old as u32;
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|stream| stream.inputs.len()).sum()
    }
}
