//! Quality gates: each is a measured figure beside its limit.

mod lossless;
mod track;

use std::fmt;

use serde::Serialize;

pub use lossless::{Elsewhere, LARGEST_COURSE_BUDGET_BYTES, LosslessCase, STATE_BUDGET_BYTES};
pub(crate) use track::arc_for_racing;
pub use track::{Cut, TrackCase};

/// How long gates run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// For every change.
    Short,
    /// Longer, faster, and from more starts.
    Full,
}

/// What a figure must keep to. Limits are inclusive.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// No more than this.
    AtMost(f32),
    /// No less than this.
    AtLeast(f32),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(most) => write!(f, "≤ {most}"),
            Self::AtLeast(least) => write!(f, "≥ {least}"),
        }
    }
}

/// One check, in one case.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// What is checked, and in what unit.
    pub check: &'static str,
    /// In what situation.
    pub case: String,
    /// On what: for a track, how it was cut.
    pub subject: &'static str,
    /// What was measured.
    pub figure: f32,
    /// What it must keep to.
    pub limit: Limit,
}

/// A check's name, figure and limit.
type Figure = (&'static str, f32, Limit);

impl Gate {
    pub(crate) fn new((check, figure, limit): Figure, case: &str, subject: &'static str) -> Self {
        Self { check, case: case.into(), subject, figure, limit }
    }

    /// How far the figure is past its limit. It is negative if there is room, and never NaN.
    fn excess(&self) -> f32 {
        match self.limit {
            _ if self.figure.is_nan() => f32::INFINITY,
            Limit::AtMost(most) => self.figure - most,
            Limit::AtLeast(least) => least - self.figure,
        }
    }

    /// Whether the figure keeps to its limit.
    pub fn passes(&self) -> bool {
        self.excess() <= 0.0
    }
}

/// For each check and subject, the case that comes closest to failing.
pub fn worst(gates: &[Gate]) -> Vec<&Gate> {
    let mut worst: Vec<&Gate> = Vec::new();
    for gate in gates {
        match worst.iter_mut().find(|old| (old.check, old.subject) == (gate.check, gate.subject)) {
            Some(old) if gate.excess() > old.excess() => *old = gate,
            Some(_) => {}
            None => worst.push(gate),
        }
    }
    worst
}
