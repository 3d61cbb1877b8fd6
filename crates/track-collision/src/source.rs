use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::course::{Blame, Names};
use crate::error::check_range;
use crate::options::check_count;
use crate::{
    CentreLine, Course, CourseFault, Error, Limits, Material, MaterialTable, MeshFile, Ribbon,
    Warning, authoring, gltf,
};

/// The material of a mesh that names none.
pub(crate) const DEFAULT_MATERIAL: &str = "asphalt";

/// One mesh of a track, as its author made it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MeshNode {
    /// What reports call it. A name that is empty or repeated gets the node's index added.
    pub name: String,
    /// By default `asphalt`. A fluid is not solid, and becomes a [zone](Course::zones).
    pub material: String,
    /// In metres, with +Y up.
    pub vertices: Vec<[f64; 3]>,
    /// Counter-clockwise from the side that collides.
    pub triangles: Vec<[u32; 3]>,
    /// Draco rounds positions, so a wall strip allows for more error.
    pub(crate) is_draco: bool,
    /// So does quantising, to cells with this diagonal. It is 0 without.
    pub(crate) grid_m: f64,
}

impl MeshNode {
    /// A mesh of asphalt.
    pub fn new(name: impl Into<String>, vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            name: name.into(),
            material: DEFAULT_MATERIAL.into(),
            vertices,
            triangles,
            is_draco: false,
            grid_m: 0.0,
        }
    }

    /// Sets [`material`](Self::material).
    pub fn with_material(self, material: impl Into<String>) -> Self {
        Self { material: material.into(), ..self }
    }

    /// The nodes of a [`MeshFile`].
    pub fn read_all(path: impl AsRef<Path>, limits: &Limits) -> Result<Vec<Self>, Error> {
        Ok(MeshFile::open(path, limits)?.nodes)
    }

    pub(crate) fn material_in<'a>(&self, table: &'a MaterialTable) -> Result<&'a Material, Error> {
        let unknown = |_| CourseFault::UnknownMaterial(self.material.clone());
        Ok(table.find(&self.material).map_err(unknown).blame_node(&self.name)?.1)
    }

    pub(crate) fn from_gltf(node: gltf::Node) -> Self {
        let gltf::Node { name, vertices, triangles, is_draco, grid_m, .. } = node;
        let vertices = vertices.into_iter().map(|vertex| vertex.to_array()).collect();
        Self { is_draco, grid_m, ..Self::new(name.unwrap_or_default(), vertices, triangles) }
    }
}

/// Declares that a node is one wall that runs along the route.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct WallStrip {
    /// The node's name.
    pub mesh_node: String,
    /// The wall's cross-sections, one after another: at least 2, each of the same 3 or more points.
    pub rings: Vec<Vec<[f64; 3]>>,
}

impl WallStrip {
    /// A declaration, which the import will verify.
    pub fn new(mesh_node: impl Into<String>, rings: Vec<Vec<[f64; 3]>>) -> Self {
        Self { mesh_node: mesh_node.into(), rings }
    }
}

/// A track before it is [imported](Self::import): meshes, and what their author says of them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrackSource {
    /// A node's *index* is its place here. For a glTF file, that is its index in the file.
    pub nodes: Vec<MeshNode>,
    /// Nodes that are not declared here count as ground.
    pub wall_strips: Vec<WallStrip>,
    /// The side of the squares that ground is cut into: 6 to 16 m, by default 8.
    pub ground_cell_m: f64,
    /// Its route, entities and weather.
    pub course: Course,
    pub(crate) route_names: Names,
    /// Those of markers, and of entities that are only drawn.
    pub(crate) triangles_left_out: usize,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) is_ribbon: bool,
    pub(crate) buffer_files: Vec<PathBuf>,
}

impl TrackSource {
    /// A track of meshes that are already in memory.
    pub fn new(nodes: Vec<MeshNode>) -> Self {
        let (wall_strips, warnings) = Default::default();
        Self {
            nodes,
            wall_strips,
            ground_cell_m: 8.0,
            course: Course::default(),
            route_names: Names::default(),
            triangles_left_out: 0,
            warnings,
            is_ribbon: false,
            buffer_files: Vec::new(),
        }
    }

    /// Reads a glTF or GLB file that holds its own buffers.
    pub fn from_gltf(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        authoring::read(bytes, None, limits)
    }

    /// Reads a `.gltf` or `.glb` file, whose buffers may lie in or under its folder. A file of any
    /// other name is read as a [centre line](CentreLine::from_csv), and gives an open [`Ribbon`].
    /// Every length is multiplied by `scale`.
    pub fn open(path: impl AsRef<Path>, scale: f64, limits: &Limits) -> Result<Self, Error> {
        let path = path.as_ref();
        if Self::is_gltf(path) {
            authoring::read(&read(path, limits)?, Some(folder_of(path)), limits)?.scaled(scale)
        } else {
            Ribbon::new(CentreLine::open(path, limits)?.scaled(scale)?).source(limits)
        }
    }

    /// Where the external buffers of its glTF file are.
    pub fn buffer_files(&self) -> &[PathBuf] {
        &self.buffer_files
    }

    /// Whether [`open`](Self::open) takes a file of this name for glTF.
    pub fn is_gltf(path: impl AsRef<Path>) -> bool {
        let extension = path.as_ref().extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("gltf") || extension.eq_ignore_ascii_case("glb")
    }

    /// Multiplies the meshes, the rings and the course by a factor from 1e-6 to 1e6.
    pub fn scaled(mut self, scale: f64) -> Result<Self, Error> {
        check_range("the scale", scale, 1e-6, 1e6)?;
        let rings = self.wall_strips.iter_mut().flat_map(|strip| &mut strip.rings);
        let points = self.nodes.iter_mut().map(|node| &mut node.vertices).chain(rings).flatten();
        points.flatten().for_each(|x| *x *= scale);
        self.nodes.iter_mut().for_each(|node| node.grid_m *= scale);
        self.course.scale(scale as f32);
        self.warnings
            .iter_mut()
            .flat_map(|warning| &mut warning.place)
            .flatten()
            .for_each(|x| *x *= scale);
        Ok(self)
    }

    pub(crate) fn triangles_held(&self) -> usize {
        let in_props = self.course.props().map(|prop| prop.triangles.len());
        self.nodes.iter().map(|node| node.triangles.len()).chain(in_props).sum()
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Reads a file, but never much past the limit.
pub(crate) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(limits.file_bytes.saturating_add(1)).read_to_end(&mut bytes));
    check_count(
        "bytes",
        read.map_err(|cause| Error::Io(cause.to_string()))? as u64,
        limits.file_bytes,
    )?;
    Ok(bytes)
}
