//! Getting into a match that is under way: a checkpoint, and then the settled inputs after it.

mod feed;
mod follower;
mod server;
mod transfer;

pub(crate) use feed::Feed;
pub(crate) use follower::{Follower, Purpose};
pub(crate) use server::Server;
pub(crate) use transfer::{Download, Uploads};
