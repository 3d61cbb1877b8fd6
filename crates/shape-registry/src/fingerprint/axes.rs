//! The principal axes of a cloud of points.

use std::array::from_fn;

use glam::DVec3;

/// A 3 × 3 matrix converges in about five.
const SWEEPS: usize = 16;
/// Eigenvalues within this share of the largest are equal.
const EQUAL_SHARE: f64 = 1e-9;
/// A covariance below this share of the total variance is rounding. Between equal eigenvalues it
/// would turn the axes by any angle at all.
const NOISE_SHARE: f64 = 1e-12;

pub(super) struct PrincipalAxes {
    /// The directions of the greatest and the second greatest variance.
    pub(super) first_two: [DVec3; 2],
    /// The variance is the same in all directions, so these are X and Y.
    pub(super) is_degenerate: bool,
}

impl PrincipalAxes {
    /// The mean of the points must be the origin.
    pub(super) fn of(points: &[DVec3]) -> Self {
        let scatter = |row: usize, column: usize| points.iter().map(|p| p[row] * p[column]).sum();
        let (values, vectors) = diagonalise(from_fn(|row| from_fn(|column| scatter(row, column))));
        let tolerance = EQUAL_SHARE * values.into_iter().fold(0.0, f64::max);
        let exceeds = |a: usize, b: usize| values[a] - values[b] > tolerance;
        if !(0..3).any(|a| (0..3).any(|b| exceeds(a, b))) {
            return Self { first_two: [DVec3::X, DVec3::Y], is_degenerate: true };
        }
        // A bubble sort, in which equal eigenvalues keep the order of the input axes.
        let mut order = [0, 1, 2];
        for at in [0, 1, 0] {
            if exceeds(order[at + 1], order[at]) {
                order.swap(at, at + 1);
            }
        }
        Self { first_two: [vectors[order[0]], vectors[order[1]]], is_degenerate: false }
    }
}

/// The eigenvalues and unit eigenvectors of a symmetric matrix, by cyclic Jacobi rotations.
fn diagonalise(mut matrix: [[f64; 3]; 3]) -> ([f64; 3], [DVec3; 3]) {
    let noise = NOISE_SHARE * (matrix[0][0] + matrix[1][1] + matrix[2][2]);
    let mut vectors = DVec3::AXES;
    for _ in 0..SWEEPS {
        for (p, q, other) in [(0, 1, 2), (0, 2, 1), (1, 2, 0)] {
            let coupling = matrix[p][q];
            if coupling.abs() <= noise {
                continue;
            }
            // The smaller of the two angles that clear the coupling.
            let cot_double = (matrix[q][q] - matrix[p][p]) / (2.0 * coupling);
            let sign = if cot_double < 0.0 { -1.0 } else { 1.0 };
            let tan = sign / (cot_double.abs() + (cot_double * cot_double + 1.0).sqrt());
            let cos = 1.0 / (tan * tan + 1.0).sqrt();
            let sin = tan * cos;
            let turn = |a: f64, b: f64| (cos * a - sin * b, sin * a + cos * b);

            matrix[p][p] -= tan * coupling;
            matrix[q][q] += tan * coupling;
            (matrix[p][q], matrix[q][p]) = (0.0, 0.0);
            (matrix[other][p], matrix[other][q]) = turn(matrix[other][p], matrix[other][q]);
            (matrix[p][other], matrix[q][other]) = (matrix[other][p], matrix[other][q]);
            (vectors[p], vectors[q]) =
                (cos * vectors[p] - sin * vectors[q], sin * vectors[p] + cos * vectors[q]);
        }
    }
    (from_fn(|axis| matrix[axis][axis]), vectors)
}
