//! A shape with the measures that every search for contacts asks of it.

use glam::Mat3;
use parry3d::shape::{Capsule, ConvexPolyhedron, Shape as ParryShape, TypedShape};

use crate::Vec3;
use crate::lanes::{Each, LANES, Vec3x4, f32x4, greater, lesser};

/// How large a shape is, in its own frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    /// A point inside it, and how far it extends from there.
    pub(crate) middle: Vec3,
    pub(crate) radius_m: f32,
    /// Half of its thinnest dimension.
    pub(crate) thickness_m: f32,
}

impl Size {
    pub(crate) fn of(shape: &dyn ParryShape) -> Self {
        let sphere = shape.compute_local_bounding_sphere();
        // Parry measures a hull by its box, which misses a plate that lies aslant.
        let thickness_m = shape.as_convex_polyhedron().map_or_else(
            || shape.ccd_thickness(),
            |hull| {
                face_planes(hull)
                    .map(|(point, normal)| (point - sphere.center).dot(normal))
                    .fold(f32::MAX, f32::min)
            },
        );
        Self { middle: sphere.center, radius_m: sphere.radius, thickness_m }
    }
}

/// A point on each face of a hull, with the face's normal.
pub(crate) fn face_planes(hull: &ConvexPolyhedron) -> impl Iterator<Item = (Vec3, Vec3)> {
    let corner = |at: u32| hull.points()[hull.vertices_adj_to_face()[at as usize] as usize];
    hull.faces().iter().map(move |face| (corner(face.first_vertex_or_edge), face.normal))
}

#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub(crate) shape: &'a dyn ParryShape,
    pub(crate) typed: TypedShape<'a>,
    pub(crate) size: Size,
    /// Those of a hull, if they are at hand.
    corners: &'a [Vec3x4],
}

impl<'a> Solid<'a> {
    /// A [`Shape`](crate::Shape) has been measured already: see its `solid`.
    #[inline]
    pub(crate) fn new(shape: &'a dyn ParryShape) -> Self {
        Self::with_size(shape, Size::of(shape), &[])
    }

    #[inline]
    pub(super) fn with_size(shape: &'a dyn ParryShape, size: Size, corners: &'a [Vec3x4]) -> Self {
        Self { shape, typed: shape.as_typed_shape(), size, corners }
    }

    /// A cylinder, with a capsule standing in for its shape. Its size stays the cylinder's.
    #[inline]
    pub(crate) fn as_capsule(&self, capsule: &'a Capsule) -> Self {
        Self { shape: capsule, typed: TypedShape::Capsule(capsule), ..*self }
    }

    /// The radius by which it is larger than its *core*: a capsule's is a segment, and a ball's a point.
    #[inline]
    pub(crate) fn rounding_m(&self) -> f32 {
        match self.typed {
            TypedShape::Ball(ball) => ball.radius,
            TypedShape::Capsule(capsule) => capsule.radius,
            TypedShape::Cuboid(_)
            | TypedShape::ConvexPolyhedron(_)
            | TypedShape::Cylinder(_)
            | TypedShape::Triangle(_) => 0.0,
            _ => self.shape.as_polygonal_feature_map().map_or(0.0, |(_, radius_m)| radius_m),
        }
    }

    /// The least and the greatest that a hull reaches along each world axis, if its own are these. None if its
    /// corners are not at hand.
    #[inline]
    pub(crate) fn hull_span(&self, axes: &Mat3) -> Option<[Vec3; 2]> {
        let axes = [axes.x_axis, axes.y_axis, axes.z_axis].each(Vec3x4::splat);
        let turned = self
            .corners
            .iter()
            .map(|four| four.along(&axes))
            .map(|Vec3x4 { x, y, z }| [[x, y, z]; 2]);
        let [low, high] = turned.reduce(|[low, high], [own, _]| {
            [
                [0, 1, 2].each(|at| lesser(low[at], own[at])),
                [0, 1, 2].each(|at| greater(high[at], own[at])),
            ]
        })?;
        let over_lanes = |[x, y, z]: [f32x4; 3], pick: fn(f32x4, f32x4) -> f32x4| {
            let [a, b, c, d] = f32x4::transpose([x, y, z, z]);
            Vec3::from_slice(pick(pick(a, b), pick(c, d)).as_array())
        };
        Some([over_lanes(low, lesser), over_lanes(high, greater)])
    }

    /// The point of its core that is furthest along a direction.
    #[inline(always)]
    pub(crate) fn support(&self, way: Vec3) -> Vec3 {
        match self.typed {
            TypedShape::Ball(_) => Vec3::ZERO,
            TypedShape::Cuboid(cuboid) => cuboid.half_extents.copysign(way + Vec3::ZERO),
            TypedShape::Capsule(capsule) => furthest(&[capsule.segment.a, capsule.segment.b], way),
            TypedShape::Cylinder(cylinder) => {
                let across = way.with_y(0.0).normalize_or_zero() * cylinder.radius;
                across.with_y(cylinder.half_height.copysign(way.y + 0.0))
            }
            TypedShape::ConvexPolyhedron(_) if !self.corners.is_empty() => {
                furthest_corner(self.corners, way)
            }
            TypedShape::ConvexPolyhedron(hull) => furthest(hull.points(), way),
            TypedShape::Triangle(triangle) => furthest(&[triangle.a, triangle.b, triangle.c], way),
            _ => self
                .shape
                .as_polygonal_feature_map()
                .map_or(Vec3::ZERO, |(core, _)| core.local_support_point(way)),
        }
    }
}

/// The first of those that are furthest along a direction.
#[inline(always)]
fn furthest(points: &[Vec3], way: Vec3) -> Vec3 {
    let (mut best, mut most) = (0, f32::MIN);
    for (at, point) in points.iter().enumerate() {
        let along = point.dot(way);
        (best, most) = if along > most { (at, along) } else { (best, most) };
    }
    points[best]
}

/// The same for a hull's corners, four at a time.
#[inline(always)]
fn furthest_corner(corners: &[Vec3x4], way: Vec3) -> Vec3 {
    let (way, mut most, mut places, mut at) =
        (Vec3x4::splat(way), f32x4::splat(f32::MIN), f32x4::ZERO, f32x4::ZERO);
    for four in corners {
        let along = four.dot(way);
        (places, most) = (along.simd_gt(most).select(at, places), most.fast_max(along));
        at += f32x4::ONE;
    }
    let [a, b, c, d] = most.to_array();
    let lane =
        (most.simd_ge(a.max(b).max(c.max(d))).to_bitmask().trailing_zeros() as usize) % LANES;
    corners[places.as_array()[lane] as usize].lane(lane)
}

/// A hull's corners in fours, with the last repeated to fill them. None for any other shape.
pub(super) fn corners_in_fours(shape: &dyn ParryShape) -> Vec<Vec3x4> {
    let points = shape.as_convex_polyhedron().map_or(&[][..], ConvexPolyhedron::points);
    points
        .chunks(LANES)
        .map(|own| Vec3x4::new(std::array::from_fn(|at| own[at.min(own.len() - 1)])))
        .collect()
}
