//! What every course must hold to, whether it was just imported or came from outside.

use physics_core::{MAX_COORDINATE_M, Vec3};

use super::{Blame, Course, CourseFault, Trigger, require, within};
use crate::options::check_count;
use crate::spelling::node_label;
use crate::{Error, Limits, RouteDef, RouteKind};

/// A route is sampled every 0.1 m, so this bounds its memory.
const MAX_ROUTE_M: f32 = 50_000.0;
/// Far beyond any track, and far enough inside a world to leave room for motion.
const MAX_PLACE_M: f32 = MAX_COORDINATE_M / 100.0;

/// The nodes that a route's points came from, if they came from any.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Names(pub(crate) Vec<String>);

impl Names {
    pub(crate) fn of_point(&self, at: usize) -> String {
        let numbered = || format!("point {} of the route", at + 1);
        self.0.get(at).map_or_else(numbered, |name| node_label(name))
    }
}

impl Course {
    pub(crate) fn check(&self, limits: &Limits, names: &Names) -> Result<(), Error> {
        self.check_counts(limits)?;
        self.route.iter().try_for_each(|route| check_route(route, names))?;
        for trigger in self.checkpoints.iter().chain(&self.kill_zones) {
            check_trigger(trigger).blame_node(&trigger.name)?;
        }
        for point in &self.respawn_points {
            check_frame(point.position, point.forward, point.up).blame_node(&point.name)?;
        }
        self.entities.iter().try_for_each(|entity| entity.check().blame_node(&entity.name))?;
        self.props().try_for_each(|prop| prop.check().blame_node(&prop.name))?;
        self.all_magnets().try_for_each(|magnet| magnet.check().blame_node(&magnet.name))?;
        self.weather.check().blame("the weather")?;
        self.wind.check().blame("the wind")?;
        self.gravity.check().blame("gravity")
    }

    fn check_counts(&self, limits: &Limits) -> Result<(), Error> {
        let destructible = self.entities.iter().filter(|entity| entity.destructible);
        let triangles = self.props().map(|prop| prop.triangles.len()).sum();
        let points = self.route.as_ref().map_or(0, |route| route.points.len());
        let counts = [
            ("entities", self.entities.len(), limits.entities),
            ("destructible entities", destructible.count(), limits.destructible_entities),
            ("meshes in entities and fluids", self.props().count(), limits.props),
            ("triangles in entities and fluids", triangles, limits.prop_triangles),
            ("magnets", self.all_magnets().count(), limits.markers),
            ("checkpoints", self.checkpoints.len(), limits.markers),
            ("kill zones", self.kill_zones.len(), limits.markers),
            ("respawn points", self.respawn_points.len(), limits.markers),
            ("route points", points, limits.route_points),
        ];
        counts.into_iter().try_for_each(|(what, count, most)| check_count(what, count as u64, most))
    }

    fn all_magnets(&self) -> impl Iterator<Item = &super::Magnet> {
        self.magnets.iter().chain(self.entities.iter().flat_map(|entity| &entity.magnets))
    }
}

fn check_route(RouteDef { kind, points }: &RouteDef, names: &Names) -> Result<(), Error> {
    let (holds, rule) = match kind {
        RouteKind::Open => (points.len() == 2, "an open track has exactly 2 route points"),
        RouteKind::Linear => (points.len() >= 2, "it needs 2 or more points"),
        RouteKind::Loop => (points.len() >= 3, "a loop needs 3 or more points"),
    };
    require(holds, rule).blame("the route")?;
    for (at, point) in points.iter().enumerate() {
        check_frame(point.position, point.forward, point.up)
            .and_then(|()| within("width_m", point.width_m, 1e-9..=1e3))
            .or_else(|fault| Err(fault).blame(names.of_point(at)))?;
    }
    let chords = points.windows(2).map(|pair| pair[0].position.distance(pair[1].position));
    within("its length in metres", chords.sum(), 1e-6..=MAX_ROUTE_M).blame("the route")
}

fn check_trigger(Trigger { min, max, .. }: &Trigger) -> Result<(), CourseFault> {
    check_place(*min).and(check_place(*max))?;
    require(min.cmple(*max).all(), "its size is negative")
}

fn check_frame(position: Vec3, forward: Vec3, up: Vec3) -> Result<(), CourseFault> {
    check_place(position)?;
    let is_upright = [forward, up, forward.cross(up)].iter().all(|axis| axis.is_normalized());
    require(is_upright, "its forward and up must be of unit length, and at right angles")
}

pub(super) fn check_place(place: Vec3) -> Result<(), CourseFault> {
    within("its distance from the origin in metres", place.length(), 0.0..=MAX_PLACE_M)
}
