//! What an import asks of a course that an author drew: that it fits its track.

use physics_core::parry3d::bounding_volume::{Aabb, BoundingVolume};
use physics_core::{Pose, Settings, Shape, Vec3, World};

use super::{Blame, CourseFault, Names, Trigger, require, within};
use crate::{Error, LANE_PITCH_M, Limits, Route, Track};

const MIN_POINT_SPACING_M: f32 = 0.1;
const SURFACE_TOLERANCE_M: f32 = 0.005;
const MIN_CHECKPOINT_SIDE_M: f32 = 0.1;
const MIN_CHECKPOINT_LENGTH_M: f32 = 1.0;
/// Of the greatest size of a track, along each axis.
const MAX_CHECKPOINT_SHARE: f32 = 0.1;
/// A kill zone may hang under its track, as far down as a car is left to fall.
const KILL_ZONE_REACH_M: f32 = 5.0;
/// An exporter's rounding may take this much from a length that was exactly at its limit.
const ROUNDING_M: f32 = 1e-4;

impl Track {
    pub(crate) fn check_fit(&self, limits: &Limits, names: &Names) -> Result<(), Error> {
        let (course, bounds) = (self.course(), self.bounds());
        for zone in &course.kill_zones {
            let is_near = touches(zone, bounds.loosened(KILL_ZONE_REACH_M));
            require(is_near, "it lies over 5 m outside the track's bounds")
                .blame_node(&zone.name)?;
        }
        for checkpoint in &course.checkpoints {
            self.check_checkpoint(checkpoint, limits).blame_node(&checkpoint.name)?;
        }
        self.route().map_or(Ok(()), |route| self.check_points(route, names))
    }

    fn check_checkpoint(&self, checkpoint: &Trigger, limits: &Limits) -> Result<(), CourseFault> {
        let is_inside = touches(checkpoint, self.bounds().loosened(MIN_CHECKPOINT_SIDE_M));
        require(is_inside, "it lies outside the track's bounds")?;
        let route = self.route().ok_or(CourseFault::Rule("a checkpoint needs a route"))?;
        let along = route.nearest(checkpoint.centre()).point.forward.abs().max_position();
        let size_m =
            ((checkpoint.max - checkpoint.min) / ROUNDING_M).round() / ROUNDING_M.recip().round();
        (0..3).try_for_each(|axis| {
            let (what, least_m) = match axis == along {
                true => ("its length along the route in metres", MIN_CHECKPOINT_LENGTH_M),
                false => ("a side in metres", MIN_CHECKPOINT_SIDE_M),
            };
            within(
                what,
                size_m[axis],
                least_m..=MAX_CHECKPOINT_SHARE * limits.extent_m[axis] as f32,
            )
        })
    }

    fn check_points(&self, route: &Route, names: &Names) -> Result<(), Error> {
        let mut world = World::new(Settings::default())?;
        self.add_to(&mut world)?;
        self.add_course_to(&mut world)?;
        let (points, probe) = (route.points(), Shape::ball(SURFACE_TOLERANCE_M + ROUNDING_M)?);
        for (at, point) in points.iter().enumerate() {
            let pose = Pose::from_translation(point.position);
            let surfaces = world.overlaps(&probe, pose, |_, collider| !collider.def().sensor)?;
            let before = at.checked_sub(1).map_or(Vec3::INFINITY, |at| points[at].position);
            let is_apart = point.position.distance(before) >= MIN_POINT_SPACING_M - ROUNDING_M;
            let has_room = at > 0 || point.width_m >= 2.0 * LANE_PITCH_M as f32;
            require(!surfaces.is_empty(), "it is over 5 mm from the track's surface")
                .and(require(is_apart, "it is under 0.1 m from the point before it"))
                .and(require(has_room, "the start must be 0.36 m wide, for two cars"))
                .blame(names.of_point(at))?;
        }
        Ok(())
    }
}

fn touches(trigger: &Trigger, bounds: Aabb) -> bool {
    Aabb::new(trigger.min, trigger.max).intersects(&bounds)
}
