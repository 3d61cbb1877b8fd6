//! Times our race beside the [baseline](crate::StockRace). The two take turns in one process, so
//! that a busy machine slows both alike.

use std::collections::BTreeSet;
use std::hint::black_box;

use physics_core::RapierWorld;
use physics_core::rapier3d::prelude::RigidBodyHandle;
use race::Race;
use serde::Serialize;
use snapshot::{Policy, RapierEngine, RapierRegistry};

use super::{milliseconds, milliseconds_per_copy};
use crate::meter::joint_error_m;
use crate::stats::{mean, percentile};
use crate::{Error, Scene, Spread, StockRace, Tail95, stock};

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
    /// The baseline's time to save a copy and load it ÷ ours.
    pub save_load_vs_stock: f32,
    /// The baseline's time to make bytes and load them ÷ ours.
    pub bytes_vs_stock: f32,
    /// The time for the baseline's frames in a `RapierWorld` ÷ in bare Rapier.
    pub rapier_world_vs_stock: f32,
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
    /// The baseline's race in a `RapierWorld`.
    pub rapier_world: BenchSide,
}

/// One side's times, beside how well it raced.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BenchSide {
    /// Over all timed frames.
    pub mean_frame_ms: f32,
    /// The median for saving a copy and loading it.
    pub save_load_ms: f32,
    /// The median for making bytes and loading them.
    pub encode_load_ms: f32,
    /// The greatest length of those bytes.
    pub state_bytes: usize,
    /// Over all cars and timed frames.
    pub mean_speed_mps: f32,
    /// Over frames, of each frame's widest gap in any joint.
    pub joint_error_mm: Tail95,
}

/// A benchmark in progress, on [`Scene::LANES`].
pub(super) struct Bench {
    ours: Race,
    stock: StockRace,
    adopted: RapierEngine<()>,
    our_samples: Samples,
    stock_samples: Samples,
    adopted_samples: Samples,
    rollback_ms: [Vec<f32>; 2],
}

#[derive(Default)]
struct Samples {
    frame_ms: Vec<f32>,
    save_load_ms: Vec<f32>,
    encode_load_ms: Vec<f32>,
    state_bytes: usize,
    speeds_mps: Vec<f32>,
    joint_errors_mm: Vec<f32>,
}

impl Bench {
    /// Builds both races, and brings them up to speed.
    pub(super) fn new() -> Result<Self, Error> {
        let mut ours = Scene::LANES.start()?;
        let mut stock = StockRace::new(&ours)?;
        let world = StockRace::new(&ours)?.adopted(ours.track())?;
        let mut adopted =
            RapierEngine::new(world, (), Policy::Sealed, Some(&RapierRegistry::default()))?;
        for _ in 0..WARM_UP_FRAMES {
            ours.step(&[])?;
            stock.step();
            stock_frame(&mut adopted.world)?;
        }
        let (our_samples, stock_samples, adopted_samples, rollback_ms) = Default::default();
        Ok(Self { ours, stock, adopted, our_samples, stock_samples, adopted_samples, rollback_ms })
    }

    /// Gives each side one turn, of half a second of racing.
    pub(super) fn round(&mut self) -> Result<(), Error> {
        self.our_turn()?;
        self.stock_turn()?;
        self.adopted_turn()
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
        samples.time_bytes(|| Ok(race.to_bytes()?), |bytes| Ok(scratch.load_state(bytes)?))?;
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
        let mut scratch = race.copy();
        samples.save_load_ms.push(milliseconds_per_copy(|| {
            scratch = black_box(race.copy()).copy();
            Ok(())
        })?);
        samples.time_bytes(|| race.save(), |bytes| scratch.load(bytes))
    }

    fn adopted_turn(&mut self) -> Result<(), Error> {
        let Self { adopted: engine, adopted_samples: samples, .. } = self;
        for _ in 0..FRAMES_PER_ROUND {
            samples.frame_ms.push(milliseconds(|| stock_frame(&mut engine.world))?);
            let world = &engine.world;
            let carriers = BTreeSet::from_iter(
                world.impulse_joints().map(|(_, joint)| joint.body1().into_raw_parts()),
            );
            let carriers = carriers
                .into_iter()
                .map(|(index, generation)| RigidBodyHandle::from_raw_parts(index, generation));
            samples.speeds_mps.extend(carriers.map(|car| world.bodies[car].linvel().length()));
            samples.joint_errors_mm.push(1e3 * stock::joint_error_m(world));
        }
        let mut scratch = engine.clone();
        samples.save_load_ms.push(milliseconds_per_copy(|| {
            Ok(scratch.load_own_state(&black_box(engine.save_state()))?)
        })?);
        samples
            .time_bytes(|| Ok(engine.to_bytes()?), |bytes| Ok(scratch.load_trusted_state(bytes)?))
    }

    /// The result of the rounds so far.
    pub(super) fn report(&self) -> BenchReport {
        let (ours, stock) = (self.our_samples.summary(), self.stock_samples.summary());
        let rapier_world = self.adopted_samples.summary();
        BenchReport {
            frames: self.our_samples.frame_ms.len(),
            step_vs_stock: stock.mean_frame_ms / ours.mean_frame_ms,
            save_load_vs_stock: stock.save_load_ms / ours.save_load_ms,
            bytes_vs_stock: stock.encode_load_ms / ours.encode_load_ms,
            rapier_world_vs_stock: rapier_world.mean_frame_ms / stock.mean_frame_ms,
            frame_ms: Spread::of(&self.our_samples.frame_ms),
            rollback5_ms: percentile(&self.rollback_ms[0], 50),
            rollback8_ms: percentile(&self.rollback_ms[1], 50),
            ours,
            stock,
            rapier_world,
        }
    }
}

fn stock_frame(world: &mut RapierWorld) -> Result<(), Error> {
    Ok((0..stock::STEPS_PER_FRAME).try_for_each(|_| world.step())?)
}

impl Samples {
    fn time_bytes(
        &mut self,
        encode: impl FnOnce() -> Result<Vec<u8>, Error>,
        load: impl FnOnce(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.encode_load_ms.push(milliseconds(|| {
            let bytes = encode()?;
            self.state_bytes = self.state_bytes.max(bytes.len());
            load(&bytes)
        })?);
        Ok(())
    }

    fn summary(&self) -> BenchSide {
        BenchSide {
            mean_frame_ms: mean(&self.frame_ms),
            save_load_ms: percentile(&self.save_load_ms, 50),
            encode_load_ms: percentile(&self.encode_load_ms, 50),
            state_bytes: self.state_bytes,
            mean_speed_mps: mean(&self.speeds_mps),
            joint_error_mm: Tail95::of(&self.joint_errors_mm),
        }
    }
}
