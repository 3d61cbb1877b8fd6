//! Whole matches of a cheap game, on a simulated link.

mod catch_up;
mod desync;
mod faults;
mod hostile;
mod play;
mod restart;
mod toy;
mod transport;
