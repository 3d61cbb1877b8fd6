//! Holds the workspace to its promises.

mod circuits;
mod exports;
mod golden;
mod layering;
mod limits;
mod lossless;
mod netplay;
mod rollback;
mod tracks;
