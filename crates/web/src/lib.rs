//! The Backtrack crates for JavaScript. Each class wraps one type of theirs, and only converts what goes
//! in and out. The README is for its users, and the docs here become those of its TypeScript types.
//!
//! A panic, or an exception that passes through Rust, would leave objects borrowed and the stack
//! unwound only in part. So every argument is read by `boundary`, every call into JavaScript is caught,
//! and every failure is returned, for wasm-bindgen to throw once Rust has finished.

mod boundary;
mod car;
mod mesh;
mod netplay;
mod race;
mod track;
mod world;

use wasm_bindgen::prelude::*;

/// Names the physics. Peers play together, and recordings are verified, only under the same.
#[wasm_bindgen(js_name = engineVersion)]
pub fn engine_version() -> String {
    snapshot::engine_version()
}

pub use car::Car;
pub use netplay::{GameSession, Link, RaceSession, verify_match};
pub use race::{Race, Recorder, Recording, SavedRace};
pub use track::Track;
pub use world::{SavedWorld, World};
