//! Reads the triangles of a glTF or GLB file as a viewer shows them at rest, and nothing that
//! concerns their looks.

mod accessor;
mod budget;
mod buffers;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod error;
mod extensions;
mod instances;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
#[cfg(feature = "meshopt")]
mod meshopt_vertices;
mod pool;
mod scene;
mod schema;
mod skin;
#[cfg(test)]
mod tests;
mod uri;
mod vertices;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use physics_core::glam::{DAffine3, DVec3};

use self::budget::Allowance;
pub(crate) use self::budget::Budget;
use self::buffers::Buffers;
pub use self::error::GltfError;
use self::mesh::{Mesh, MeshReader, Posing};
pub(crate) use self::schema::Extras;
use self::schema::Root;
use self::skin::Skins;

#[derive(Debug)]
pub(crate) struct Document {
    pub(crate) root_extras: Extras,
    pub(crate) scene_extras: Extras,
    /// By mesh.
    pub(crate) mesh_extras: Vec<Extras>,
    /// The extras of materials, of primitives and of the asset, each with what messages call its owner.
    pub(crate) other_extras: Vec<(String, Extras)>,
    /// The nodes of the default scene, depth first in the file's order, and then the instances
    /// of each. So parents come first.
    pub(crate) nodes: Vec<Node>,
    /// Required, and of unknown effect.
    pub(crate) unknown_extensions: Vec<String>,
    /// Where its external buffers are.
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    /// The node's index in the file. Those of instances go on from the last node's.
    pub(crate) index: u32,
    pub(crate) name: Option<String>,
    /// A position in [`Document::nodes`].
    pub(crate) parent: Option<usize>,
    pub(crate) extras: Extras,
    pub(crate) mesh: Option<u32>,
    /// It is one copy of its parent's mesh, and the parent has no triangles.
    pub(crate) is_instance: bool,
    /// It, or an ancestor, is not to be drawn.
    pub(crate) is_hidden: bool,
    /// From the node's space to the world's.
    pub(crate) transform: DAffine3,
    /// In world space. Only those that a triangle uses, in order of first use.
    pub(crate) vertices: Vec<DVec3>,
    /// Anticlockwise from the front, also under a mirror. Degenerate ones are kept.
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) is_draco: bool,
    /// The diagonal of a cell of the grid that its positions were quantised to, or 0.
    pub(crate) grid_m: f64,
}

/// Reads a `.gltf` or `.glb` file, whose external buffers must lie within `folder`.
pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    budget: Budget,
) -> Result<Document, GltfError> {
    let allowance = Allowance::new(budget);
    allowance.file_bytes.spend(bytes.len() as u64)?;
    let (text, binary_chunk) = container::open(bytes)?;
    // Some exporters pad it with zeros.
    let json = text.trim_end_matches('\0');
    let mut root = container::parse(json)?;
    let unknown_extensions = extensions::check(&root.extensions_required, json)?;
    drop(text);

    allowance.nodes.spend(root.nodes.len() as u64)?;
    let scene = scene::default_of(&root)?;
    let mut nodes = scene::walk(&root, scene)?;
    let buffers = Buffers::new(&root, binary_chunk, folder, &allowance);
    instances::add(&root, &mut nodes, &buffers, &allowance)?;
    add_geometry(&root, &mut nodes, &buffers, &allowance)?;

    for node in nodes.iter_mut().filter(|node| !node.is_instance) {
        node.extras = root.nodes[node.index as usize].extras.take();
    }
    let materials = (0..).zip(root.materials).filter(|(_, material)| material.extras.is_some());
    let materials = materials.map(|(index, material)| {
        (error::label("material", index, material.name.as_deref()), material.extras)
    });
    let mut primitives = Vec::new();
    for (index, mesh) in (0..).zip(&mut root.meshes) {
        let owner =
            || format!("a primitive of {}", error::label("mesh", index, mesh.name.as_deref()));
        let first = mesh.primitives.iter_mut().find_map(|primitive| primitive.extras.take());
        primitives.extend(first.map(|extras| (owner(), Some(extras))));
    }
    let asset = root.asset.map(|asset| ("the asset".into(), asset.extras));
    let uris = root.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    Ok(Document {
        root_extras: root.extras,
        scene_extras: scene.and_then(|scene| root.scenes[scene].extras.take()),
        mesh_extras: root.meshes.into_iter().map(|mesh| mesh.extras).collect(),
        other_extras: materials.chain(primitives).chain(asset).collect(),
        nodes,
        unknown_extensions,
        files: uris.filter_map(|uri| Some(folder?.join(uri::relative_path(uri)?))).collect(),
    })
}

fn add_geometry(
    root: &Root,
    nodes: &mut [Node],
    buffers: &Buffers,
    allowance: &Allowance,
) -> Result<(), GltfError> {
    let posings = Vec::from_iter(nodes.iter().map(|node| posing(root, node, nodes)));
    let meshes = read_meshes(root, nodes, &posings, buffers, allowance)?;
    let mut drawn = nodes.iter_mut().zip(posings);
    drawn.try_for_each(|(node, posing)| {
        posing.map_or(Ok(()), |posing| place(&meshes[&posing], node))
    })
}

/// What a node draws. One with instances leaves that to them.
fn posing(root: &Root, node: &Node, nodes: &[Node]) -> Option<Posing> {
    let owner = node.parent.filter(|_| node.is_instance).map_or(node, |parent| &nodes[parent]);
    let source = &root.nodes[owner.index as usize];
    let mesh = source.mesh.filter(|_| node.is_instance || source.instancing().is_none())?;
    Some(Posing {
        mesh,
        skin: source.skin.filter(|_| !node.is_instance),
        weights_of: source.weights.as_ref().map(|_| owner.index),
    })
}

/// Decodes each mesh once for each way that it is posed, and pays for all its copies before any
/// of them is made.
fn read_meshes(
    root: &Root,
    nodes: &[Node],
    posings: &[Option<Posing>],
    buffers: &Buffers,
    allowance: &Allowance,
) -> Result<BTreeMap<Posing, Mesh>, GltfError> {
    let mut reader = MeshReader::new(root, buffers, allowance);
    let mut skins = Skins::new(root, nodes, buffers, allowance);
    let mut meshes = BTreeMap::<Posing, Mesh>::new();
    for (node, posing) in nodes.iter().zip(posings) {
        let Some(posing) = *posing else { continue };
        match meshes.entry(posing) {
            Entry::Occupied(mesh) => allowance.triangles.spend(mesh.get().triangles.len() as u64)?,
            Entry::Vacant(entry) => {
                let mesh = schema::get(&root.meshes, "mesh", posing.mesh, || node.label())?;
                let skin = posing.skin.map(|skin| skins.get(skin, node)).transpose()?;
                entry.insert(reader.read(posing, mesh, skin)?);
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
    // Its joints have placed a skinned mesh, and glTF says to ignore its node.
    let transform = if mesh.is_skinned { DAffine3::IDENTITY } else { node.transform };
    node.vertices = mesh.vertices.iter().map(|&at| transform.transform_point3(at)).collect();
    if !node.vertices.iter().all(|vertex| vertex.is_finite()) {
        return Err(GltfError::BadTransform { node: node.label() });
    }
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    let wind = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    node.triangles = mesh.triangles.iter().map(wind).collect();
    node.is_draco = mesh.is_draco;
    node.grid_m = (transform.matrix3.abs() * DVec3::splat(mesh.step)).length();
    Ok(())
}

impl Node {
    fn label(&self) -> String {
        error::label("node", self.index, self.name.as_deref())
    }
}
