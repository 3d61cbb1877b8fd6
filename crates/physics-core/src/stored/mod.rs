//! Each version of a stored world, as [frozen](mod@crate::frozen) types. `docs/formats.md`
//! describes them.
//!
//! Only the newest version converts to and from [`WorldParts`](crate::WorldParts), and each older
//! one migrates to the next. No id or number is checked here: that is for
//! [`World::from_parts`](crate::World::from_parts).
//!
//! Shared with `snapshot`. It is no part of the API.

mod convert;
mod migrate;
mod shape_digest;
pub mod v1;
pub mod v2;
mod walk;

pub use shape_digest::{ShapeDigest, shape_digest};
pub use walk::{Visitor, Walk};
