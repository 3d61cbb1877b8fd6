//! Where a line along X crosses a triangle.
//!
//! Ranges hold their lower end and not their upper, and both triangles of an edge compute the same
//! point on it. So a line through an edge or a corner is counted as one just beside it would be.

use glam::DVec3;

/// The segment in which a plane of constant Y cuts a triangle.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub(super) low: End,
    pub(super) high: End,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    x: f64,
    pub(super) z: f64,
}

/// A triangle with its corners in order of Y.
#[derive(Clone, Copy)]
pub(super) struct Upright(pub(super) [DVec3; 3]);

impl Upright {
    pub(super) fn new(mut corners: [DVec3; 3]) -> Self {
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        Self(corners)
    }

    pub(super) fn section(&self, y: f64) -> Option<Section> {
        let [bottom, middle, top] = self.0;
        if y < bottom.y || y >= top.y {
            return None;
        }
        let cut = |from: DVec3, to: DVec3| {
            let share = (y - from.y) / (to.y - from.y);
            End { x: from.x + share * (to.x - from.x), z: from.z + share * (to.z - from.z) }
        };
        let long = cut(bottom, top);
        let short = if y < middle.y { cut(bottom, middle) } else { cut(middle, top) };
        let (low, high) = if long.z < short.z { (long, short) } else { (short, long) };
        Some(Section { low, high })
    }
}

impl Section {
    /// The X at which the line at `z` crosses.
    pub(super) fn crossing(&self, z: f64) -> Option<f64> {
        let Self { low, high } = self;
        (low.z <= z && z < high.z)
            .then(|| low.x + (z - low.z) / (high.z - low.z) * (high.x - low.x))
    }
}
