//! Places the ribbon's cross-sections: close together in bends, far apart on straights.

use physics_core::glam::DVec3;

use super::spline::{Sample, Spline};

/// The road turns or twists by at most this between rings. A car at 6 m/s meets each new facet of
/// a wall at 0.15 m/s, too slowly to bounce.
const MAX_TURN_RAD: f64 = 0.025;
/// Keeps a kink in the data from asking for countless rings.
const MIN_SPACING_M: f64 = 0.02;
/// The spline's bending is measured this often.
const PROBE_SPACING_M: f64 = 0.05;

/// One cross-section of the road.
#[derive(Clone)]
pub(super) struct Ring {
    /// The last point of the centre line before it.
    pub(super) number: usize,
    pub(super) centre: DVec3,
    pub(super) forward: DVec3,
    pub(super) right: DVec3,
    pub(super) up: DVec3,
    /// Where the road's left and right edges are, along [`right`](Self::right).
    pub(super) edges_m: [f64; 2],
    /// 1 ÷ the bend's radius, positive for a right-hand bend.
    pub(super) curvature_per_m: f64,
}

impl Ring {
    fn new(sample: &Sample) -> Self {
        let Sample { number, point, forward, curvature, .. } = *sample;
        let level = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let (sin, cos) = libm::sincos(point.banking_rad);
        let right = level * cos - level.cross(forward) * sin;
        Self {
            number,
            centre: point.place(),
            forward,
            right,
            up: right.cross(forward),
            edges_m: [-point.left_m, point.right_m],
            curvature_per_m: curvature.dot(right),
        }
    }

    pub(super) fn radius_m(&self) -> f64 {
        1.0 / self.curvature_per_m.abs()
    }

    pub(super) fn width_m(&self) -> f64 {
        self.edges_m[1] - self.edges_m[0]
    }

    pub(super) fn point(&self, right_m: f64, up_m: f64) -> DVec3 {
        self.centre + self.right * right_m + self.up * up_m
    }
}

/// Rings all the way round, starting at the centre line's first point.
pub(super) fn rings(spline: &Spline, max_spacing_m: f64) -> Vec<Ring> {
    let probes = (spline.length_m / PROBE_SPACING_M).ceil();
    let step_m = spline.length_m / probes;
    // How many rings each stretch between probes deserves.
    let shares: Vec<f64> = (0..probes as usize)
        .map(|probe| {
            let sample = spline.sample((probe as f64 + 0.5) * step_m);
            let bending = sample.curvature.length().max(sample.twist_rad_m.abs());
            step_m / (MAX_TURN_RAD / bending).clamp(MIN_SPACING_M, max_spacing_m)
        })
        .collect();
    let total: f64 = shares.iter().sum();
    let (count, mut passed) = (total.ceil(), 0.0);

    let mut rings = Vec::with_capacity(count as usize);
    for (probe, share) in shares.iter().enumerate() {
        let due = |placed: usize| placed as f64 * total / count - passed;
        while rings.len() < count as usize && due(rings.len()) < *share {
            rings.push(Ring::new(
                &spline.sample((probe as f64 + due(rings.len()) / share) * step_m),
            ));
        }
        passed += share;
    }
    rings
}
