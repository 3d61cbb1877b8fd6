//! Nodes whose names mark places: the route, checkpoints, kill zones and respawn points.

use std::collections::BTreeMap;

use physics_core::Vec3;
use physics_core::glam::DVec3;
use physics_core::parry3d::bounding_volume::Aabb;

use super::marker_names::Marker;
use super::node::Node;
use super::references::References;
use super::settings::{LapMode, TrackExtras, TrackType};
use crate::course::{Blame, Names, require};
use crate::{Course, CourseFault, Error, RespawnPoint, RouteDef, RouteKind, RoutePoint, Trigger};

/// Unless its author says otherwise, a route whose ends are nearer than this is a loop.
const LOOP_DISTANCE_M: f32 = 1.0;

/// Returns the names of the route's points.
pub(super) fn read(
    nodes: &[Node],
    track: &TrackExtras,
    course: &mut Course,
) -> Result<Names, Error> {
    for node in nodes.iter().filter(|node| node.marker.is_some()) {
        require(node.entity.is_none(), "a marker cannot be part of an entity")
            .and(require(!node.is_flattened(), "a marker cannot have a scale of 0"))
            .blame_node(&node.name)?;
    }
    let all = |marker| Vec::from_iter(nodes.iter().filter(|node| node.marker == Some(marker)));
    let points = in_order(all(Marker::RoutePoint), track.route.as_deref())?;
    let checkpoints = in_order(all(Marker::Checkpoint), track.checkpoints.as_deref())?;

    course.route = route(&points, track)?;
    course.checkpoints = checkpoints.into_iter().map(trigger).collect();
    course.kill_zones = all(Marker::KillZone).into_iter().map(trigger).collect();
    course.respawn_points = Vec::from_iter(all(Marker::RespawnPoint).into_iter().map(|node| {
        let RoutePoint { position, forward, up, .. } = point(node, 0.0);
        RespawnPoint::new(&node.name, position, forward, up)
    }));
    Ok(Names(points.iter().map(|node| node.name.clone()).collect()))
}

/// In the order of a list, which must name each once, or else of the numbers in their names.
fn in_order<'a>(nodes: Vec<&'a Node>, list: Option<&[String]>) -> Result<Vec<&'a Node>, Error> {
    let Some(list) = list else {
        let mut by_number = BTreeMap::new();
        for node in nodes {
            let number =
                node.name.split_once('_').and_then(|(_, number)| number.parse::<u32>().ok());
            let is_first = number.is_some_and(|number| by_number.insert(number, node).is_none());
            require(is_first, "its name must end in a number of its own, which gives its order")
                .blame_node(&node.name)?;
        }
        return Ok(by_number.into_values().collect());
    };
    let references = References::new(nodes.iter().copied().enumerate());
    let (mut unlisted, mut listed) = (Vec::from_iter(nodes.into_iter().map(Some)), Vec::new());
    for name in list {
        let missing = CourseFault::Rule(
            "`track` lists it twice, or it is not a marker of that kind in the scene",
        );
        let node = references.find(name)?.and_then(|at| unlisted[at].take());
        listed.push(node.ok_or(missing).blame_node(name)?);
    }
    let mut unlisted = unlisted.into_iter().flatten();
    unlisted
        .try_for_each(|node| require(false, "`track` does not list it").blame_node(&node.name))?;
    Ok(listed)
}

fn route(nodes: &[&Node], track: &TrackExtras) -> Result<Option<RouteDef>, Error> {
    let points = nodes.iter().map(|node| {
        let width_m = node.properties.width_m.or(track.width_m);
        let missing = CourseFault::Rule("it needs a width_m, of its own or in the scene's `track`");
        width_m.map(|width_m| point(node, width_m)).ok_or(missing).blame_node(&node.name)
    });
    let points: Vec<_> = points.collect::<Result<_, _>>()?;
    let Some((start, finish)) = points.first().zip(points.last()) else { return Ok(None) };
    let kind = match (track.kind, track.lap_mode) {
        (Some(TrackType::Open), mode) => {
            require(mode != Some(LapMode::Loop), "an open track cannot be a loop")
                .blame("the route")?;
            RouteKind::Open
        }
        (_, Some(LapMode::Loop)) => RouteKind::Loop,
        (_, None)
            if points.len() > 2 && start.position.distance(finish.position) < LOOP_DISTANCE_M =>
        {
            RouteKind::Loop
        }
        _ => RouteKind::Linear,
    };
    Ok(Some(RouteDef::new(kind, points)))
}

fn point(node: &Node, width_m: f32) -> RoutePoint {
    let pose = node.pose();
    RoutePoint::new(pose.translation, pose.rotation * Vec3::NEG_Z, pose.rotation * Vec3::Y, width_m)
}

/// Around its mesh, or else around the cube from −1 to 1 that an editor draws for an empty.
fn trigger(node: &Node) -> Trigger {
    let transform = node.gltf.transform;
    let reach = transform.matrix3.abs() * DVec3::ONE;
    let cube = [transform.translation - reach, transform.translation + reach];
    let corners = if node.gltf.vertices.is_empty() { &cube[..] } else { &node.gltf.vertices };
    let bounds = Aabb::from_points(corners.iter().map(|corner| corner.as_vec3()));
    Trigger { name: node.name.clone(), min: bounds.mins, max: bounds.maxs }
}
