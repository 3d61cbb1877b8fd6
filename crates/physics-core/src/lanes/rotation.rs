//! Four rotations side by side, and their angles.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};
use std::ops::Mul;

use super::{Each, LANES, Vec3x4, f32x4};
use crate::Quat;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Quatx4 {
    pub(crate) xyz: Vec3x4,
    pub(crate) w: f32x4,
}

impl Quatx4 {
    #[inline(always)]
    pub(crate) fn new(rotations: [Quat; LANES]) -> Self {
        let [x, y, z, w] = f32x4::transpose(rotations.each(|rotation| rotation.to_array().into()));
        Self { xyz: Vec3x4 { x, y, z }, w }
    }

    #[inline(always)]
    pub(crate) fn inverse(self) -> Self {
        Self { w: -self.w, ..self }
    }

    pub(crate) fn normalised(self) -> Self {
        let factor = f32x4::ONE / (self.xyz.dot(self.xyz) + self.w * self.w).sqrt();
        Self { xyz: self.xyz * factor, w: self.w * factor }
    }

    /// The same rotations, by at most half a turn.
    #[inline(always)]
    pub(crate) fn shortest(self) -> Self {
        Self { xyz: self.xyz * f32x4::ONE.copysign(self.w), w: self.w.abs() }
    }

    /// How far it moves the end of an arm. However small that is, no subtraction rounds it.
    #[inline(always)]
    pub(crate) fn swing(&self, arm: Vec3x4) -> Vec3x4 {
        let twice = self.xyz.cross(&(arm + arm));
        twice * self.w + self.xyz.cross(&twice)
    }

    #[inline(always)]
    pub(crate) fn turn(&self, vector: Vec3x4) -> Vec3x4 {
        vector + self.swing(vector)
    }

    /// Where it takes X, Y and Z.
    #[inline(always)]
    pub(crate) fn axes(&self) -> [Vec3x4; 3] {
        let (Vec3x4 { x, y, z }, twice) = (self.xyz, self.xyz + self.xyz);
        let (squares, turned) = (self.xyz.scaled(twice), twice * self.w);
        let (xy, yz, zx, one) = (x * twice.y, y * twice.z, z * twice.x, f32x4::ONE);
        [
            Vec3x4 { x: one - (squares.y + squares.z), y: xy + turned.z, z: zx - turned.y },
            Vec3x4 { x: xy - turned.z, y: one - (squares.z + squares.x), z: yz + turned.x },
            Vec3x4 { x: zx + turned.y, y: yz - turned.x, z: one - (squares.x + squares.y) },
        ]
    }
}

impl Mul for Quatx4 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            xyz: other.xyz * self.w + self.xyz * other.w + self.xyz.cross(&other.xyz),
            w: self.w * other.w - self.xyz.dot(other.xyz),
        }
    }
}

/// The angle, from −π/2 to π/2, that has this sine and this cosine, or any positive multiple of both.
///
/// It is measured from the nearest multiple of π/4, within which eight terms of the arctangent's series
/// are as exact as an `f32`.
#[inline]
pub(crate) fn angle_rad(sine: f32x4, cosine: f32x4) -> f32x4 {
    const TAN_PI_8: f32 = SQRT_2 - 1.0;
    let rise = sine.abs();
    let (is_low, is_high) = (rise.simd_le(cosine * TAN_PI_8), cosine.simd_lt(rise * TAN_PI_8));
    let by_octant = |low, middle, high| is_low.select(low, is_high.select(high, middle));
    let from = by_octant(f32x4::ZERO, f32x4::splat(FRAC_PI_4), f32x4::splat(FRAC_PI_2));
    let tangent = by_octant(rise, rise - cosine, -cosine)
        / (by_octant(cosine, rise + cosine, rise) + f32::MIN_POSITIVE);
    let square = tangent * tangent;
    let series = [15.0_f32, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0]
        .into_iter()
        .fold(f32x4::ZERO, |rest, odd| odd.recip() - square * rest);
    (from + tangent * series).copysign(sine)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vec3;

    #[test]
    fn an_angle_is_exact_to_the_last_places_at_any_scale() {
        for step in -1000..=1000_i16 {
            let angle = f32::from(step) / 1000.0 * FRAC_PI_2;
            let ((sine, cosine), scales) =
                (libm::sincosf(angle), f32x4::from_array([1e-9, 0.3, 1.0, 1e9]));
            let found = angle_rad(scales * sine, scales * cosine.abs());
            assert!((found - angle).abs().simd_le(3e-7 * angle.abs()).all(), "{angle}: {found}");
        }
        assert_eq!(angle_rad(f32x4::ZERO, f32x4::ZERO), f32x4::ZERO);
    }

    #[test]
    fn each_lane_turns_as_one_rotation_does() {
        let turns = [Vec3::ZERO, Vec3::X * 3.0, Vec3::new(0.3, -2.0, 1.0), Vec3::splat(1e-3)];
        let (first, second) = (turns.map(Quat::from_scaled_axis), Quat::from_rotation_y(0.7));
        let (both, arm) =
            (Quatx4::new(first) * Quatx4::new([second; 4]), Vec3::new(1.0, 2.0, -0.5));
        let turned = both.turn(Vec3x4::splat(arm));
        for (lane, first) in first.into_iter().enumerate() {
            for found in [turned, Vec3x4::splat(arm).along(&both.axes())] {
                assert!(found.lane(lane).distance(first * second * arm) < 2e-6);
            }
            assert!(both.inverse().turn(turned).lane(lane).distance(arm) < 2e-6);
        }
    }
}
