//! Finds a spot from which a car can drive on: on its wheels, facing along the route, and clear of
//! walls, rivals and wrecks.

use physics_core::{ColliderId, Pose, Vec3};
use track_collision::{LANE_PITCH_M, RouteKind, RoutePoint, Trigger};

use crate::error::Error;
use crate::limits::MAX_CARS;
use crate::setup::LIFT_M;
use crate::stage::Turn;

/// The search goes back along the route in steps of this...
const STEP_M: f32 = 0.25;
/// ...this many times, on the car's own line. Then it does the same on lines to each side...
const STEPS: u8 = 40;
/// ...which are half a lane apart, as far as across a full grid.
const LINE_PITCH_M: f32 = LANE_PITCH_M as f32 / 2.0;
const LINES_A_SIDE: i8 = 2 * MAX_CARS as i8;
/// A car that comes to grief in one place again and again is put this much further back, and this
/// far to the right, by turns. It has no steering, so from the same spot it would only do the same.
const RETRIES_M: [[f32; 2]; 7] =
    [[0.0, 0.0], [0.5, 0.3], [0.5, -0.3], [1.0, 0.6], [1.0, -0.6], [3.0, 0.15], [3.0, -0.15]];
/// A road that leans over 30° is too steep to start on, or within the run-up that brings a car to speed.
const LEVEL_COSINE: f32 = 0.866;
const RUN_UP_M: f32 = 4.0;
/// A car that has failed so many times on such a road cannot climb it, and is put beyond it.
const CLIMB_TRIES: u8 = 3;
/// The ground is sought this far below the route, which only passes near it.
const GROUND_SEARCH_M: f32 = 0.5;
/// The ground under each tyre must lie within this of the plane under the car's middle.
const EVEN_M: f32 = 0.008;
/// Between the ground and the lowest tyre.
const DROP_M: f32 = 0.0005;
/// With no spot, a car is lifted by at most a metre, which clears a heap of all its rivals.
const MAX_LIFTS: u8 = 20;
/// Walls are sought at this height, where rollers run.
const WALL_HEIGHT_M: f32 = 0.015;
/// From the middle of a car to a wall: half the widest car, and a little room.
const WALL_ROOM_M: f32 = 0.075;
/// A line on the very edge of the route is still on it.
const ROUNDING_M: f32 = 1e-4;
/// A car that is at rest, and within this of a line, blocks it...
const WRECK_WIDTH_M: f32 = 0.14;
const WRECK_MPS: f32 = 0.05;
/// ...if it lies within this of where the trouble was.
const WRECK_RANGE_M: f32 = 0.5;

/// Where the search starts.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) centre: Vec3,
    /// How far along the route that is.
    pub(super) distance_um: i64,
    /// How many spots have failed here already.
    pub(super) retries: u8,
}

struct Search<'a> {
    turn: &'a Turn<'a>,
    origin: Origin,
}

/// The car's pose, and how far along the route that is.
pub(super) fn near(turn: &Turn, origin: Origin) -> Result<(Pose, i64), Error> {
    let search = Search { turn, origin };
    let (here, _) = search.station(0.0);
    let own_m = (origin.centre - here.position).dot(here.right());
    let [back_m, aside_m] = RETRIES_M[usize::from(origin.retries) % RETRIES_M.len()];
    let sides = (1..=LINES_A_SIDE).flat_map(|line| [line, -line]);
    let lines_m = [0].into_iter().chain(sides).map(|line| own_m + f32::from(line) * LINE_PITCH_M);
    let wrecks_m = search.wrecks_m(&here)?;
    let beyond_m =
        if origin.retries >= CLIMB_TRIES - 1 { search.beyond_the_steep_m() } else { Vec::new() };

    for is_choosy in [true, false] {
        let steps_m = (0..=STEPS).map(|step| back_m + f32::from(step) * STEP_M);
        let behind_m = steps_m.filter(|&back_m| !is_choosy || search.has_run_up(back_m));
        let stations = beyond_m.iter().copied().chain(behind_m);
        let stations = Vec::from_iter(stations.map(|back_m| search.station(back_m)));
        for line_m in lines_m.clone() {
            for (station, distance_um) in &stations {
                let Some(across_m) = search.between_walls(station, line_m, aside_m)? else {
                    continue;
                };
                if is_choosy
                    && wrecks_m.iter().any(|wreck_m| (wreck_m - across_m).abs() < WRECK_WIDTH_M)
                {
                    break;
                }
                if let Some(pose) = search.stand(station, across_m)? {
                    return Ok((pose, *distance_um));
                }
            }
        }
    }
    // There is no ground to stand on, so it is dropped from above whatever is in the way.
    let mut pose = Pose::from_parts(origin.centre, here.pose().rotation);
    for _ in 0..MAX_LIFTS {
        if !is_blocked(turn, pose, |id| {
            is_of_rival(turn, id) || turn.setup.scenery.solid(id).is_some()
        })? {
            break;
        }
        pose.translation += here.up * LIFT_M;
    }
    Ok((pose, origin.distance_um))
}

