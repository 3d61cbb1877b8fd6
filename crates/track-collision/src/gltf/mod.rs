//! Reads the triangles of a glTF or GLB file, and nothing that concerns their looks.
//!
//! Skins and morph targets are not applied: a mesh is read as stored, placed by its node.

mod accessor;
mod budget;
mod buffers;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod error;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
#[cfg(feature = "meshopt")]
mod meshopt_vertices;
mod scene;
mod schema;
#[cfg(test)]
mod tests;
mod uri;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use physics_core::glam::{DAffine3, DVec3};
use serde_json::Value;

use self::budget::Allowance;
pub(crate) use self::budget::Budget;
use self::buffers::Buffers;
pub use self::error::GltfError;
use self::mesh::{Mesh, MeshReader};
use self::schema::Root;

#[derive(Debug)]
pub(crate) struct Document {
    /// The root's extras, or else the scene's, where Blender puts them.
    pub(crate) extras: Value,
    /// The nodes of the default scene, depth first in the file's order, so parents come first.
    pub(crate) nodes: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Node {
    /// The node's index in the file.
    pub(crate) index: u32,
    pub(crate) name: Option<String>,
    /// A position in [`Document::nodes`].
    pub(crate) parent: Option<usize>,
    pub(crate) extras: Value,
    /// From the node's space to the world's.
    pub(crate) transform: DAffine3,
    /// In world space. Only those that a triangle uses, in order of first use.
    pub(crate) vertices: Vec<DVec3>,
    /// Anticlockwise from the front, also under a mirror. Degenerate ones are kept.
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) is_draco: bool,
}

/// Reads a `.gltf` or `.glb` file, whose external buffers must lie within `folder`.
pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    budget: Budget,
) -> Result<Document, GltfError> {
    let allowance = Allowance::new(budget);
    allowance.file_bytes.spend(bytes.len() as u64)?;
    let (root, binary_chunk) = container::open(bytes)?;
    let mut document = scene::walk(&root)?;
    let buffers = Buffers::new(&root, binary_chunk, folder, &allowance);
    let meshes = read_meshes(&root, &document.nodes, &buffers, &allowance)?;
    for node in &mut document.nodes {
        if let Some(mesh) = root.nodes[node.index as usize].mesh {
            place(&meshes[&mesh], node)?;
        }
    }
    Ok(document)
}

/// Decodes each mesh once, and pays for all its instances before any of them is made.
fn read_meshes(
    root: &Root,
    nodes: &[Node],
    buffers: &Buffers,
    allowance: &Allowance,
) -> Result<BTreeMap<u32, Mesh>, GltfError> {
    let mut reader = MeshReader::new(root, buffers, allowance);
    let mut meshes = BTreeMap::<u32, Mesh>::new();
    for node in nodes {
        let Some(index) = root.nodes[node.index as usize].mesh else { continue };
        match meshes.entry(index) {
            Entry::Occupied(mesh) => allowance.triangles.spend(mesh.get().triangles.len() as u64)?,
            Entry::Vacant(entry) => {
                let owner = || error::label("node", node.index, node.name.as_deref());
                let mesh = schema::get(&root.meshes, "mesh", index, owner)?;
                entry.insert(reader.read(index, mesh)?);
            }
        }
    }
    if meshes.values().any(|mesh| !mesh.triangles.is_empty()) {
        Ok(meshes)
    } else if meshes.values().any(|mesh| mesh.has_lines_or_points) {
        Err(GltfError::OnlyLinesOrPoints)
    } else {
        Err(GltfError::NoMeshes)
    }
}

fn place(mesh: &Mesh, node: &mut Node) -> Result<(), GltfError> {
    node.vertices = mesh.vertices.iter().map(|&at| node.transform.transform_point3(at)).collect();
    if !node.vertices.iter().all(|vertex| vertex.is_finite()) {
        let node = error::label("node", node.index, node.name.as_deref());
        return Err(GltfError::BadTransform { node });
    }
    let is_mirrored = node.transform.matrix3.determinant() < 0.0;
    let wind = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    node.triangles = mesh.triangles.iter().map(wind).collect();
    node.is_draco = mesh.is_draco;
    Ok(())
}
