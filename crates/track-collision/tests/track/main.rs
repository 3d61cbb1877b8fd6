//! Tracks, through the public interface.

mod authoring;
mod centre_line;
mod cleaning;
mod contacts;
mod course;
mod cutting;
mod manifest;
mod meshes;
#[cfg(feature = "rapier")]
mod rapier;
mod ribbon;
mod walls;
