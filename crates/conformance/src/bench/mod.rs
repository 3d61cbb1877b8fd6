//! Benchmarks. Each compares times that were taken by turns, in one process.

mod growth;
mod race;
mod report;
mod scene;
mod track;
mod wheels;

use crate::Error;
pub use growth::Growth;
pub use race::{BenchReport, BenchSide};
pub use report::Report;
pub use scene::SceneCosts;
pub use track::{import_ms, layout_costs};

/// One save or load of ours is too short for the clock, so it is timed this many times over.
const COPIES: u32 = 100;

#[allow(clippy::disallowed_types, reason = "a benchmark is timed, and no simulation sees the time")]
fn milliseconds(work: impl FnOnce() -> Result<(), Error>) -> Result<f32, Error> {
    let start = std::time::Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f32() * 1e3)
}

fn milliseconds_per_copy(mut copy: impl FnMut() -> Result<(), Error>) -> Result<f32, Error> {
    Ok(milliseconds(|| (0..COPIES).try_for_each(|_| copy()))? / COPIES as f32)
}
