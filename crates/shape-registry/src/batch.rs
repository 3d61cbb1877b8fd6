use std::fmt;

use parry3d::shape::SharedShape;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Definition, Error};

/// The SHA-256 of a batch's definitions, each after its length as a little-endian `u64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BatchDigest(pub [u8; 32]);

impl BatchDigest {
    /// Its first eight bytes.
    pub fn id(&self) -> BatchId {
        BatchId(std::array::from_fn(|at| self.0[at]))
    }
}

/// Names a batch. It displays as 16 hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BatchId(pub [u8; 8]);

impl fmt::Display for BatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

/// Shapes that belong together, such as a track's or one car's. `S` is a `SharedShape`, or any
/// type that borrows as one.
#[derive(Debug, Clone)]
pub struct Batch<S = SharedShape> {
    pub(crate) id: BatchId,
    pub(crate) digest: BatchDigest,
    pub(crate) shapes: Vec<S>,
}

impl<S> Batch<S> {
    /// Hashes the definitions, and keeps only the shapes.
    pub fn new(defined: impl IntoIterator<Item = (S, Definition)>) -> Self {
        let (mut sha, mut shapes) = (Sha256::new(), Vec::new());
        for (shape, Definition(bytes)) in defined {
            sha.update((bytes.len() as u64).to_le_bytes());
            sha.update(bytes);
            shapes.push(shape);
        }
        let digest = BatchDigest(sha.finalize().into());
        Self { id: digest.id(), digest, shapes }
    }

    /// Gives it an id of your own, in place of its digest's.
    pub fn with_id(self, id: BatchId) -> Self {
        Self { id, ..self }
    }

    /// Its name in a registry.
    pub fn id(&self) -> BatchId {
        self.id
    }

    /// Of its content.
    pub fn digest(&self) -> BatchDigest {
        self.digest
    }
}

impl Batch {
    /// A batch of Parry's own meshes and hulls.
    pub fn of_parry(shapes: impl IntoIterator<Item = SharedShape>) -> Result<Self, Error> {
        let defined = shapes
            .into_iter()
            .map(|shape| Definition::of(&*shape).map(|definition| (shape, definition)));
        Ok(Self::new(defined.collect::<Result<Vec<_>, _>>()?))
    }
}
