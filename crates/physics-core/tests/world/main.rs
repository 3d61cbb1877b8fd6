//! Whole worlds, through the public interface. Expected values come from physics.

mod bounce;
mod conservation;
mod contacts;
mod cost;
#[cfg(feature = "rapier")]
mod differential;
mod flush;
mod joints;
mod masses;
mod meshes;
mod queries;
#[cfg(feature = "rapier")]
mod rapier;
mod refusals;
mod resting;
mod rollback;
mod sleep;
mod stage;
mod trouble;
mod tunnelling;
mod wheels;
