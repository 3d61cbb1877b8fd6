//! Finds what would keep every car from finishing.

use std::collections::BTreeSet;

use physics_core::Vec3;

use super::MAX_WARNINGS;
use super::surfaces::Surfaces;
use crate::course::Names;
use crate::spelling::shorten;
use crate::{
    Course, Obstacle, RespawnPoint, Route, RouteKind, RoutePoint, Track, Trigger, Warning,
    WarningKind,
};

/// About how high over the road a car's centre of mass is.
const CENTRE_HEIGHT_M: f32 = 0.015;
/// A checkpoint that the route misses by less may still be entered, by a car that hops or sways.
const CHECKPOINT_SLACK_M: f32 = 0.05;
/// A point faces along the route if it is within 60° of the way to the next or from the last.
const ALONG_COSINE: f32 = 0.5;
/// A face within 30° of square to the route stops a car, where a ramp would lift it.
const WALL_COSINE: f32 = 0.866;
/// Lines along the road, as shares of its width from its middle.
const LINES: [f32; 7] = [0.0, -0.15, 0.15, -0.3, 0.3, -0.45, 0.45];
/// A respawn point may be this far under the ground, as a route's may.
const SUNK_M: f32 = 0.01;
/// Further than any track is high.
const FAR_M: f32 = 1e4;

/// Who is at fault, how, and where.
type Finding = (String, Obstacle, Vec3);

pub(super) fn warnings(
    track: &Track,
    surfaces: &Surfaces,
    down: Vec3,
    stations: &[RoutePoint],
    names: &Names,
) -> Vec<Warning> {
    let (Some(route), course) = (track.route(), track.course()) else { return Vec::new() };
    let respawns = course.respawn_points.iter().filter_map(|point| {
        let obstacle = respawn_fault(point, course, route, surfaces, down)?;
        Some((node(&point.name), obstacle, point.position))
    });
    let findings = (unturned_points(route, names).take(MAX_WARNINGS))
        .chain(respawns)
        .chain(deadly_zones(course, route, stations))
        .chain(missed_checkpoints(course, stations))
        .chain(barriers(surfaces, stations));
    let warnings = findings.map(|(owner, obstacle, place)| {
        Warning::new(WarningKind::CannotFinish { owner, obstacle }, Some(place.as_dvec3()))
    });
    warnings.collect()
}

fn node(name: &str) -> String {
    format!("node {:?}", shorten(name))
}

/// The grid faces as the first point does, and the finish is crossed as the last one faces.
fn unturned_points(route: &Route, names: &Names) -> impl Iterator<Item = Finding> {
    let points = if route.kind() == RouteKind::Open { &[] } else { route.points() };
    points.iter().enumerate().filter_map(move |(at, point)| {
        let around = &points[at.saturating_sub(1)..points.len().min(at + 2)];
        let mut legs = around.windows(2).map(|leg| (leg[1].position - leg[0].position).normalize());
        let is_along = legs.any(|leg| leg.dot(point.forward) > ALONG_COSINE);
        (!is_along).then(|| (names.of_point(at), Obstacle::FacesOffRoute, point.position))
    })
}

fn respawn_fault(
    point: &RespawnPoint,
    course: &Course,
    route: &Route,
    surfaces: &Surfaces,
    down: Vec3,
) -> Option<Obstacle> {
    let centre = point.position + point.up * CENTRE_HEIGHT_M;
    let under = surfaces.crossings(point.position - down * SUNK_M, down, FAR_M);
    let drops_m = under.filter(|crossing| crossing.normal.dot(down) < 0.0);
    let drop_m = drops_m.map(|crossing| crossing.distance_m - SUNK_M).reduce(f32::min);
    let landing = centre + down * drop_m.unwrap_or(0.0);
    let place = route.nearest(landing);
    let is_held_to_route = route.kind() != RouteKind::Open;
    if let Some(zone) = course.kill_zones.iter().find(|zone| zone.entry(centre, landing).is_some())
    {
        Some(Obstacle::RespawnsInKillZone { zone: shorten(&zone.name) })
    } else if drop_m.is_none() {
        Some(Obstacle::RespawnsOverNothing)
    } else if is_held_to_route && place.point.forward.dot(point.forward) < ALONG_COSINE {
        Some(Obstacle::FacesOffRoute)
    } else {
        None
    }
}

