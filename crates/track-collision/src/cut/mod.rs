//! Cuts a manifest's regions into pieces that feel like the uncut mesh.

mod seams;
mod strip;

use std::collections::{BTreeMap, BTreeSet};

use physics_core::glam::DVec3;
use physics_core::{MeshDef, Vec3};

use crate::manifest::Region;
use crate::mesh::{self, Mesh};
use crate::{Error, Limits, Rejection, TrackManifest};
pub(crate) use strip::Strip;

/// Keeps the work linear for a mesh in which thousands of triangles share one edge.
const MAX_GHOSTS_PER_EDGE: usize = 16;

/// How a piece was cut, which decides the normals at its border.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PieceKind {
    /// The triangles whose centroids lie in one square. Its border has the normals that it would
    /// have with its neighbours' triangles, its *ghosts*, attached.
    Ground {
        /// The square's place along X and Z, in cells.
        cell: [i32; 2],
    },
    /// A short run of a declared wall. Its border has its faces' own normals.
    Wall {
        /// Its place along the wall, from 0.
        group: u32,
    },
    /// A whole wall whose declaration failed. It is an ordinary mesh.
    Single,
}

/// Part of one region.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// Its region's place in [`TrackManifest::keys`].
    pub region: usize,
    /// With its region, this names it. An edit elsewhere changes neither it nor its mesh.
    pub kind: PieceKind,
    /// Its triangles and edge normals. Ghosts are not in it.
    pub mesh: MeshDef,
    /// How many triangles of the region's other pieces share an edge with it. 0 if not ground.
    pub ghost_triangles: usize,
}

/// The pieces, by region and then by kind.
pub(crate) fn cut(manifest: &TrackManifest, limits: &Limits) -> Result<Vec<Piece>, Error> {
    let _span = tracing::debug_span!("cut").entered();
    let kinds = assign(manifest, limits)?;
    let members: Vec<_> = kinds.iter().map(|kinds| members(kinds)).collect();
    let count = members.iter().map(|pieces| pieces.len() as u64).sum();
    if count > limits.pieces {
        return Err(Rejection::TooManyPieces { count, limit: limits.pieces }.into());
    }
    let is_ground = |region: usize| matches!(kinds[region][0], PieceKind::Ground { .. });
    let meshes: Vec<&Mesh> = manifest.regions.iter().map(|region| &region.mesh).collect();
    let ground_normals = seams::ground_normals(&meshes, is_ground)?;

    let mut pieces = Vec::new();
    for (region, members) in members.into_iter().enumerate() {
        let ghosts = if is_ground(region) {
            ghosts(meshes[region], &kinds[region])
        } else {
            BTreeMap::new()
        };
        for (kind, members) in members {
            let triangles: Vec<_> =
                members.iter().map(|&at| meshes[region].triangles[at]).collect();
            let mesh = with_normals(
                meshes[region].subset(&triangles),
                kind,
                &members,
                &ground_normals[region],
            )?;
            pieces.push(Piece {
                region,
                kind,
                mesh,
                ghost_triangles: ghosts.get(&kind).copied().unwrap_or(0),
            });
        }
    }
    Ok(pieces)
}

pub(crate) fn cell_of(triangle: [DVec3; 3], cell_m: f64) -> [i32; 2] {
    let centroid = mesh::centroid(triangle);
    [centroid.x, centroid.z].map(|metres| (metres / cell_m).floor() as i32)
}

/// For each region, each triangle's piece.
fn assign(manifest: &TrackManifest, limits: &Limits) -> Result<Vec<Vec<PieceKind>>, Rejection> {
    let collision = &manifest.collision;
    let kinds = manifest.regions.iter().map(|Region { node_name, mesh, .. }| {
        if let Some(declared) =
            collision.wall_strips.iter().find(|strip| strip.mesh_node == *node_name)
        {
            let misfit = || {
                Rejection::CollisionInvalid(format!(
                    "the rings of {node_name:?} do not fit it, or the limits"
                ))
            };
            let strip = Strip::new(declared, limits).map_err(|_| misfit())?;
            mesh.faces()
                .map(|face| Ok(PieceKind::Wall { group: strip.group_of(face).ok_or_else(misfit)? }))
                .collect()
        } else if collision.single_collider_nodes.contains(node_name) {
            Ok(vec![PieceKind::Single; mesh.triangles.len()])
        } else {
            Ok(mesh
                .faces()
                .map(|face| PieceKind::Ground { cell: cell_of(face, collision.ground_cell_m) })
                .collect())
        }
    });
    kinds.collect()
}

/// Each piece's triangles, by number.
fn members(kinds: &[PieceKind]) -> BTreeMap<PieceKind, Vec<usize>> {
    let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
    kinds
        .iter()
        .enumerate()
        .for_each(|(triangle, &kind)| members.entry(kind).or_default().push(triangle));
    members
}

fn with_normals(
    mesh: Mesh,
    kind: PieceKind,
    members: &[usize],
    ground: &[[Vec3; 3]],
) -> Result<MeshDef, Error> {
    let Mesh { vertices, triangles } = mesh;
    Ok(match kind {
        PieceKind::Ground { .. } => MeshDef {
            vertices,
            triangles,
            edge_normals: members.iter().map(|&at| ground[at]).collect(),
        },
        PieceKind::Wall { .. } => seams::flatten_border(MeshDef::new(vertices, triangles)?),
        PieceKind::Single => MeshDef::new(vertices, triangles)?,
    })
}

/// How many ghosts each piece has.
fn ghosts(mesh: &Mesh, kinds: &[PieceKind]) -> BTreeMap<PieceKind, usize> {
    let mut pairs = BTreeSet::new();
    for sides in mesh.sides().chunk_by(|a, b| a.0 == b.0) {
        let triangles = || sides.iter().take(MAX_GHOSTS_PER_EDGE).map(|side| side.1 as usize);
        for own in triangles() {
            pairs.extend(
                triangles()
                    .filter(|&other| kinds[other] != kinds[own])
                    .map(|other| (kinds[own], other)),
            );
        }
    }
    let mut counts = BTreeMap::new();
    pairs.into_iter().for_each(|(kind, _)| *counts.entry(kind).or_default() += 1);
    counts
}
