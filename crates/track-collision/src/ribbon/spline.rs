//! A closed cubic spline through a centre line. Its curvature has no jumps for a car to feel.

use physics_core::glam::DVec3;

use crate::{CentreLine, CentrePoint, Error};

/// Closer points are skipped: between them, a file's rounding would read as curvature.
pub(super) const MIN_KNOT_SPACING_M: f64 = 0.2;
/// Each sweep at least halves the error, so this many leave only rounding.
const SOLVER_SWEEPS: usize = 56;

pub(super) struct Spline {
    knots: Vec<Knot>,
    /// The sum of the chords. The spline's parameter runs from 0 to this.
    pub(super) length_m: f64,
}

struct Knot {
    /// Its number in the centre line, from 1.
    number: usize,
    at_m: f64,
    /// The chord to the next knot.
    chord_m: f64,
    position: DVec3,
    second_derivative: DVec3,
    /// The left width, right width and banking.
    section: DVec3,
}

/// The road at one place.
pub(super) struct Sample {
    /// The last point of the centre line before it.
    pub(super) number: usize,
    pub(super) point: CentrePoint,
    pub(super) forward: DVec3,
    /// Towards the centre of the bend, with the length 1 ÷ radius.
    pub(super) curvature: DVec3,
    pub(super) twist_rad_m: f64,
}

impl Spline {
    pub(super) fn new(line: &CentreLine) -> Result<Self, Error> {
        let mut knots = spaced_knots(line.points());
        let area = |pair: &[Knot]| {
            let [a, b] = [0, 1].map(|i| (pair[i].position - knots[0].position).with_y(0.0));
            a.cross(b).length()
        };
        if knots.windows(2).map(area).sum::<f64>() < MIN_KNOT_SPACING_M * MIN_KNOT_SPACING_M / 2.0 {
            return Err(Error::NoLoop { spacing_m: MIN_KNOT_SPACING_M });
        }
        let (count, mut length_m) = (knots.len(), 0.0);
        for at in 0..count {
            knots[at].at_m = length_m;
            knots[at].chord_m = knots[at].position.distance(knots[(at + 1) % count].position);
            length_m += knots[at].chord_m;
        }
        // Gauss-Seidel on the equations that make the slope continuous at every knot.
        for at in (0..SOLVER_SWEEPS).flat_map(|_| 0..count) {
            let [before, here, after] = [at + count - 1, at, at + 1].map(|i| &knots[i % count]);
            let (behind, ahead) = (before.chord_m, here.chord_m);
            let kink = (after.position - here.position) / ahead
                - (here.position - before.position) / behind;
            let others = before.second_derivative * behind + after.second_derivative * ahead;
            knots[at].second_derivative = (6.0 * kink - others) / (2.0 * (behind + ahead));
        }
        Ok(Self { knots, length_m })
    }

    pub(super) fn sample(&self, at_m: f64) -> Sample {
        let index = self.knots.partition_point(|knot| knot.at_m <= at_m).max(1) - 1;
        let (from, to) = (&self.knots[index], &self.knots[(index + 1) % self.knots.len()]);
        let (chord, [m0, m1]) = (from.chord_m, [from, to].map(|knot| knot.second_derivative));
        let t = (at_m - from.at_m) / chord;
        let s = 1.0 - t;

        let bow = (m0 * (s * s * s - s) + m1 * (t * t * t - t)) * (chord * chord / 6.0);
        let slope = (to.position - from.position) / chord
            + (m1 * (3.0 * t * t - 1.0) - m0 * (3.0 * s * s - 1.0)) * (chord / 6.0);
        let forward = slope.normalize_or(DVec3::X);
        let curvature =
            m0.lerp(m1, t).reject_from_normalized(forward) / slope.length_squared().max(1e-12);

        // Widths and banking must not overshoot, so they are not splined.
        let [left_m, right_m, banking_rad] = from.section.lerp(to.section, t).to_array();
        let position = (from.position.lerp(to.position, t) + bow).to_array();
        Sample {
            number: from.number,
            point: CentrePoint { position, left_m, right_m, banking_rad },
            forward,
            curvature,
            twist_rad_m: (to.section.z - from.section.z) / chord,
        }
    }
}

fn spaced_knots(points: &[CentrePoint]) -> Vec<Knot> {
    let is_near = |a: &Knot, b: DVec3| a.position.distance(b) < MIN_KNOT_SPACING_M;
    let mut knots: Vec<Knot> = Vec::new();
    for (point, number) in points.iter().zip(1..) {
        if !knots.last().is_some_and(|last| is_near(last, point.place())) {
            let (position, section) =
                (point.place(), DVec3::new(point.left_m, point.right_m, point.banking_rad));
            knots.push(Knot {
                number,
                at_m: 0.0,
                chord_m: 0.0,
                position,
                second_derivative: DVec3::ZERO,
                section,
            });
        }
    }
    while knots.len() > 1 && is_near(&knots[knots.len() - 1], points[0].place()) {
        knots.pop();
    }
    knots
}
