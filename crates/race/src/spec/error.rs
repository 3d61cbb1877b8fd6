use std::fmt;
use std::ops::RangeInclusive;

use track_collision::Digest;

/// Why a car was refused, and which of its parts is at fault.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CarError {
    /// The part's name, unless the fault is in the car as a whole.
    pub part: Option<String>,
    /// What is wrong.
    pub fault: CarFault,
}

/// What is wrong with a car.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum CarFault {
    /// The file could not be read.
    #[error("{0}")]
    File(String),
    /// It is not JSON, or its fields are not a car's.
    #[error("{0}")]
    Syntax(String),
    /// It is of another version than was expected, or than can be read.
    #[error("the car is of format version {found}, and not {expected}")]
    Version { found: u32, expected: u32 },
    /// It is not the car that was expected.
    #[error("the car's digest is {found}, and not {expected}")]
    Digest { found: Digest, expected: Digest },
    /// A number or a count is past its limit.
    #[error("{what} is {}, and must be from {} to {}", short(*value), short(*range.start()), short(*range.end()))]
    OutOfRange { what: String, value: f64, range: RangeInclusive<f64> },
    /// A mount is missing, unknown, taken or misshapen.
    #[error("mount {name:?}: {cause}")]
    Mount { name: String, cause: String },
    /// A material is unknown, or may not be used there.
    #[error("material {name:?} {cause}")]
    Material { name: String, cause: &'static str },
    /// A part's mesh could not be read or measured.
    #[error("mesh {file:?}: {cause}")]
    Mesh { file: String, cause: String },
    /// A proxy has no solid shape.
    #[error(transparent)]
    Shape(#[from] physics_core::Error),
    /// It breaks some other rule.
    #[error("{0}")]
    Rule(&'static str),
}

impl CarFault {
    pub(super) fn in_part(self, name: &str) -> CarError {
        CarError { part: Some(name.into()), fault: self }
    }
}

impl From<CarFault> for CarError {
    fn from(fault: CarFault) -> Self {
        Self { part: None, fault }
    }
}

impl fmt::Display for CarError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.part {
            Some(part) => write!(f, "part {part:?}: {}", self.fault),
            None => self.fault.fmt(f),
        }
    }
}

impl std::error::Error for CarError {}

/// To six digits, which hides rounding and still tells a value from a limit that it has passed.
fn short(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

pub(super) fn within(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, CarFault> {
    // A part that is exactly at a limit may measure a rounding past it.
    let slack = |limit: &f64| 1e-5 * limit.abs();
    let (least, most) = (range.start() - slack(range.start()), range.end() + slack(range.end()));
    let out_of_range = || CarFault::OutOfRange { what: what.into(), value, range };
    (least..=most).contains(&value).then_some(value).ok_or_else(out_of_range)
}

pub(super) fn count(what: &str, count: usize, least: usize, most: usize) -> Result<(), CarFault> {
    within(&format!("the number of {what}"), count as f64, least as f64..=most as f64).map(drop)
}

pub(super) fn percent(what: &str, value: f64, least: f64) -> Result<u8, CarFault> {
    let is_whole = within(what, value, least..=100.0)?.fract() == 0.0;
    is_whole.then_some(value as u8).ok_or(CarFault::Rule("a percentage must be a whole number"))
}
