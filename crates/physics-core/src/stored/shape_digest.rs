//! Names a shape by its content. Stored states depend on these digests, so this is frozen.

use sha2::{Digest, Sha256};

use crate::{MeshDef, ShapeDef, Vec3};

pub type ShapeDigest = [u8; 32];

/// The SHA-256 of a byte for the kind of shape and then its fields, little-endian. A list starts
/// with its length as a `u64`.
pub fn shape_digest(def: &ShapeDef) -> ShapeDigest {
    let mut sha = Sha256::new();
    match def {
        ShapeDef::Ball { radius_m } => primitive(&mut sha, 0, &[*radius_m]),
        ShapeDef::Cuboid { size_m } => primitive(&mut sha, 1, &size_m.to_array()),
        ShapeDef::Cylinder { radius_m, length_m } => {
            primitive(&mut sha, 2, &[*radius_m, *length_m]);
        }
        ShapeDef::Capsule { radius_m, length_m } => primitive(&mut sha, 3, &[*radius_m, *length_m]),
        ShapeDef::Hull { points } => {
            sha.update([4]);
            list(&mut sha, points.iter().map(bits));
        }
        ShapeDef::Mesh(MeshDef { vertices, triangles, edge_normals }) => {
            sha.update([5]);
            list(&mut sha, vertices.iter().map(bits));
            list(&mut sha, triangles.iter().copied());
            list(&mut sha, edge_normals.as_flattened().iter().map(bits));
        }
    }
    sha.finalize().into()
}

fn primitive(sha: &mut Sha256, kind: u8, sizes_m: &[f32]) {
    sha.update([kind]);
    sizes_m.iter().for_each(|size_m| sha.update(size_m.to_le_bytes()));
}

fn list(sha: &mut Sha256, triples: impl ExactSizeIterator<Item = [u32; 3]>) {
    sha.update((triples.len() as u64).to_le_bytes());
    triples.for_each(|triple| sha.update(triple.map(u32::to_le_bytes).as_flattened()));
}

fn bits(vector: &Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}
