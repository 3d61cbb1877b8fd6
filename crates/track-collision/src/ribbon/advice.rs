//! Finds the places where a centre line makes a poor road.

use std::cmp::Ordering;

use physics_core::parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::ring::Ring;
use crate::{Warning, WarningKind, mesh};

/// A line that crosses itself more often than this is no road at all.
const MAX_CROSSINGS: usize = 100;

/// One warning for each bend whose radius is less than the road's width, at its tightest place.
pub(super) fn tight_bends(rings: &[Ring], folds: impl Fn(&Ring) -> bool) -> Vec<Warning> {
    let is_tight = |ring: &Ring| ring.radius_m() < ring.width_m() || folds(ring);
    // Start outside a bend, so that one across the start line is not told twice.
    let first = rings.iter().position(|ring| !is_tight(ring)).unwrap_or(0);
    let in_order: Vec<&Ring> = rings[first..].iter().chain(&rings[..first]).collect();
    let bends =
        in_order.chunk_by(|a, b| is_tight(a) == is_tight(b)).filter(|bend| is_tight(bend[0]));
    let warnings = bends.filter_map(|bend| {
        let ring = bend.iter().min_by(|a, b| a.radius_m().total_cmp(&b.radius_m()))?;
        let (point, radius_m, width_m) = (ring.number, ring.radius_m(), ring.width_m());
        let widened = bend.iter().any(|ring| folds(ring));
        Some(Warning::new(
            WarningKind::TightBend { point, radius_m, width_m, widened },
            Some(ring.centre),
        ))
    });
    warnings.collect()
}

/// One warning for each place where the road runs over itself. Points are numbered as in `given`.
pub(super) fn crossings(rings: &[Ring], given: &[Ring], headroom_m: f64) -> Vec<Warning> {
    let number = |at: usize| {
        // Widening moves the rings, but keeps them in order: look near the same share of the lap.
        let first = at * given.len() / rings.len() + given.len() - given.len() / 8;
        let near = (first..=first + given.len() / 4).map(|at| &given[at % given.len()]);
        let distance = |ring: &&Ring| ring.centre.distance(rings[at].centre);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(0, |ring| ring.number)
    };
    let warnings = overlaps(rings, headroom_m).into_iter().take(MAX_CROSSINGS).map(|pair| {
        let place = rings[pair[0]].centre.midpoint(rings[pair[1]].centre);
        Warning::new(WarningKind::CentreLineCrosses { points: pair.map(number) }, Some(place))
    });
    warnings.collect()
}

/// For each place where two stretches of road overlap with less than `headroom_m` between them,
/// the two rings that come nearest.
pub(super) fn overlaps(rings: &[Ring], headroom_m: f64) -> Vec<[usize; 2]> {
    let middle = |ring: &Ring| ring.point((ring.edges_m[0] + ring.edges_m[1]) / 2.0, 0.0);
    let boxes: Vec<_> =
        rings.iter().map(|ring| mesh::bounds([middle(ring)], ring.width_m() / 2.0)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let mut along_m = vec![0.0];
    for (ring, next) in rings.iter().zip(rings.iter().cycle().skip(1)) {
        along_m.push(along_m[along_m.len() - 1] + middle(ring).distance(middle(next)));
    }
    let nearest = |first: usize| {
        let others = tree
            .intersect_aabb(&boxes[first])
            .map(|at| at as usize)
            .filter(|&second| second > first);
        let pairs = others.filter_map(|second| {
            let (offset, route_m) =
                (middle(&rings[second]) - middle(&rings[first]), along_m[second] - along_m[first]);
            let width_m = (rings[first].width_m() + rings[second].width_m()) / 2.0;
            // No bend that a road can take needs this long to come a width away.
            let is_another_stretch = route_m.min(along_m[rings.len()] - route_m) > 2.0 * width_m;
            (is_another_stretch && offset.length() < width_m && offset.y.abs() < headroom_m)
                .then_some((offset.length(), [first, second]))
        });
        pairs.min_by(closer)
    };
    let by_ring: Vec<_> = (0..rings.len()).map(nearest).collect();
    by_ring
        .split(Option::is_none)
        .filter_map(|run| Some(run.iter().flatten().copied().min_by(closer)?.1))
        .collect()
}

fn closer(a: &(f64, [usize; 2]), b: &(f64, [usize; 2])) -> Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}
