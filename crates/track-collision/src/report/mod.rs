//! What an author should know about a track.

mod svg;
mod warning;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::mesh::{self, Mesh};
use crate::{RegionKey, Track, cut};
pub use warning::{FacingFault, Obstacle, StripFault, Warning, WarningKind};

/// Advice from an import.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// All that the source held, solid or not, before any was cleaned.
    pub triangles_in: usize,
    /// Solid ones that had no area, or repeated another.
    pub triangles_dropped: usize,
    /// Each solid node, in order of index.
    pub nodes: Vec<NodeReport>,
    /// What may not be as its author meant.
    pub warnings: Vec<Warning>,
}

/// One solid node, after cleaning.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodeReport {
    /// Its own, or with its index if that is missing or repeated.
    pub name: String,
    /// What it is made of.
    pub material: String,
    /// How many it has left.
    pub triangles: usize,
    /// How many pieces they lie in.
    pub pieces: usize,
    /// What it looks like. A wall that is not declared as one is cut as ground.
    pub class: NodeClass,
    /// How heavy its pieces are.
    pub cost: Cost,
}

/// By the share of a node's triangles that are steeper than 60°.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum NodeClass {
    /// At most 10%.
    Ground,
    /// Between the two.
    Mixed,
    /// At least 90%.
    Wall,
}

/// By the mean number of a node's triangles in a piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Cost {
    /// Under 2,000.
    Low,
    /// From 2,000 to 20,000.
    Medium,
    /// Over 20,000.
    High,
}

impl NodeReport {
    pub(crate) fn new(name: &str, key: &RegionKey, mesh: &Mesh, track: &Track) -> Self {
        let (triangles, pieces) = (mesh.triangles.len(), piece_count(name, mesh, track));
        let steep = mesh.faces().filter(|&face| mesh::is_steep(face)).count();
        let class = match 10 * steep {
            tenths if tenths >= 9 * triangles => NodeClass::Wall,
            tenths if tenths <= triangles => NodeClass::Ground,
            _ => NodeClass::Mixed,
        };
        let cost = match triangles {
            _ if triangles < 2000 * pieces => Cost::Low,
            _ if triangles <= 20_000 * pieces => Cost::Medium,
            _ => Cost::High,
        };
        Self { name: name.into(), material: key.material.clone(), triangles, pieces, class, cost }
    }
}

/// A wall has its region to itself. Ground shares one, so its own cells are counted.
fn piece_count(name: &str, mesh: &Mesh, track: &Track) -> usize {
    let manifest = track.manifest();
    let own = manifest.regions.iter().position(|region| region.node_name == name);
    match own.filter(|_| manifest.collision.wall_nodes().contains(name)) {
        Some(region) => track.pieces().iter().filter(|piece| piece.region == region).count(),
        None => BTreeSet::from_iter(
            mesh.faces().map(|face| cut::cell_of(face, manifest.collision.ground_cell_m)),
        )
        .len(),
    }
}
