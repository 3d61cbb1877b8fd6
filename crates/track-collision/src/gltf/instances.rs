//! Makes a child node of each copy that `EXT_mesh_gpu_instancing` draws.

use physics_core::glam::DAffine3;

use super::accessor::AccessorReader;
use super::budget::Allowance;
use super::buffers::Buffers;
use super::schema::{InstanceAttributes, Root};
use super::{GltfError, Node, scene};

pub(super) fn add(
    root: &Root,
    nodes: &mut Vec<Node>,
    buffers: &Buffers,
    allowance: &Allowance,
) -> Result<(), GltfError> {
    let mut index = root.nodes.len() as u32;
    for at in 0..nodes.len() {
        let Some(attributes) = root.nodes[nodes[at].index as usize].instancing() else { continue };
        for local in transforms(attributes, &nodes[at], root, buffers, allowance)? {
            let Node { transform, is_hidden, .. } = nodes[at];
            let transform = transform * local;
            if !transform.is_finite() {
                return Err(GltfError::BadTransform { node: nodes[at].label() });
            }
            let (parent, is_instance) = (Some(at), true);
            nodes.push(Node {
                index,
                parent,
                is_instance,
                is_hidden,
                transform,
                ..Node::default()
            });
            index += 1;
        }
    }
    Ok(())
}

/// Of each copy, in its node's space.
fn transforms(
    attributes: &InstanceAttributes,
    node: &Node,
    root: &Root,
    buffers: &Buffers,
    allowance: &Allowance,
) -> Result<Vec<DAffine3>, GltfError> {
    let open = |index: Option<u32>| {
        index.map(|index| AccessorReader::new(root, index, buffers, || node.label())).transpose()
    };
    let InstanceAttributes { translation, rotation, scale } = *attributes;
    let [translation, rotation, scale] = [open(translation)?, open(rotation)?, open(scale)?];
    let mut given = [&translation, &rotation, &scale].into_iter().flatten();
    // Copies with no transform of their own coincide.
    let count = given.next().map_or(1, |first| first.source.count);
    given.try_for_each(|other| other.check_count(count))?;
    allowance.nodes.spend(count)?;

    let translations = translation.as_ref().map(|accessor| accessor.vectors()).transpose()?;
    let rotations = rotation.as_ref().map(|accessor| accessor.vectors()).transpose()?;
    let scales = scale.as_ref().map(|accessor| accessor.vectors()).transpose()?;
    let transform = |at: usize| {
        scene::compose(
            translations.as_ref().map(|all| all[at]),
            rotations.as_ref().map(|all| all[at]),
            scales.as_ref().map(|all| all[at]),
        )
    };
    Ok((0..count as usize).map(transform).collect())
}
