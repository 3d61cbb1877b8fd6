//! Coulomb friction at one point, solved exactly.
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

use glam::Vec2;

use super::unknowns::positive;

/// `1 / |λ|` is nearly linear in `α`, so Newton's method needs few steps.
const MAX_NEWTON_STEPS: usize = 3;
/// An impulse whose length is this near the limit has the right direction.
const NEAR_ENOUGH: f32 = 0.01;

/// The symmetric matrix `K`, in the two directions along a surface.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lightness {
    pub(super) first: f32,
    pub(super) second: f32,
    pub(super) mixed: f32,
}

impl Lightness {
    pub(super) fn times(self, impulse: Vec2) -> Vec2 {
        Vec2::new(
            self.first * impulse.x + self.mixed * impulse.y,
            self.mixed * impulse.x + self.second * impulse.y,
        )
    }

    fn determinant(self) -> f32 {
        self.first * self.second - self.mixed * self.mixed
    }

    /// The inverse, times the determinant.
    fn adjugate(self) -> Self {
        Self { first: self.second, second: self.first, mixed: -self.mixed }
    }

    fn scaled(self, factor: f32) -> Self {
        Self {
            first: self.first * factor,
            second: self.second * factor,
            mixed: self.mixed * factor,
        }
    }

    fn plus(self, alpha: f32) -> Self {
        Self { first: self.first + alpha, second: self.second + alpha, ..self }
    }

    /// The impulse that replaces `old`, with which the point slips at `slip`.
    #[inline]
    pub(super) fn solve(self, old: Vec2, slip: Vec2, limit: f32) -> Vec2 {
        let sticking = old - self.adjugate().scaled(self.determinant().recip()).times(slip);
        if sticking.length_squared() <= limit * limit {
            return sticking;
        }
        // In units where `b` and the limit are 1, nothing overflows, and `α` is at most 1.
        let free = slip - self.times(old);
        let per_mps = free.length_recip();
        let (free, k) = (free * per_mps, self.scaled(limit * per_mps));
        // The trace is more than either eigenvalue, which bounds it from below. The present slip
        // gives its value if `old` was right already.
        let (least, guess) = (positive(1.0 - (k.first + k.second)), slip.length() * per_mps);
        let mut alpha = guess.max(least).min(1.0);
        for _ in 0..MAX_NEWTON_STEPS {
            let shifted = k.plus(alpha);
            let along = shifted.adjugate().times(free);
            let square = along.length_squared();
            let (length, determinant) = (square.sqrt(), shifted.determinant());
            if (length - determinant).abs() < NEAR_ENOUGH * determinant {
                return along * (-limit / length);
            }
            let step = (length - determinant) * square / along.dot(shifted.adjugate().times(along));
            alpha = (alpha + step).max(least);
        }
        let k = k.plus(alpha);
        let along = k.adjugate().times(free).try_normalize();
        along.unwrap_or_else(|| -sticking.normalize_or_zero()) * -limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_sticks_or_else_friction_is_at_its_limit_and_against_the_slip() {
        // A wheel's: light along its rolling direction, and heavy across it.
        let k = Lightness { first: 500.0, second: 20.0, mixed: 30.0 };
        for limit in [1e-5, 1e-3, 1e-2, 1.0] {
            let before = Vec2::new(3.0, -1.0);
            let impulse = k.solve(Vec2::ZERO, before, limit);
            let slip = before + k.times(impulse);
            if limit == 1.0 {
                assert!(slip.length() < 1e-5);
            } else {
                assert!((impulse / limit).distance(-slip.normalize()) < 0.01, "{limit}");
            }
        }
    }
}
