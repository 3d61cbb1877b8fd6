//! Turns a contact with a buried edge into one with the surface that the edge is part of.

use super::axes::facing;
use super::patch::Source;
use super::{Patch, Reach, Sweep, Touch};
use crate::Vec3;

/// A normal must turn at least about a quarter of a degree towards the floor's to be worth changing.
const LEAST_GAIN: f32 = 1e-5;

/// A plane that holds a shape up.
pub(crate) struct Floor {
    /// Towards the shape.
    normal: Vec3,
    point: Vec3,
}

impl Floor {
    /// The plane of a manifold, for its shape on this side. None if the two will not touch, or only at an edge.
    pub(crate) fn of(patch: &Patch, side: usize, reach: Reach) -> Option<Self> {
        let touch = patch
            .touches
            .iter()
            .find(|touch| touch.gap_m.min(touch.final_gap_m()) < reach.slop_m)?;
        let floor = Self { normal: patch.normal * sign(side), point: touch.points[1 - side] };
        (patch.source.flatness(patch.normal) > 0).then_some(floor)
    }
}

fn sign(side: usize) -> f32 {
    if side == 0 { 1.0 } else { -1.0 }
}

/// If the manifold's points on the `solid` are buried in the floor, gives it the normal of that solid's
/// top, or else the floor's own. The `slider` must start in front of the new plane, so that still parts
/// the two, and nothing can tunnel. Nor may that plane stand out of the floor.
pub(crate) fn level(
    patch: &mut Patch,
    side: usize,
    [slider, solid]: [&Sweep; 2],
    floor: &Floor,
    reach: Reach,
) {
    let alignment = patch.normal.dot(floor.normal) * sign(side);
    let height_m = |point: Vec3| (point - floor.point).dot(floor.normal);
    let is_low = |point: Vec3| height_m(point) <= reach.slop_m;
    let is_buried = |touch: &Touch| is_low(touch.points[1 - side]);
    // A near miss far behind the floor is no join, and levelling would make a hit of it.
    let is_harmless = |touch: &Touch| {
        touch.blocked_m() <= 0.0 && height_m(touch.points[1 - side]) < -reach.margin_m
    };
    if alignment > 1.0 - LEAST_GAIN
        || !patch.may_be_ghost()
        || !patch.touches.iter().all(is_buried)
        || patch.touches.iter().all(is_harmless)
    {
        return;
    }
    let tops = match patch.source {
        // The foot of a wall is buried too, but the wall is not.
        Source::Edge { face, middle } => [Some(face), is_low(middle).then_some(floor.normal)],
        _ => {
            let top = facing(solid.shape, solid.pose.inverse_transform_vector(floor.normal));
            [top.map(|top| solid.pose.rotation * top), Some(floor.normal)]
        }
    };
    // How far the solid reaches along a direction, from the slider's middle.
    let summit_m = |normal: Vec3| match patch.source {
        Source::Edge { .. } => patch
            .touches
            .iter()
            .map(|touch| (touch.points[1 - side] - slider.middle).dot(normal))
            .fold(f32::MIN, f32::max),
        _ => (solid.middle - slider.middle).dot(normal) + solid.extent(normal),
    };
    let nearer = tops
        .into_iter()
        .flatten()
        .filter(|normal| normal.dot(floor.normal) > alignment + LEAST_GAIN);
    let parts_them = |&(normal, summit_m): &(Vec3, f32)| {
        let on_plane = patch.touches[0].points[1 - side] - slider.middle;
        let on_plane = on_plane + normal * (summit_m - on_plane.dot(normal));
        slider.extent(-normal) + summit_m <= reach.slop_m && is_low(slider.middle + on_plane)
    };
    let Some((normal, summit_m)) = nearer.map(|normal| (normal, summit_m(normal))).find(parts_them)
    else {
        return;
    };
    patch.normal = normal * sign(side);
    for touch in &mut patch.touches {
        let point = slider.lowest_beside(touch.points[side], normal);
        let gap_m = (point - slider.middle).dot(normal) - summit_m;
        let moved = slider.motion.displacement(point);
        let closing_m = (solid.motion.displacement(point + moved) - moved).dot(normal);
        (touch.points[side], touch.points[1 - side]) = (point, point - normal * gap_m);
        (touch.gap_m, touch.closing_m) = (gap_m, closing_m);
    }
}
