//! Whole worlds, through the public interface. Expected values come from physics.

mod bodies;
mod bounce;
mod characters;
mod conservation;
mod contacts;
mod cost;
mod crowds;
#[cfg(feature = "rapier")]
mod differential;
mod events;
mod flush;
mod frame_rates;
mod joints;
mod masses;
mod meshes;
mod queries;
#[cfg(feature = "rapier")]
mod rapier;
mod refusals;
mod resting;
mod restraints;
mod rollback;
mod shapes;
mod sleep;
mod springs;
mod stage;
mod suspension;
mod trouble;
mod tunnelling;
mod wheels;
