//! Checks that each property stands on or above something that can use it.

use super::marker_names::Marker;
use super::node::Node;
use super::properties::{EntityType, Properties};
use super::remarks::Remarks;
use super::scene::Scene;
use crate::course::Blame;
use crate::spelling::node_label;
use crate::{CourseFault, Error};

/// A kind of node that uses a property.
#[derive(Clone, Copy, PartialEq)]
enum User {
    Mesh,
    RoutePoint,
    Magnet,
    Entity,
    Decoration,
    Conveyor,
    Mover,
}

/// A node's mistake is refused. The scene's extras, and a spare material, may be another program's.
pub(super) fn check(scene: &Scene, remarks: &mut Remarks) -> Result<(), Error> {
    let users = Scene::over_subtrees(&scene.nodes, User::bits_of);
    for (node, &users) in scene.nodes.iter().zip(&users).filter(|(node, _)| !node.has_been_adopted)
    {
        let owner = || node_label(&node.name);
        for (key, user) in unused(&node.given(), users) {
            if user != User::Mesh {
                return Err(CourseFault::Rule(user.rule())).blame_node(&node.name);
            }
            remarks.unused(&owner(), key, user.rule(), Some(node.place()));
        }
        // These two, on a group, are meant for all of it.
        if node.has_mesh() && node.entity.is_none() && node.marker.is_none() {
            let inherited = unused(&node.properties, 0);
            for (key, user) in
                inherited.filter(|(_, user)| matches!(user, User::Decoration | User::Entity))
            {
                remarks.unused(&owner(), key, user.rule(), Some(node.place()));
            }
        }
    }
    for (key, user) in unused(&scene.properties, users.iter().fold(0, |all, users| all | users)) {
        remarks.unused("the scene", key, user.rule(), None);
    }
    if scene.properties.entity_type.is_some() {
        remarks.unused("the scene", "entity_type", "only a node can be an entity", None);
    }
    Ok(())
}

/// The keys of those that none of `users` can use, and who could.
fn unused(given: &Properties, users: u8) -> impl Iterator<Item = (&'static str, User)> + use<> {
    let all = [
        ("material", given.material.is_some(), User::Mesh),
        ("width_m", given.width_m.is_some(), User::RoutePoint),
        ("magnet_strength_n", given.pull_n().is_some(), User::Magnet),
        ("visual_only", given.is_visual_only(), User::Decoration),
        ("destructible", given.is_destructible(), User::Entity),
        ("conveyor_velocity_m_s", given.conveyor_velocity_m_s.is_some(), User::Conveyor),
        ("period_ms", given.period_ms.is_some(), User::Mover),
        ("phase_offset_ms", given.phase_offset_ms.is_some(), User::Mover),
        ("motion_curve", given.motion_curve.is_some(), User::Mover),
        ("open_duration_ratio", given.open_duration_ratio.is_some(), User::Mover),
        ("amplitude_m", given.amplitude_m.is_some(), User::Mover),
        ("rotation_axis", given.rotation_axis.is_some(), User::Mover),
        ("rotation_amplitude_deg", given.rotation_amplitude_deg.is_some(), User::Mover),
    ];
    all.into_iter().filter_map(move |(key, is_given, user)| {
        (is_given && users & user.bit() == 0).then_some((key, user))
    })
}

impl User {
    fn bit(self) -> u8 {
        1 << self as u8
    }

    fn bits_of(node: &Node) -> u8 {
        let is = |kind| node.entity_type() == Some(kind);
        let roles = [
            (Self::Mesh, node.has_mesh()),
            (Self::RoutePoint, node.marker == Some(Marker::RoutePoint)),
            (Self::Magnet, node.can_be_magnet()),
            (Self::Entity, node.entity_type().is_some()),
            (Self::Decoration, is(EntityType::Decoration)),
            (Self::Conveyor, is(EntityType::KinematicConveyor)),
            (Self::Mover, is(EntityType::KinematicMove)),
        ];
        roles.into_iter().filter(|&(_, holds)| holds).map(|(user, _)| user.bit()).sum()
    }

    fn rule(self) -> &'static str {
        match self {
            Self::Mesh => "there is no mesh on it or under it",
            Self::RoutePoint => "only a route point has a width_m",
            Self::Magnet => "a magnet needs a mesh, made of magnet_floor",
            Self::Entity => "only an entity is destructible: give it an entity_type",
            Self::Decoration => "only a decoration can be visual_only",
            Self::Conveyor => "only a kinematic_conveyor has a conveyor_velocity_m_s",
            Self::Mover => "only a kinematic_move entity has a motion",
        }
    }
}
