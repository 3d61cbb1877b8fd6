//! The systems of the course and its rules. None knows of another.

pub(crate) mod entities;
pub(crate) mod laps;
pub(crate) mod penalty;
pub(crate) mod round;
pub(crate) mod shots;
pub(crate) mod weather;
