//! Percentiles, by nearest rank.

use serde::Serialize;

/// From the usual value to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    /// The median.
    pub p50: f32,
    /// The 95th percentile.
    pub p95: f32,
    /// The 99th.
    pub p99: f32,
    /// The greatest.
    pub max: f32,
}

/// A bad value, and the worst.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Tail95 {
    /// The 95th percentile.
    pub p95: f32,
    /// The greatest.
    pub max: f32,
}

/// A rare value, and the worst.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Tail99 {
    /// The 99th percentile.
    pub p99: f32,
    /// The greatest.
    pub max: f32,
}

/// The least sample that `percent` of them do not exceed, or 0 if there are none.
pub(crate) fn percentile(samples: &[f32], percent: usize) -> f32 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f32::total_cmp);
    sorted.get((sorted.len() * percent).div_ceil(100).max(1) - 1).copied().unwrap_or(0.0)
}

pub(crate) fn mean(samples: &[f32]) -> f32 {
    (samples.iter().copied().map(f64::from).sum::<f64>() / samples.len().max(1) as f64) as f32
}

impl Spread {
    pub(crate) fn of(samples: &[f32]) -> Self {
        let [p50, p95, p99, max] = [50, 95, 99, 100].map(|percent| percentile(samples, percent));
        Self { p50, p95, p99, max }
    }
}

impl Tail95 {
    pub(crate) fn of(samples: &[f32]) -> Self {
        Self { p95: percentile(samples, 95), max: percentile(samples, 100) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn percentiles_take_the_nearest_rank() {
        let samples: Vec<f32> = (1..=200u8).rev().map(f32::from).collect();
        assert_eq!([50, 99, 100].map(|p| super::percentile(&samples, p)), [100.0, 198.0, 200.0]);
    }
}
