//! Ordinary scenes beside plain Rapier. Both are at their defaults, and take turns in one process.

mod plan;
mod sides;

use std::hint::black_box;

use serde::Serialize;

use super::{by_turns, milliseconds, milliseconds_per_copy};
use crate::stats::percentile;
use crate::{Error, stock};
use plan::Plan;
use sides::{Ours, Stock, drift_m, excess_rad, overlap_m};

/// The pile has fallen and all but settled by then.
const FRAMES: u32 = 300;
/// Both sides' stacks are asleep by then.
const FRAMES_TO_SLEEP: u32 = 180;
const FRAMES_PER_TURN: u32 = 10;
/// Saves, loads and rollbacks are timed after every so many turns.
const TURNS_PER_ROLLBACK: u32 = 6;
const ROLLBACK_FRAMES: u32 = 8;
/// The falling stacks have landed and settled well within this many frames.
const FALLING_FRAMES: u32 = 120;

/// One scene in both engines.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OrdinaryScene {
    /// `stacks`, `pyramid`, `pile`, `chains`, `asleep` or `ragdolls`.
    pub name: &'static str,
    /// Only `asleep` may sleep, on either side.
    pub sleeps: bool,
    /// In a `World`.
    pub ours: OrdinarySide,
    /// In plain Rapier.
    pub stock: OrdinarySide,
}

/// One side's times, beside how true it stayed.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OrdinarySide {
    /// The mean.
    pub frame_ms: f32,
    /// The deepest overlap after any turn.
    pub overlap_mm: f32,
    /// The widest gap in a joint, or the furthest that a body which should stand has gone.
    pub drift_mm: f32,
    /// The furthest that a joint is past a limit after any turn.
    pub past_limits_deg: f32,
    /// The median for a copy.
    pub save_ms: f32,
    /// The median for going back to one.
    pub load_ms: f32,
    /// The median for a load, and then a step and a save for each of eight frames.
    pub rollback8_ms: f32,
}

/// What the benchmark asks of a world.
trait Side: Sized {
    fn step(&mut self) -> Result<(), Error>;
    fn copy(&self) -> Self;
    fn restore(&mut self, copy: &Self);
}

impl Side for physics_core::World {
    fn step(&mut self) -> Result<(), Error> {
        Ok(self.step_with(&()).map(drop)?)
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn restore(&mut self, copy: &Self) {
        Self::restore(self, copy);
    }
}

impl Side for physics_core::rapier3d::prelude::PhysicsWorld {
    fn step(&mut self) -> Result<(), Error> {
        Self::step(self);
        Ok(())
    }

    fn copy(&self) -> Self {
        stock::copy(self)
    }

    fn restore(&mut self, copy: &Self) {
        *self = copy.copy();
    }
}

#[derive(Default)]
struct Samples {
    side: OrdinarySide,
    /// Saves, loads and rollbacks.
    times_ms: [Vec<f32>; 3],
}

impl Samples {
    fn take_turn(&mut self, world: &mut impl Side, turn: u32) -> Result<(), Error> {
        self.side.frame_ms += milliseconds(|| (0..FRAMES_PER_TURN).try_for_each(|_| world.step()))?;
        if !turn.is_multiple_of(TURNS_PER_ROLLBACK) {
            return Ok(());
        }
        let (mut saved, mut scratch, mut later) = (world.copy(), world.copy(), world.copy());
        // A world that rolls back has been stepped before.
        scratch.step()?;
        self.times_ms[0].push(milliseconds_per_copy(|| {
            black_box(&mut saved).restore(world);
            Ok(())
        })?);
        self.times_ms[1].push(milliseconds_per_copy(|| {
            black_box(&mut scratch).restore(&saved);
            Ok(())
        })?);
        self.times_ms[2].push(milliseconds(|| {
            scratch.restore(&saved);
            (0..ROLLBACK_FRAMES).try_for_each(|_| scratch.step().map(|()| later.restore(&scratch)))
        })?);
        Ok(())
    }