/// A car's centre on each line along the road.
fn centres(station: &RoutePoint) -> [Vec3; LINES.len()] {
    let middle = station.position + station.up * CENTRE_HEIGHT_M;
    LINES.map(|share| middle + station.right() * (share * station.width_m))
}

/// Those that hold the grid or the finish, or that every line runs through.
fn deadly_zones<'a>(
    course: &'a Course,
    route: &'a Route,
    stations: &[RoutePoint],
) -> impl Iterator<Item = Finding> + use<'a> {
    let rows = Vec::from_iter(stations.iter().map(centres));
    course.kill_zones.iter().filter_map(move |zone| {
        let stops_all = |from: &[Vec3; 7], to: &[Vec3; 7]| {
            from.iter().zip(to).all(|(&from, &to)| zone.entry(from, to).is_some())
        };
        let ends = [route.start(), route.finish()].map(centres);
        let place = (ends.iter().find(|row| stops_all(row, row))).or_else(|| {
            rows.windows(2).find(|step| stops_all(&step[0], &step[1])).map(|step| &step[1])
        });
        place.map(|row| (node(&zone.name), Obstacle::KillsAcrossRoute, row[0]))
    })
}

fn missed_checkpoints(course: &Course, stations: &[RoutePoint]) -> Vec<Finding> {
    let rows = Vec::from_iter(stations.iter().map(centres));
    let (mut reached, mut findings) = (0, Vec::new());
    for Trigger { name, min, max } in course.checkpoints.iter().filter(|_| !rows.is_empty()) {
        let (min, max) = (min - CHECKPOINT_SLACK_M, max + CHECKPOINT_SLACK_M);
        let zone = Trigger { name: String::new(), min, max };
        let is_entered = |step: &[[Vec3; 7]]| {
            let ([middle, .., left, right], [next, ..]) = (step[0], step[1]);
            zone.entry(left, right).or(zone.entry(middle, next)).is_some()
        };
        let steps = || rows.windows(2);
        match steps().skip(reached).position(is_entered) {
            Some(further) => reached += further,
            None => {
                let obstacle = match steps().any(is_entered) {
                    true => Obstacle::CheckpointOutOfOrder,
                    false => Obstacle::CheckpointOffRoute,
                };
                findings.push((node(name), obstacle, zone.centre()));
            }
        }
    }
    findings
}

/// Permanent walls that every line runs into.
fn barriers(surfaces: &Surfaces, stations: &[RoutePoint]) -> Vec<Finding> {
    let wall_between = |(from, to): (Vec3, Vec3)| {
        let (way, length_m) = (to - from).normalize_and_length();
        let mut crossings = surfaces.crossings(from, way, length_m);
        let wall = crossings.find(|crossing| {
            surfaces.all[crossing.surface].is_permanent && crossing.normal.dot(way) < -WALL_COSINE
        });
        wall.map(|crossing| crossing.surface)
    };
    let (mut told, mut findings) = (BTreeSet::new(), Vec::new());
    for step in stations.windows(2) {
        let mut walls = centres(&step[0]).into_iter().zip(centres(&step[1])).map(wall_between);
        if let Some(Some(wall)) = walls.next()
            && walls.all(|other| other.is_some())
            && told.len() < MAX_WARNINGS
            && told.insert(wall)
        {
            findings.push((
                node(&surfaces.all[wall].name),
                Obstacle::BlocksRoute,
                step[0].position,
            ));
        }
    }
    findings
}
