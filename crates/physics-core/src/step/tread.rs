//! What a wheel shows to the things that it touches.
//!
//! A rigid polygon that rolls faster than `√(g R)` leaves the ground at each corner, and how it lands
//! then depends on the smallest details: finer steps never agree. So a wheel with corners really turns
//! only below half that speed. From that speed on it is the solid that it sweeps round its axle, which
//! costs what a cylinder does. In between, that solid grows out of its flats.
//!
//! The corners are then charged for as rolling resistance. Between two that are `side` apart, the hub
//! falls by `½ g t²`, or at most to the flat, and that energy is lost:
//!
//! ```text
//! resistance ÷ load = min(½ g (side / v)², R − r) / side      side = 2 √(R² − r²)
//! ```

use std::f32::consts::TAU;

use glam::Vec2;
use parry3d::shape::{Cylinder, TypedShape};

use crate::wheel::Y_TO_X;
use crate::{Collider, Pose, Vec3};

/// A collider is round if it is true to a thousandth of its radius.
const ROUND_TOLERANCE: f32 = 1e-3;
/// Of the wheel's radius: two surfaces this close are one.
const SAME_SHARE: f32 = 0.02;
/// The least ratio of the distance to a flat over that to a corner, for one collider that is a whole
/// wheel: a triangle's. Any less is a blade.
const WHOLE_RATIO: f32 = 0.49;
/// The same for the outline of several: about a heptagon's. Any less is a rotor.
const OUTLINE_RATIO: f32 = 0.9;
/// A tapered or domed collider sweeps at most this many cylinders, which touch a plane as it does.
const MAX_BANDS: usize = 4;
/// The points that stand for a curve, on a collider that is not round about the axle.
const CURVE_POINTS: u8 = 32;
/// In weightlessness, corners still blur at some speed.
const LEAST_GRAVITY_MPS2: f32 = 1.0;

/// The colliders of a wheel that can be touched. One that lies inside another, such as a hub, cannot.
/// Each is named by its place among the wheel's enabled ones.
pub(super) struct Tread {
    /// While it really turns.
    pub(super) slow: Vec<usize>,
    /// At speed: those that are round, and sensors.
    pub(super) round: Vec<usize>,
    /// At speed: what the others sweep.
    pub(super) swept: Vec<Band>,
    pub(super) radius_m: f32,
    /// How far its deepest flat lies inside that.
    pub(super) flat_m: f32,
}

/// A cylinder about the axle.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub(super) collider: usize,
    pub(super) cylinder: Cylinder,
    /// On the wheel.
    pub(super) pose: Pose,
}

impl Band {
    fn new(collider: usize, [from_m, to_m]: [f32; 2], radius_m: f32) -> Self {
        let cylinder =
            Cylinder::new(((to_m - from_m) / 2.0).max(ROUND_TOLERANCE * radius_m), radius_m);
        Self {
            collider,
            cylinder,
            pose: Pose::from_parts(Vec3::X * ((from_m + to_m) / 2.0), Y_TO_X),
        }
    }

    /// Whether the other lies inside this share of it.
    fn holds(&self, other: &Self, share: f32, same_m: f32) -> bool {
        let end_m =
            (other.pose.translation.x - self.pose.translation.x).abs() + other.cylinder.half_height;
        other.cylinder.radius <= share * self.cylinder.radius + same_m
            && end_m <= self.cylinder.half_height + same_m
    }
}

/// One solid collider, seen from the axle.
struct Part<'a> {
    id: usize,
    collider: &'a Collider,
    is_round: bool,
    /// Its corners, seen along the axle.
    outline: Vec<Vec2>,
    radius_m: f32,
    /// How much of that radius is solid all round.
    ratio: f32,
    /// Around it: exactly, unless it is a ball or a capsule.
    bands: Vec<Band>,
}

