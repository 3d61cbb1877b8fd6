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
//!
//! Each island of a batch has its own `β`, and stops by itself.

use std::ops::{Add, Mul, Sub};

use super::unknowns::{ByLane, Owners, Unknowns};
use crate::lanes::{Each, LANES, f32x4};

/// The second pass gives the first direction, and only the fourth can start further along it.
const PLAIN_PASSES: u32 = 3;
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
const MIN_PASSES: usize = 3;
const MAX_ROW_VISITS: usize = 4096;
/// An island that stands may have this many at least. What it leaves unsolved would add up to a creep,
/// and once it is solved one pass keeps it so.
const STANDING_PASSES: usize = 16;
/// Up to this many rows, a stack's leniency is for all together.
const FEW_ROWS: f32 = 48.0;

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
    pub(super) fn new(
        unit_m: f32,
        heaviest_kg: f32,
        rows: usize,
        is_stacked: bool,
        is_standing: bool,
    ) -> Self {
        let least_passes = if is_standing { STANDING_PASSES } else { MIN_PASSES };
        // The residual is a sum over the rows.
        let crowd = (rows as f32 / FEW_ROWS).max(1.0).sqrt();
        Self {
            speed_mps: TOLERANCE * unit_m,
            heaviest_kg,
            leniency: if is_stacked { (STACK_LENIENCY * crowd).min(1.0) } else { LONE_LENIENCY },
            max_passes: (MAX_ROW_VISITS / rows.max(1)).clamp(least_passes, MAX_PASSES) as u32,
        }
    }

    pub(super) fn has_fewest_passes(&self) -> bool {
        self.max_passes as usize == MIN_PASSES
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
    pub(super) owners: Owners,
    /// One island has all the lanes. It counts as the first.
    pub(super) is_wide: bool,
    before: Unknowns,
    direction: Unknowns,
    /// Summed over the islands.
    pub(super) count: u32,
}

impl Passes {
    /// From something by island to the same by lane.
    pub(super) fn spread<T: Copy>(&self, values: ByLane<T>) -> ByLane<T> {
        if self.is_wide { [values[0]; LANES] } else { values }
    }

    /// From flags by lane to whether each island has one.
    pub(super) fn gather(&self, flags: ByLane<bool>) -> ByLane<bool> {
        if self.is_wide { [flags.contains(&true), false, false, false] } else { flags }
    }

    /// Solves the `open` islands. `pass` is told which lanes to work on, and adds what it changed in
    /// each. It has the last word, so every impulse ends within its bounds.
    pub(super) fn converge(
        &mut self,
        now: &mut Unknowns,
        tolerances: &ByLane<Tolerance>,
        mut open: ByLane<bool>,
        mut pass: impl FnMut(&mut Unknowns, ByLane<bool>, &mut ByLane<Change>),
    ) {
        let (mut enough, mut last) = ([0.0; LANES], [0.0; LANES]);
        let most_passes =
            (0..LANES).filter(|&lane| open[lane]).map(|lane| tolerances[lane].max_passes).max();
        let extrapolates = most_passes > Some(PLAIN_PASSES);
        for passes in 1.. {
            if !open.contains(&true) {
                return;
            }
            if passes > 1 && extrapolates {
                self.before.copy_from(now);
            }
            let (mut changes, mut betas) = ([Change::default(); LANES], [0.0; LANES]);
            pass(now, self.spread(open), &mut changes);
            if self.is_wide {
                changes[0] = changes.into_iter().fold(Change::default(), Add::add);
            }
            let was_open = open;
            for lane in (0..LANES).filter(|&lane| was_open[lane]) {
                let (tolerance, Change { residual, .. }) = (&tolerances[lane], changes[lane]);
                let (excess, allowed) =
                    (tolerance.excess(changes[lane]), tolerance.leniency * tolerance.leniency);
                self.count += 1;
                if passes == 1 {
                    enough[lane] =
                        (LEAST_PROGRESS * excess).max(allowed).min((allowed / 9.0).max(1.0));
                    open[lane] = excess > allowed;
                } else {
                    open[lane] = excess > enough[lane] && passes < tolerance.max_passes;
                }
                if open[lane] && residual < last[lane] {
                    betas[lane] = residual / last[lane];
                }
                last[lane] = residual;
            }
            match passes {
                _ if !(extrapolates && open.contains(&true)) => {}
                1 => self.direction.zero_like(now),
                _ => self.extrapolate(now, self.spread(betas)),
            }
        }
    }

    /// An island whose `β` is 0 stays where it is, and forgets its direction.
    fn extrapolate(&mut self, now: &mut Unknowns, betas: ByLane<f32>) {
        fn each<T, F>(
            now: &mut [T],
            before: &[T],
            direction: &mut [T],
            factors: impl Iterator<Item = [F; 2]>,
        ) where
            T: Copy + Add<Output = T> + Sub<Output = T> + Mul<F, Output = T>,
        {
            for (((now, &before), direction), [beta, kept]) in
                now.iter_mut().zip(before).zip(direction).zip(factors)
            {
                let onward = *direction * beta;
                *direction = onward + (*now - before) * kept;
                *now = *now + onward;
            }
        }
        let Self { owners, before, direction, .. } = self;
        let kept = betas.map(|beta| f32::from(beta > 0.0));
        let of = |&lane: &usize| [betas[lane], kept[lane]];
        each(&mut now.linear, &before.linear, &mut direction.linear, owners.bodies.iter().map(of));
        each(
            &mut now.angular,
            &before.angular,
            &mut direction.angular,
            owners.bodies.iter().map(of),
        );
        each(&mut now.spins, &before.spins, &mut direction.spins, owners.wheels.iter().map(of));
        each(&mut now.slides, &before.slides, &mut direction.slides, owners.struts.iter().map(of));
        each(
            &mut now.impulses,
            &before.impulses,
            &mut direction.impulses,
            owners.impulses.iter().map(of),
        );
        each(
            now.contacts.as_flattened_mut(),
            before.contacts.as_flattened(),
            direction.contacts.as_flattened_mut(),
            std::iter::repeat([betas, kept].map(f32x4::from_array)),
        );
        let of = |lanes: &ByLane<usize>| {
            [betas, kept].each(|all| f32x4::from(lanes.each(|lane| all[lane])))
        };
        each(&mut now.joints, &before.joints, &mut direction.joints, owners.joints.iter().map(of));
    }
}
