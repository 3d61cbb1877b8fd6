//! Each system, through `Race::step`, against what physics says must happen.

mod bench;
mod damage;
mod driving;
mod entities;
mod files;
mod fluids;
mod foreign;
mod layout;
mod meshes;
mod penalties;
mod progress;
mod recordings;
mod strip;
mod weapons;
mod weather;
mod wheels;
