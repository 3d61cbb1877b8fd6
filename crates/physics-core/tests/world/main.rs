//! Whole worlds, through the public interface. Expected values come from physics.

mod contacts;
mod joints;
mod meshes;
mod queries;
#[cfg(feature = "rapier")]
mod rapier;
mod refusals;
mod rollback;
mod stage;
mod trouble;
mod tunnelling;
mod wheels;
