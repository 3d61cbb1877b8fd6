//! The corners of the area that two faces or edges share, seen along the direction that parts them.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use parry3d::shape::{PolygonalFeature, TypedShape};

use super::axes::least;
use crate::lanes::Each;
use crate::shape::Solid;
use crate::{Pose, Vec3};

/// A face with more corners is stood for by this many of them.
const MAX_CORNERS: usize = 12;
/// A cylinder shows its side to a direction that is over 60° from its axis, and else its cap.
const ON_CAP_COSINE: f32 = 0.5;
/// The square of the sine of the angle within which two edges lie along each other.
const PARALLEL_SINE_2: f32 = 0.01;
/// A face that is more edge-on than this is nothing to lie on.
const LEAST_FACING: f32 = 0.1;

type Polygon = ArrayVec<Vec3, { 2 * MAX_CORNERS }>;

/// A face or an edge of a core.
#[derive(Default)]
struct Feature {
    corners: Polygon,
    /// The corners go round it anticlockwise. It is zero for an edge.
    normal: Vec3,
}

impl Feature {
    /// Becomes the one that looks most nearly along `way`. On a round cap it has a corner towards `near`.
    #[inline]
    fn find(&mut self, solid: &Solid, way: Vec3, near: Vec3) {
        let corners = &mut self.corners;
        self.normal = match solid.typed {
            TypedShape::Cuboid(cuboid) => {
                let axis = way.abs().max_position();
                let normal = Vec3::AXES[axis] * way[axis].signum();
                let across = Vec3::AXES[(axis + 1) % 3];
                let [middle, u, v] =
                    [normal, across, normal.cross(across)].each(|way| way * cuboid.half_extents);
                corners.extend([middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
                normal
            }
            TypedShape::ConvexPolyhedron(hull) => {
                let face =
                    least(hull.faces(), |face| -face.normal.dot(way)).expect("a hull has faces");
                let (first, count) =
                    (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
                let kept = count.min(MAX_CORNERS);
                let own =
                    (0..kept).map(|at| hull.vertices_adj_to_face()[first + at * count / kept]);
                corners.extend(own.map(|corner| hull.points()[corner as usize]));
                face.normal
            }
            TypedShape::Cylinder(cylinder) if way.y.abs() < ON_CAP_COSINE => {
                let (side, end) =
                    (way.with_y(0.0).normalize() * cylinder.radius, Vec3::Y * cylinder.half_height);
                corners.extend([side - end, side + end]);
                Vec3::ZERO
            }
            TypedShape::Cylinder(cylinder) => {
                // Lying flat, every point of the rim is lowest, and rounding must not pick one.
                let tilt = Some(way.with_y(0.0)).filter(|tilt| tilt.length_squared() > 1e-6);
                let (normal, u) = (
                    Vec3::Y * way.y.signum(),
                    tilt.unwrap_or(near.with_y(0.0)).normalize_or(Vec3::X) * cylinder.radius,
                );
                let (middle, v) = (normal * cylinder.half_height, normal.cross(u));
                let half = [u, (u + v) * FRAC_1_SQRT_2, v, (v - u) * FRAC_1_SQRT_2];
                corners.extend(
                    half.each(|arm| middle + arm).into_iter().chain(half.each(|arm| middle - arm)),
                );
                normal
            }
            TypedShape::Capsule(capsule) => {
                corners.extend([capsule.segment.a, capsule.segment.b]);
                Vec3::ZERO
            }
            _ => {
                let mut feature = PolygonalFeature::default();
                if let Some((core, _)) = solid.shape.as_polygonal_feature_map() {
                    core.local_support_feature_toward(way, near, &mut feature);
                }
                let [a, b, c, _] = feature.vertices;
                corners.extend(feature.vertices.into_iter().take(feature.num_vertices));
                if corners.len() > 2 {
                    (b - a).cross(c - a).normalize_or_zero()
                } else {
                    Vec3::ZERO
                }
            }
        };
    }
}

/// Visits the points of the first core and the second that face each other, in the first's frame.
/// `towards` is from the first to the second, and `near` are their nearest points in their own frames.
#[inline]
pub(super) fn clip(
    solids: [&Solid; 2],
    between: &Pose,
    towards: Vec3,
    near: [Vec3; 2],
    visit: &mut dyn FnMut([Vec3; 2]),
) {
    let (mut first, mut second) = (Feature::default(), Feature::default());
    first.find(solids[0], towards, near[0]);
    second.find(solids[1], between.rotation.inverse() * -towards, near[1]);
    let axes = glam::Mat3::from_quat(between.rotation);
    second.corners.iter_mut().for_each(|corner| *corner = axes * *corner + between.translation);
    second.normal = axes * second.normal;

    let facing = [first.normal.dot(towards).abs(), second.normal.dot(towards).abs()];
    // Of two that are about level, the smaller is cut to fit the larger, which rounds less.
    let favour = if solids[0].size.radius_m > solids[1].size.radius_m { 0.01 } else { -0.01 };
    if facing[0].max(facing[1]) < LEAST_FACING {
        along_edges(&first.corners, &second.corners, towards, visit);
    } else if facing[0] + favour > facing[1] {
        onto_face(&mut second.corners, &first, towards, |own, on_face| visit([on_face, own]));
    } else {
        onto_face(&mut first.corners, &second, towards, |own, on_face| visit([own, on_face]));
    }
}

/// Cuts a polygon or an edge to what lies over a face, and visits each corner with the point under it.
#[inline(always)]
fn onto_face(polygon: &mut Polygon, face: &Feature, way: Vec3, mut visit: impl FnMut(Vec3, Vec3)) {
    let facing = face.normal.dot(way);
    let (up, mut from) = (way * facing.signum(), face.corners[face.corners.len() - 1]);
    for &to in &face.corners {
        let outward = (to - from).cross(up);
        let beyond = |point: Vec3| (point - to).dot(outward);
        from = to;
        if polygon.iter().all(|&point| beyond(point) <= 0.0) {
            continue;
        }
        let mut whole = Polygon::new();
        whole.extend(polygon.drain(..));
        let mut last = whole[whole.len() - 1];
        for (at, &point) in whole.iter().enumerate() {
            let (was, is) = (beyond(last), beyond(point));
            // An edge has one side, and not two.
            if (was > 0.0) != (is > 0.0) && (at > 0 || whole.len() > 2) {
                _ = polygon.try_push(last.lerp(point, was / (was - is)));
            }
            if is <= 0.0 {
                _ = polygon.try_push(point);
            }
            last = point;
        }
    }
    for &point in &*polygon {
        visit(point, point + way * ((face.corners[0] - point).dot(face.normal) / facing));
    }
}

/// The two ends of the stretch that edges share, if they lie along each other.
fn along_edges(first: &[Vec3], second: &[Vec3], towards: Vec3, visit: &mut dyn FnMut([Vec3; 2])) {
    let (&[a, b], &[c, d]) = (first, second) else { return };
    let [ours, theirs] = [b - a, d - c].each(|edge| edge.reject_from_normalized(towards));
    let lengths = ours.length_squared() * theirs.length_squared();
    if ours.cross(theirs).length_squared() < PARALLEL_SINE_2 * lengths {
        let [from, to] = [c, d].each(|end| (end - a).dot(ours) / ours.length_squared());
        if from.min(to) < 1.0 && from.max(to) > 0.0 {
            for share in [from, to].each(|share| share.clamp(0.0, 1.0)) {
                visit([a.lerp(b, share), c.lerp(d, (share - from) / (to - from))]);
            }
        }
    }
}
