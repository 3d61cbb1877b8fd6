//! Finds the places where a centre line makes a poor road.

use physics_core::parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::ring::Ring;
use crate::{Warning, WarningKind, mesh};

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

/// One warning for each place where the line crosses itself with less than `headroom_m` to spare.
pub(super) fn crossings(rings: &[Ring], headroom_m: f64) -> Vec<Warning> {
    let ends = |at: usize| [rings[at].centre, rings[(at + 1) % rings.len()].centre];
    let boxes: Vec<_> =
        (0..rings.len()).map(|at| mesh::bounds(ends(at), headroom_m / 2.0)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let pairs = boxes.iter().enumerate().flat_map(|(first, bounds)| {
        let later = tree.intersect_aabb(bounds).map(|at| at as usize);
        later
            .filter(move |&second| first + 1 < second && second + 1 < first + rings.len())
            .map(move |second| [first, second])
    });
    let found = pairs.filter_map(|pair| {
        let [[a, b], [c, d]] = pair.map(ends);
        // Which side of each segment the other's two ends are on. A shared corner counts once.
        let [near, far] = [a, b].map(|end| (d - c).cross(end - c).y);
        let [left, right] = [c, d].map(|end| (b - a).cross(end - a).y);
        let (here, there) = (a.lerp(b, near / (near - far)), c.lerp(d, left / (left - right)));
        let crosses = (near > 0.0) != (far > 0.0) && (left > 0.0) != (right > 0.0);
        (crosses && (here.y - there.y).abs() < headroom_m).then_some((pair, here))
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|(pair, _)| *pair);
    found.dedup_by(|a, b| a.1.distance(b.1) < headroom_m);
    let warning = |(pair, place): ([usize; 2], _)| {
        Warning::new(
            WarningKind::CentreLineCrosses { points: pair.map(|at| rings[at].number) },
            Some(place),
        )
    };
    found.into_iter().map(warning).collect()
}
