//! Stock Rapier, with our meshes, a frame counter and hashes.

mod cast;
mod dispatcher;
mod hash;
mod manifolds;
mod parts;
mod settings;
mod world;

pub use dispatcher::MeshDispatcher;
pub use settings::RapierSettings;
pub use world::RapierWorld;
