//! Gives a node back the mesh that an optimiser moved to an unnamed child of it.

use std::mem::take;

use super::node::Node;

/// An ordinary node takes the mesh of its one such child, if it has none of its own. A marker takes
/// all of them. The children stay, as empty nodes.
pub(super) fn adopt(nodes: &mut [Node]) {
    let mut children = vec![Vec::new(); nodes.len()];
    let mut is_of_marker = vec![false; nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        is_of_marker[at] = node.marker.is_some();
        if let Some(parent) = node.gltf.parent.filter(|_| node.is_ours && !node.is_named()) {
            children[parent].push(at);
            is_of_marker[at] = is_of_marker[parent] && node.own.entity_type.is_none();
        }
    }
    // From the leaves up, as a file may have been optimised twice.
    for (parent, mut drawn) in children.into_iter().enumerate().rev() {
        drawn.retain(|&child| nodes[child].has_mesh());
        let is_bare = !nodes[parent].has_mesh() && drawn.len() == 1;
        for child in drawn {
            let (above, below) = nodes.split_at_mut(child);
            let (is_of_marker, parent, child) =
                (is_of_marker[child], &mut above[parent], &mut below[0]);
            if is_of_marker || is_bare && child.own.entity_type.is_none() {
                move_mesh(child, parent);
            } else if is_bare && parent.is_named() {
                // An entity turns about its own origin, so it takes only the name.
                child.name.clone_from(&parent.name);
            }
        }
    }
}

fn move_mesh(child: &mut Node, parent: &mut Node) {
    let first = parent.gltf.vertices.len() as u32;
    let triangles = take(&mut child.gltf.triangles).into_iter();
    parent.gltf.triangles.extend(triangles.map(|corners| corners.map(|at| first + at)));
    parent.gltf.vertices.extend(take(&mut child.gltf.vertices));
    parent.gltf.is_draco |= child.gltf.is_draco;
    parent.gltf.is_hidden |= child.gltf.is_hidden;
    parent.is_ours = true;
    parent.data = take(&mut child.data).or(&parent.data);
    parent.own = take(&mut child.own).or(&parent.own);
}
