//! Meshes and fingerprints, through the public interface.

mod areas;
mod fingerprint;
mod refusals;
mod shapes;
mod similarity;
mod volume;

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}
