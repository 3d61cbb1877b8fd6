//! A glTF file as plain meshes and named frames.

use std::path::{Path, PathBuf};

use physics_core::glam::DAffine3;

use crate::source::{folder_of, read};
use crate::spelling::shorten;
use crate::{Error, Limits, MeshNode, gltf};

/// The meshes of a glTF or GLB file, with no convention for tracks applied.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MeshFile {
    /// Every node with triangles, in world space and depth first, and then every GPU instance.
    /// Names are as in the file, or empty, and all is asphalt.
    pub nodes: Vec<MeshNode>,
    /// For each of those, its place in [`named`](Self::named). If it has no name, that of the
    /// nearest node above it that has one: an optimiser leaves a mesh's name there.
    pub named_as: Vec<Option<usize>>,
    /// Every node that has a name, with or without triangles. Parents come first.
    pub named: Vec<NamedNode>,
    /// The file itself, if it was opened, and its external buffers.
    pub files: Vec<PathBuf>,
}

/// A node of a [`MeshFile`] that has a name, such as an empty.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NamedNode {
    /// As in the file.
    pub name: String,
    /// From its space to the world's.
    pub transform: DAffine3,
    /// How much its parent stretches X, of that.
    pub inherited_scale: f64,
    /// The place of the nearest named node above it.
    pub parent: Option<usize>,
}

impl MeshFile {
    /// Of the limits, only `file_bytes`, `nodes` and `visual_triangles` count.
    pub fn open(path: impl AsRef<Path>, limits: &Limits) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut file =
            Self::new(gltf::read(&read(path, limits)?, Some(folder_of(path)), limits.budget())?);
        file.files.insert(0, path.into());
        Ok(file)
    }

    /// The same for a file that holds its own buffers, and has been read already.
    pub fn from_gltf(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        Ok(Self::new(gltf::read(bytes, None, limits.budget())?))
    }

    fn new(gltf::Document { nodes, files, .. }: gltf::Document) -> Self {
        let (mut named, mut named_as) = (Vec::new(), Vec::<Option<usize>>::new());
        for node in &nodes {
            let parent = node.parent.and_then(|parent| named_as[parent]);
            named_as.push(node.name.as_ref().map(|_| named.len()).or(parent));
            let inherited_scale =
                node.parent.map_or(1.0, |at| nodes[at].transform.matrix3.x_axis.length());
            named.extend(node.name.clone().map(|name| NamedNode {
                name,
                transform: node.transform,
                inherited_scale,
                parent,
            }));
        }
        let drawn = nodes.into_iter().zip(named_as).filter(|(node, _)| !node.triangles.is_empty());
        let (nodes, named_as) = drawn.map(|(node, at)| (MeshNode::from_gltf(node), at)).unzip();
        Self { nodes, named_as, named, files }
    }

    /// What to call the mesh with this index: its own name, or else the start of the nearest above it.
    pub fn name_of(&self, mesh: usize) -> String {
        match (&self.nodes[mesh].name, self.named_as[mesh]) {
            (own, Some(at)) if own.is_empty() => shorten(&self.named[at].name),
            (own, _) => own.clone(),
        }
    }
}
