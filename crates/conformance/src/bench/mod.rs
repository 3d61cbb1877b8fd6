//! Benchmarks. Each compares times that were taken by turns, in one process.

mod growth;
mod ordinary;
mod race;
mod report;
mod scaling;
mod scene;
mod track;
mod wasm;
mod wheels;

use crate::Error;
pub use growth::Growth;
pub use ordinary::{OrdinaryScene, OrdinarySide};
pub use race::{BenchReport, BenchSide};
pub use report::Report;
pub use scaling::Scaling;
pub use scene::SceneCosts;
pub use track::{import_ms, layout_costs};
pub use wasm::{WasmCosts, WasmTurn};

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

/// The mean time of some work on each of several things, which take turns.
fn by_turns<T, const N: usize>(
    mut things: Vec<T>,
    turns: u32,
    mut work: impl FnMut(&mut T) -> Result<(), Error>,
) -> Result<[f32; N], Error> {
    let mut means_ms = [0.0; N];
    for _ in 0..turns {
        for (thing, mean_ms) in things.iter_mut().zip(&mut means_ms) {
            *mean_ms += milliseconds(|| work(thing))? / turns as f32;
        }
    }
    Ok(means_ms)
}
