//! Where a line along X crosses a triangle.
//!
//! Ranges hold their lower end and not their upper, and both triangles of an edge compute the same
//! point on it. So a line through an edge or a corner is counted as one just beside it would be.

use crate::vector::Vector;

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
pub(super) struct Upright(pub(super) [Vector; 3]);

impl Upright {
    pub(super) fn new(mut corners: [Vector; 3]) -> Self {
        corners.sort_by(|a, b| a[1].total_cmp(&b[1]));
        Self(corners)
    }

    pub(super) fn section(&self, y: f64) -> Option<Section> {
        let [bottom, middle, top] = self.0;
        if y < bottom[1] || y >= top[1] {
            return None;
        }
        let cut = |from: Vector, to: Vector| {
            let share = (y - from[1]) / (to[1] - from[1]);
            End { x: from[0] + share * (to[0] - from[0]), z: from[2] + share * (to[2] - from[2]) }
        };
        let long = cut(bottom, top);
        let short = if y < middle[1] { cut(bottom, middle) } else { cut(middle, top) };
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
