use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::Error;
use crate::spelling::node_label;

/// What is wrong with one piece of a [`Course`](crate::Course).
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum CourseFault {
    /// A number is outside its limits, or not finite.
    #[error("{what} is {value}, outside {min} to {max}")]
    OutOfRange { what: &'static str, value: f64, min: f64, max: f64 },
    /// It breaks this rule.
    #[error("{0}")]
    Rule(&'static str),
    /// Its material is not in the table.
    #[error("there is no material named {0:?}")]
    UnknownMaterial(String),
    /// Its mesh gives no collider.
    #[error(transparent)]
    Shape(#[from] physics_core::Error),
}

/// Says whose a fault is.
pub(crate) trait Blame<T>: Sized {
    fn blame(self, owner: impl Display) -> Result<T, Error>;

    fn blame_node(self, name: &str) -> Result<T, Error> {
        self.blame(std::fmt::from_fn(|f| f.write_str(&node_label(name))))
    }
}

impl<T> Blame<T> for Result<T, CourseFault> {
    fn blame(self, owner: impl Display) -> Result<T, Error> {
        self.map_err(|fault| Error::Course { owner: owner.to_string(), fault })
    }
}

pub(crate) fn require(holds: bool, rule: &'static str) -> Result<(), CourseFault> {
    holds.then_some(()).ok_or(CourseFault::Rule(rule))
}

/// Compares in `f32`, in which a course holds its numbers.
pub(crate) fn within(
    what: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), CourseFault> {
    // Through its decimal form, so that 0.3 does not read as 0.30000001192.
    let widen = |number: f32| number.to_string().parse().unwrap_or(f64::NAN);
    range.contains(&value).then_some(()).ok_or_else(|| {
        let [value, min, max] = [value, *range.start(), *range.end()].map(widen);
        CourseFault::OutOfRange { what, value, min, max }
    })
}
