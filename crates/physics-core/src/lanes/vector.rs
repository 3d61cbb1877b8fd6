//! Four vectors side by side, and one vector that is quick to put beside others.

use std::ops::{Add, AddAssign, BitAnd, Mul, Sub, SubAssign};

use super::{Each, LANES, Real, extend, f32x4};
use crate::Vec3;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Vec3x4<R = f32x4> {
    pub(crate) x: R,
    pub(crate) y: R,
    pub(crate) z: R,
}

impl Vec3x4 {
    #[inline(always)]
    pub(crate) fn new([a, b, c, d]: [Vec3; LANES]) -> Self {
        Self {
            x: f32x4::from_array([a.x, b.x, c.x, d.x]),
            y: f32x4::from_array([a.y, b.y, c.y, d.y]),
            z: f32x4::from_array([a.z, b.z, c.z, d.z]),
        }
    }

    /// The same, in half the instructions.
    #[inline(always)]
    pub(crate) fn gather(vectors: [Padded; LANES]) -> Self {
        let [x, y, z, _] = f32x4::transpose(vectors.each(|vector| vector.0));
        Self { x, y, z }
    }

    #[inline(always)]
    pub(crate) fn scatter(self) -> [Padded; LANES] {
        f32x4::transpose([self.x, self.y, self.z, f32x4::ZERO]).each(Padded)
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

    /// How far a vector goes along each.
    #[inline(always)]
    pub(crate) fn project(&self, vector: Vec3) -> f32x4 {
        self.dot(Self::splat(vector))
    }

    #[inline(always)]
    pub(crate) fn length(&self) -> f32x4 {
        self.dot(*self).sqrt()
    }

    /// What is left without the part along a unit direction.
    #[inline(always)]
    pub(crate) fn across(self, way: Self) -> Self {
        self - way * self.dot(way)
    }

    #[inline(always)]
    pub(crate) fn widened<R: Real>(self) -> Vec3x4<R> {
        Vec3x4 { x: R::of(self.x), y: R::of(self.y), z: R::of(self.z) }
    }
}

impl<R: Real> Vec3x4<R> {
    #[inline(always)]
    pub(crate) fn rounded(self) -> Vec3x4 {
        Vec3x4 { x: self.x.rounded(), y: self.y.rounded(), z: self.z.rounded() }
    }

    #[inline(always)]
    pub(crate) fn dot(&self, other: Self) -> R {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// Part by part.
    #[inline(always)]
    pub(crate) fn scaled(&self, by: Self) -> Self {
        Self { x: self.x * by.x, y: self.y * by.y, z: self.z * by.z }
    }

    #[inline(always)]
    pub(crate) fn cross(&self, other: &Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The vector that has these parts along three axes.
    #[inline(always)]
    pub(crate) fn along(self, [x, y, z]: &[Self; 3]) -> Self {
        *x * self.x + *y * self.y + *z * self.z
    }

    /// Its product with each of three axes.
    #[inline(always)]
    pub(crate) fn onto(self, [x, y, z]: &[Self; 3]) -> Self {
        Self { x: x.dot(self), y: y.dot(self), z: z.dot(self) }
    }
}

impl<R: Real> Add for Vec3x4<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<R: Real> Sub for Vec3x4<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<R: Real> Mul<R> for Vec3x4<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factors: R) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}

impl<R: Real> AddAssign for Vec3x4<R> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<R: Real> SubAssign for Vec3x4<R> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Zero in the lanes where a mask is false.
impl BitAnd<f32x4> for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, mask: f32x4) -> Self {
        Self { x: self.x & mask, y: self.y & mask, z: self.z & mask }
    }
}

/// One vector, with a fourth part that means nothing, so that it is read and written at once.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Padded(f32x4);

impl Padded {
    #[inline(always)]
    pub(crate) fn new(vector: Vec3) -> Self {
        Self(extend(vector, 0.0))
    }

    #[inline(always)]
    pub(crate) fn get(self) -> Vec3 {
        Vec3::from_slice(self.0.as_array())
    }
}

impl Add for Padded {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Padded {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f32> for Padded {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

impl AddAssign for Padded {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl AddAssign<Vec3> for Padded {
    #[inline(always)]
    fn add_assign(&mut self, other: Vec3) {
        *self += Self::new(other);
    }
}

impl SubAssign<Vec3> for Padded {
    #[inline(always)]
    fn sub_assign(&mut self, other: Vec3) {
        *self = *self - Self::new(other);
    }
}
