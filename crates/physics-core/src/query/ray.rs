//! Where a ray first meets a shape. It is all closed forms in `f64`, so it is exact at any distance.

use glam::DVec3;
use parry3d::bounding_volume::Aabb;
use parry3d::query::Ray;
use parry3d::shape::TypedShape;

use crate::shape::face_planes;
use crate::{Pose, Shape, Vec3};

/// Of a coordinate: more than rounding can move a point by, on its way through a pose or a box test.
const ROUNDING: f32 = 1e-6;

/// The points `from + fraction × travel`, for fractions from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub(super) from: DVec3,
    pub(super) travel: DVec3,
}

impl Line {
    pub(crate) fn between(from: Vec3, to: Vec3) -> Self {
        Self { from: from.as_dvec3(), travel: to.as_dvec3() - from.as_dvec3() }
    }

    pub(super) fn at(&self, fraction: f64) -> DVec3 {
        self.from + self.travel * fraction
    }

    pub(crate) fn in_frame_of(&self, pose: &Pose) -> Self {
        let back = pose.rotation.as_dquat().normalize().conjugate();
        Self { from: back * (self.from - pose.translation.as_dvec3()), travel: back * self.travel }
    }

    /// A test that every box passes which comes within `half_m` of it, along each axis.
    pub(super) fn box_test(&self, half_m: Vec3) -> impl Fn(&Aabb) -> bool + use<> {
        let (from, travel) = (self.from.as_vec3(), self.travel.as_vec3());
        let half_m = half_m + ROUNDING * (from.abs() + travel.abs()).max_element();
        let per_m = travel.recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20));
        move |bounds| {
            let (a, b) =
                ((bounds.mins - half_m - from) * per_m, (bounds.maxs + half_m - from) * per_m);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
        }
    }

    /// A mesh takes its ray in `f32`, so it gets only the part that is near, between these two fractions.
    fn part_near(&self, mesh: &Shape) -> Option<(Ray, [f64; 2])> {
        let size = mesh.solid().size;
        let [from, to] = self.within(size.middle, 2.0 * size.radius_m)?;
        Some((Ray::new(self.at(from).as_vec3(), (self.travel * (to - from)).as_vec3()), [from, to]))
    }

    /// The fractions between which it is within a ball. None if there are none.
    pub(super) fn within(&self, centre: Vec3, radius_m: f32) -> Option<[f64; 2]> {
        let inside =
            Inside::WHOLE.in_round(self.from - centre.as_dvec3(), self.travel, radius_m)?;
        Some([inside.from, inside.to])
    }
}

/// The part of a line that is inside a convex shape, and the normal where it enters.
#[derive(Clone, Copy)]
struct Inside {
    from: f64,
    to: f64,
    normal: DVec3,
}

impl Inside {
    const WHOLE: Self = Self { from: 0.0, to: 1.0, normal: DVec3::ZERO };

    fn narrowed(self, from: f64, to: f64, normal: DVec3) -> Option<Self> {
        let entered = if from > self.from { Self { from, normal, ..self } } else { self };
        Some(Self { to: to.min(self.to), ..entered }).filter(|inside| inside.from <= inside.to)
    }

    fn behind(self, line: &Line, point: Vec3, normal: Vec3) -> Option<Self> {
        let normal = normal.as_dvec3();
        let (height, rise) = ((line.from - point.as_dvec3()).dot(normal), line.travel.dot(normal));
        match rise {
            0.0 => (height <= 0.0).then_some(self),
            ..0.0 => self.narrowed(-height / rise, 1.0, normal),
            _ => self.narrowed(0.0, -height / rise, normal),
        }
    }

    fn between(self, line: &Line, half: Vec3) -> Option<Self> {
        self.behind(line, half, half.normalize())?.behind(line, -half, -half.normalize())
    }

    /// Within a radius of the origin: of a ball, or of a cylinder if both vectors are level.
    fn in_round(self, from: DVec3, travel: DVec3, radius_m: f32) -> Option<Self> {
        let (radius_m, speed_2) = (f64::from(radius_m), travel.length_squared());
        if speed_2 == 0.0 {
            return (from.length() <= radius_m).then_some(self);
        }
        let closest = -from.dot(travel) / speed_2;
        let room_2 = radius_m * radius_m - (from + travel * closest).length_squared();
        let half = (room_2 >= 0.0).then(|| (room_2 / speed_2).sqrt())?;
        self.narrowed(closest - half, closest + half, (from + travel * (closest - half)) / radius_m)
    }
}

/// Each fraction at which a line in a shape's frame enters it or crosses its mesh, in order, with the normal
/// there. An edge that triangles share is crossed once.
pub(super) fn cast_all(line: &Line, shape: &Shape) -> Vec<(f64, Vec3)> {
    let Some(mesh) = shape.as_mesh() else { return Vec::from_iter(cast(line, shape)) };
    let Some((near, [from, to])) = line.part_near(shape) else { return Vec::new() };
    let mut hits = Vec::from_iter(mesh.crossings(near, 1.0));
    hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    hits.dedup_by(|later, first| later.0 - first.0 <= ROUNDING * later.0);
    hits.into_iter()
        .map(|(time, _, normal)| (from + f64::from(time) * (to - from), normal))
        .collect()
}

/// The first of those.
pub(crate) fn cast(line: &Line, shape: &Shape) -> Option<(f64, Vec3)> {
    let ball = |centre: Vec3, radius_m| {
        Inside::WHOLE.in_round(line.from - centre.as_dvec3(), line.travel, radius_m)
    };
    let cylinder = |half_m: f32, radius_m| {
        Inside::WHOLE
            .in_round(line.from.with_y(0.0), line.travel.with_y(0.0), radius_m)?
            .between(line, Vec3::Y * half_m)
    };
    let solid = shape.solid();
    let inside = match solid.typed {
        TypedShape::Ball(own) => ball(Vec3::ZERO, own.radius),
        TypedShape::Cylinder(own) => cylinder(own.half_height, own.radius),
        TypedShape::Capsule(own) => {
            let parts = [
                ball(own.segment.a, own.radius),
                ball(own.segment.b, own.radius),
                cylinder(own.segment.b.y, own.radius),
            ];
            parts.into_iter().flatten().min_by(|a, b| a.from.total_cmp(&b.from))
        }
        TypedShape::Cuboid(own) => Vec3::AXES
            .iter()
            .try_fold(Inside::WHOLE, |inside, &axis| inside.between(line, axis * own.half_extents)),
        TypedShape::ConvexPolyhedron(hull) => face_planes(hull)
            .try_fold(Inside::WHOLE, |inside, (point, normal)| inside.behind(line, point, normal)),
        _ => {
            let (near, [from, to]) = line.part_near(shape)?;
            let hit = solid.shape.cast_local_ray_and_get_normal(&near, 1.0, true)?;
            return Some((from + f64::from(hit.time_of_impact) * (to - from), hit.normal));
        }
    }?;
    Some((inside.from, inside.normal.as_vec3()))
}
