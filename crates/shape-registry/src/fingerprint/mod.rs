//! Recognises a mesh wherever it is, however it is turned, and whatever its size.

mod axes;
mod index;
mod pose;
mod similarity;

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::axes::PrincipalAxes;
pub use self::index::FingerprintIndex;
use self::pose::Pose;
pub use self::similarity::{Similarity, Verdict};
use crate::Mesh;
use crate::geometry::mean;

/// Any change to a hash or a feature needs a new version.
const VERSION: u32 = 1;
/// Volumes and areas in the unit cube are stored in billionths.
const FEATURE_SCALE: f64 = 1e9;

/// What identifies a mesh: a hash for exact copies, and features for near ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fingerprint {
    /// The method that made it, which is 1. Different versions never match.
    pub version: u32,
    /// The hash of the normalised mesh and its node names.
    pub primary: MeshDigest,
    /// What [`compare`](Self::compare) scores.
    pub features: Features,
    /// The normalised mesh's X, Y and Z in the input's axes, before any mirroring. Not scored.
    pub pca_axes: [[f64; 3]; 3],
    /// The mesh was inside out, as a mirror leaves it, and was mirrored back. Not scored.
    pub is_mirror: bool,
    /// The vertices spread alike in all directions, so the input's axes were kept, and a rotated
    /// copy may not match. Not scored.
    pub is_degenerate: bool,
}

/// The SHA-256 in a [`Fingerprint`]. It displays as 64 hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MeshDigest(pub [u8; 32]);

impl fmt::Display for MeshDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Figures of a mesh that is turned onto its principal axes and scaled into the unit cube.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Features {
    /// The vertices that differ on a grid of 65,535 steps.
    pub vertex_count: u32,
    /// In billionths of the cube. For an open mesh, what its triangles span with the vertex mean.
    pub volume: u64,
    /// In billionths of one face of the cube.
    pub surface_area: u64,
    /// The sides of the bounding box, in steps of the grid.
    pub aabb_dims: [u16; 3],
    /// Along each axis, the steps from the vertex mean to the nearer face of that box.
    pub barycenter: [u16; 3],
}

impl Mesh {
    /// Fingerprints the mesh, with the names of the nodes that it came from, in any order.
    ///
    /// The hash survives reordering, moving, uniform scaling, rotating, and mirroring that leaves
    /// the winding unrepaired. It may change if rounding carries a vertex over a step of the grid,
    /// or if a shape with two equal principal axes, such as a wheel, is rotated.
    pub fn fingerprint(&self, node_names: &[&str]) -> Fingerprint {
        let _span = tracing::debug_span!("fingerprint", triangles = self.triangles.len()).entered();
        // Dividing by the size first keeps the covariance of a tiny mesh from underflowing.
        let (centre, size_m) = (mean(&self.vertices), self.bounds.longest_side());
        let centred: Vec<_> =
            self.vertices.iter().map(|&vertex| (vertex - centre) / size_m).collect();
        let PrincipalAxes { first_two, is_degenerate } = PrincipalAxes::of(&centred);
        let signed_m3 = self.signed_m3();
        let is_mirror = signed_m3 < 0.0;
        let pose = Pose::canonical(&centred, &self.triangles, first_two, is_mirror);

        let side_m = pose.bounds.longest_side() * size_m;
        let scaled = |share: f64| (share * FEATURE_SCALE).round() as u64;
        let features = Features {
            vertex_count: pose.vertex_count,
            volume: scaled(signed_m3.abs() / side_m / side_m / side_m),
            surface_area: scaled(self.surface_area_m2() / side_m / side_m),
            aabb_dims: pose.extents(),
            barycenter: pose.barycenter(),
        };
        let (primary, pca_axes) = (digest(&pose.bytes, node_names), pose.axes.map(Into::into));
        Fingerprint { version: VERSION, primary, features, pca_axes, is_mirror, is_degenerate }
    }
}

fn digest(geometry: &[u8], node_names: &[&str]) -> MeshDigest {
    let mut names = node_names.to_vec();
    names.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    let mut sha = Sha256::new_with_prefix(geometry);
    sha.update((names.len() as u32).to_le_bytes());
    for name in names {
        sha.update((name.len() as u32).to_le_bytes());
        sha.update(name);
    }
    MeshDigest(sha.finalize().into())
}
