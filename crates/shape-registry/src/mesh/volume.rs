use super::{Closure, Mesh, MeshError, voxel};
use crate::geometry::mean;

/// A volume below this share of area × longest side is rounding. A tilted sheet whose corners
/// were stored as `f32` stays under it.
const FLAT_SHARE: f64 = 1e-6;

/// The space inside a mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// Always above 0.
    pub m3: f64,
    /// Whether it was sampled, to about 1% if the holes do not face along X.
    pub is_estimated: bool,
}

impl Mesh {
    /// The exact volume of a watertight mesh whose triangles are wound alike. Any other gets an
    /// estimate from 100 × 100 lines along X.
    ///
    /// Fails with [`MeshError::NoVolume`] if neither finds a volume, as for a flat sheet.
    pub fn volume(&self) -> Result<Volume, MeshError> {
        let _span = tracing::debug_span!("volume", triangles = self.triangles.len()).entered();
        let exact_m3 = if self.closure == Closure::Oriented { self.signed_m3().abs() } else { 0.0 };
        if exact_m3 > 0.0 {
            return Ok(Volume { m3: exact_m3, is_estimated: false });
        }
        let m3 = voxel::estimate_m3(self);
        (m3 > self.flat_m3())
            .then_some(Volume { m3, is_estimated: true })
            .ok_or(MeshError::NoVolume)
    }

    /// Negative for a mesh that is inside out, and exactly 0 for a flat one. It is taken about the
    /// vertex mean, so that an open or distant mesh gives the same wherever it is.
    pub(crate) fn signed_m3(&self) -> f64 {
        let centre = mean(&self.vertices);
        let determinants = self.faces().map(|face| {
            let [a, b, c] = face.map(|corner| corner - centre);
            a.dot(b.cross(c))
        });
        let signed_m3 = determinants.sum::<f64>() / 6.0;
        if signed_m3.abs() > self.flat_m3() { signed_m3 } else { 0.0 }
    }

    fn flat_m3(&self) -> f64 {
        FLAT_SHARE * self.surface_area_m2() * self.bounds.longest_side()
    }
}
