//! The manifest's frozen types that a race's formats hold too. It is no part of the API.

pub use crate::manifest::v1::{ManifestId, PatchDef, Sha256Hex};
