//! As many numbers as one register holds: four in single precision, or two in double.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use super::{Each, f32x4, f64x2};

/// What a calculation needs of its numbers, if it is to be made in either precision.
pub(crate) trait Real:
    Copy
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
{
    /// Of as many of the first lanes as it holds.
    fn of(values: f32x4) -> Self;
    /// Any other lanes get 0.
    fn rounded(self) -> f32x4;
}

impl Real for f32x4 {
    #[inline(always)]
    fn of(values: f32x4) -> Self {
        values
    }

    #[inline(always)]
    fn rounded(self) -> f32x4 {
        self
    }
}

impl Real for f64x2 {
    #[inline(always)]
    fn of(values: f32x4) -> Self {
        let [a, b, ..] = values.to_array();
        [a, b].each(f64::from).into()
    }

    #[inline(always)]
    fn rounded(self) -> f32x4 {
        let [a, b] = self.to_array().each(|value| value as f32);
        [a, b, 0.0, 0.0].into()
    }
}
