use glam::Mat3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::TypedShape;

use super::round::true_up;
use crate::shape::{Size, Solid};
use crate::{Pose, Quat, Vec3};

/// A body's expected movement over one sub-step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Motion {
    /// What it turns about, at the start.
    pub(crate) centre: Vec3,
    pub(crate) shift: Vec3,
    /// The axis, times the angle in radians.
    pub(crate) turn: Vec3,
    /// The angle alone.
    pub(crate) turn_rad: f32,
    /// From an arm to how far the turn moves its end.
    swing: Mat3,
}

impl Motion {
    pub(crate) const STILL: Self = Self {
        centre: Vec3::ZERO,
        shift: Vec3::ZERO,
        turn: Vec3::ZERO,
        turn_rad: 0.0,
        swing: Mat3::ZERO,
    };

    pub(crate) fn new(centre: Vec3, shift: Vec3, turn: Vec3) -> Self {
        let swing = Mat3::from_quat(rotation(turn)) - Mat3::IDENTITY;
        Self { centre, shift, turn, turn_rad: turn.length(), swing }
    }

    /// How far a point of the body moves.
    pub(crate) fn displacement(&self, point: Vec3) -> Vec3 {
        if self.turn_rad == 0.0 {
            self.shift
        } else {
            self.shift + self.swing * (point - self.centre)
        }
    }

    /// Its product with an arm is how far the turn moves that arm's end along a direction.
    #[inline]
    pub(super) fn swing_along(&self, direction: Vec3) -> Vec3 {
        self.swing.mul_transpose_vec3(direction)
    }

    /// How far a point on an arm of this length swings out from its straight path.
    pub(crate) fn bulge(&self, arm_m: f32) -> f32 {
        arm_m * (self.turn_rad * self.turn_rad / 8.0).min(2.0)
    }

    /// Where a pose on the body is after this fraction of the movement.
    pub(crate) fn carry(&self, pose: &Pose, fraction: f32) -> Pose {
        let (turn, arm) = (rotation(self.turn * fraction), pose.translation - self.centre);
        let translation = pose.translation + (self.shift * fraction + (turn * arm - arm));
        Pose::from_parts(translation, turn * pose.rotation)
    }
}

/// The rotation about a vector by its length. Up to half a radian, the series is as exact as an `f32`.
fn rotation(turn: Vec3) -> Quat {
    let square = turn.length_squared() / 4.0;
    if square > 1.0 / 16.0 {
        return Quat::from_scaled_axis(turn);
    }
    let sinc = 1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0));
    let cos = 1.0 + square * (-0.5 + square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    Quat::from_vec4((turn * (sinc / 2.0)).extend(cos))
}

/// A convex shape and its movement, in world space.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub(crate) solid: Solid<'a>,
    pub(crate) pose: Pose,
    pub(crate) motion: &'a Motion,
    /// A point inside the shape, at the start.
    pub(super) middle: Vec3,
    /// How far the shape extends from that point.
    pub(super) radius_m: f32,
    /// How far that point moves.
    pub(super) travel: Vec3,
    /// The furthest that the shape lies from what it turns about.
    pub(super) arm_m: f32,
    /// How far its points swing out from their straight paths.
    pub(super) bulge_m: f32,
    /// How far behind a face its middle may be, with the face still holding it.
    pub(super) sink_m: f32,
    axes: Mat3,
}

impl<'a> Sweep<'a> {
    #[inline]
    pub(crate) fn new(solid: Solid<'a>, pose: Pose, motion: &'a Motion) -> Self {
        let (Size { middle, radius_m, .. }, axes) = (solid.size, Mat3::from_quat(pose.rotation));
        let middle = axes * middle + pose.translation;
        let arm_m = middle.distance(motion.centre) + radius_m;
        Self {
            solid,
            pose,
            motion,
            middle,
            radius_m,
            travel: motion.displacement(middle),
            arm_m,
            bulge_m: motion.bulge(arm_m),
            sink_m: 0.0,
            axes,
        }
    }

    /// For a shape so thin that a slight overlap takes its middle behind a face.
    #[cfg(feature = "rapier")]
    pub(crate) fn allowing_sink(self, sink_m: f32) -> Self {
        Self { sink_m, ..self }
    }

