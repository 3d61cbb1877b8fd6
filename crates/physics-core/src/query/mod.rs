//! Ray and shape queries. They look at poses and geometry, and at nothing that the solver made.

mod nearest;
mod pieces;
mod ray;

use parry3d::bounding_volume::Aabb;

pub(crate) use pieces::{cast_onto, for_pieces, overlaps};
pub(crate) use ray::{Line, cast as cast_ray_onto};

use crate::check::{self, MAX_COORDINATE_M};
use crate::collide::{Reach, touching_m};
use crate::shape::{Solid, boxes_meet};
use crate::{Collider, ColliderId, Error, Pose, Shape, Vec3, World};
use pieces::{Meeting, gap_m};

/// No two points are further apart.
const WORLD_WIDTH_M: f32 = 8.0 * MAX_COORDINATE_M;

/// Where a ray or a moving shape first met a collider.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it met. Of several at once, the lowest id.
    pub collider: ColliderId,
    /// How much of the way it got, from 0 to 1.
    pub fraction: f32,
    /// On the collider's surface, in world space.
    pub point: Vec3,
    /// The surface's normal, facing what was cast. Zero for a ray that starts inside.
    pub normal: Vec3,
}

/// A collider that a shape intersects.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// What it intersects.
    pub collider: ColliderId,
    /// The shortest move that would part them. For a mesh, from its deepest triangle.
    pub depth_m: f32,
}

/// The point of the world that is nearest another.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// What it is on. Of several as near, the lowest id.
    pub collider: ColliderId,
    /// In world space. A point inside a convex shape is its own nearest.
    pub point: Vec3,
    /// From the point that was asked about.
    pub distance_m: f32,
}

/// # Queries
///
/// Queries see every enabled collider that `accept` lets through, sensors too, and meshes from
/// both sides. They see edits at once, and wake nothing.
impl World {
    /// The first collider on the line from `from` to `to`.
    pub fn cast_ray(
        &self,
        from: Vec3,
        to: Vec3,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Option<Hit>, Error> {
        let line = checked_line(from, to)?;
        let hits =
            self.near(line.box_test(Vec3::ZERO), accept).filter_map(|(collider, shape, pose)| {
                Some(hit(&line, collider, &pose, ray::cast(&line.in_frame_of(&pose), shape)?))
            });
        Ok(hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit))
    }

