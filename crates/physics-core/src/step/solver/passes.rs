//! Brings an island's rows to agree, and decides when they do.
//!
//! One *pass* of projected Gauss–Seidel visits each row once. Where a light body lies between heavy
//! ones, a pass hands on only the light one's share of the mass, and the error shrinks by that share.
//! So passes go on until one changes the speed of the lightest body that it pushes by less than
//!
//! ```text
//! tolerance × that body's mass / the heaviest mass
//! ```
//!
//! They follow conjugate directions (Silcowitz, Niebe and Erleben's nonsmooth nonlinear conjugate
//! gradient), which needs about the square root of as many. With `g` what a pass changed and `r` its
//! residual:
//!
//! ```text
//! β = r / r_before      x ← x + β d      d ← β d + g      and if β > 1, d ← 0
//! ```

use std::ops::{Add, Mul, Sub};

use super::unknowns::Unknowns;

/// In length units a second.
const TOLERANCE: f32 = 0.01;
/// Where no body bears on another, the next iteration mends what one pass leaves. So a first pass may
/// stand with this many times the tolerance, and a later one with a third of that.
const LONE_LENIENCY: f32 = 10.0;
/// A stack would sway by as much as is tolerated, so it is solved on until it is this much stiller.
const STACK_LENIENCY: f32 = 0.01;
/// Between those two, passes go on until the residual is this share of the first one.
const LEAST_PROGRESS: f32 = 0.01;
/// Rounding is all that is left beyond this ratio of masses.
const MAX_MASS_RATIO: f32 = 1e3;
/// The most passes of one solve. An island with many rows gets fewer, down to the least.
const MAX_PASSES: usize = 64;
const MIN_PASSES: usize = 4;
const MAX_ROW_VISITS: usize = 16_384;

/// What a pass did.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Change {
    /// The sum, over its rows, of the impulse that it added times the change of speed that this made.
    pub(super) residual: f32,
    /// Of the lightest body that it pushed.
    pub(super) inverse_mass: f32,
}

impl Add for Change {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let inverse_mass = if other.residual > 0.0 {
            self.inverse_mass.max(other.inverse_mass)
        } else {
            self.inverse_mass
        };
        Self { residual: self.residual + other.residual, inverse_mass }
    }
}

/// When to stop making passes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tolerance {
    speed_mps: f32,
    heaviest_kg: f32,
    leniency: f32,
    max_passes: u32,
}

impl Tolerance {
    /// An island `is_stacked` if one of its bodies bears on another, or its joints close a loop.
    pub(super) fn new(unit_m: f32, heaviest_kg: f32, rows: usize, is_stacked: bool) -> Self {
        Self {
            speed_mps: TOLERANCE * unit_m,
            heaviest_kg,
            leniency: if is_stacked { STACK_LENIENCY } else { LONE_LENIENCY },
            max_passes: (MAX_ROW_VISITS / rows.max(1)).clamp(MIN_PASSES, MAX_PASSES) as u32,
        }
    }

    /// For a solve from nothing, of speeds that are this many times as large.
    pub(super) fn scaled(self, factor: f32) -> Self {
        Self { speed_mps: self.speed_mps * factor, leniency: 1.0, ..self }
    }

    /// The most that a pass may leave a speed off by.
    pub(super) fn loosest_mps(&self) -> f32 {
        LONE_LENIENCY * self.speed_mps
    }

    /// The square of how many times too large a change is.
    fn excess(&self, change: Change) -> f32 {
        let ratio = (self.heaviest_kg * change.inverse_mass).max(1.0);
        let speed_mps = self.speed_mps / ratio.min(MAX_MASS_RATIO);
        change.residual * ratio / self.heaviest_kg / (speed_mps * speed_mps)
    }
}

/// Makes passes until they change little.
#[derive(Default)]
pub(super) struct Passes {
    before: Unknowns,
    direction: Unknowns,
    pub(super) count: u32,
}

impl Passes {
    /// `pass` has the last word, so every impulse ends within its bounds.
    pub(super) fn converge(
        &mut self,
        now: &mut Unknowns,
        tolerance: Tolerance,
        mut pass: impl FnMut(&mut Unknowns) -> Change,
    ) {
        self.count += 1;
        let mut last = pass(now);
        let (first, allowed) = (tolerance.excess(last), tolerance.leniency * tolerance.leniency);
        if first <= allowed {
            return;
        }
        let enough = (LEAST_PROGRESS * first).max(allowed).min((allowed / 9.0).max(1.0));
        self.direction.zero_like(now);
        for passes in 2..=tolerance.max_passes {
            self.before.copy_from(now);
            self.count += 1;
            let change = pass(now);
            if tolerance.excess(change) <= enough || passes == tolerance.max_passes {
                return;
            }
            if change.residual < last.residual {
                self.extrapolate(now, change.residual / last.residual);
            } else {
                self.direction.zero_like(now);
            }
            last = change;
        }
    }

    fn extrapolate(&mut self, now: &mut Unknowns, beta: f32) {
        fn each<T>(now: &mut [T], before: &[T], direction: &mut [T], beta: f32)
        where
            T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
        {
            for ((now, &before), direction) in now.iter_mut().zip(before).zip(direction) {
                let onward = *direction * beta;
                *direction = onward + (*now - before);
                *now = *now + onward;
            }
        }
        let Self { before, direction, .. } = self;
        each(&mut now.linear, &before.linear, &mut direction.linear, beta);
        each(&mut now.angular, &before.angular, &mut direction.angular, beta);
        each(&mut now.spins, &before.spins, &mut direction.spins, beta);
        each(&mut now.impulses, &before.impulses, &mut direction.impulses, beta);
    }
}
