//! Benchmarks. Each compares times that were taken by turns, in one process.

mod course;
mod race;
mod track;

use crate::Error;
pub use course::largest_vs_bare;
pub use race::{Bench, BenchReport, BenchSide};
pub use track::{import_ms, layout_costs};

#[allow(clippy::disallowed_types, reason = "a benchmark is timed, and no simulation sees the time")]
fn milliseconds(work: impl FnOnce() -> Result<(), Error>) -> Result<f32, Error> {
    let start = std::time::Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f32() * 1e3)
}