impl Tread {
    /// None for a body that is no wheel, such as a blade.
    pub(super) fn of<'a>(colliders: impl Iterator<Item = &'a Collider>) -> Option<Self> {
        let (sensors, solids): (Vec<_>, Vec<_>) =
            colliders.enumerate().partition(|(_, c)| c.def.sensor);
        let mut parts =
            Vec::from_iter(solids.into_iter().map(|(id, collider)| Part::of(id, collider)));
        parts.sort_unstable_by(|a, b| b.radius_m.total_cmp(&a.radius_m).then(a.id.cmp(&b.id)));
        let (radius_m, own_ratio) = parts.first().map(|outer| (outer.radius_m, outer.ratio))?;
        let outline_m = inner_radius(parts.iter().flat_map(|part| part.outline.clone()).collect());
        if own_ratio < WHOLE_RATIO && outline_m < OUTLINE_RATIO * radius_m {
            return None;
        }
        let (sensors, same_m) =
            (Vec::from_iter(sensors.iter().map(|&(id, _)| id)), SAME_SHARE * radius_m);
        let flat_m = radius_m - outline_m.max(own_ratio * radius_m);
        let mut tread =
            Self { slow: sensors.clone(), round: sensors, swept: Vec::new(), radius_m, flat_m };
        for (at, part) in parts.iter().enumerate() {
            let covers = || parts[..at].iter().filter(|outer| outer.can_cover(part));
            let is_hidden = |band: &Band, share: fn(&Part) -> f32| {
                covers().any(|outer| {
                    outer.bands.iter().any(|wide| wide.holds(band, share(outer), same_m))
                })
            };
            tread.slow.extend(
                (!part.bands.iter().all(|band| is_hidden(band, |outer| outer.ratio)))
                    .then_some(part.id),
            );
            let mut showing = part.bands.iter().filter(|band| !is_hidden(band, |_| 1.0));
            if part.is_round {
                tread.round.extend(showing.next().map(|_| part.id));
            } else {
                tread.swept.extend(showing);
            }
        }
        Some(tread)
    }

    /// From 0, where it really turns, to 1, where it is the solid that it sweeps.
    pub(super) fn roundness(&self, speed_mps: f32, gravity_mps2: f32) -> f32 {
        let flying_mps = (gravity_mps2.max(LEAST_GRAVITY_MPS2) * self.radius_m).sqrt();
        if self.slow.len() == self.round.len() && self.swept.is_empty() {
            1.0
        } else {
            (2.0 * speed_mps / flying_mps - 1.0).clamp(0.0, 1.0)
        }
    }

    /// The torque with which its corners resist its rolling, for each newton of its load.
    pub(super) fn drag_m(&self, speed_mps: f32, gravity_mps2: f32) -> f32 {
        if self.flat_m <= 0.0 {
            return 0.0;
        }
        let side_m = 2.0 * (self.flat_m * (2.0 * self.radius_m - self.flat_m)).sqrt();
        let fall_m = gravity_mps2 / 2.0 * (side_m / speed_mps) * (side_m / speed_mps);
        self.roundness(speed_mps, gravity_mps2) * self.radius_m * fall_m.min(self.flat_m) / side_m
    }
}

impl<'a> Part<'a> {
    fn of(id: usize, collider: &'a Collider) -> Self {
        let (shape, pose) = (collider.def.shape.parry(), collider.def.pose);
        if let Some(radius_m) = round_radius(collider) {
            let bounds = shape.compute_aabb(&pose);
            let bands = vec![Band::new(id, [bounds.mins.x, bounds.maxs.x], radius_m)];
            return Self {
                id,
                collider,
                is_round: true,
                outline: Vec::new(),
                radius_m,
                ratio: 1.0,
                bands,
            };
        }
        let points = match (shape.as_convex_polyhedron(), shape.as_support_map()) {
            (Some(hull), _) => hull.points().iter().map(|&point| pose * point).collect(),
            (None, Some(solid)) => {
                Vec::from_iter(all_round().map(|way| solid.support_point(&pose, way)))
            }
            (None, None) => Vec::new(),
        };
        let outline = Vec::from_iter(points.iter().map(|point| Vec2::new(point.y, point.z)));
        let profile = upper_hull(
            points
                .iter()
                .zip(&outline)
                .map(|(point, seen)| Vec2::new(point.x, seen.length()))
                .collect(),
        );
        let radius_m = profile.iter().map(|ring| ring.y).fold(f32::MIN_POSITIVE, f32::max);
        let (ratio, bands) =
            (inner_radius(outline.clone()) / radius_m, bands(id, &profile, radius_m));
        Self { id, collider, is_round: false, outline, radius_m, ratio, bands }
    }

