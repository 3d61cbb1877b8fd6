#![doc = include_str!("../README.md")]

mod catalogue;
mod cbor;
mod diff;
mod engine;
mod envelope;
mod error;
mod foreign;
#[cfg(feature = "rollback")]
mod game;
mod native;
mod old_references;
mod packing;
mod policy;
#[cfg(feature = "rapier")]
mod rapier;
mod shapes;
mod stored;
#[cfg(test)]
mod tests;
mod version;

pub use diff::{Difference, Subject, diff};
pub use engine::{Engine, OwnState};
pub use envelope::{FORMAT_VERSION, MAX_STATE_BYTES, MAX_UNPACKED_BYTES, StateInfo, inspect};
pub use error::Error;
#[cfg(feature = "rollback")]
pub use game::Game;
pub use native::{world_from_inline, world_to_inline};
pub use policy::{OpenLimits, Policy};
#[cfg(feature = "rapier")]
pub use rapier::{RapierEngine, RapierRegistry, RapierState, rapier_engine_version};
pub use shapes::Registry;
pub use version::engine_version;

pub use physics_core;
#[cfg(feature = "rollback")]
pub use rollback;
pub use shape_registry;
