//! Rollback: datagrams in, and datagrams out.

mod game;
mod link;
mod peer;
mod race;
mod settings;
mod tick;

pub use game::{GameSession, verify_match};
pub use link::Link;
pub use race::RaceSession;
