#![doc = include_str!("../README.md")]

mod batch;
mod definition;
mod error;
mod registry;
mod wire;

pub use batch::{Batch, BatchDigest, BatchId};
pub use definition::Definition;
pub use error::Error;
pub use registry::{Counts, Outcome, Registry, Token};
pub use wire::{ShapeKey, WireShape};

pub use parry3d;
