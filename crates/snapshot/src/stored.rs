//! The native part's frozen types. A world's are in `physics_core::stored`, and these add its
//! shapes. `docs/formats.md` describes them.

use physics_core::stored::{v1, v2};
use serde::{Deserialize, Serialize};

/// As an envelope shows them.
pub(crate) use v1::Settings;

pub(crate) type V1 = v1::World<Shape>;

#[derive(Serialize, Deserialize)]
pub(crate) struct V2 {
    /// It comes first, which is where packing looks for it.
    pub(crate) state: v2::State,
    pub(crate) settings: v2::Settings,
    pub(crate) definitions: Definitions,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Definitions {
    Written(v2::Definitions<Shape>),
    /// The SHA-256 of their bytes, with each shape as its digest.
    Sealed([u8; 32]),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Shape {
    Inline(v1::ShapeDef),
    Reference(ShapeKey),
    /// Since version 2: an earlier inline shape, by its place among those.
    Repeat(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ShapeKey {
    pub(crate) batch: [u8; 8],
    pub(crate) index: u32,
}