    /// A ball or a capsule does not fill its band.
    fn can_cover(&self, other: &Self) -> bool {
        let def = &self.collider.def;
        def.filter == other.collider.def.filter
            && (!self.is_round || def.shape.parry().as_cylinder().is_some())
    }
}

/// The radius of a cylinder, a capsule or a ball that is centred on the axle.
fn round_radius(Collider { def, .. }: &Collider) -> Option<f32> {
    let (axis, radius_m) = match def.shape.parry().as_typed_shape() {
        TypedShape::Ball(ball) => (Vec3::X, ball.radius),
        TypedShape::Capsule(capsule) => (def.pose.rotation * Vec3::Y, capsule.radius),
        TypedShape::Cylinder(cylinder) => (def.pose.rotation * Vec3::Y, cylinder.radius),
        _ => return None,
    };
    let off_axle = axis.with_x(0.0).length() + def.pose.translation.with_x(0.0).length() / radius_m;
    (off_axle < ROUND_TOLERANCE).then_some(radius_m)
}

/// Directions round the axle, leaning a little and far to each side.
fn all_round() -> impl Iterator<Item = Vec3> {
    (0..CURVE_POINTS).flat_map(|step| {
        let (sin, cos) = libm::sincosf((f32::from(step) + 0.5) * TAU / f32::from(CURVE_POINTS));
        [-10.0, -0.1, 0.1, 10.0].map(|lean| Vec3::new(lean, cos, sin))
    })
}

/// Cylinders that fit under a profile of radius against place on the axle: one at its top, and then
/// one at each corner that stands clear of those before.
fn bands(id: usize, profile: &[Vec2], radius_m: f32) -> Vec<Band> {
    let same_m = SAME_SHARE * radius_m;
    let at_level = |level_m: f32| {
        let reach = profile.iter().filter(|ring| ring.y >= level_m - same_m).map(|ring| ring.x);
        Band::new(
            id,
            [reach.clone().next().unwrap_or(0.0), reach.clone().next_back().unwrap_or(0.0)],
            level_m,
        )
    };
    let mut levels =
        Vec::from_iter(profile.iter().map(|ring| ring.y).filter(|&level_m| level_m > same_m));
    levels.sort_unstable_by(|a, b| b.total_cmp(a));
    let mut bands: Vec<Band> = Vec::new();
    for band in levels.into_iter().map(at_level) {
        if !bands.iter().any(|wide| wide.holds(&band, 1.0, same_m)) {
            bands.push(band);
        }
    }
    let (count, kept) = (bands.len(), bands.len().min(MAX_BANDS));
    (0..kept).map(|at| bands[at * (count - 1) / (kept - 1).max(1)]).collect()
}

/// The distance from the origin to the nearest side of the points' convex hull, or 0 if it is outside.
fn inner_radius(points: Vec<Vec2>) -> f32 {
    let lower = upper_hull(points.iter().map(|&point| -point).collect());
    let mut corners = upper_hull(points);
    corners.extend(lower.iter().map(|&point| -point));
    corners.extend(corners.first().copied());
    let sides = corners
        .windows(2)
        .filter_map(|side| Some((side[1] - side[0]).try_normalize()?.perp_dot(side[0])));
    sides.reduce(f32::min).map_or(0.0, |least_m| least_m.max(0.0))
}

/// The corners of the top of the points' convex hull, from left to right.
fn upper_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<Vec2> = Vec::new();
    for point in points {
        while matches!(hull[..], [.., a, b] if (b - a).perp_dot(point - a) >= 0.0) {
            hull.pop();
        }
        hull.push(point);
    }
    hull
}
