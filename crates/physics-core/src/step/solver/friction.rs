//! Coulomb friction at a point, solved exactly, for four points at once.
//!
//! With `K` how an impulse changes the slip and `b` the slip that there would be with no friction, the
//! impulse `λ` is the one within the limit that leaves the least energy:
//!
//! ```text
//! λ = −(K + α)⁻¹ b      α = 0 if the point sticks, and else α > 0 is such that |λ| = μ N
//! ```
//!
//! The slip that is left is `−α λ`, so friction points straight against it. Shortening the impulse
//! that would stop the slip does not: at a box's corner, that gives an eighth too little.

use crate::lanes::{Each, f32x4, greater, positives};

/// `1 / |λ|` is nearly linear in `α`, so Newton's method needs few steps.
const MAX_NEWTON_STEPS: usize = 3;
/// An impulse whose length is this near the limit has the right direction.
const NEAR_ENOUGH: f32 = 0.01;

/// A vector along a surface.
pub(super) type Along = [f32x4; 2];

#[inline(always)]
pub(super) fn dot(a: Along, b: Along) -> f32x4 {
    a[0] * b[0] + a[1] * b[1]
}

#[inline(always)]
fn scaled([x, y]: Along, factor: f32x4) -> Along {
    [x * factor, y * factor]
}

#[inline(always)]
fn minus(a: Along, b: Along) -> Along {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn select(mask: f32x4, a: Along, b: Along) -> Along {
    [mask.select(a[0], b[0]), mask.select(a[1], b[1])]
}

/// The symmetric matrix `K`, in the two directions along a surface.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lightness {
    pub(super) first: f32x4,
    pub(super) second: f32x4,
    pub(super) mixed: f32x4,
}

impl Lightness {
    #[inline(always)]
    pub(super) fn times(self, [x, y]: Along) -> Along {
        [self.first * x + self.mixed * y, self.mixed * x + self.second * y]
    }

    #[inline(always)]
    fn determinant(self) -> f32x4 {
        self.first * self.second - self.mixed * self.mixed
    }

    /// The inverse, times the determinant.
    #[inline(always)]
    fn adjugate(self) -> Self {
        Self { first: self.second, second: self.first, mixed: -self.mixed }
    }

    #[inline(always)]
    fn scaled(self, factor: f32x4) -> Self {
        Self {
            first: self.first * factor,
            second: self.second * factor,
            mixed: self.mixed * factor,
        }
    }

    #[inline(always)]
    fn plus(self, alpha: f32x4) -> Self {
        Self { first: self.first + alpha, second: self.second + alpha, ..self }
    }

    #[inline(always)]
    pub(super) fn inverse(self) -> Self {
        self.adjugate().scaled(f32x4::ONE / self.determinant())
    }

    /// What must be added to the impulse `old`, with which the point would stick if it gained the speed `lack`.
    /// That leaves nothing where the limit is 0. `mass` is its inverse.
    #[inline(always)]
    pub(super) fn solve(self, mass: Self, old: Along, lack: Along, limit: f32x4) -> Along {
        let (to_stick, grips) = (mass.times(lack), limit.simd_gt(f32x4::ZERO));
        let sticking = [0, 1].each(|at| old[at] + to_stick[at]);
        let (added, slides) = (
            select(grips, to_stick, old.each(|part| -part)),
            grips & dot(sticking, sticking).simd_gt(limit * limit),
        );
        if slides.none() {
            return added;
        }
        select(slides, minus(self.slide(old, lack.each(|part| -part), limit, slides), old), added)
    }

    #[inline(always)]
    fn slide(self, old: Along, slip: Along, limit: f32x4, slides: f32x4) -> Along {
        // In units where `b` and the limit are 1, nothing overflows, and `α` is at most 1.
        let free = minus(slip, self.times(old));
        let per_mps = f32x4::ONE / dot(free, free).sqrt();
        let (free, k) = (scaled(free, per_mps), self.scaled(limit * per_mps));
        // The trace is more than either eigenvalue, which bounds it from below. The present slip
        // gives its value if `old` was right already.
        let least = positives(f32x4::ONE - (k.first + k.second));
        let mut alpha = (dot(slip, slip).sqrt() * per_mps).fast_max(least).fast_min(f32x4::ONE);
        let mut steps = 0;
        loop {
            let shifted = k.plus(alpha);
            let along = shifted.adjugate().times(free);
            let square = dot(along, along);
            let (length, determinant) = (square.sqrt(), shifted.determinant());
            let is_off = slides & (length - determinant).abs().simd_ge(determinant * NEAR_ENOUGH);
            if is_off.none() || steps == MAX_NEWTON_STEPS {
                // Where the slip is too small to be squared, so is any impulse that it could need.
                let factor = -limit / length;
                return scaled(along, factor)
                    .each(|part| part & factor.is_finite() & length.is_finite());
            }
            let step =
                (length - determinant) * square / dot(along, shifted.adjugate().times(along));
            (alpha, steps) = (is_off.select(greater(alpha + step, least), alpha), steps + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_point_sticks_or_else_friction_is_at_its_limit_and_against_the_slip() {
        // A wheel's: light along its rolling direction, and heavy across it.
        let [first, second, mixed] = [500.0, 20.0, 30.0].each(f32x4::splat);
        let (k, limits, before) =
            (Lightness { first, second, mixed }, [1e-5, 1e-3, 1e-2, 1.0], Vec2::new(3.0, -1.0));
        let impulses = k.solve(
            k.inverse(),
            Along::default(),
            (-before).to_array().map(f32x4::splat),
            limits.into(),
        );
        for (lane, limit) in limits.into_iter().enumerate() {
            let in_lane = |along: Along| Vec2::from(along.map(|part| part.as_array()[lane]));
            let (impulse, slip) = (in_lane(impulses), before + in_lane(k.times(impulses)));
            if limit == 1.0 {
                assert!(slip.length() < 1e-5);
            } else {
                assert!((impulse / limit).distance(-slip.normalize()) < 0.01, "{limit}");
            }
        }
    }
}
