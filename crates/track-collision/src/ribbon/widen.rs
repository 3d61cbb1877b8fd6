//! Widens the bends that a road cannot follow without folding over itself.

use physics_core::glam::DVec3;

use super::spline::{MIN_KNOT_SPACING_M, Spline};
use crate::{CentreLine, CentrePoint, Error};

/// A bend that is still too tight after this many sweeps is given up on.
const MAX_SWEEPS: usize = 4000;
/// A point that is pulled in pushes each neighbour out by this share. At a half, a corner would be
/// rounded; more also opens up a hairpin, whose legs must part.
const PUSH_OUT: f64 = 0.8;
/// It also moves this share of the way to the middle of its neighbours, so that points do not bunch.
const SPREAD: f64 = 0.2;

/// The same line, moved only where its radius in plan is under `radius_m`.
pub(super) fn widen(spline: &Spline, radius_m: f64) -> Result<CentreLine, Error> {
    let count =
        (spline.length_m / (radius_m / 3.0).max(1.3 * MIN_KNOT_SPACING_M)).max(8.0) as usize;
    let sample = |at: usize| spline.sample(spline.length_m * at as f64 / count as f64).point;
    let mut points: Vec<CentrePoint> = (0..count).map(sample).collect();
    let mut places: Vec<DVec3> = points.iter().map(|point| point.place().with_y(0.0)).collect();

    let mut restless: Vec<usize> = (0..count).collect();
    for _ in 0..MAX_SWEEPS {
        restless.retain(|&at| ease(&mut places, at, radius_m));
        restless = restless
            .iter()
            .flat_map(|at| (at + count - 2..=at + count + 2).map(|near| near % count))
            .collect();
        restless.sort_unstable();
        restless.dedup();
    }
    for (point, place) in points.iter_mut().zip(places) {
        point.position = [place.x, point.position[1], place.z];
    }
    CentreLine::new(points)
}

/// Flattens the turn at one point a little, if it is too sharp. Returns whether it was.
fn ease(places: &mut [DVec3], at: usize, radius_m: f64) -> bool {
    let [before, after] = [at + places.len() - 1, at + 1].map(|near| near % places.len());
    let (middle, chord) = (places[before].midpoint(places[after]), places[after] - places[before]);
    let bulge = (places[at] - middle).reject_from_normalized(chord.normalize_or_zero());
    let legs = places[at].distance(places[before]) * places[at].distance(places[after]);
    // How far a point stands out from its neighbours' chord, on a circle of that radius.
    let allowed_m = legs / (2.0 * radius_m);
    if bulge.length() <= 1.02 * allowed_m {
        return false;
    }
    let pull = bulge * ((1.0 - allowed_m / bulge.length()) / 2.0);
    places[at] = places[at].lerp(middle + bulge, SPREAD) - pull;
    places[before] += pull * PUSH_OUT;
    places[after] += pull * PUSH_OUT;
    true
}
