//! What an import decided, in a form that can be stored and compared.

mod check;
mod digest;
mod stored;
pub(crate) mod v1;

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;

use physics_core::Vec3;
use physics_core::frozen::Frozen;
use serde::{Deserialize, Serialize};

use crate::Course;
use crate::mesh::Mesh;
pub use digest::Digest;

/// The version of the manifests that this library writes.
pub const MANIFEST_VERSION: u32 = 1;

/// A track's clean geometry, how to cut it, and its course. Whoever admits it obeys it, and judges
/// nothing again.
#[derive(Debug, Clone, PartialEq)]
pub struct TrackManifest {
    /// In order of key.
    pub(crate) regions: Vec<Region>,
    pub(crate) collision: Collision,
    pub(crate) course: Course,
    id: ManifestId,
}

/// Names one manifest. Peers who agree on it have the same track.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ManifestId {
    /// The version of its format.
    pub version: u32,
    /// Of all that it holds.
    pub digest: Digest,
}

/// Names a *region*: a wall, or all the ground of one material. It displays as
/// `track:<material>:<node index>`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RegionKey {
    /// Keys sort by this first, by UTF-16 code unit.
    pub material: String,
    /// The lowest index of the nodes that it came from.
    pub node_index: u32,
}

impl Ord for RegionKey {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_material = self.material.encode_utf16().cmp(other.material.encode_utf16());
        by_material.then(self.node_index.cmp(&other.node_index))
    }
}

impl PartialOrd for RegionKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for RegionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "track:{}:{}", self.material, self.node_index)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Region {
    pub(crate) key: RegionKey,
    pub(crate) node_name: String,
    pub(crate) mesh: Mesh,
}

/// A region that is in neither list is ground.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Collision {
    pub(crate) ground_cell_m: f64,
    pub(crate) wall_strips: Vec<VerifiedStrip>,
    pub(crate) single_collider_nodes: Vec<String>,
}

impl Collision {
    pub(crate) fn wall_nodes(&self) -> BTreeSet<&str> {
        self.listed_nodes().collect()
    }

    fn listed_nodes(&self) -> impl Iterator<Item = &str> {
        let strips = self.wall_strips.iter().map(|strip| &strip.mesh_node);
        strips.chain(&self.single_collider_nodes).map(String::as_str)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct VerifiedStrip {
    pub(crate) mesh_node: String,
    pub(crate) rings: Vec<Vec<Vec3>>,
    /// How far a vertex may lie past its ring's plane.
    pub(crate) tolerance_m: f64,
}

impl TrackManifest {
    pub(crate) fn new(regions: Vec<Region>, collision: Collision, course: Course) -> Self {
        let digest = Digest::of(
            &Vec::freeze(&regions),
            &Frozen::freeze(&collision),
            &Frozen::freeze(&course),
        );
        Self { regions, collision, course, id: ManifestId { version: MANIFEST_VERSION, digest } }
    }

    /// Its version and digest.
    pub fn id(&self) -> ManifestId {
        self.id
    }

    /// Its regions' keys, in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &RegionKey> {
        self.regions.iter().map(|region| &region.key)
    }
}
