//! Turns a contact with a buried edge into one with the surface that the edge is part of.

use parry3d::shape::TypedShape;

use super::axes::facing;
use super::patch::{SAME_PLANE_COSINE, Source};
use super::{Patch, Reach, Sweep, Touch};
use crate::Vec3;

/// A normal must turn by this much to be worth changing.
const LEAST_TURN_RAD: f32 = 1e-3;
/// A manifold within 2.5° of a solid's face lies on that face.
const ON_FACE_COSINE: f32 = 0.999;

/// A flat face that a shape bears on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Floor {
    /// Towards the shape.
    normal: Vec3,
    point: Vec3,
}

impl Floor {
    /// The face of the `solid` under a manifold's shape on this side. None if the two will not touch,
    /// or only at an edge or on a curve.
    pub(crate) fn of(patch: &Patch, side: usize, solid: &Sweep, reach: Reach) -> Option<Self> {
        let Foothold { normal: towards, point } = Foothold::of(patch, side, solid, reach)?;
        let normal = match patch.source {
            Source::Face => towards,
            Source::Edge { face, .. } => face,
            Source::Kept if !solid.solid.shape.is_convex() => towards,
            Source::Convex | Source::Kept => face_towards(solid, towards)?,
        };
        (normal.dot(towards) > ON_FACE_COSINE).then_some(Self { normal, point })
    }

    pub(crate) fn is_level_with(&self, other: &Self, reach: Reach) -> bool {
        self.normal.dot(other.normal) > SAME_PLANE_COSINE
            && self.height_m(other.point).abs() <= reach.slop_m
    }

    /// Whether all of a manifold's points on the solid lie behind it, or within the slop.
    pub(crate) fn buries(&self, patch: &Patch, side: usize, reach: Reach) -> bool {
        patch.touches.iter().all(|touch| self.covers(touch.points[1 - side], reach))
    }

    /// Whether a point lies behind it, or within the slop.
    fn covers(&self, point: Vec3, reach: Reach) -> bool {
        self.height_m(point) <= reach.slop_m
    }

    fn height_m(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }
}

/// Where a manifold may have a [`Floor`], which costs far less to find than the floor itself.
#[derive(Clone, Copy)]
pub(crate) struct Foothold {
    normal: Vec3,
    point: Vec3,
}

impl Foothold {
    /// On the `solid` under a manifold's shape on this side. None if that has no flat face, or the two will not touch.
    #[inline]
    pub(crate) fn of(patch: &Patch, side: usize, solid: &Sweep, reach: Reach) -> Option<Self> {
        if matches!(solid.solid.typed, TypedShape::Ball(_) | TypedShape::Capsule(_)) {
            return None;
        }
        let touch = patch.touches.iter().find(|touch| touches(touch, reach))?;
        Some(Self { normal: patch.normal * sign(side), point: touch.points[1 - side] })
    }

    /// A quick test. It is false only if its floor cannot [bury](Floor::buries) a manifold that has the same shape on this side.
    #[inline]
    pub(crate) fn may_bury(&self, patch: &Patch, side: usize, reach: Reach) -> bool {
        let apart = patch.touches[0].points[1 - side] - self.point;
        let height_m = apart.dot(self.normal) - reach.slop_m;
        (height_m <= 0.0)
            | (height_m * height_m <= 2.0 * (1.0 - ON_FACE_COSINE) * apart.length_squared())
    }
}

fn touches(touch: &Touch, reach: Reach) -> bool {
    touch.gap_m.min(touch.final_gap_m()) < reach.slop_m
}

fn face_towards(solid: &Sweep, direction: Vec3) -> Option<Vec3> {
    Some(
        solid.pose.rotation
            * facing(solid.solid.shape, solid.pose.inverse_transform_vector(direction))?,
    )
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
    let own = patch.normal * sign(side);
    let alignment = own.dot(floor.normal);
    // A near miss far behind the floor is no join, and levelling would make a hit of it.
    let is_harmless = |touch: &Touch| {
        touch.blocked_m() <= 0.0 && floor.height_m(touch.points[1 - side]) < -reach.margin_m
    };
    if own.distance(floor.normal) <= LEAST_TURN_RAD
        || !patch.may_be_ghost()
        || !floor.buries(patch, side, reach)
        || patch.touches.iter().all(is_harmless)
    {
        return;
    }
    let tops = match patch.source {
        // The foot of a wall is buried too, but the wall is not.
        Source::Edge { face, middle } => {
            [floor.covers(middle, reach).then_some(floor.normal), Some(face)]
        }
        _ => [face_towards(solid, floor.normal), Some(floor.normal)],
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
    let nearer = tops.into_iter().flatten().filter(|normal| {
        normal.dot(floor.normal) > alignment && normal.distance(own) > LEAST_TURN_RAD
    });
    let parts_them = |&(normal, summit_m): &(Vec3, f32)| {
        let on_plane = patch.touches[0].points[1 - side] - slider.middle;
        let on_plane = on_plane + normal * (summit_m - on_plane.dot(normal));
        slider.extent(-normal) + summit_m <= reach.slop_m
            && floor.covers(slider.middle + on_plane, reach)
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
