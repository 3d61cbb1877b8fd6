//! Follows lines along the route over the ground itself, which may rise where the route does not.

use physics_core::Vec3;

use super::surfaces::Surfaces;
use crate::RoutePoint;

/// About how high over the road a car's centre of mass is.
pub(super) const CENTRE_HEIGHT_M: f32 = 0.015;
/// Every car reaches this far above its centre.
const ROOF_M: f32 = 0.015;
/// Between two stations a line follows the ground this far up or down.
const MAX_STEP_M: f32 = 0.15;
/// A face within 30° of square to a line stops a car, where a ramp would lift it.
const WALL_COSINE: f32 = 0.866;
/// Where the lines lie, as shares of the route's width from its middle.
const SHARES: [f32; 7] = [-0.45, -0.3, -0.15, 0.0, 0.15, 0.3, 0.45];

/// Each line at one station, from left to right.
pub(super) type Row = [Spot; SHARES.len()];

/// One line at one station.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// Of a car that is there.
    pub(super) centre: Vec3,
    pub(super) up: Vec3,
    /// It is not, in a jump or beside the road.
    pub(super) is_grounded: bool,
    /// The permanent surface that it ran into on its way here.
    pub(super) wall: Option<usize>,
    /// How far the ground is above the route.
    rise_m: f32,
}

pub(super) fn follow(stations: &[RoutePoint], surfaces: &Surfaces) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::with_capacity(stations.len());
    for station in stations {
        let before = |line: usize| rows.last().map(|row| row[line]);
        rows.push(std::array::from_fn(|line| step(before(line), station, SHARES[line], surfaces)));
    }
    rows
}

fn step(before: Option<Spot>, station: &RoutePoint, share: f32, surfaces: &Surfaces) -> Spot {
    let up = station.up;
    let on_route = station.position + station.right() * (share * station.width_m);
    let centre_at = |rise_m: f32| on_route + up * (rise_m + CENTRE_HEIGHT_M);
    let rise_m = before.map_or(0.0, |spot| spot.rise_m);
    let (to, from) = (centre_at(rise_m), before.map_or(centre_at(rise_m), |spot| spot.centre));

    let (way, length_m) = (to - from).normalize_and_length();
    let [low, high] = [0.0, ROOF_M].map(|m| surfaces.first_front(from + up * m, way, length_m));
    let is_wall = |normal: Vec3| normal.dot(way) < -WALL_COSINE;
    let climbs = low.is_some_and(|front| !is_wall(front.normal) && front.normal.dot(up) > 0.5);
    let mut fronts = low.into_iter().chain(high).filter(|_| !climbs);
    let wall =
        fronts.find(|front| is_wall(front.normal) && surfaces.all[front.surface].is_permanent);

    // Only after a ramp is the ground looked for above, or a line would hop onto a low bridge.
    let lift_m = if climbs { MAX_STEP_M } else { 0.0 };
    let ground = surfaces.first_front(to + up * lift_m, -up, lift_m + MAX_STEP_M);
    // In the air it sinks back to the route.
    let rise_m =
        ground.map_or(rise_m / 2.0, |ground| rise_m + CENTRE_HEIGHT_M + lift_m - ground.distance_m);
    Spot {
        centre: centre_at(rise_m),
        up,
        is_grounded: ground.is_some(),
        wall: wall
            .filter(|_| before.is_some_and(|spot| spot.is_grounded))
            .map(|front| front.surface),
        rise_m,
    }
}
