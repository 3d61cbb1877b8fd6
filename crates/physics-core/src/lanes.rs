//! Four vectors side by side, for SIMD.
//!
//! Only sums, products, quotients, square roots and comparisons are taken lane by lane. Those give the
//! same bits on every CPU, with or without vector instructions.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

pub(crate) use wide::f32x4;

use crate::Vec3;

pub(crate) const LANES: usize = 4;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Vec3x4 {
    pub(crate) x: f32x4,
    pub(crate) y: f32x4,
    pub(crate) z: f32x4,
}

impl Vec3x4 {
    #[inline(always)]
    pub(crate) fn new([a, b, c, d]: [Vec3; 4]) -> Self {
        Self {
            x: f32x4::from_array([a.x, b.x, c.x, d.x]),
            y: f32x4::from_array([a.y, b.y, c.y, d.y]),
            z: f32x4::from_array([a.z, b.z, c.z, d.z]),
        }
    }

    /// The same vector in each lane.
    #[inline(always)]
    pub(crate) fn splat(vector: Vec3) -> Self {
        Self { x: f32x4::splat(vector.x), y: f32x4::splat(vector.y), z: f32x4::splat(vector.z) }
    }

    #[inline(always)]
    pub(crate) fn lane(&self, at: usize) -> Vec3 {
        Vec3::new(self.x.as_array()[at], self.y.as_array()[at], self.z.as_array()[at])
    }

    #[inline(always)]
    pub(crate) fn set_lane(&mut self, at: usize, vector: Vec3) {
        self.x.as_mut_array()[at] = vector.x;
        self.y.as_mut_array()[at] = vector.y;
        self.z.as_mut_array()[at] = vector.z;
    }

    /// The first in each lane where the mask is true, and the second in the others.
    #[inline(always)]
    pub(crate) fn select(mask: f32x4, first: Self, second: Self) -> Self {
        Self {
            x: mask.select(first.x, second.x),
            y: mask.select(first.y, second.y),
            z: mask.select(first.z, second.z),
        }
    }

    #[inline(always)]
    pub(crate) fn dot(&self, other: Self) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// Part by part.
    #[inline(always)]
    pub(crate) fn scaled(&self, by: Self) -> Self {
        Self { x: self.x * by.x, y: self.y * by.y, z: self.z * by.z }
    }

    /// How far a vector goes along each.
    #[inline(always)]
    pub(crate) fn project(&self, vector: Vec3) -> f32x4 {
        self.dot(Self::splat(vector))
    }

    #[inline(always)]
    pub(crate) fn cross(&self, other: &Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl AddAssign for Vec3x4 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3x4 {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32x4> for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factors: f32x4) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}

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

/// Unlike `max`, these give the same zero on every CPU. They give the second value for a NaN.
#[inline(always)]
pub(crate) fn greater(a: f32x4, b: f32x4) -> f32x4 {
    a.simd_gt(b).select(a, b)
}

#[inline(always)]
pub(crate) fn lesser(a: f32x4, b: f32x4) -> f32x4 {
    a.simd_lt(b).select(a, b)
}

/// Zero in place of all that is not above it.
#[inline(always)]
pub(crate) fn positives(values: f32x4) -> f32x4 {
    values & values.simd_gt(f32x4::ZERO)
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
