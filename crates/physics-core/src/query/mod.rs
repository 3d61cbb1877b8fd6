//! Ray and shape queries. They look at poses and geometry, and at nothing that the solver made.

mod pieces;
mod ray;

use parry3d::bounding_volume::Aabb;

pub(crate) use pieces::{cast_onto, overlaps};

use crate::check::{self, MAX_COORDINATE_M};
use crate::collide::{Reach, touching_m};
use crate::shape::{Solid, boxes_meet};
use crate::{Collider, ColliderId, Error, Pose, Shape, Vec3, World};
use pieces::{Meeting, gap_m};
use ray::Line;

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
/// both sides. They see edits at once, and wake nothing.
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
        let line = Line { from: from.as_dvec3(), travel: to.as_dvec3() - from.as_dvec3() };
        let hits =
            self.near(line.box_test(Vec3::ZERO), accept).filter_map(|(collider, shape, pose)| {
                let (fraction, normal) = ray::cast(&line.in_frame_of(&pose), shape)?;
                let point = line.at(fraction).as_vec3();
                Some((
                    fraction,
                    Hit {
                        collider,
                        fraction: fraction as f32,
                        point,
                        normal: pose.rotation * normal,
                    },
                ))
            });
        Ok(hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit))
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

    fn near(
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

fn convex(shape: &Shape) -> Result<Solid<'_>, Error> {
    match shape.as_mesh() {
        None => Ok(shape.solid()),
        Some(_) => Err(Error::MeshNotAllowed { role: "the shape of a query" }),
    }
}
