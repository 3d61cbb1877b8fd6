#![doc = include_str!("../README.md")]

mod batch;
mod definition;
mod error;
mod fingerprint;
mod geometry;
mod mesh;
mod registry;
#[doc(hidden)]
pub mod weld;
mod wire;

pub use batch::{Batch, BatchDigest, BatchId};
pub use definition::Definition;
pub use error::Error;
pub use fingerprint::{Features, Fingerprint, FingerprintIndex, MeshDigest, Similarity, Verdict};
pub use mesh::{Areas, Mesh, MeshError, Volume, check_overlap, exposed_areas};
pub use registry::{Counts, Outcome, Registry, Token};
pub use wire::{ShapeKey, WireShape};

pub use parry3d;
