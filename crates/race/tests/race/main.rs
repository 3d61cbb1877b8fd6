//! Each system, through `Race::step`, against what physics says must happen.

mod bench;
mod collisions;
mod damage;
mod drivers;
mod driving;
mod entities;
mod files;
mod fluids;
mod foreign;
mod gltf;
mod layout;
mod meshes;
mod penalties;
mod progress;
mod recordings;
mod render;
mod rescues;
mod strip;
mod terms;
mod weapons;
mod weather;
mod wheels;
