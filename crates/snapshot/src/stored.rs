//! The native part's frozen types. A world's are in `physics_core::stored`, and these are its
//! shapes', which are the same in versions 1 and 2. `docs/formats.md` describes them.

use physics_core::frozen;
use physics_core::frozen::Frozen;
use physics_core::stored::{v1, v2};
use serde::{Deserialize, Serialize};

use crate::shapes::Wire;

pub(crate) use v1::Settings;
pub(crate) type V1 = v1::World<Shape>;
pub(crate) type V2 = v2::World<Shape>;

frozen! {
    pub(crate) enum Shape = Wire { Inline(def: v1::ShapeDef), Reference(key: ShapeKey) }

    pub(crate) struct ShapeKey = shape_registry::ShapeKey { batch: BatchId, index: u32 }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BatchId([u8; 8]);

impl Frozen<shape_registry::BatchId> for BatchId {
    fn freeze(&shape_registry::BatchId(bytes): &shape_registry::BatchId) -> Self {
        Self(bytes)
    }

    fn thaw(self) -> shape_registry::BatchId {
        shape_registry::BatchId(self.0)
    }
}
