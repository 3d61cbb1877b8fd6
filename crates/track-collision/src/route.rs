use physics_core::Vec3;
use serde::{Deserialize, Serialize};

/// A place on the line that cars should follow.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RoutePoint {
    /// On the road's surface, in its middle.
    pub position: Vec3,
    /// The direction of travel.
    pub forward: Vec3,
    /// The surface's normal, which on a bank is not the vertical.
    pub up: Vec3,
    /// The road's whole width.
    pub width_m: f32,
}

impl RoutePoint {
    /// `forward` and `up` must be of unit length, and at right angles.
    pub fn new(position: Vec3, forward: Vec3, up: Vec3, width_m: f32) -> Self {
        Self { position, forward, up, width_m }
    }

    /// Across the road, to the driver's right.
    pub fn right(&self) -> Vec3 {
        self.forward.cross(self.up)
    }
}

/// The nearest place on a route to some point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoutePlace {
    /// It lies between this point of the route and the next.
    pub segment: u32,
    /// How far along the route it is.
    pub distance_um: i64,
}

/// A closed polyline down the middle of the road. Its first point is both start and finish.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    points: Vec<RoutePoint>,
    /// The distance to each point, and then round to the first again.
    distances_m: Vec<f64>,
}

impl Route {
    pub(crate) fn closed(points: Vec<RoutePoint>) -> Self {
        let mut route = Self { points, distances_m: vec![0.0] };
        for segment in 0..route.points.len() {
            let [from, to] = route.ends(segment);
            route.distances_m.push(route.distances_m[segment] + f64::from(from.distance(to)));
        }
        route
    }

    /// The points, in the order in which they are driven.
    pub fn points(&self) -> &[RoutePoint] {
        &self.points
    }

    /// Where the race starts.
    pub fn start(&self) -> &RoutePoint {
        &self.points[0]
    }

    /// The length of a lap.
    pub fn length_um(&self) -> i64 {
        micrometres(self.distances_m[self.points.len()])
    }

    /// Follows the route from `last` for as long as that gets nearer to `point`. Where the road
    /// passes close to itself, this keeps a car on the stretch that it is driving.
    pub fn follow(&self, last: RoutePlace, point: Vec3) -> RoutePlace {
        let count = self.points.len();
        let mut segment = last.segment as usize % count;
        for step in [1, count - 1] {
            while self.project((segment + step) % count, point).1 < self.project(segment, point).1 {
                segment = (segment + step) % count;
            }
        }
        self.place(segment, point)
    }

    /// The nearest place on the whole route. Of equals, the earliest.
    pub fn nearest(&self, point: Vec3) -> RoutePlace {
        let distance = |segment: &usize| self.project(*segment, point).1;
        let nearest = (0..self.points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.place(nearest.unwrap_or(0), point)
    }

    fn place(&self, segment: usize, point: Vec3) -> RoutePlace {
        let [from, to] = [segment, segment + 1].map(|at| self.distances_m[at]);
        let distance_m = from + (to - from) * f64::from(self.project(segment, point).0);
        RoutePlace { segment: segment as u32, distance_um: micrometres(distance_m) }
    }

    fn ends(&self, segment: usize) -> [Vec3; 2] {
        [segment, segment + 1].map(|at| self.points[at % self.points.len()].position)
    }

    /// How far along a segment its nearest point is, from 0 to 1, and the squared distance to it.
    fn project(&self, segment: usize, point: Vec3) -> (f32, f32) {
        let [from, to] = self.ends(segment);
        let (along, offset) = (to - from, point - from);
        let fraction =
            (offset.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (fraction, offset.distance_squared(along * fraction))
    }
}

fn micrometres(metres: f64) -> i64 {
    (metres * 1e6).round() as i64
}
