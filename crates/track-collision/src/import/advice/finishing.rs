//! Finds what would keep every car from finishing.

use std::collections::BTreeSet;

use physics_core::Vec3;

use super::MAX_WARNINGS;
use super::lines::{self, CENTRE_HEIGHT_M, Row, Spot};
use super::surfaces::{FAR_M, Surfaces};
use crate::course::Names;
use crate::spelling::{node_label, shorten};
use crate::{
    Course, Obstacle, RespawnPoint, Route, RouteKind, RoutePoint, Track, Trigger, Warning,
    WarningKind,
};

/// A checkpoint that the route misses by less may still be entered, by a car that hops or sways.
const CHECKPOINT_SLACK_M: f32 = 0.05;
/// A point faces along the route if it is within 60° of the way to the next or from the last.
const ALONG_COSINE: f32 = 0.5;
/// A checkpoint this far above or below a jump may be in its arc.
const JUMP_M: f32 = 1.0;
/// Cars cannot steer, so obstacles within this many stations of each other act as one.
const BARRIER_STATIONS: usize = 10;
/// A marker may be this far from the ground that it stands on.
const SUNK_M: f32 = 0.01;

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
        Some((node_label(&point.name), obstacle, point.position))
    });
    let upside_down = route.points().iter().enumerate().filter_map(|(at, point)| {
        let is_wrong = is_upside_down(point.position, point.up, surfaces, down);
        is_wrong.then(|| (names.of_point(at), Obstacle::UpsideDown, point.position))
    });
    let rows = lines::follow(stations, surfaces);
    let checkpoints = missed_checkpoints(course, &rows);
    let mut stops = barriers(course, surfaces, &rows);
    if route.kind() == RouteKind::Open {
        for end in [route.start(), route.finish()] {
            stops.extend(barriers(course, surfaces, &lines::follow(&[*end; 2], surfaces)));
        }
    }
    let points = unturned_points(route, names).chain(upside_down).take(MAX_WARNINGS);
    let findings = points.chain(respawns).chain(checkpoints).chain(stops);
    let warnings = findings.map(|(owner, obstacle, place)| {
        Warning::new(WarningKind::CannotFinish { owner, obstacle }, Some(place.as_dvec3()))
    });
    warnings.collect()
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
    let ground = surfaces.first_front(point.position - down * SUNK_M, down, FAR_M);
    let drop_m = ground.map(|ground| ground.distance_m - SUNK_M);
    let landing = centre + down * drop_m.unwrap_or(0.0);
    let place = route.nearest(landing);
    let is_held_to_route = route.kind() != RouteKind::Open;
    if let Some(zone) = course.kill_zones.iter().find(|zone| zone.entry(centre, landing).is_some())
    {
        Some(Obstacle::RespawnsInKillZone { zone: shorten(&zone.name) })
    } else if is_upside_down(point.position, point.up, surfaces, down) {
        Some(Obstacle::UpsideDown)
    } else if drop_m.is_none() {
        Some(Obstacle::RespawnsOverNothing)
    } else if is_held_to_route && place.point.forward.dot(point.forward) < ALONG_COSINE {
        Some(Obstacle::FacesOffRoute)
    } else {
        None
    }
}

/// At the top of a loop its up points down too, but there it has a road to stand on.
fn is_upside_down(position: Vec3, up: Vec3, surfaces: &Surfaces, down: Vec3) -> bool {
    up.dot(down) > ALONG_COSINE
        && surfaces.first_front(position + up * SUNK_M, -up, 2.0 * SUNK_M).is_none()
}

fn missed_checkpoints(course: &Course, rows: &[Row]) -> Vec<Finding> {
    let (mut reached, mut findings) = (0, Vec::new());
    for Trigger { name, min, max } in course.checkpoints.iter().filter(|_| !rows.is_empty()) {
        let (min, max) = (min - CHECKPOINT_SLACK_M, max + CHECKPOINT_SLACK_M);
        let zone = Trigger { name: String::new(), min, max };
        let is_entered = |step: &[Row]| {
            let (here, next) = (&step[0], &step[1]);
            let across = here.windows(2).map(|pair| (pair[0].centre, pair[1].centre));
            let along = here.iter().zip(next).map(|(from, to)| (from.centre, to.centre));
            let aloft = here.iter().filter(|spot| !spot.is_grounded);
            let arcs =
                aloft.map(|spot| (spot.centre - spot.up * JUMP_M, spot.centre + spot.up * JUMP_M));
            across.chain(along).chain(arcs).any(|(from, to)| zone.entry(from, to).is_some())
        };
        let steps = || rows.windows(2);
        match steps().skip(reached).position(is_entered) {
            Some(further) => reached += further,
            None => {
                let obstacle = match steps().any(is_entered) {
                    true => Obstacle::CheckpointOutOfOrder,
                    false => Obstacle::CheckpointOffRoute,
                };
                findings.push((node_label(name), obstacle, zone.centre()));
            }
        }
    }
    findings
}

/// Places at which every line on the ground runs into a permanent wall or a kill zone.
fn barriers(course: &Course, surfaces: &Surfaces, rows: &[Row]) -> Vec<Finding> {
    let stop = |from: &Spot, to: &Spot| {
        let mut zones = course.kill_zones.iter().filter(|_| from.is_grounded && to.is_grounded);
        let zone = zones.find(|zone| zone.entry(from.centre, to.centre).is_some());
        let wall = to.wall.map(|wall| (&surfaces.all[wall].name, Obstacle::BlocksRoute));
        wall.or(zone.map(|zone| (&zone.name, Obstacle::KillsAcrossRoute)))
    };
    // For each step, what stops each line in it.
    let stops =
        Vec::from_iter(rows.windows(2).map(|step| {
            Vec::from_iter(step[0].iter().zip(&step[1]).map(|(from, to)| stop(from, to)))
        }));
    let (mut told, mut findings) = (BTreeSet::new(), Vec::new());
    for (at, row) in rows.iter().enumerate().take(stops.len()) {
        let Some((name, obstacle)) = stops[at].iter().flatten().next() else { continue };
        let is_stopped = |line: usize| {
            stops[at..].iter().take(BARRIER_STATIONS).any(|step| step[line].is_some())
        };
        let is_shut = (0..row.len()).filter(|&line| row[line].is_grounded).all(is_stopped);
        if is_shut && told.len() < MAX_WARNINGS && told.insert(name) {
            findings.push((node_label(name), obstacle.clone(), row[row.len() / 2].centre));
        }
    }
    findings
}
