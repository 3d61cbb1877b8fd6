//! Tracks, through the public interface.

mod authoring;
mod centre_line;
mod cleaning;
mod contacts;
mod course;
mod cutting;
mod manifest;
mod meshes;
mod ribbon;
mod walls;
