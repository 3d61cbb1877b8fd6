//! Each system, through `Race::step`, against what physics says must happen.

mod bench;
mod damage;
mod driving;
mod files;
mod foreign;
mod meshes;
mod weapons;
