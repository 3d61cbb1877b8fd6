//! How the common pairs lie, without a search: a ball and any primitive, two capsules, two boxes, and
//! anything on a box's face.

use glam::Mat3;
use parry3d::shape::{Capsule, TypedShape};

use super::Separation;
use super::clip::clip;
use crate::lanes::Each;
use crate::shape::Solid;
use crate::{Pose, Vec3};

/// Two edges whose sine is less than the root of this are parallel, and a face tells as much as they do.
const PARALLEL_SINE_2: f32 = 1e-4;
/// Of two capsules' radii: axes that are nearer than this give no clear direction.
const CROSSING_SHARE: f32 = 0.1;

/// None if the pair has no closed form, or not as it lies. An axis must gain `tie_m` to displace a face.
pub(super) fn separation(solids: [&Solid; 2], between: &Pose, tie_m: f32) -> Option<Separation> {
    match (solids[0].typed, solids[1].typed) {
        (_, TypedShape::Ball(ball)) => {
            let (point, towards) = nearest_on(solids[0], between.translation)?;
            let gap_m = (between.translation - point).dot(towards) - ball.radius;
            Some(Separation {
                towards,
                gap_m,
                points: [point, between.rotation.inverse() * towards * -ball.radius],
            })
        }
        (TypedShape::Ball(ball), _) => {
            let centre = between.inverse_transform_point(Vec3::ZERO);
            let (point, outward) = nearest_on(solids[1], centre)?;
            let (towards, gap_m) =
                (between.rotation * -outward, (centre - point).dot(outward) - ball.radius);
            Some(Separation { towards, gap_m, points: [towards * ball.radius, point] })
        }
        (TypedShape::Cuboid(a), TypedShape::Cuboid(b)) => {
            boxes(solids, [a.half_extents, b.half_extents], between, tie_m)
        }
        (TypedShape::Capsule(a), TypedShape::Capsule(b)) => capsules([a, b], between),
        _ => {
            // Only the larger one's face is likely to hold the other's nearest point.
            let is_first_larger = solids[0].size.radius_m > solids[1].size.radius_m;
            match (solids[0].typed, solids[1].typed) {
                (TypedShape::Cuboid(own), _) if is_first_larger => {
                    over_face(own.half_extents, solids[1], between)
                }
                (_, TypedShape::Cuboid(own)) => {
                    let Separation { towards, gap_m, points: [on_box, on_first] } =
                        over_face(own.half_extents, solids[0], &between.inverse())?;
                    Some(Separation {
                        towards: between.rotation * -towards,
                        gap_m,
                        points: [on_first, on_box],
                    })
                }
                _ => None,
            }
        }
    }
}

/// Any shape and a box, which comes first. None unless the shape's lowest point is well over one face.
fn over_face(half: Vec3, solid: &Solid, pose: &Pose) -> Option<Separation> {
    let middle = pose * solid.size.middle;
    let axis = (middle.abs() - half).max_position();
    let towards = Vec3::AXES[axis] * (middle[axis] + 0.0).signum();
    let down = pose.rotation.inverse() * -towards;
    let lowest = solid.support(down) + down * solid.rounding_m();
    let point = pose * lowest;
    let gap_m = point.dot(towards) - half[axis];
    // Then no shorter move takes that point out of the box.
    let mut room = half - point.abs();
    room[axis] = half[axis];
    (room.min_element() >= (-gap_m).max(0.0)).then(|| Separation {
        towards,
        gap_m,
        points: [point - towards * gap_m, lowest],
    })
}

/// None where their axes cross.
fn capsules([ours, theirs]: [&Capsule; 2], between: &Pose) -> Option<Separation> {
    let (from, along) = (ours.segment.a, ours.segment.scaled_direction());
    let (start, onward) =
        (between * theirs.segment.a, between.rotation * theirs.segment.scaled_direction());
    let share = |point: Vec3, from: Vec3, along: Vec3| {
        ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)
    };
    // From where the two lines are nearest, each point in turn moves to be nearest the other.
    let normal = along.cross(onward);
    let first =
        (start - from).cross(onward).dot(normal) / (normal.length_squared() + f32::MIN_POSITIVE);
    let their_share = share(from + along * first.clamp(0.0, 1.0), start, onward);
    let on_theirs = start + onward * their_share;
    let on_ours = from + along * share(on_theirs, from, along);
    let (towards, distance_m) = (on_theirs - on_ours).normalize_and_length();
    let points = [
        on_ours + towards * ours.radius,
        theirs.segment.a.lerp(theirs.segment.b, their_share)
            - between.rotation.inverse() * towards * theirs.radius,
    ];
    let gap_m = distance_m - ours.radius - theirs.radius;
    (distance_m > CROSSING_SHARE * (ours.radius + theirs.radius)).then_some(Separation {
        towards,
        gap_m,
        points,
    })
}

