//! What the solver solves for, and how it brings them to agree.
//!
//! One *pass* of projected Gauss–Seidel visits each row once. Where a light body lies between heavy
//! ones, a pass hands on only the light one's share of the mass, and the error shrinks by that share.
//! So further passes follow conjugate directions (Silcowitz, Niebe and Erleben's nonsmooth nonlinear
//! conjugate gradient), which needs about the square root of as many. With `g` what a pass changed
//! and `r` its residual:
//!
//! ```text
//! β = r / r_before      x ← x + β d      d ← β d + g      and if β > 1, d ← 0
//! ```

use std::ops::{Add, Mul, Sub};

use crate::Vec3;

/// Passes go on until the residual is this share of the first one, unless that is too small to matter.
const LEAST_PROGRESS: f32 = 0.01;

/// A body's place in its island.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct BodyIndex(pub(super) usize);

impl BodyIndex {
    /// It stands for every fixed body.
    pub(super) const GROUND: Self = Self(0);
}

/// A wheel's place in its island.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct WheelIndex(pub(super) usize);

impl WheelIndex {
    /// It stands in where there is no wheel, and never turns.
    pub(super) const NONE: Self = Self(0);
}

/// The velocities of an island, and the impulses that have gone into them.
#[derive(Default)]
pub(super) struct Unknowns {
    /// By body, as are the angular ones.
    pub(super) linear: Vec<Vec3>,
    pub(super) angular: Vec<Vec3>,
    /// By wheel: its absolute spin about its axle.
    pub(super) spins: Vec<f32>,
    /// Each contact point, motor and joint owns a run of these.
    pub(super) impulses: Vec<f32>,
}

impl Unknowns {
    pub(super) fn clear(&mut self) {
        self.zero_like(&Self::default());
    }

    pub(super) fn zero_like(&mut self, other: &Self) {
        fn zero<T: Clone + Default>(values: &mut Vec<T>, like: &[T]) {
            values.clear();
            values.resize(like.len(), T::default());
        }
        zero(&mut self.linear, &other.linear);
        zero(&mut self.angular, &other.angular);
        zero(&mut self.spins, &other.spins);
        zero(&mut self.impulses, &other.impulses);
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.copy_velocities(other);
        self.impulses.clone_from(&other.impulses);
    }

    pub(super) fn copy_velocities(&mut self, other: &Self) {
        self.linear.clone_from(&other.linear);
        self.angular.clone_from(&other.angular);
        self.spins.clone_from(&other.spins);
    }
}

/// When to stop making passes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tolerance {
    /// A pass's *residual* is the sum, over its rows, of the impulse that it added times the change
    /// of speed that this made.
    pub(super) residual: f32,
    /// What will do for the first pass, if that starts from the last forces.
    pub(super) first_residual: f32,
    pub(super) max_passes: u32,
}

impl Tolerance {
    /// For a solve from nothing, of speeds that are this many times as large.
    pub(super) fn scaled(self, factor: f32) -> Self {
        let residual = self.residual * factor * factor;
        Self { residual, first_residual: residual, ..self }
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
    /// `pass` returns its residual. It has the last word, so every impulse ends within its bounds.
    pub(super) fn converge(
        &mut self,
        now: &mut Unknowns,
        tolerance: Tolerance,
        mut pass: impl FnMut(&mut Unknowns) -> f32,
    ) {
        self.count += 1;
        let mut last = pass(now);
        if last <= tolerance.first_residual {
            return;
        }
        let enough = (LEAST_PROGRESS * last).max(tolerance.first_residual).min(tolerance.residual);
        self.direction.zero_like(now);
        for passes in 2..=tolerance.max_passes {
            self.before.copy_from(now);
            self.count += 1;
            let residual = pass(now);
            if residual <= enough || passes == tolerance.max_passes {
                return;
            }
            if residual < last {
                self.extrapolate(now, residual / last);
            } else {
                self.direction.zero_like(now);
            }
            last = residual;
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

/// Unlike `max`, it gives the same zero on every CPU.
pub(super) fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}
