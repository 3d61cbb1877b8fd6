//! The line that cars should follow, and how far along it a place is.

mod point;
mod span;

use physics_core::Vec3;
use physics_core::parry3d::bounding_volume::Aabb;
use physics_core::parry3d::query::PointQuery;
use serde::{Deserialize, Serialize};

pub use point::RoutePoint;
pub(crate) use point::facing;
use span::Span;

/// A search of the whole route passes over this many segments at once, if their box is far away.
const STRETCH: usize = 64;

/// How a route is raced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RouteKind {
    /// From a start to a finish, by any way.
    Open,
    /// Once along it, within its width.
    Linear,
    /// Lap after lap, within its width. A straight line joins its last point to its first.
    Loop,
}

/// A route, as its author gave it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RouteDef {
    /// How it is raced.
    pub kind: RouteKind,
    /// The first is the start, and the last is the finish. A loop's may be the same.
    pub points: Vec<RoutePoint>,
}

impl RouteDef {
    /// An open route has 2 points, a linear one at least 2, and a loop at least 3.
    pub fn new(kind: RouteKind, points: Vec<RoutePoint>) -> Self {
        Self { kind, points }
    }
}

/// The nearest place on a route to some point.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RoutePlace {
    /// How far along the route it is.
    pub distance_um: i64,
    /// The route there.
    pub point: RoutePoint,
    /// How far the point is from it, in any direction.
    pub offset_m: f32,
}

impl RoutePlace {
    /// Whether the point is within half of the route's width.
    pub fn is_in_corridor(&self) -> bool {
        self.offset_m <= self.point.width_m / 2.0
    }
}

/// A smooth curve through a route's points, sampled at least every 0.1 m.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    def: RouteDef,
    /// A *segment* joins each to the next. A loop's end with its start.
    samples: Vec<RoutePoint>,
    /// By sample.
    distances_m: Vec<f64>,
    /// Around each [`STRETCH`] segments.
    stretches: Vec<Aabb>,
}

impl Route {
    /// The definition must have passed its check.
    pub(crate) fn new(def: RouteDef) -> Self {
        let mut samples = vec![def.points[0]];
        def.points
            .windows(2)
            .for_each(|ends| samples.extend(Span::new(&ends[0], &ends[1]).samples()));
        samples.extend((def.kind == RouteKind::Loop).then_some(def.points[0]));
        samples.dedup_by_key(|sample| sample.position);

        let mut distances_m = vec![0.0];
        for (at, ends) in samples.windows(2).enumerate() {
            distances_m
                .push(distances_m[at] + f64::from(ends[0].position.distance(ends[1].position)));
        }
        let stretches = (0..samples.len() - 1).step_by(STRETCH).map(|first| {
            Aabb::from_points(
                samples[first..].iter().take(STRETCH + 1).map(|sample| sample.position),
            )
        });
        Self { def, stretches: stretches.collect(), samples, distances_m }
    }

    /// How it is raced.
    pub fn kind(&self) -> RouteKind {
        self.def.kind
    }

    /// As they were given, in the order in which they are driven.
    pub fn points(&self) -> &[RoutePoint] {
        &self.def.points
    }

    /// Where the grid is.
    pub fn start(&self) -> &RoutePoint {
        &self.def.points[0]
    }

    /// Where the gate is.
    pub fn finish(&self) -> &RoutePoint {
        &self.def.points[self.def.points.len() - 1]
    }

    /// Of one lap.
    pub fn length_um(&self) -> i64 {
        micrometres(self.distances_m[self.segments()])
    }

    /// The route at a distance along it, or at its nearer end.
    pub fn point_at(&self, distance_um: i64) -> RoutePoint {
        let segment = self.segment_at(distance_um);
        let [from_m, to_m] = [segment, segment + 1].map(|at| self.distances_m[at]);
        let share = (distance_um as f64 / 1e6 - from_m) / (to_m - from_m).max(f64::MIN_POSITIVE);
        self.samples[segment].lerp(&self.samples[segment + 1], share.clamp(0.0, 1.0) as f32)
    }

    /// The nearest place on the whole route. Of equals, the earliest.
    pub fn nearest(&self, point: Vec3) -> RoutePlace {
        let corners = self.samples.iter().step_by(STRETCH);
        let reach_m =
            corners.map(|corner| corner.position.distance(point)).fold(f32::MAX, f32::min);
        let near = self.stretches.iter().zip((0..).step_by(STRETCH));
        // The margin is for rounding.
        let near = near
            .filter(|(bounds, _)| bounds.distance_to_local_point(point, true) <= reach_m * 1.001);
        let segments = near.flat_map(|(_, first)| first..self.segments().min(first + STRETCH));
        let offsets = segments.map(|segment| (self.project(segment, point).1, segment));
        self.place(
            offsets.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, segment)| segment),
            point,
        )
    }

    /// Follows the route from a distance along it, for as long as that gets nearer to `point`.
    /// Where the road passes close to itself, this keeps a car on the stretch that it is driving.
    pub fn follow(&self, from_um: i64, point: Vec3) -> RoutePlace {
        let (count, mut segment) = (self.segments(), self.segment_at(from_um));
        for step in [1, -1] {
            while let Some(next) = match self.kind() {
                RouteKind::Loop => {
                    (segment + count).checked_add_signed(step).map(|next| next % count)
                }
                _ => segment.checked_add_signed(step).filter(|&next| next < count),
            } && self.project(next, point).1 < self.project(segment, point).1
            {
                segment = next;
            }
        }
        self.place(segment, point)
    }

    fn segments(&self) -> usize {
        self.samples.len() - 1
    }

    fn segment_at(&self, distance_um: i64) -> usize {
        self.distances_m[1..self.segments()].partition_point(|&m| micrometres(m) <= distance_um)
    }

    fn place(&self, segment: usize, point: Vec3) -> RoutePlace {
        let (share, offset_m2) = self.project(segment, point);
        let [from_m, to_m] = [segment, segment + 1].map(|at| self.distances_m[at]);
        RoutePlace {
            distance_um: micrometres(to_m.min(from_m + (to_m - from_m) * f64::from(share))),
            point: self.samples[segment].lerp(&self.samples[segment + 1], share),
            offset_m: offset_m2.sqrt(),
        }
    }

    /// How far along a segment its nearest point is, from 0 to 1, and the squared distance to it.
    fn project(&self, segment: usize, point: Vec3) -> (f32, f32) {
        let [from, to] = [segment, segment + 1].map(|at| self.samples[at].position);
        let (along, offset) = (to - from, point - from);
        let share =
            (offset.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (share, offset.distance_squared(along * share))
    }
}

fn micrometres(metres: f64) -> i64 {
    (metres * 1e6).round() as i64
}
