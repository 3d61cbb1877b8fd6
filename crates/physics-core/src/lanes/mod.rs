//! Four of a thing side by side, for SIMD.
//!
//! Only sums, products, quotients, square roots and comparisons are taken lane by lane. Those give the
//! same bits on every CPU, with or without vector instructions.

mod bounds;
mod real;
mod rotation;
mod vector;

pub(crate) use bounds::Bounds;
pub(crate) use real::Real;
pub(crate) use rotation::{Quatx4, angle_rad};
pub(crate) use vector::{Padded, Vec3x4};
pub(crate) use wide::{f32x4, f64x2};

use crate::Vec3;

pub(crate) const LANES: usize = 4;

/// A vector, with one more number.
#[inline(always)]
pub(crate) fn extend(vector: Vec3, last: f32) -> f32x4 {
    f32x4::from_array([vector.x, vector.y, vector.z, last])
}

/// The mask that is true in these lanes.
#[inline(always)]
pub(crate) fn mask(lanes: [bool; LANES]) -> f32x4 {
    f32x4::from_array(lanes.each(|is_true| f32::from_bits(u32::from(is_true).wrapping_neg())))
}

/// Whether a mask is true in one lane.
#[inline(always)]
pub(crate) fn is_set(mask: f32x4, lane: usize) -> bool {
    mask.to_bitmask() >> lane & 1 == 1
}

/// Unlike `max`, these give the same zero on every CPU. They give the second value for a NaN. SSE's own
/// instructions do just that.
#[inline(always)]
pub(crate) fn greater(a: f32x4, b: f32x4) -> f32x4 {
    if cfg!(target_feature = "sse") { a.fast_max(b) } else { a.simd_gt(b).select(a, b) }
}

#[inline(always)]
pub(crate) fn lesser(a: f32x4, b: f32x4) -> f32x4 {
    if cfg!(target_feature = "sse") { a.fast_min(b) } else { a.simd_lt(b).select(a, b) }
}

/// Zero in place of all that is not above it.
#[inline(always)]
pub(crate) fn positives(values: f32x4) -> f32x4 {
    greater(values, f32x4::ZERO)
}

/// An array's `map`, for hot code: the compiler leaves the standard one out of line.
pub(crate) trait Each<T, const N: usize> {
    fn each<U>(self, convert: impl FnMut(T) -> U) -> [U; N];
}

macro_rules! each {
    ($length:literal: $($item:ident),*) => {
        impl<T> Each<T, $length> for [T; $length] {
            #[inline(always)]
            fn each<U>(self, mut convert: impl FnMut(T) -> U) -> [U; $length] {
                let [$($item),*] = self;
                [$(convert($item)),*]
            }
        }
    };
}

each!(2: a, b);
each!(3: a, b, c);
each!(4: a, b, c, d);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_values_in_no_order_the_second_is_both_the_greater_and_the_lesser() {
        let (first, second) = (
            f32x4::from_array([0.0, -0.0, f32::NAN, 1.0]),
            f32x4::from_array([-0.0, 0.0, 1.0, f32::NAN]),
        );
        for pick in [greater, lesser] {
            assert_eq!(pick(first, second).to_bits(), second.to_bits());
        }
    }
}
