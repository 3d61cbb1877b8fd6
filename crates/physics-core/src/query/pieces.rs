//! A convex probe against a convex target, or against each of a mesh's triangles.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::Triangle;

use super::ray::Line;
use crate::collide::ConvexPair;
use crate::shape::{Size, Solid, boxes_meet};
use crate::{Pose, Shape, Vec3};

/// Where a moving probe first meets a target.
pub(crate) struct Meeting {
    pub(super) fraction: f32,
    /// The target's, in world space.
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
}

/// It passes over any piece that the probe would never enter by as much as `graze_m`, if that is given.
pub(crate) fn cast_onto(
    probe: &Solid,
    (start, travel): (&Pose, Vec3),
    (target, pose): (&Shape, &Pose),
    graze_m: Option<f32>,
) -> Option<Meeting> {
    let line =
        Line { from: start.translation.as_dvec3(), travel: travel.as_dvec3() }.in_frame_of(pose);
    let (rotation, arm_m) = (
        pose.rotation.conjugate() * start.rotation,
        probe.size.middle.length() + probe.size.radius_m,
    );
    // Far from a piece, rounding would swamp it. So the cast starts near it, and is measured from there.
    let onto = |piece: &Solid, origin: Vec3| {
        let Size { middle, radius_m, .. } = piece.size;
        let [from, to] = line.within(origin + middle, 1.1 * (radius_m + arm_m))?;
        let at = Pose::from_parts((line.at(from) - origin.as_dvec3()).as_vec3(), rotation);
        let (pair, travel) =
            (ConvexPair::new(piece, probe, at), (line.travel * (to - from)).as_vec3());
        let (share, found) = pair.cast(travel, 0.0)?;
        graze_m.map_or(Some(()), |graze_m| pair.cast(travel, graze_m).map(drop))?;
        let fraction = (from + f64::from(share) * (to - from)) as f32;
        Some((
            fraction,
            Meeting {
                fraction,
                point: pose * (origin + found.points[0]),
                normal: pose.rotation * found.towards,
            },
        ))
    };
    least_over_pieces(target, line.box_test(Vec3::splat(arm_m)), line.from.as_vec3(), onto)
}

/// The gap between a probe and a target, if that is at most `within_m`. It is negative for an overlap.
pub(super) fn gap_m(probe: (&Solid, &Pose), target: (&Shape, &Pose), within_m: f32) -> Option<f32> {
    least_near(probe, target, within_m, |pair| {
        Some(pair.separation_within(within_m, None).gap_m).filter(|&gap_m| gap_m <= within_m)
    })
}

pub(crate) fn overlaps(probe: (&Solid, &Pose), target: (&Shape, &Pose)) -> bool {
    least_near(probe, target, 0.0, |pair| pair.overlaps().then_some(0.0)).is_some()
}

/// The least score of the pieces whose bounds come this near a probe that keeps still.
fn least_near(
    (probe, at): (&Solid, &Pose),
    (target, pose): (&Shape, &Pose),
    within_m: f32,
    score: impl Fn(ConvexPair) -> Option<f32>,
) -> Option<f32> {
    let at = pose.inv_mul(at);
    let around = probe.shape.compute_aabb(&at).loosened(within_m);
    let test = |piece: &Solid, origin: Vec3| {
        score(ConvexPair::new(piece, probe, at.append_translation(-origin)))
            .map(|score| (score, score))
    };
    least_over_pieces(target, |bounds| boxes_meet(bounds, &around), at.translation, test)
}

/// Of the scores and results that `test` gives for the pieces, the result with the least score.
fn least_over_pieces<T>(
    target: &Shape,
    passes: impl Fn(&Aabb) -> bool,
    near: Vec3,
    test: impl Fn(&Solid, Vec3) -> Option<(f32, T)>,
) -> Option<T> {
    let mut best: Option<(f32, u32, T)> = None;
    for_pieces(target, passes, near, |piece, origin, number| {
        let Some((score, result)) = test(piece, origin) else { return };
        if best.as_ref().is_none_or(|old| score.total_cmp(&old.0).then(number.cmp(&old.1)).is_lt())
        {
            best = Some((score, number, result));
        }
    });
    Some(best?.2)
}

/// Visits a convex target, or each triangle whose bounds pass, in no particular order. `visit` also gets the
/// origin of the piece's frame, which for a triangle is the point of its bounds nearest `near`, and its number.
pub(crate) fn for_pieces(
    target: &Shape,
    passes: impl Fn(&Aabb) -> bool,
    near: Vec3,
    mut visit: impl FnMut(&Solid, Vec3, u32),
) {
    let Some(mesh) = target.as_mesh() else { return visit(&target.solid(), Vec3::ZERO, 0) };
    for triangle in mesh.triangles_where(passes) {
        let bounds = mesh.facet(triangle).bounds();
        let origin = near.clamp(bounds.mins, bounds.maxs);
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner - origin);
        visit(&Solid::new(&Triangle::new(a, b, c)), origin, triangle);
    }
}
