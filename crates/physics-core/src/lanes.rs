//! Four vectors side by side, for SIMD.
//!
//! Only sums, products and comparisons are taken lane by lane. Those give the same bits on every CPU,
//! with or without vector instructions.

use std::ops::{Mul, Sub};

pub(crate) use wide::f32x4;

use crate::Vec3;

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
    pub(crate) fn dot(&self, other: Self) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z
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
