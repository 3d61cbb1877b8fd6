//! Whole matches of a cheap game, on a simulated link.

mod catch_up;
mod desync;
mod faults;
mod hosted;
mod hostile;
mod layout;
mod liar;
mod network;
mod play;
mod presentation;
mod recording;
mod restart;
mod seats;
mod toy;
mod transport;
