//! Getting into a match that is under way: a checkpoint, and then the settled inputs after it.

mod feed;
mod follower;
mod server;
mod transfer;

pub(crate) use follower::{Follower, Purpose};
pub(crate) use server::{Checkpoint, Server};
pub(crate) use transfer::Download;

/// The largest encoded state that a player catches up from.
pub const MAX_SNAPSHOT_BYTES: usize = 4_194_304;
/// The largest that a spectator joins from.
pub const MAX_SPECTATOR_SNAPSHOT_BYTES: usize = 5_657_942;
