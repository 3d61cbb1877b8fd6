//! Means, areas and boxes that round alike on every CPU.

use glam::DVec3;

pub(crate) fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

/// A triangle's normal, with its area for a length.
pub(crate) fn vector_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// A box along the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) low: DVec3,
    pub(crate) high: DVec3,
}

impl Bounds {
    pub(crate) fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for point in points {
            // `min` and `max` do not promise which zero they pick.
            low = DVec3::select(point.cmplt(low), point, low);
            high = DVec3::select(point.cmpgt(high), point, high);
        }
        Self { low, high }
    }

    pub(crate) fn size(&self) -> DVec3 {
        self.high - self.low
    }

    pub(crate) fn longest_side(&self) -> f64 {
        self.size().max_element()
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.low.cmple(point).all() && point.cmple(self.high).all()
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }
}