    /// From its own frame to the world's, at the start.
    #[inline]
    pub(super) fn place(&self, point: Vec3) -> Vec3 {
        self.turned(point) + self.pose.translation
    }

    #[inline]
    pub(super) fn turned(&self, vector: Vec3) -> Vec3 {
        self.axes * vector
    }

    /// How far the shape extends from its middle along a unit direction, at the start.
    #[inline]
    pub(super) fn extent(&self, direction: Vec3) -> f32 {
        match self.solid.typed {
            TypedShape::Ball(ball) => ball.radius,
            TypedShape::Capsule(capsule) => {
                self.axes.y_axis.dot(direction).abs() * capsule.segment.b.y + capsule.radius
            }
            TypedShape::Cuboid(cuboid) => {
                self.axes.mul_transpose_vec3(direction).abs().dot(cuboid.half_extents)
            }
            TypedShape::Cylinder(cylinder) => {
                let across = self.axes.y_axis.cross(direction).length();
                self.axes.y_axis.dot(direction).abs() * cylinder.half_height
                    + across * cylinder.radius
            }
            _ => {
                let furthest = self.solid.support(self.axes.mul_transpose_vec3(direction));
                (self.axes * furthest + (self.pose.translation - self.middle)).dot(direction)
                    + self.solid.rounding_m()
            }
        }
    }

    /// How much turning can add to [`extent`](Self::extent) along a direction, or to the middle's
    /// straight path.
    #[inline]
    pub(super) fn swing(&self, direction: Vec3) -> f32 {
        self.motion.turn.cross(direction).length().min(2.0) * self.radius_m + self.bulge_m
    }

    /// Moves a point on a round part to the lowest beside it, over a plane with this normal.
    pub(super) fn lowest_beside(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let local = |vector: Vec3| self.axes.mul_transpose_vec3(vector);
        self.pose.translation
            + self.axes * true_up(&self.solid, local(point - self.pose.translation), local(-normal))
    }

    /// The same for a point that was there a moment ago. Any other stays.
    #[inline]
    pub(super) fn rolled_back(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let lowest = self.lowest_beside(point, normal);
        let most_m = ROLLED_SHARE * self.solid.size.thickness_m;
        if lowest.distance_squared(point) < most_m * most_m { lowest } else { point }
    }

    #[inline(always)]
    pub(super) fn is_round(&self) -> bool {
        matches!(
            self.solid.typed,
            TypedShape::Ball(_) | TypedShape::Capsule(_) | TypedShape::Cylinder(_)
        )
    }

    /// The most that any of its points moves over another body.
    #[inline]
    pub(crate) fn travel_over_m(&self, other: &Motion) -> f32 {
        self.travel.distance(other.displacement(self.middle))
            + (self.motion.turn_rad + other.turn_rad) * self.radius_m
    }

    /// A box around all that the shape passes through.
    pub(crate) fn bounds(&self) -> Aabb {
        use TypedShape::{Ball, Capsule, Cuboid, Cylinder};
        let (low, high) = if let Some([low, high]) = self.solid.hull_span(&self.axes) {
            let middle = self.turned(self.solid.size.middle);
            (middle - low, high - middle)
        } else if self.solid.shape.is_convex() {
            let along = |sign: f32| {
                Vec3::new(
                    self.extent(Vec3::X * sign),
                    self.extent(Vec3::Y * sign),
                    self.extent(Vec3::Z * sign),
                )
            };
            let high = match self.solid.typed {
                Ball(ball) => Vec3::splat(ball.radius),
                Capsule(capsule) => self.axes.y_axis.abs() * capsule.segment.b.y + capsule.radius,
                Cuboid(cuboid) => self.axes.abs() * cuboid.half_extents,
                Cylinder(cylinder) => {
                    let (axis, Vec3 { x, y, z }) =
                        (self.axes.y_axis, self.axes.y_axis * self.axes.y_axis);
                    let across = Vec3::new((y + z).sqrt(), (z + x).sqrt(), (x + y).sqrt());
                    axis.abs() * cylinder.half_height + across * cylinder.radius
                }
                _ => along(1.0),
            };
            let is_symmetric =
                matches!(self.solid.typed, Ball(_) | Capsule(_) | Cuboid(_) | Cylinder(_));
            (if is_symmetric { high } else { along(-1.0) }, high)
        } else {
            let bounds = self.solid.shape.compute_aabb(&self.pose);
            (self.middle - bounds.mins, bounds.maxs - self.middle)
        };
        let swing = self.motion.turn_rad * self.radius_m;
        let grow =
            |half: Vec3| (half + swing).min(half.max(Vec3::splat(self.radius_m))) + self.bulge_m;
        Aabb::new(
            self.middle + self.travel.min(Vec3::ZERO) - grow(low),
            self.middle + self.travel.max(Vec3::ZERO) + grow(high),
        )
    }

