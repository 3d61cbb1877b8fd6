//! Vector arithmetic in one fixed order, so that it rounds alike on every CPU.

use std::array::from_fn;

pub(crate) type Vector = [f64; 3];

pub(crate) fn sub(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

pub(crate) fn mean(points: &[Vector]) -> Vector {
    from_fn(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

/// A triangle's normal, with its area for a length.
pub(crate) fn vector_area([a, b, c]: [Vector; 3]) -> Vector {
    cross(sub(b, a), sub(c, a)).map(|x| x / 2.0)
}

/// A box along the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) low: Vector,
    pub(crate) high: Vector,
}

impl Bounds {
    pub(crate) fn of(points: impl IntoIterator<Item = Vector>) -> Self {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for point in points {
            // `f64::min` may pick either zero, depending on the CPU.
            low = from_fn(|axis| if point[axis] < low[axis] { point[axis] } else { low[axis] });
            high = from_fn(|axis| if point[axis] > high[axis] { point[axis] } else { high[axis] });
        }
        Self { low, high }
    }

    pub(crate) fn size(&self) -> Vector {
        sub(self.high, self.low)
    }

    pub(crate) fn longest_side(&self) -> f64 {
        self.size().into_iter().fold(0.0, f64::max)
    }

    pub(crate) fn contains(&self, point: Vector) -> bool {
        (0..3).all(|axis| self.low[axis] <= point[axis] && point[axis] <= self.high[axis])
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }
}
