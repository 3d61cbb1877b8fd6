//! Each version of a stored world, as [frozen](mod@crate::frozen) types. `docs/formats.md`
//! describes them.
//!
//! Only the newest `World` converts to and from [`WorldParts`](crate::WorldParts), and each older
//! one migrates to the next. Nothing is checked here: that is for
//! [`World::from_parts`](crate::World::from_parts).
//!
//! Shared with `snapshot`. It is no part of the API.

pub mod v1;
pub mod v2;
