//! The shortest move that satisfies a few planes, each of which asks for `normal · move ≥ least`.
//!
//! When a plane is added that the last answer does not satisfy, the new answer lies on it, and on at most
//! two of the others. Each such choice is tried. That is exact in a corner however sharp, where pushing out of
//! each plane in turn would take hundreds of rounds.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

pub(super) const MAX_PLANES: usize = 8;
/// Planes whose normals span less than this are taken as parallel.
const LEAST_SPAN: f64 = 1e-4;

#[derive(Default)]
pub(super) struct Planes(ArrayVec<(DVec3, f64), MAX_PLANES>);

impl Planes {
    /// Returns the new answer, or None if no move satisfies them all to within `tolerance`.
    pub(super) fn add(&mut self, normal: DVec3, least: f64, tolerance: f64) -> Option<DVec3> {
        let (old, (a, length)) = (&self.0, normal.normalize_and_length());
        let (on_a, mut candidates) = (least / length, Vec::new());
        candidates.push(a * on_a);
        for (at, &(b, on_b)) in old.iter().enumerate() {
            let thirds = old[..at].iter().copied().chain([(a.cross(b).normalize_or_zero(), 0.0)]);
            candidates.extend(thirds.filter_map(|(c, on_c)| {
                let normals = DMat3::from_cols(a, b, c).transpose();
                (normals.determinant().abs() > LEAST_SPAN)
                    .then(|| normals.inverse() * DVec3::new(on_a, on_b, on_c))
            }));
        }
        candidates.retain(|shift| {
            old.iter().all(|(normal, least)| normal.dot(*shift) >= least - tolerance)
        });
        self.0.try_push((a, on_a)).ok()?;
        candidates.into_iter().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }
}
