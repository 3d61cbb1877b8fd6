//! Ray and shape queries. They look at poses and geometry, and at nothing that the solver made.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Ball, Shape as ParryShape, Triangle, TypedShape};

use crate::check::{self, MAX_COORDINATE_M};
use crate::collide::ConvexPair;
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
            if let TypedShape::Cylinder(_)
            | TypedShape::Capsule(_)
            | TypedShape::ConvexPolyhedron(_) = shape.parry().as_typed_shape()
            {
                // For these Parry has no closed form, and its search is too coarse for small shapes.
                let start = Pose::from_translation(from);
                let (fraction, _, normal) =
                    cast_onto(&Ball::new(0.0), &start, ray.dir, shape, &pose)?;
                let normal = if fraction > 0.0 { normal } else { Vec3::ZERO };
                return Some(Hit { collider, fraction, point: ray.point_at(fraction), normal });
            }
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
            let (fraction, point, normal) = cast_onto(cast, &start, travel_m, target, &pose)?;
            Some(Hit { collider, fraction, point, normal })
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
        let leaves =
            [self.fixed_colliders(), self.moving_colliders()].map(|tree| tree.find(&passes));
        let mut ids: Vec<_> = leaves.iter().flatten().map(|leaf| leaf.id).collect();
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

/// Where a convex shape, moved by `travel`, first meets a target: the fraction of the way, and the
/// target's point and normal.
pub(crate) fn cast_onto(
    cast: &dyn ParryShape,
    start: &Pose,
    travel: Vec3,
    target: &Shape,
    pose: &Pose,
) -> Option<(f32, Vec3, Vec3)> {
    let (at, travel) = (pose.inv_mul(start), pose.inverse_transform_vector(travel));
    let swept = cast.compute_swept_aabb(&at, &at.append_translation(travel));
    let (fraction, point, normal) =
        least_over_pieces(cast, &at, &swept, target, |pair, origin| {
            let (fraction, found) = pair.cast(travel)?;
            Some((fraction, (fraction, origin + found.points[0], found.towards)))
        })?;
    Some((fraction, pose * point, pose.rotation * normal))
}

/// How deeply a convex shape, posed in the target's frame, intersects it.
pub(crate) fn depth(probe: &dyn ParryShape, at: &Pose, target: &Shape) -> Option<f32> {
    least_over_pieces(probe, at, &probe.compute_aabb(at), target, |pair, _| {
        let gap_m = pair.separation().gap_m;
        (gap_m <= 0.0).then_some((gap_m, gap_m.abs()))
    })
}

/// Pairs a probe with a convex target, or with each of a mesh's triangles within `bounds`. `test`
/// also gets the piece's origin, and gives a score and a result. The least score wins.
fn least_over_pieces<T>(
    probe: &dyn ParryShape,
    at: &Pose,
    bounds: &Aabb,
    target: &Shape,
    test: impl Fn(ConvexPair, Vec3) -> Option<(f32, T)>,
) -> Option<T> {
    let Some(mesh) = target.as_mesh() else {
        return Some(test(ConvexPair::new(&**target.parry(), probe, *at), Vec3::ZERO)?.1);
    };
    let results = mesh.triangles_in(bounds).filter_map(|triangle| {
        // Far from the origin, rounding would swamp a small shape: bring each triangle to it.
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner - at.translation);
        let (piece, centred) = (Triangle::new(a, b, c), Pose::from_rotation(at.rotation));
        Some((test(ConvexPair::new(&piece, probe, centred), at.translation)?, triangle))
    });
    Some(results.min_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.1.cmp(&b.1)))?.0.1)
}