    /// Visits the points at which the shape can first touch a plane with this normal.
    #[inline]
    pub(super) fn for_each_corner(&self, normal: Vec3, mut visit: impl FnMut(Vec3)) {
        let (core, rounding_m) = match self.solid.typed {
            TypedShape::Ball(ball) => return visit(self.pose.translation - normal * ball.radius),
            TypedShape::Capsule(capsule) => (TypedShape::Segment(&capsule.segment), capsule.radius),
            TypedShape::RoundCuboid(r) => (TypedShape::Cuboid(&r.inner_shape), r.border_radius),
            TypedShape::RoundCylinder(r) => (TypedShape::Cylinder(&r.inner_shape), r.border_radius),
            TypedShape::RoundCone(r) => (TypedShape::Cone(&r.inner_shape), r.border_radius),
            TypedShape::RoundTriangle(r) => (TypedShape::Triangle(&r.inner_shape), r.border_radius),
            TypedShape::RoundConvexPolyhedron(r) => {
                (TypedShape::ConvexPolyhedron(&r.inner_shape), r.border_radius)
            }
            sharp => (sharp, 0.0),
        };
        let mut visit = |arm: Vec3| visit(self.pose.translation + (arm - normal * rounding_m));
        let mut visit_all = |points: &[Vec3]| points.iter().for_each(|&at| visit(self.axes * at));
        match core {
            TypedShape::Segment(segment) => visit_all(&[segment.a, segment.b]),
            TypedShape::Triangle(triangle) => visit_all(&[triangle.a, triangle.b, triangle.c]),
            TypedShape::ConvexPolyhedron(hull) => visit_all(hull.points()),
            TypedShape::Cuboid(cuboid) => {
                for corner in 0..8 {
                    let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
                    visit(self.axes * (cuboid.half_extents * Vec3::from_array(signs)));
                }
            }
            TypedShape::Cylinder(cylinder) => {
                let (axis, tilt) = (self.axes.y_axis, self.axes.y_axis.dot(normal));
                let (side, down) = self.rim(normal, cylinder.radius);
                let cap = axis * cylinder.half_height.copysign(-tilt);
                // On its side it rests on one point of each rim, and on end on a whole rim.
                let on_end = [cap + side, cap - side, cap - down];
                let on_end = if tilt.abs() > ON_END_COSINE { &on_end[..] } else { &[] };
                [cap + down, down - cap].iter().chain(on_end).for_each(|&arm| visit(arm));
            }
            TypedShape::Cone(cone) => {
                let (tip, (side, down)) =
                    (self.axes.y_axis * cone.half_height, self.rim(normal, cone.radius));
                [tip, down - tip, side - tip, -side - tip, -down - tip].into_iter().for_each(visit);
            }
            _ => {
                let lowest = self.axes.mul_transpose_vec3(-normal);
                visit_all(
                    self.solid
                        .shape
                        .as_support_map()
                        .map(|s| s.local_support_point(lowest))
                        .as_slice(),
                );
            }
        }
    }

    /// Two radii of a circle about the shape's Y axis: a level one, and the one to its lowest point.
    fn rim(&self, normal: Vec3, radius_m: f32) -> (Vec3, Vec3) {
        // Standing flat, every rim point is lowest, and rounding must not pick one.
        let side = self.axes.y_axis.cross(normal);
        let side = if side.length_squared() > 1e-6 { side.normalize() } else { self.axes.x_axis };
        (side * radius_m, self.axes.y_axis.cross(side) * radius_m)
    }
}

/// Of a round part's radius.
const ROLLED_SHARE: f32 = 0.05;
/// A cylinder within 45° of upright may fall onto its cap in one sub-step.
const ON_END_COSINE: f32 = 0.7;
