use physics_core::rapier3d::glamx::DVec3;

use crate::Error;

/// The most that a track may hold. Every limit is inclusive, and a caller may raise it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of a file. By default 80 MiB.
    pub file_bytes: u64,
    /// The size along X, Y and Z, after scaling. By default 500, 100 and 500 m: further out, an
    /// `f32` position is coarser than 30 µm.
    pub extent_m: [f64; 3],
    /// Triangles that collide. By default 500,000.
    pub collider_triangles: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 80 << 20, extent_m: [500.0, 100.0, 500.0], collider_triangles: 500_000 }
    }
}

impl Limits {
    pub(crate) fn check_extent(&self, points: impl Iterator<Item = DVec3>) -> Result<(), Error> {
        let (low, high) = points.fold((DVec3::MAX, DVec3::MIN), |(l, h), p| (l.min(p), h.max(p)));
        let mut axes = ['X', 'Y', 'Z'].into_iter().zip((high - low).to_array()).zip(self.extent_m);
        match axes.find(|((_, extent), limit)| extent > limit) {
            Some(((axis, extent_m), limit_m)) => Err(Error::TooLarge { axis, extent_m, limit_m }),
            None => Ok(()),
        }
    }
}

pub(crate) fn check_count(what: &'static str, count: u64, limit: u64) -> Result<(), Error> {
    (count <= limit).then_some(()).ok_or(Error::TooMany { what, count, limit })
}
