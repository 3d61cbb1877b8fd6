//! Times our race beside the [baseline](crate::StockRace). The two take turns in one process, so
//! that a busy machine slows both alike.

use std::hint::black_box;

use race::Race;
use serde::Serialize;

use super::{milliseconds, milliseconds_per_copy};
use crate::meter::joint_error_m;
use crate::stats::{mean, percentile};
use crate::{Error, Scene, Spread, StockRace, Tail95};

/// By then the cars have dropped onto the road and reached their speed.
const WARM_UP_FRAMES: u32 = 120;
/// Each side runs this many frames in its turn.
pub(super) const FRAMES_PER_ROUND: u32 = 30;
/// The depths of the timed rollbacks.
const ROLLBACK_FRAMES: [u32; 2] = [5, 8];

/// Our race beside the baseline.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BenchReport {
    /// Timed on each side.
    pub frames: usize,
    /// The baseline's total time for them ÷ ours.
    pub step_vs_stock: f32,
    /// The baseline's time to save and load ÷ ours.
    pub save_load_vs_stock: f32,
    /// Our time for one frame.
    pub frame_ms: Spread,
    /// Our median time to load a state, and then step and save five frames.
    pub rollback5_ms: f32,
    /// The same for eight frames.
    pub rollback8_ms: f32,
    /// Our side.
    pub ours: BenchSide,
    /// The baseline.
    pub stock: BenchSide,
}

/// One side's times, beside how well it raced.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BenchSide {
    /// Over all timed frames.
    pub mean_frame_ms: f32,
    /// The median for one save and one load.
    pub save_load_ms: f32,
    /// Over all cars and timed frames.
    pub mean_speed_mps: f32,
    /// Over frames, of each frame's widest gap in any joint.
    pub joint_error_mm: Tail95,
}

/// A benchmark in progress, on [`Scene::LANES`].
pub(super) struct Bench {
    ours: Race,
    stock: StockRace,
    our_samples: Samples,
    stock_samples: Samples,
    rollback_ms: [Vec<f32>; 2],
}

#[derive(Default)]
struct Samples {
    frame_ms: Vec<f32>,
    save_load_ms: Vec<f32>,
    speeds_mps: Vec<f32>,
    joint_errors_mm: Vec<f32>,
}

impl Bench {
    /// Builds both races, and brings them up to speed.
    pub(super) fn new() -> Result<Self, Error> {
        let mut ours = Scene::LANES.start()?;
        let mut stock = StockRace::new(&ours)?;
        for _ in 0..WARM_UP_FRAMES {
            ours.step(&[])?;
            stock.step();
        }
        let (our_samples, stock_samples, rollback_ms) = Default::default();
        Ok(Self { ours, stock, our_samples, stock_samples, rollback_ms })
    }

    /// Gives each side one turn, of half a second of racing.
    pub(super) fn round(&mut self) -> Result<(), Error> {
        self.our_turn()?;
        self.stock_turn()
    }

    fn our_turn(&mut self) -> Result<(), Error> {
        let Self { ours: race, our_samples: samples, .. } = self;
        for _ in 0..FRAMES_PER_ROUND {
            samples.frame_ms.push(milliseconds(|| Ok(race.step(&[]).map(drop)?))?);
            samples.speeds_mps.extend(race.cars().map(|car| car.speed_mps()));
            samples.joint_errors_mm.push(1e3 * joint_error_m(race.world())?);
        }
        let mut saved = race.save_state();
        samples.save_load_ms.push(milliseconds_per_copy(|| {
            race.save_into(black_box(&mut saved));
            Ok(black_box(&mut *race).load_own_state(&saved)?)
        })?);
        let (mut scratch, mut later) = (race.clone(), race.save_state());
        for (frames, times) in ROLLBACK_FRAMES.into_iter().zip(&mut self.rollback_ms) {
            times.push(milliseconds(|| {
                scratch.load_own_state(&saved)?;
                for _ in 0..frames {
                    scratch.step(&[])?;
                    scratch.save_into(&mut later);
                }
                Ok(())
            })?);
        }
        Ok(())
    }

    fn stock_turn(&mut self) -> Result<(), Error> {
        let Self { stock: race, stock_samples: samples, .. } = self;
        for _ in 0..FRAMES_PER_ROUND {
            samples.frame_ms.push(milliseconds(|| {
                race.step();
                Ok(())
            })?);
            samples.speeds_mps.extend(race.speeds_mps());
            samples.joint_errors_mm.push(1e3 * race.joint_error_m());
        }
        samples.save_load_ms.push(milliseconds(|| race.load(&race.save()?))?);
        Ok(())
    }

    /// The result of the rounds so far.
    pub(super) fn report(&self) -> BenchReport {
        let (ours, stock) = (self.our_samples.summary(), self.stock_samples.summary());
        BenchReport {
            frames: self.our_samples.frame_ms.len(),
            step_vs_stock: stock.mean_frame_ms / ours.mean_frame_ms,
            save_load_vs_stock: stock.save_load_ms / ours.save_load_ms,
            frame_ms: Spread::of(&self.our_samples.frame_ms),
            rollback5_ms: percentile(&self.rollback_ms[0], 50),
            rollback8_ms: percentile(&self.rollback_ms[1], 50),
            ours,
            stock,
        }
    }
}

impl Samples {
    fn summary(&self) -> BenchSide {
        BenchSide {
            mean_frame_ms: mean(&self.frame_ms),
            save_load_ms: percentile(&self.save_load_ms, 50),
            mean_speed_mps: mean(&self.speeds_mps),
            joint_error_mm: Tail95::of(&self.joint_errors_mm),
        }
    }
}
