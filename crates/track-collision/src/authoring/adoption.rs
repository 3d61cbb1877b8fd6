//! Gives a node back the mesh that an optimiser moved to an unnamed child of it.

use std::mem::take;

use super::marker_names::Marker;
use super::node::Node;

/// An ordinary node takes the mesh of its one such child, if it has none of its own. A marker takes
/// all of them. The children stay, as empty nodes.
pub(super) fn adopt(nodes: &mut [Node]) {
    let markers = owning_markers(nodes);
    split_kill_zones(nodes, &markers);
    let mut children = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate().filter(|(_, node)| is_unnamed_part(node)) {
        node.gltf.parent.into_iter().for_each(|parent| children[parent].push(at));
    }
    // From the leaves up, as a file may have been optimised twice.
    for (parent, mut drawn) in children.into_iter().enumerate().rev() {
        drawn.retain(|&child| nodes[child].has_mesh());
        let is_sole = !nodes[parent].has_mesh() && drawn.len() == 1;
        let is_marker = markers[parent].is_some();
        for at in drawn {
            let (above, below) = nodes.split_at_mut(at);
            let (parent, child) = (&mut above[parent], &mut below[0]);
            // An entity turns about its own origin, and a magnet's north is its own up.
            let needs_its_pose = child.own.entity_type.is_some() || child.own.pull_n().is_some();
            if markers[at].is_some() || is_sole && !is_marker && !needs_its_pose {
                move_mesh(child, parent);
            } else if is_sole && parent.is_named() && !is_marker {
                child.name.clone_from(&parent.name);
            }
        }
    }
}

fn is_unnamed_part(node: &Node) -> bool {
    node.is_ours && !node.is_named() && node.marker.is_none()
}

/// For each node, the marker that it is or that it only draws. A child that has been given a
/// material or made an entity is meant to be solid.
fn owning_markers(nodes: &[Node]) -> Vec<Option<usize>> {
    let mut markers: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    for (at, node) in nodes.iter().enumerate() {
        let is_plain = node.own.entity_type.is_none() && node.own.material.is_none();
        let parent = node.gltf.parent.filter(|_| is_unnamed_part(node) && is_plain);
        markers.push(node.marker.map(|_| at).or(parent.and_then(|parent| markers[parent])));
    }
    markers
}

/// A kill zone of several meshes becomes one for each, as a box around all would cover the road
/// between them.
fn split_kill_zones(nodes: &mut [Node], markers: &[Option<usize>]) {
    let mut meshes = vec![Vec::new(); nodes.len()];
    for (at, owner) in markers.iter().enumerate().filter(|&(at, _)| nodes[at].has_mesh()) {
        let zone = owner.filter(|&owner| nodes[owner].marker == Some(Marker::KillZone));
        zone.into_iter().for_each(|zone| meshes[zone].push(at));
    }
    for (zone, meshes) in meshes.into_iter().enumerate().filter(|(_, meshes)| meshes.len() > 1) {
        nodes[zone].marker = None;
        meshes.into_iter().for_each(|at| nodes[at].marker = Some(Marker::KillZone));
    }
}

fn move_mesh(child: &mut Node, parent: &mut Node) {
    let first = parent.gltf.vertices.len() as u32;
    let triangles = take(&mut child.gltf.triangles).into_iter();
    parent.gltf.triangles.extend(triangles.map(|corners| corners.map(|at| first + at)));
    parent.gltf.vertices.extend(take(&mut child.gltf.vertices));
    parent.gltf.is_draco |= child.gltf.is_draco;
    parent.gltf.grid_m = child.gltf.grid_m;
    parent.gltf.is_hidden |= child.gltf.is_hidden;
    parent.is_ours = true;
    parent.data = take(&mut child.data).or(&parent.data);
    parent.adopted = take(&mut child.adopted).or(&child.own);
    child.has_been_adopted = true;
}
