//! Joins the primitives of a mesh into one list of triangles.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::num::NonZeroU32;

use physics_core::glam::DVec3;

use super::GltfError;
use super::budget::Allowance;
use super::buffers::Buffers;
use super::error::label;
use super::pool::Pool;
use super::schema::{self, Primitive, Root};
use super::skin::Skin;
use super::vertices::VertexReader;

/// The modes below this one draw points and lines.
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// A mesh, and all that gives it its shape in one node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Posing {
    pub(super) mesh: u32,
    pub(super) skin: Option<u32>,
    /// The node whose morph weights replace the mesh's.
    pub(super) weights_of: Option<u32>,
}

/// In the mesh's own space, or in the world's if it is skinned.
#[derive(Default)]
pub(super) struct Mesh {
    pub(super) vertices: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) is_draco: bool,
    /// Of the grid that its positions were quantised to, or 0.
    pub(super) step: f64,
    pub(super) is_skinned: bool,
    pub(super) has_lines_or_points: bool,
}

pub(super) struct MeshReader<'a> {
    root: &'a Root,
    buffers: &'a Buffers<'a>,
    allowance: &'a Allowance,
    /// For each accessor of positions, how many of the file's primitives use it.
    users: BTreeMap<u32, usize>,
    /// Of the accessors that have several.
    pools: BTreeMap<u32, Pool>,
    /// Of the mesh that is being read.
    serial: NonZeroU32,
}

impl<'a> MeshReader<'a> {
    pub(super) fn new(root: &'a Root, buffers: &'a Buffers<'a>, allowance: &'a Allowance) -> Self {
        let mut users = BTreeMap::new();
        let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
        for accessor in primitives.filter_map(|primitive| primitive.attributes.position) {
            *users.entry(accessor).or_default() += 1;
        }
        Self { root, buffers, allowance, users, pools: BTreeMap::new(), serial: NonZeroU32::MIN }
    }

    /// Pays for one copy.
    pub(super) fn read(
        &mut self,
        posing: Posing,
        source: &schema::Mesh,
        skin: Option<&Skin>,
    ) -> Result<Mesh, GltfError> {
        self.serial = self.serial.saturating_add(1);
        let own =
            posing.weights_of.and_then(|node| self.root.nodes[node as usize].weights.as_ref());
        let weights = own.unwrap_or(&source.weights);
        let name = label("mesh", posing.mesh, source.name.as_deref());
        let mut mesh = Mesh::default();
        for (number, primitive) in source.primitives.iter().enumerate() {
            self.allowance.primitives.spend(1 + primitive.targets.len() as u64)?;
            let place = format!("{name}, primitive {number}");
            match primitive.mode.unwrap_or(TRIANGLES) {
                ..TRIANGLES => mesh.has_lines_or_points = true,
                TRIANGLES..=FAN => self.add(&mut mesh, primitive, weights, skin, &place)?,
                mode => return Err(GltfError::UnknownMode { place, mode }),
            }
        }
        mesh.vertices.shrink_to_fit();
        Ok(mesh)
    }

    fn add(
        &mut self,
        mesh: &mut Mesh,
        primitive: &Primitive,
        weights: &[f64],
        skin: Option<&Skin>,
        place: &str,
    ) -> Result<(), GltfError> {
        // The specification says to skip a primitive without positions.
        let Some(position) = primitive.attributes.position else { return Ok(()) };
        let reader = VertexReader::new(self.root, self.buffers, self.allowance, primitive, place)?;
        let is_as_stored = skin.is_none() && primitive.moving_targets(weights).next().is_none();
        let is_draco = reader.draco_triangles().is_some();

        let (mut own, mut mirrored) = (None, Vec::new());
        let pool = if is_as_stored && !is_draco && self.users[&position] > 1 {
            match self.pools.entry(position) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Pool::new(reader.positions()?, place)?),
            }
        } else {
            let mut positions = reader.positions()?;
            reader.morph(&mut positions, weights)?;
            if let Some(skin) = skin {
                mirrored = reader.skin(&mut positions, skin)?;
            }
            own.insert(Pool::new(positions, place)?)
        };
        let mut triangles = triangles(&reader, position)?;
        for triangle in &mut triangles {
            if mirrored.get(triangle[0] as usize) == Some(&true) {
                triangle.swap(1, 2);
            }
        }
        pool.lend(self.serial, &mut mesh.vertices, &mut triangles, place)?;
        mesh.triangles.extend(triangles);
        mesh.is_draco |= is_draco;
        mesh.step = mesh.step.max(reader.accessor(position)?.step());
        mesh.is_skinned |= !mirrored.is_empty();
        Ok(())
    }
}

/// Pays for them.
fn triangles(reader: &VertexReader, position: u32) -> Result<Vec<[u32; 3]>, GltfError> {
    if let Some(triangles) = reader.draco_triangles() {
        return Ok(triangles.to_vec());
    }
    let Primitive { indices, mode, .. } = *reader.primitive;
    let (mode, accessor) =
        (mode.unwrap_or(TRIANGLES), reader.accessor(indices.unwrap_or(position))?);
    let corners = accessor.source.count;
    let count = if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
    reader.allowance.triangles.spend(count)?;
    let corners =
        if indices.is_some() { accessor.indices()? } else { (0..corners as u32).collect() };
    Ok(match mode {
        // Every other triangle of a strip runs backwards.
        STRIP => (corners.windows(3).enumerate())
            .map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]])
            .collect(),
        FAN => corners.windows(3).map(|run| [run[1], run[2], corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}
