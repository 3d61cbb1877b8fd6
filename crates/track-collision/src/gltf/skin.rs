//! Moves vertices to where their joints hold them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use physics_core::glam::{DAffine3, DMat4, DVec3};

use super::accessor::AccessorReader;
use super::budget::Allowance;
use super::buffers::Buffers;
use super::schema::{Root, get};
use super::{GltfError, Node};

/// A joint's matrix takes the room of this many vertices.
const VERTICES_PER_JOINT: u64 = 10;

/// For each joint, from the mesh's space to the world's.
pub(super) struct Skin(Vec<DAffine3>);

/// Works out each of a file's skins on first use.
pub(super) struct Skins<'a> {
    root: &'a Root,
    buffers: &'a Buffers<'a>,
    allowance: &'a Allowance,
    /// Those in the scene, by index in the file.
    nodes: BTreeMap<u32, &'a Node>,
    known: BTreeMap<u32, Skin>,
}

impl<'a> Skins<'a> {
    pub(super) fn new(
        root: &'a Root,
        nodes: &'a [Node],
        buffers: &'a Buffers<'a>,
        allowance: &'a Allowance,
    ) -> Self {
        let mut by_index = BTreeMap::new();
        for node in nodes.iter().filter(|node| !node.is_instance) {
            by_index.insert(node.index, node);
        }
        Self { root, buffers, allowance, nodes: by_index, known: BTreeMap::new() }
    }

    pub(super) fn get(&mut self, index: u32, user: &Node) -> Result<&Skin, GltfError> {
        let entry = match self.known.entry(index) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let skin = get(&self.root.skins, "skin", index, || user.label())?;
        self.allowance.vertices.spend(skin.joints.len() as u64 * VERTICES_PER_JOINT)?;
        let joints = skin.joints.iter().map(|&joint| match self.nodes.get(&joint) {
            Some(node) => Ok(node.transform),
            None => Err(GltfError::JointNotInScene { node: user.label(), joint }),
        });
        let mut joints = joints.collect::<Result<Vec<_>, _>>()?;
        if let Some(accessor) = skin.inverse_bind_matrices {
            let matrices = AccessorReader::new(self.root, accessor, self.buffers, || user.label())?;
            // Skins may share one list, of which each takes the start.
            let count = matrices.source.count.max(joints.len() as u64);
            matrices.check_count(count)?;
            let spare = count - joints.len() as u64;
            self.allowance.vertices.spend(spare.saturating_mul(VERTICES_PER_JOINT))?;
            for (joint, matrix) in joints.iter_mut().zip(matrices.vectors()?) {
                *joint *= DAffine3::from_mat4(DMat4::from_cols_array(&matrix));
            }
        }
        Ok(entry.insert(Skin(joints)))
    }
}

/// Four joints for each vertex, and their weights.
pub(super) type Influences = (Vec<[f64; 4]>, Vec<[f64; 4]>);

impl Skin {
    /// Moves each position by the weighted mean of its joints' transforms. Returns for each whether
    /// that mirrors it, or None if a joint does not exist.
    pub(super) fn apply(&self, positions: &mut [DVec3], sets: &[Influences]) -> Option<Vec<bool>> {
        let pose = |(vertex, position): (usize, &mut DVec3)| {
            let (mut sum, mut total) = (DAffine3::ZERO, 0.0);
            let pulls = sets.iter().flat_map(|(joints, weights)| {
                joints[vertex].into_iter().zip(weights[vertex]).filter(|&(_, weight)| weight != 0.0)
            });
            for (joint, weight) in pulls {
                let joint = self.0.get(joint as usize)?;
                sum.matrix3 += joint.matrix3 * weight;
                sum.translation += joint.translation * weight;
                total += weight;
            }
            // Viewers give a vertex without weights to its first joint.
            if total == 0.0 {
                (sum, total) = (*self.0.get(sets[0].0[vertex][0] as usize)?, 1.0);
            }
            *position = sum.transform_point3(*position) / total;
            Some(sum.matrix3.determinant() < 0.0)
        };
        positions.iter_mut().enumerate().map(pose).collect()
    }
}