/// The point of a primitive's surface that is nearest a point, and the normal there.
fn nearest_on(solid: &Solid, point: Vec3) -> Option<(Vec3, Vec3)> {
    let around = |core: Vec3, radius_m: f32| {
        let outward = (point - core).normalize_or(Vec3::X);
        (core + outward * radius_m, outward)
    };
    let outside = |on: Vec3| Some((on, (point - on).try_normalize()?));
    Some(match solid.typed {
        TypedShape::Ball(ball) => {
            (point.normalize_or(Vec3::Y) * ball.radius, point.normalize_or(Vec3::Y))
        }
        TypedShape::Capsule(capsule) => {
            let (from, along) = (capsule.segment.a, capsule.segment.b - capsule.segment.a);
            around(
                from + along * ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0),
                capsule.radius,
            )
        }
        TypedShape::Cuboid(cuboid) => {
            let half = cuboid.half_extents;
            outside(point.clamp(-half, half)).unwrap_or_else(|| {
                let axis = (point.abs() - half).max_position();
                let outward = Vec3::AXES[axis] * (point[axis] + 0.0).signum();
                (point + outward * (half[axis] - point[axis].abs()), outward)
            })
        }
        TypedShape::Cylinder(cylinder) => {
            let (across, (radius_m, half_m)) =
                (point.with_y(0.0), (cylinder.radius, cylinder.half_height));
            outside(across.clamp_length_max(radius_m).with_y(point.y.clamp(-half_m, half_m)))
                .unwrap_or_else(|| {
                    let up = (point.y + 0.0).signum();
                    if half_m - point.y.abs() < radius_m - across.length() {
                        (across.with_y(half_m * up), Vec3::Y * up)
                    } else {
                        around(Vec3::Y * point.y, radius_m)
                    }
                })
        }
        _ => return None,
    })
}

/// By their fifteen separating axes. None where the nearest parts are two corners, or a corner and an edge.
fn boxes(
    solids: [&Solid; 2],
    [ours, theirs]: [Vec3; 2],
    between: &Pose,
    tie_m: f32,
) -> Option<Separation> {
    let (axes, offset) = (Mat3::from_quat(between.rotation), between.translation);
    let our_gaps = offset.abs() - ours - axes.abs() * theirs;
    let their_gaps =
        axes.mul_transpose_vec3(offset).abs() - theirs - axes.abs().mul_transpose_vec3(ours);
    let faces = [(our_gaps, Mat3::IDENTITY), (their_gaps, axes)].each(|(gaps, axes)| {
        let at = gaps.max_position();
        (gaps[at], axes.col(at))
    });
    // The larger box's face comes first, as the smaller one's is a hair off over all that length.
    let larger = usize::from(solids[1].size.radius_m > solids[0].size.radius_m);
    let (mut gap_m, mut axis) =
        faces[if faces[1 - larger].0 > faces[larger].0 + tie_m { 1 - larger } else { larger }];
    let (mut edges, mut least_m) = (None, gap_m + tie_m);
    for (our, their) in (0..3).flat_map(|our| (0..3).map(move |their| (our, their))) {
        let across = Vec3::AXES[our].cross(axes.col(their));
        let reach = across.abs().dot(ours) + axes.mul_transpose_vec3(across).abs().dot(theirs);
        let (gap, square) = (offset.dot(across).abs() - reach, across.length_squared());
        if square > PARALLEL_SINE_2 && gap > least_m * square.sqrt() {
            (gap_m, axis, edges) =
                (gap / square.sqrt(), across / square.sqrt(), Some([our, their]));
            least_m = gap_m;
        }
    }
    let towards = axis * (offset.dot(axis) + 0.0).signum();
    let [on_ours, on_theirs] = match edges {
        None => {
            let (mut deepest, mut least_m) = (None, gap_m + tie_m);
            clip(solids, between, towards, [Vec3::ZERO; 2], &mut |pair @ [ours, theirs]| {
                let gap_m = (theirs - ours).dot(towards);
                if gap_m < least_m {
                    (deepest, least_m) = (Some(pair), gap_m);
                }
            });
            deepest?
        }
        Some([our, their]) => {
            let (u, v) = (Vec3::AXES[our], axes.col(their));
            let from = ours.copysign(towards) * (Vec3::ONE - u);
            let to = offset
                + axes
                    * (theirs.copysign(axes.mul_transpose_vec3(-towards))
                        * (Vec3::ONE - Vec3::AXES[their]));
            let normal = u.cross(v);
            let [s, t] =
                [v, u].each(|other| (to - from).cross(other).dot(normal) / normal.length_squared());
            (s.abs() <= ours[our] && t.abs() <= theirs[their])
                .then(|| [from + u * s, to + v * t])?
        }
    };
    Some(Separation {
        towards,
        gap_m,
        points: [on_ours, axes.mul_transpose_vec3(on_theirs - offset)],
    })
}
