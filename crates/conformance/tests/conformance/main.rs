//! Holds the workspace to its promises.

mod characters;
mod circuits;
mod exports;
mod golden;
mod layering;
mod limits;
mod lossless;
mod netplay;
mod open_road;
mod rollback;
mod tracks;
