//! Inputs as bytes, and the log of every player's.
//!
//! A peer's own inputs make the same trip through bytes as the others', so all simulate with equal
//! values. Bytes are also what is compared, since `0.0 == -0.0`.

use std::collections::VecDeque;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::roster::{Roster, Seat};
use crate::{Error, Frame, PeerId, wire};

/// The most that one input may take, so that eight fit in a datagram.
pub const MAX_INPUT_BYTES: usize = 128;

/// An input's bytes. The default input has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Packed(#[serde(with = "serde_bytes")] Vec<u8>);

static DEFAULT: Packed = Packed(Vec::new());

impl Packed {
    pub(crate) fn new<I: Default + Serialize>(input: &I) -> Result<Self, Error> {
        let encode = |input| wire::to_bytes(input).map_err(|e| Error::InputCodec(e.to_string()));
        let (bytes, default) = (encode(input)?, I::default());
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(Error::InputTooLarge(bytes.len()));
        }
        Ok(if bytes == encode(&default)? { Self::default() } else { Self(bytes) })
    }

    pub(crate) fn unpack<I: Default + DeserializeOwned>(&self) -> Result<I, Error> {
        match self.0.len() {
            0 => Ok(I::default()),
            1..=MAX_INPUT_BYTES => wire::from_bytes::<_, { 16 * MAX_INPUT_BYTES }>(&self.0)
                .map_err(|cause| Error::InputCodec(cause.to_string())),
            bytes => Err(Error::InputTooLarge(bytes)),
        }
    }

    /// With its length.
    pub(crate) fn wire_bytes(&self) -> usize {
        1 + self.0.len()
    }
}

pub(crate) fn unpack_row<I: Default + DeserializeOwned>(row: &[Packed]) -> Result<Vec<I>, Error> {
    row.iter().map(Packed::unpack).collect()
}

/// One player's real inputs, with no gaps.
#[derive(Clone)]
pub(crate) struct Stream {
    first: Frame,
    inputs: VecDeque<Packed>,
    /// A dropped player's input is the default from here on.
    closed_at: Option<Frame>,
}

impl Stream {
    /// The first frame that is not held.
    pub(crate) fn end(&self) -> Frame {
        self.first + self.inputs.len() as u32
    }

    fn is_whole(&self) -> bool {
        self.closed_at.is_some_and(|cut| self.end() >= cut)
    }

    pub(crate) fn get(&self, frame: Frame) -> Option<&Packed> {
        if self.closed_at.is_some_and(|cut| frame >= cut) {
            return Some(&DEFAULT);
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

    pub(crate) fn pad_until(&mut self, end: Frame) {
        self.inputs.resize(self.inputs.len().max(end.since(self.first)), Packed::default());
    }
}

/// Every player's stream.
pub(crate) struct InputLog(Vec<Stream>);

impl InputLog {
    pub(crate) fn new(players: u8, first: Frame) -> Self {
        Self(vec![Stream { first, inputs: VecDeque::new(), closed_at: None }; players.into()])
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
                        stream.pad_until(from);
                    }
                    stream.closed_at = None;
                }
            }
        }
    }

    /// Keeps a span of frames. Dropped players' defaults are written out up to its end, so that a
    /// long absence leaves no long gap to fill.
    pub(crate) fn keep(&mut self, first: Frame, settled: Frame) {
        for stream in &mut self.0 {
            if stream.is_whole() {
                stream.pad_until(settled);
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
