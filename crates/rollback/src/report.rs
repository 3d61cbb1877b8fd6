//! What is known about a desync.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::input::{Packed, present_in, unpack_row};
use crate::{Error, Frame, PeerId, Players};

/// A report displays this many differences.
const DIFFERENCES_SHOWN: usize = 5;

/// One value that two states do not share.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// What it is part of, such as `body 3`.
    pub subject: String,
    /// Its name there, such as `velocity.x`.
    pub field: String,
    /// Ours, and then theirs.
    pub values: [String; 2],
}

impl Difference {
    /// For [`Simulation::explain`](crate::Simulation::explain).
    pub fn new(subject: impl Into<String>, field: impl Into<String>, values: [String; 2]) -> Self {
        Self { subject: subject.into(), field: field.into(), values }
    }
}

/// Explains a desync: when the states parted, in what they differ, and how to get there again.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The other side. In a sync test there is none: *ours* is the first run, and *theirs* a replay.
    pub peer: Option<PeerId>,
    /// The last frame whose state both sides were known to share.
    pub agreed: Frame,
    /// The frame whose step first left different states. None if the other side did not answer.
    pub diverged_in: Option<Frame>,
    /// The frame whose states are given here. With a checksum on every frame, they are the ones
    /// that `diverged_in` left. With fewer, a difference has had time to spread.
    pub compared: Frame,
    /// Ours and theirs, encoded. One is missing if it was too large, or no longer held.
    pub states: [Option<Vec<u8>>; 2],
    /// Between those states.
    pub differences: Vec<Difference>,
    pub(crate) inputs: Vec<Vec<Packed>>,
}

impl Report {
    /// The inputs that led from `agreed` to `compared`, by frame and then by player. `I` is the
    /// simulation's [`Input`](crate::Simulation::Input).
    pub fn inputs<I: Default + DeserializeOwned>(&self) -> Result<Vec<Vec<I>>, Error> {
        self.inputs.iter().map(|row| unpack_row(row)).collect()
    }

    /// Who was present in each of those frames.
    pub fn presence(&self) -> Vec<Players> {
        self.inputs.iter().map(|row| present_in(row)).collect()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, field, values: [ours, theirs] } = self;
        write!(f, "{subject} {field}: {ours} ≠ {theirs}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.diverged_in {
            Some(frame) => write!(f, "the states parted in {frame}")?,
            None => write!(f, "the states parted between {} and {}", self.agreed, self.compared)?,
        }
        if let Some(peer) = self.peer {
            write!(f, ", ours from that of {peer}")?;
        }
        for difference in self.differences.iter().take(DIFFERENCES_SHOWN) {
            write!(f, "\n  {difference}")?;
        }
        match self.differences.len().saturating_sub(DIFFERENCES_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
