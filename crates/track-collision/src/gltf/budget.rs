//! Bounds the time and memory that a file can ask for.

use std::cell::Cell;

use super::GltfError;

/// Keeps the index of every vertex within a `u32`.
const MAX_TRIANGLES: u64 = u32::MAX as u64 / 3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    /// For the file and its external buffers together. All that Draco and meshopt decompress
    /// may add up to as much again.
    pub(crate) file_bytes: u64,
    /// Over all instances. The file may store three vertices for each, used or not. A vertex
    /// counts again for each attribute that poses it.
    pub(crate) triangles: u64,
    /// Each GPU instance counts as one.
    pub(crate) nodes: u64,
}

/// What is left of a [`Budget`].
pub(super) struct Allowance {
    pub(super) file_bytes: Meter,
    #[cfg(any(feature = "draco", feature = "meshopt"))]
    pub(super) decoded_bytes: Meter,
    pub(super) triangles: Meter,
    pub(super) vertices: Meter,
    pub(super) primitives: Meter,
    pub(super) nodes: Meter,
}

impl Allowance {
    pub(super) fn new(budget: Budget) -> Self {
        // No allocation can be larger, which matters on 32-bit targets.
        let bytes = budget.file_bytes.min(isize::MAX as u64);
        let triangles = budget.triangles.min(MAX_TRIANGLES);
        let nodes = budget.nodes.min(u32::MAX.into());
        Self {
            file_bytes: Meter::new(bytes, |limit| GltfError::TooManyBytes { limit }),
            #[cfg(any(feature = "draco", feature = "meshopt"))]
            decoded_bytes: Meter::new(bytes, |limit| GltfError::TooManyDecodedBytes { limit }),
            triangles: Meter::new(triangles, |limit| GltfError::TooManyTriangles { limit }),
            vertices: Meter::new(3 * triangles, |limit| GltfError::TooManyVertices { limit }),
            primitives: Meter::new(triangles, |limit| GltfError::TooManyPrimitives { limit }),
            nodes: Meter::new(nodes, |limit| GltfError::TooManyNodes { limit }),
        }
    }
}

pub(super) struct Meter {
    limit: u64,
    left: Cell<u64>,
    error: fn(u64) -> GltfError,
}

impl Meter {
    fn new(limit: u64, error: fn(u64) -> GltfError) -> Self {
        Self { limit, left: Cell::new(limit), error }
    }

    pub(super) fn spend(&self, amount: u64) -> Result<(), GltfError> {
        self.left.set(self.left().checked_sub(amount).ok_or_else(|| self.exceeded())?);
        Ok(())
    }

    pub(super) fn left(&self) -> u64 {
        self.left.get()
    }

    pub(super) fn exceeded(&self) -> GltfError {
        (self.error)(self.limit)
    }
}
