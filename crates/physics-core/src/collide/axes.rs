//! The directions that a convex shape's own faces and edges suggest for parting it from another.

use arrayvec::ArrayVec;
use parry3d::shape::{Shape, TypedShape};

use crate::shape::face_planes;
use crate::{Quat, Vec3};

#[derive(Default)]
pub(super) struct Axes {
    pub(super) faces: ArrayVec<Vec3, 3>,
    pub(super) edges: ArrayVec<Vec3, 3>,
}

impl Axes {
    /// Of a hull's many faces, two are given: the one that looks most nearly `towards`, and the one
    /// that the other shape's middle is furthest in front of.
    pub(super) fn of(shape: &dyn Shape, towards: Vec3, other: Vec3) -> Self {
        let one = |axis: Vec3| ArrayVec::from_iter([axis]);
        match shape.as_typed_shape() {
            TypedShape::Cuboid(_) => Self { faces: Vec3::AXES.into(), edges: Vec3::AXES.into() },
            TypedShape::Cylinder(_) | TypedShape::Capsule(_) => {
                Self { faces: one(Vec3::Y), edges: one(Vec3::Y) }
            }
            TypedShape::Triangle(triangle) => Self {
                faces: one(triangle.scaled_normal()),
                edges: triangle.edges_scaled_directions().into(),
            },
            TypedShape::ConvexPolyhedron(hull) => {
                let facing = least(face_planes(hull), |(_, normal)| -normal.dot(towards));
                let nearest =
                    least(face_planes(hull), |(point, normal)| (point - other).dot(normal));
                Self {
                    faces: facing.into_iter().chain(nearest).map(|(_, normal)| normal).collect(),
                    ..Self::default()
                }
            }
            _ => Self::default(),
        }
    }

    pub(super) fn turned(mut self, rotation: Quat) -> Self {
        self.faces.iter_mut().chain(&mut self.edges).for_each(|axis| *axis = rotation * *axis);
        self
    }
}

/// The normal of the flat face that looks most nearly along a direction, in the shape's frame.
pub(super) fn facing(shape: &dyn Shape, towards: Vec3) -> Option<Vec3> {
    let against = |normal: Vec3| -normal.dot(towards);
    match shape.as_typed_shape() {
        TypedShape::Cuboid(_) => {
            least(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]), against)
        }
        TypedShape::Cylinder(_) => least([Vec3::Y, Vec3::NEG_Y], against),
        TypedShape::ConvexPolyhedron(hull) => {
            least(face_planes(hull).map(|(_, normal)| normal), against)
        }
        _ => None,
    }
}

/// An end of the straight edge that is nearest a point, and its unit direction.
pub(super) fn nearest_edge(shape: &dyn Shape, point: Vec3) -> Option<(Vec3, Vec3)> {
    let distance_m2 = |[from, to]: [Vec3; 2]| {
        let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        from.lerp(to, share).distance_squared(point)
    };
    let [from, to] = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            let corner = cuboid.half_extents.copysign(point);
            least(Vec3::AXES.map(|axis| [corner, corner - 2.0 * axis * corner]), distance_m2)
        }
        TypedShape::Triangle(triangle) => {
            least(triangle.edges().map(|edge| [edge.a, edge.b]), distance_m2)
        }
        TypedShape::ConvexPolyhedron(hull) => {
            let edges =
                hull.edges_adj_to_face().iter().map(|&edge| hull.edges()[edge as usize].vertices);
            least(edges.map(|ends| ends.map(|end| hull.points()[end as usize])), distance_m2)
        }
        TypedShape::Capsule(capsule) => Some([capsule.segment.a, capsule.segment.b]),
        TypedShape::Cylinder(cylinder) => Some([Vec3::ZERO, Vec3::Y * cylinder.half_height]),
        _ => None,
    }?;
    Some((from, (to - from).try_normalize()?))
}

pub(super) fn least<T: Copy>(
    items: impl IntoIterator<Item = T>,
    score: impl Fn(T) -> f32,
) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(item), item));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
