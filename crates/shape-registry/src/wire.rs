use std::borrow::Borrow;

use parry3d::shape::SharedShape;
use serde::{Deserialize, Serialize};

use crate::{BatchId, Error, Registry};

/// Names one registered shape, the same on every machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShapeKey {
    /// Its batch.
    pub batch: BatchId,
    /// Its place in that batch.
    pub index: u32,
}

/// A shape as it is stored or sent. `D` is whatever holds one in full.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WireShape<D> {
    /// In full.
    Inline(D),
    /// By its key.
    Reference(ShapeKey),
}

impl<S: Borrow<SharedShape> + Clone> Registry<S> {
    /// A reference if the shape is registered, and otherwise what `inline` makes of it.
    pub fn to_wire<D>(&self, shape: &S, inline: impl FnOnce(&S) -> D) -> WireShape<D> {
        self.key_of(shape).map_or_else(|| WireShape::Inline(inline(shape)), WireShape::Reference)
    }

    /// The batch's own shape for a reference, and otherwise what `build` makes.
    pub fn from_wire<D, E: From<Error>>(
        &self,
        wire: WireShape<D>,
        build: impl FnOnce(D) -> Result<S, E>,
    ) -> Result<S, E> {
        match wire {
            WireShape::Inline(full) => build(full),
            WireShape::Reference(key) => Ok(self.resolve(key)?),
        }
    }
}
