//! Ray and shape queries. They use Parry's exact tests, and share nothing with the solver.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::query::{self, Ray, RayCast, ShapeCastOptions};
use parry3d::shape::{Shape as ParryShape, Triangle};

use crate::check::{self, MAX_COORDINATE_M};
use crate::{Collider, ColliderId, Error, Pose, Shape, Vec3, World};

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

/// # Queries
///
/// Queries see every enabled collider that `accept` lets through, sensors too, and meshes from
/// both sides. They see edits at once.
impl World {
    /// The first collider on the line from `from` to `to`.
    pub fn cast_ray(
        &self,
        from: Vec3,
        to: Vec3,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Option<Hit>, Error> {
        check::point("a ray's start", from)?;
        check::point("a ray's end", to)?;
        let ray = Ray::new(from, to - from);
        let near = self.near(|bounds| bounds.intersects_local_ray(&ray, 1.0), accept);
        Ok(first(near.filter_map(|(collider, shape, pose)| {
            let hit = shape.parry().cast_ray_and_get_normal(&pose, &ray, 1.0, true)?;
            let fraction = hit.time_of_impact;
            Some(Hit { collider, fraction, point: ray.point_at(fraction), normal: hit.normal })
        })))
    }

    /// The first collider that a convex shape meets when moved by `travel_m`, without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        travel_m: Vec3,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Option<Hit>, Error> {
        let (cast, start) = (convex(shape)?, check::normalised(pose)?);
        check::length("a cast's length", travel_m, 2.0 * MAX_COORDINATE_M)?;
        let swept = cast.compute_swept_aabb(&start, &start.append_translation(travel_m));
        let near = self.near(|bounds| bounds.intersects(&swept), accept);
        Ok(first(near.filter_map(|(collider, target, pose)| {
            let hit = cast_onto(cast, &start, travel_m, target, &pose)?;
            let (point, normal) = (pose * hit.witness1, pose.rotation * hit.normal1);
            Some(Hit { collider, fraction: hit.time_of_impact, point, normal })
        })))
    }

    /// Every collider that a convex shape intersects, in order of id.
    pub fn overlaps(
        &self,
        shape: &Shape,
        pose: Pose,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> Result<Vec<Overlap>, Error> {
        let (probe, at) = (convex(shape)?, check::normalised(pose)?);
        let extent = probe.compute_aabb(&at);
        let near = self.near(|bounds| bounds.intersects(&extent), accept);
        let found = near.filter_map(|(collider, target, pose)| {
            Some(Overlap { collider, depth_m: depth(probe, &pose.inv_mul(&at), target)? })
        });
        Ok(found.collect())
    }

    fn near(
        &self,
        passes: impl Fn(&Aabb) -> bool,
        accept: impl Fn(ColliderId, &Collider) -> bool,
    ) -> impl Iterator<Item = (ColliderId, &Shape, Pose)> {
        let mut ids = self.fixed_colliders().find(&passes);
        ids.extend(self.moving_colliders().find(&passes));
        ids.sort_unstable();
        ids.into_iter().filter_map(move |id| {
            let collider = self.collider(id).ok().filter(|collider| accept(id, collider))?;
            Some((id, &collider.def.shape, self.collider_pose(id).ok()?))
        })
    }
}

fn convex(shape: &Shape) -> Result<&dyn ParryShape, Error> {
    match shape.as_mesh() {
        None => Ok(&**shape.parry()),
        Some(_) => Err(Error::MeshNotAllowed { role: "the shape of a query" }),
    }
}

fn first(hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

/// Casts a convex shape onto a target, which is the first shape of the result.
pub(crate) fn cast_onto(
    cast: &dyn ParryShape,
    start: &Pose,
    travel: Vec3,
    target: &Shape,
    pose: &Pose,
) -> Option<query::ShapeCastHit> {
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    query::cast_shapes(pose, Vec3::ZERO, &**target.parry(), start, travel, cast, options).ok()?
}

/// How deeply a convex shape, posed in the target's frame, intersects it.
pub(crate) fn depth(probe: &dyn ParryShape, at: &Pose, target: &Shape) -> Option<f32> {
    let against = |target: &dyn ParryShape, at: &Pose| {
        let contact = query::contact(&Pose::IDENTITY, target, at, probe, 0.0).ok()??;
        (contact.dist <= 0.0).then_some(-contact.dist)
    };
    let Some(mesh) = target.as_mesh() else {
        return against(&**target.parry(), at);
    };
    // Far from the origin, rounding would swamp a small shape: bring each triangle to it.
    let (bounds, centred) = (probe.compute_aabb(at), Pose::from_rotation(at.rotation));
    let depths = mesh.triangles_in(&bounds).filter_map(|triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner - at.translation);
        against(&Triangle::new(a, b, c), &centred)
    });
    depths.max_by(f32::total_cmp)
}