/// Whether the car, in this pose, would touch any of some colliders.
pub(super) fn is_blocked(
    turn: &Turn,
    pose: Pose,
    counts: impl Fn(ColliderId) -> bool,
) -> Result<bool, Error> {
    let shift = pose * turn.world.body(turn.car.primary)?.pose().inverse();
    Ok(turn.car.overlap_m(turn.world, shift, counts)?.is_some())
}

/// Whether a collider is solid, and attached to another car.
pub(super) fn is_of_rival(Turn { setup, world, slot, .. }: &Turn, id: ColliderId) -> bool {
    let owner = setup.owner(id).filter(|owner| owner.slot != *slot);
    owner.is_some_and(|owner| setup.cars[owner.slot].solids(world).any(|solid| solid == id))
}

impl Search<'_> {
    /// The route some way back from the origin, and how far along it that is. On an open route, it
    /// is the straight line from the origin to the next checkpoint, or else to the finish.
    fn station(&self, back_m: f32) -> (RoutePoint, i64) {
        let (route, Origin { centre, distance_um, .. }) =
            (&self.turn.setup.goal.route, self.origin);
        let back_um = distance_um - (back_m * 1e6) as i64;
        let distance_um = match route.kind() {
            RouteKind::Open => {
                let (up, finish) = (self.sky(), route.finish());
                let target =
                    self.next_checkpoint().map_or(finish.position, |(trigger, _)| trigger.centre());
                let towards = (target - centre).reject_from_normalized(up);
                let forward = towards.normalize_or(up.any_orthonormal_vector());
                return (
                    RoutePoint::new(centre - forward * back_m, forward, up, finish.width_m),
                    distance_um,
                );
            }
            RouteKind::Loop => back_um.rem_euclid(route.length_um()),
            _ => back_um.clamp(0, route.length_um()),
        };
        (route.point_at(distance_um), distance_um)
    }

    fn next_checkpoint(&self) -> Option<&(Trigger, i64)> {
        self.turn.setup.goal.checkpoints.get(self.turn.state.laps.checkpoints as usize)
    }

    fn sky(&self) -> Vec3 {
        -self.turn.setup.def.track.course().gravity.down()
    }

    fn has_run_up(&self, back_m: f32) -> bool {
        let mut ahead =
            (0..=(RUN_UP_M / STEP_M) as u8).map(|step| back_m - f32::from(step) * STEP_M);
        ahead.all(|back_m| self.is_level(back_m))
    }

    fn is_level(&self, back_m: f32) -> bool {
        self.station(back_m).0.up.dot(self.sky()) >= LEVEL_COSINE
    }

    /// If the road is too steep at the origin or just ahead, the level places after that, as distances back.
    /// None is past the next checkpoint or the finish, which a car must reach by itself.
    fn beyond_the_steep_m(&self) -> Vec<f32> {
        let route = &self.turn.setup.goal.route;
        let closing_m = if route.kind() == RouteKind::Loop {
            route.finish().position.distance(route.start().position)
        } else {
            0.0
        };
        let finish_um = route.length_um() - (closing_m * 1e6) as i64;
        let gate_um = self.next_checkpoint().map_or(finish_um, |&(_, distance_um)| distance_um);
        let room_m = (gate_um - self.origin.distance_um) as f32 / 1e6 - STEP_M;
        let steps_m = (0..=STEPS)
            .map(|step| f32::from(step) * STEP_M)
            .take_while(|&ahead_m| ahead_m < room_m);
        let from_the_steep =
            steps_m.map(|ahead_m| -ahead_m).skip_while(|&back_m| self.is_level(back_m));
        if self.has_run_up(0.0) {
            Vec::new()
        } else {
            from_the_steep.filter(|&back_m| self.is_level(back_m)).collect()
        }
    }

    /// How far right of the route each rival lies that is at rest near the origin.
    fn wrecks_m(&self, here: &RoutePoint) -> Result<Vec<f32>, Error> {
        let (Turn { setup, world, car, .. }, mut across_m) = (self.turn, Vec::new());
        for rival in setup.cars.iter().filter(|rival| rival.primary != car.primary) {
            let body = world.body(rival.primary)?;
            let offset = body.centre_of_mass() - here.position;
            let is_near = offset.reject_from_normalized(here.right()).length() < WRECK_RANGE_M;
            if is_near && body.is_enabled() && body.velocity().linear_mps.length() < WRECK_MPS {
                across_m.push(offset.dot(here.right()));
            }
        }
        Ok(across_m)
    }

    /// Moves a line aside, as far as the walls on each side of it and the route's width allow.
    fn between_walls(
        &self,
        station: &RoutePoint,
        line_m: f32,
        aside_m: f32,
    ) -> Result<Option<f32>, Error> {
        let half_m = station.width_m / 2.0;
        if line_m.abs() > half_m + ROUNDING_M {
            return Ok(None);
        }
        let Some((ground, normal)) = self.ground(station, line_m)? else { return Ok(None) };
        let (from, right) = (ground + normal * WALL_HEIGHT_M, station.forward.cross(normal));
        let edge_m = |side: f32| {
            let wall = self.cast(from, from + right * side * station.width_m)?;
            let wall_m = wall.map(|(point, _)| side * line_m + point.distance(from) - WALL_ROOM_M);
            Ok::<_, Error>(side * wall_m.map_or(half_m, |wall_m| wall_m.min(half_m)))
        };
        let (left_m, right_m) = (edge_m(-1.0)?, edge_m(1.0)?);
        Ok(Some(if left_m < right_m {
            (line_m + aside_m).clamp(left_m, right_m)
        } else {
            left_m.midpoint(right_m)
        }))
    }

    /// The pose in which the car stands there, if all its tyres have ground and nothing is in its way.
    fn stand(&self, station: &RoutePoint, across_m: f32) -> Result<Option<Pose>, Error> {
        let Turn { setup, world, car, .. } = self.turn;
        let Some((ground, up)) = self.ground(station, across_m)? else { return Ok(None) };
        let forward = station.forward.reject_from_normalized(up).normalize();
        let rotation = RoutePoint::new(ground, forward, up, 0.0).pose().rotation;
        let primary = world.body(car.primary)?;
        let centre = primary.pose().inverse_transform_point(primary.centre_of_mass());
        let pose = Pose::from_parts(ground - rotation * centre.with_y(0.0), rotation);

        let mut height_m = f32::MIN;
        for (tyre, _) in car.tyres() {
            let under = pose * tyre.hub.translation.with_y(0.0);
            let Some((point, _)) = self.cast(under + up * EVEN_M, under - up * EVEN_M)? else {
                return Ok(None);
            };
            height_m =
                height_m.max((point - under).dot(up) + tyre.radius_m() - tyre.hub.translation.y);
        }
        // A weapon that hangs down may need more room than the tyres do.
        for lift_m in [DROP_M, EVEN_M, LIFT_M] {
            let pose = Pose::from_parts(pose.translation + up * (height_m + lift_m), rotation);
            let zones = &setup.def.track.course().kill_zones;
            if zones.iter().any(|zone| zone.entry(pose * centre, ground).is_some())
                || is_blocked(self.turn, pose, |id| is_of_rival(self.turn, id))?
            {
                break;
            } else if !is_blocked(self.turn, pose, |id| setup.scenery.solid(id).is_some())? {
                return Ok(Some(pose));
            }
        }
        Ok(None)
    }

    /// The point and the normal of the road, so far to the right of a station.
    fn ground(&self, station: &RoutePoint, across_m: f32) -> Result<Option<(Vec3, Vec3)>, Error> {
        let (here, _) = self.station(0.0);
        let height_m = (self.origin.centre - here.position).dot(here.up).max(0.0) + LIFT_M;
        let point = station.position + station.right() * across_m;
        let hit = self.cast(point + station.up * height_m, point - station.up * GROUND_SEARCH_M)?;
        Ok(hit.filter(|(_, normal)| normal.dot(station.up) >= LEVEL_COSINE))
    }

    /// The point and the normal at which a line first meets the scenery.
    fn cast(&self, from: Vec3, to: Vec3) -> Result<Option<(Vec3, Vec3)>, Error> {
        let Turn { setup, world, .. } = self.turn;
        let hit = world.cast_ray(from, to, |id, _| setup.scenery.solid(id).is_some())?;
        Ok(hit.map(|hit| (hit.point, hit.normal)))
    }
}