    fn judge(&mut self, plan: &Plan, poses: &[physics_core::Pose]) -> Result<(), Error> {
        self.side.overlap_mm = self.side.overlap_mm.max(1e3 * overlap_m(plan, poses)?);
        self.side.drift_mm = self.side.drift_mm.max(1e3 * drift_m(plan, poses));
        self.side.past_limits_deg =
            self.side.past_limits_deg.max(excess_rad(plan, poses)?.to_degrees());
        Ok(())
    }

    fn summary(self, frames: u32) -> OrdinarySide {
        let [save_ms, load_ms, rollback8_ms] =
            self.times_ms.map(|times_ms| percentile(&times_ms, 50));
        OrdinarySide {
            frame_ms: self.side.frame_ms / frames as f32,
            save_ms,
            load_ms,
            rollback8_ms,
            ..self.side
        }
    }
}

impl OrdinaryScene {
    /// Runs each of the six for five seconds, or for `frames` if that is less.
    pub fn measure_all(frames: u32) -> Result<Vec<Self>, Error> {
        let plans = [
            ("stacks", Plan::stacks(1000)?),
            ("pyramid", Plan::pyramid()?),
            ("pile", Plan::pile()?),
            ("chains", Plan::chains()?),
            ("asleep", Plan { may_sleep: true, ..Plan::stacks(1000)? }),
            ("ragdolls", Plan::ragdolls(0)?),
        ];
        plans.iter().map(|(name, plan)| Self::measure(name, plan, FRAMES.min(frames))).collect()
    }

    fn measure(name: &'static str, plan: &Plan, frames: u32) -> Result<Self, Error> {
        let (mut ours, mut stock, turns) =
            (Ours::new(plan)?, Stock::new(plan), frames.div_ceil(FRAMES_PER_TURN));
        for _ in (0..FRAMES_TO_SLEEP).filter(|_| plan.may_sleep) {
            ours.world.step()?;
            stock.world.step();
        }
        let (mut our_samples, mut stock_samples) = (Samples::default(), Samples::default());
        for turn in 0..turns {
            our_samples.take_turn(&mut ours.world, turn)?;
            stock_samples.take_turn(&mut stock.world, turn)?;
            our_samples.judge(plan, &ours.poses())?;
            stock_samples.judge(plan, &stock.poses())?;
        }
        let [ours, stock] =
            [our_samples, stock_samples].map(|samples| samples.summary(turns * FRAMES_PER_TURN));
        Ok(Self { name, sleeps: plan.may_sleep, ours, stock })
    }
}

/// Our mean frame and Rapier's, for this many boxes that fall into stacks.
pub(super) fn falling_stacks_ms(count: u16, frames: u32) -> Result<[f32; 2], Error> {
    let plan = Plan::falling_stacks(count)?;
    let (mut ours, mut stock) = (Ours::new(&plan)?.world, Stock::new(&plan).world);
    by_turns(vec![true, false], FALLING_FRAMES.min(frames), |is_ours| match is_ours {
        true => Side::step(&mut ours),
        false => Side::step(&mut stock),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifty_ragdolls_fall_in_a_heap_within_two_degrees_of_their_limits_and_sleep() {
        for seed in 0..3 {
            let plan = Plan { may_sleep: true, ..Plan::ragdolls(seed).unwrap() };
            let (mut ours, mut most_rad) = (Ours::new(&plan).unwrap(), 0.0_f32);
            assert_eq!(overlap_m(&plan, &ours.poses()).unwrap(), 0.0);
            while !ours.world.awake_bodies().is_empty() {
                ours.world.step().unwrap();
                most_rad = most_rad.max(sides::past_limits_rad(&ours.world).unwrap());
                assert!(
                    ours.world.frame().0 < 1200,
                    "{seed}: {} awake",
                    ours.world.awake_bodies().len()
                );
            }
            let top_m = ours.poses().iter().map(|pose| pose.translation.y).fold(0.0, f32::max);
            assert!(
                most_rad.to_degrees() < 2.0 && top_m > 0.6,
                "{seed}: {most_rad} rad, {top_m} m"
            );
        }
    }
}
