//! Joins the primitives of a mesh into one list of triangles.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use physics_core::glam::DVec3;

use super::GltfError;
use super::accessor::AccessorReader;
use super::budget::Allowance;
use super::buffers::Buffers;
use super::error::label;
use super::schema::{self, Primitive, Root, get};

/// The modes below this one draw points and lines.
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// In the mesh's own space.
#[derive(Default)]
pub(super) struct Mesh {
    pub(super) vertices: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) is_draco: bool,
    pub(super) has_lines_or_points: bool,
}

/// Vertices to pick from. Some exporters share one such list among all the meshes of a file, so
/// it is decoded once and each mesh takes only what it uses.
struct Pool {
    positions: Vec<DVec3>,
    /// For each position, the last mesh that took it and its index there.
    taken: Vec<Option<(u32, u32)>>,
}

impl Pool {
    fn new(positions: Vec<DVec3>, place: &str) -> Result<Self, GltfError> {
        match positions.iter().position(|position| !position.is_finite()) {
            Some(vertex) => Err(GltfError::NonFiniteVertex { place: place.into(), vertex }),
            None => Ok(Self { taken: vec![None; positions.len()], positions }),
        }
    }

    fn add_to(
        &mut self,
        mesh: &mut Mesh,
        mesh_index: u32,
        triangles: &[[u32; 3]],
        place: &str,
    ) -> Result<(), GltfError> {
        let vertices = self.positions.len();
        if let Some(&index) = triangles.as_flattened().iter().find(|&&at| at as usize >= vertices) {
            return Err(GltfError::IndexOutOfRange { place: place.into(), index, vertices });
        }
        let mut take = |at: u32| match self.taken[at as usize] {
            Some((taker, index)) if taker == mesh_index => index,
            _ => {
                let index = mesh.vertices.len() as u32;
                mesh.vertices.push(self.positions[at as usize]);
                self.taken[at as usize] = Some((mesh_index, index));
                index
            }
        };
        mesh.triangles.extend(triangles.iter().map(|corners| corners.map(&mut take)));
        Ok(())
    }
}

pub(super) struct MeshReader<'a> {
    root: &'a Root,
    buffers: &'a Buffers<'a>,
    allowance: &'a Allowance,
    /// By accessor.
    pools: BTreeMap<u32, Pool>,
}

impl<'a> MeshReader<'a> {
    pub(super) fn new(root: &'a Root, buffers: &'a Buffers<'a>, allowance: &'a Allowance) -> Self {
        Self { root, buffers, allowance, pools: BTreeMap::new() }
    }

    /// Pays for one instance. Each mesh may be read only once.
    pub(super) fn read(&mut self, index: u32, source: &schema::Mesh) -> Result<Mesh, GltfError> {
        let mut mesh = Mesh::default();
        let name = label("mesh", index, source.name.as_deref());
        for (number, primitive) in source.primitives.iter().enumerate() {
            let place = format!("{name}, primitive {number}");
            match primitive.mode.unwrap_or(TRIANGLES) {
                ..TRIANGLES => mesh.has_lines_or_points = true,
                mode @ TRIANGLES..=FAN => self.add(&mut mesh, index, primitive, mode, &place)?,
                mode => return Err(GltfError::UnknownMode { place, mode }),
            }
        }
        Ok(mesh)
    }

    fn add(
        &mut self,
        mesh: &mut Mesh,
        mesh_index: u32,
        primitive: &Primitive,
        mode: u32,
        place: &str,
    ) -> Result<(), GltfError> {
        // The specification says to skip a primitive without positions.
        let Some(position) = primitive.attributes.position else { return Ok(()) };
        let positions = self.accessor(position, place)?;
        match &primitive.extensions.draco {
            #[cfg(feature = "draco")]
            Some(draco) => {
                let is_normalized = positions.source.normalized;
                let (positions, triangles) = super::draco::decode(
                    draco,
                    is_normalized,
                    self.buffers,
                    self.allowance,
                    place,
                )?;
                mesh.is_draco = true;
                return Pool::new(positions, place)?.add_to(mesh, mesh_index, &triangles, place);
            }
            // Only a file that also holds the uncompressed data can be read without the decoder.
            #[cfg(not(feature = "draco"))]
            Some(_) if positions.source.buffer_view.is_none() => {
                return Err(GltfError::FeatureDisabled { feature: "draco" });
            }
            _ => {}
        }
        let indices = primitive.indices.map(|index| self.accessor(index, place)).transpose()?;
        let pool = match self.pools.entry(position) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                self.allowance.vertices.spend(positions.source.count)?;
                entry.insert(Pool::new(positions.positions()?, place)?)
            }
        };
        let corners = indices.as_ref().unwrap_or(&positions).source.count;
        let count = if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
        self.allowance.triangles.spend(count)?;
        let corners = match indices {
            Some(indices) => indices.indices()?,
            None => (0..corners as u32).collect(),
        };
        pool.add_to(mesh, mesh_index, &triangulate(mode, &corners), place)
    }

    fn accessor(&self, index: u32, place: &str) -> Result<AccessorReader<'a>, GltfError> {
        let source = get(&self.root.accessors, "accessor", index, || place.into())?;
        Ok(AccessorReader { index, source, buffers: self.buffers })
    }
}

fn triangulate(mode: u32, corners: &[u32]) -> Vec<[u32; 3]> {
    match mode {
        // Every other triangle of a strip runs backwards.
        STRIP => (corners.windows(3).enumerate())
            .map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]])
            .collect(),
        FAN => corners.windows(3).map(|run| [run[1], run[2], corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    }
}
