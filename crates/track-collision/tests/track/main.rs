//! Tracks, through the public interface.

mod advice;
mod authoring;
mod centre_line;
mod cleaning;
mod contacts;
mod course;
mod cutting;
mod example;
mod exports;
mod manifest;
mod meshes;
mod properties;
#[cfg(feature = "rapier")]
mod rapier;
mod rewriting;
mod ribbon;
mod walls;
