//! A box whose three axes are compared at once.

use parry3d::bounding_volume::Aabb;

use super::{extend, f32x4};
use crate::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    mins: f32x4,
    maxs: f32x4,
}

impl Bounds {
    pub(crate) const EMPTY: Self =
        Self { mins: f32x4::splat(f32::MAX), maxs: f32x4::splat(f32::MIN) };

    #[inline(always)]
    pub(crate) fn of(bounds: &Aabb) -> Self {
        Self { mins: extend(bounds.mins, 0.0), maxs: extend(bounds.maxs, 0.0) }
    }

    pub(crate) fn aabb(&self) -> Aabb {
        Aabb::new(Vec3::from_slice(self.mins.as_array()), Vec3::from_slice(self.maxs.as_array()))
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        (self.mins, self.maxs) = (self.mins.fast_min(other.mins), self.maxs.fast_max(other.maxs));
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        (self.mins.simd_le(other.maxs) & other.mins.simd_le(self.maxs)).all()
    }
}