    /// Each place where that line enters a convex collider or crosses a mesh, nearest first.
    pub fn cast_ray_all(
        &self,
        from: Vec3,
        to: Vec3,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Vec<Hit>, Error> {
        let (line, mut hits) = (checked_line(from, to)?, Vec::new());
        for (collider, shape, pose) in self.near(line.box_test(Vec3::ZERO), accept) {
            let own = ray::cast_all(&line.in_frame_of(&pose), shape);
            hits.extend(own.into_iter().map(|found| hit(&line, collider, &pose, found)));
        }
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(hits.into_iter().map(|(_, hit)| hit).collect())
    }

    /// The nearest point on any collider, if one is this near. `within_m` may be infinite.
    pub fn nearest_point(
        &self,
        to: Vec3,
        within_m: f32,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Option<Nearest>, Error> {
        check::point("a query's point", to)?;
        let within_m = if within_m > WORLD_WIDTH_M { WORLD_WIDTH_M } else { within_m };
        check::range("a query's reach", within_m, 0.0, WORLD_WIDTH_M)?;
        // The search widens, so that what lies far beyond the answer costs nothing.
        let mut reach_m = self.settings().length_unit_m.min(within_m);
        loop {
            let around = Aabb::from_half_extents(to, Vec3::splat(reach_m));
            let found = self.near(|bounds| boxes_meet(bounds, &around), &accept).map(
                |(collider, shape, pose)| {
                    let local = pose.inverse_transform_point(to);
                    let offset = pose.rotation * (nearest::nearest_on(shape, local) - local);
                    Nearest { collider, point: to + offset, distance_m: offset.length() }
                },
            );
            let best = found
                .filter(|one| one.distance_m <= reach_m)
                .min_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
            if best.is_some() || reach_m == within_m {
                return Ok(best);
            }
            reach_m = (2.0 * reach_m).min(within_m);
        }
    }

    /// The first collider that a convex shape meets when moved by `travel_m`, without turning.
    ///
    /// A shape that starts at rest on something is not stopped by what it only slides along or leaves.
    /// One that starts over 0.005 length units deep in something meets that at fraction 0.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        travel_m: Vec3,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Option<Hit>, Error> {
        let (cast, start) = (convex(shape)?, check::normalised(pose)?);
        check::length("a cast's length", travel_m, 2.0 * MAX_COORDINATE_M)?;
        let around = cast.shape.compute_aabb(&Pose::from_rotation(start.rotation));
        let line = Line {
            from: start.translation.as_dvec3() + around.center().as_dvec3(),
            travel: travel_m.as_dvec3(),
        };
        let (touch_m, slop_m) =
            (touching_m(cast.size.radius_m), Reach::new(self.settings().length_unit_m).slop_m);
        let near =
            Vec::from_iter(self.near(line.box_test(around.half_extents() + touch_m), accept));
        let gaps = near
            .iter()
            .filter_map(|(_, target, pose)| gap_m((&cast, &start), (target, pose), touch_m));
        let graze_m =
            gaps.reduce(f32::min).map(|gap_m| (-gap_m).clamp(0.0, slop_m) + 2.0 * touch_m);
        let hits = near.into_iter().filter_map(|(collider, target, pose)| {
            let Meeting { fraction, point, normal } =
                cast_onto(&cast, (&start, travel_m), (target, &pose), graze_m)?;
            Some(Hit { collider, fraction, point, normal })
        });
        Ok(hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction)))
    }

    /// Every collider that a convex shape intersects, in order of id.
    pub fn overlaps(
        &self,
        shape: &Shape,
        pose: Pose,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Vec<Overlap>, Error> {
        let (probe, at) = (convex(shape)?, check::normalised(pose)?);
        let extent = probe.shape.compute_aabb(&at);
        let near = self.near(|bounds| boxes_meet(bounds, &extent), accept);
        let found = near.filter_map(|(collider, target, pose)| {
            Some(Overlap { collider, depth_m: gap_m((&probe, &at), (target, &pose), 0.0)?.abs() })
        });
        Ok(found.collect())
    }

    pub(crate) fn near(
        &self,
        passes: impl Fn(&Aabb) -> bool,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> impl Iterator<Item = (ColliderId, &Shape, Pose)> {
        self.colliders_near(passes).into_iter().filter_map(move |id| {
            let collider = self.collider(id).ok().filter(|collider| collider.enabled)?;
            let body = self.body(collider.body).ok().filter(|body| body.is_active())?;
            accept(id, collider).then(|| (id, &collider.def.shape, body.pose * collider.def.pose))
        })
    }
}

fn checked_line(from: Vec3, to: Vec3) -> Result<Line, Error> {
    check::point("a ray's start", from)?;
    check::point("a ray's end", to)?;
    Ok(Line::between(from, to))
}

/// From a fraction of a line, and a normal in the collider's frame. It comes after its exact fraction.
fn hit(
    line: &Line,
    collider: ColliderId,
    pose: &Pose,
    (fraction, normal): (f64, Vec3),
) -> (f64, Hit) {
    let (point, normal) = (line.at(fraction).as_vec3(), pose.rotation * normal);
    (fraction, Hit { collider, fraction: fraction as f32, point, normal })
}

fn convex(shape: &Shape) -> Result<Solid<'_>, Error> {
    match shape.as_mesh() {
        None => Ok(shape.solid()),
        Some(_) => Err(Error::MeshNotAllowed { role: "the shape of a query" }),
    }
}
