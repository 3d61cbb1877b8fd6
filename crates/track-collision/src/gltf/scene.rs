//! Walks the tree of nodes and composes their transforms.

use physics_core::glam::{DAffine3, DMat4, DQuat, DVec3};

use super::error::label;
use super::schema::{self, Root, Scene, get};
use super::{GltfError, Node};

/// Far beyond any modelled hierarchy, and low enough that walking up from every node is cheap.
const MAX_DEPTH: usize = 1024;

/// The index of the scene that a viewer shows, if the file has any.
pub(super) fn default_of(root: &Root) -> Result<Option<usize>, GltfError> {
    match root.scene {
        Some(index) => {
            get(&root.scenes, "scene", index, || "the file".into()).map(|_| Some(index as usize))
        }
        None => Ok(root.scenes.first().map(|_| 0)),
    }
}

/// A scene's nodes, as yet without geometry or extras.
pub(super) fn walk(root: &Root, scene: Option<usize>) -> Result<Vec<Node>, GltfError> {
    let parents = find_parents(root)?;
    reject_cycles(root, &parents)?;
    let tops = match scene {
        Some(scene) => tops_of(&root.scenes[scene], root, &parents)?,
        None => (0..).zip(&parents).filter(|(_, up)| up.is_none()).map(|(top, _)| top).collect(),
    };
    descend(root, &tops)
}

fn find_parents(root: &Root) -> Result<Vec<Option<u32>>, GltfError> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in (0..).zip(&root.nodes) {
        for &child in &node.children {
            get(&root.nodes, "node", child, || name(root, index))?;
            if parents[child as usize].replace(index).is_some() {
                return Err(GltfError::TwoParents { node: name(root, child) });
            }
        }
    }
    Ok(parents)
}

/// Climbs from each node until it meets a trail: its own is a cycle, an earlier one is sound.
fn reject_cycles(root: &Root, parents: &[Option<u32>]) -> Result<(), GltfError> {
    let mut trails = vec![None; parents.len()];
    for start in 0..parents.len() as u32 {
        let mut next = Some(start);
        while let Some(at) = next {
            match trails[at as usize].replace(start) {
                None => next = parents[at as usize],
                Some(trail) if trail != start => break,
                Some(_) => return Err(GltfError::NodeCycle { node: name(root, at) }),
            }
        }
    }
    Ok(())
}

fn tops_of(scene: &Scene, root: &Root, parents: &[Option<u32>]) -> Result<Vec<u32>, GltfError> {
    let mut is_listed = vec![false; parents.len()];
    let mut tops = Vec::new();
    for &top in &scene.nodes {
        if get(parents, "node", top, || "the scene".into())?.is_some() {
            return Err(GltfError::TwoParents { node: name(root, top) });
        }
        if !std::mem::replace(&mut is_listed[top as usize], true) {
            tops.push(top);
        }
    }
    Ok(tops)
}

fn descend(root: &Root, tops: &[u32]) -> Result<Vec<Node>, GltfError> {
    let mut nodes = Vec::new();
    let mut pending: Vec<_> = tops.iter().rev().map(|&top| (top, None, 1)).collect();
    while let Some((index, parent, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return Err(GltfError::TooDeep { node: name(root, index), limit: MAX_DEPTH });
        }
        let children = root.nodes[index as usize].children.iter().rev();
        pending.extend(children.map(|&child| (child, Some(nodes.len()), depth + 1)));
        nodes.push(visit(root, index, parent, &nodes)?);
    }
    Ok(nodes)
}

fn visit(root: &Root, index: u32, parent: Option<usize>, seen: &[Node]) -> Result<Node, GltfError> {
    let node = &root.nodes[index as usize];
    let local = local_transform(node);
    let transform = parent.map_or(local, |parent| seen[parent].transform * local);
    if !transform.is_finite() {
        return Err(GltfError::BadTransform { node: name(root, index) });
    }
    Ok(Node {
        index,
        name: node.name.clone(),
        parent,
        mesh: node.mesh,
        is_hidden: node.is_hidden() || parent.is_some_and(|parent| seen[parent].is_hidden),
        transform,
        ..Node::default()
    })
}

fn local_transform(node: &schema::Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

pub(super) fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // Exporters round the quaternion, which would scale the mesh a little.
    let rotation = rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from_array),
        rotation / rotation.length(),
        translation.map_or(DVec3::ZERO, DVec3::from_array),
    )
}

fn name(root: &Root, index: u32) -> String {
    label("node", index, root.nodes[index as usize].name.as_deref())
}
