//! What a course's features cost.

use super::milliseconds;
use crate::{Error, Scene};

/// The time for a lap's frames of [`Scene::LARGEST`] ÷ that for the same cars on the bare track.
/// The two take turns, frame by frame.
pub fn largest_vs_bare() -> Result<f32, Error> {
    let (mut races, mut totals_ms) = ([Scene::LARGEST.start()?, Scene::LANES.start()?], [0.0; 2]);
    for _ in 0..Scene::LARGEST.frames {
        for (race, total_ms) in races.iter_mut().zip(&mut totals_ms) {
            *total_ms += milliseconds(|| Ok(race.step(&[]).map(drop)?))?;
        }
    }
    Ok(totals_ms[0] / totals_ms[1])
}
