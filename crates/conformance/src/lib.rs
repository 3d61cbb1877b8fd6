//! Holds the other crates to their promises: scenes, goldens, measurements and benchmarks.
//!
//! Nothing here prints. `cargo xtask` is the command line for it.

pub mod bench;
mod error;
mod fleet;
pub mod gates;
pub mod golden;
mod meter;
pub mod net;
pub mod portable;
mod scene;
mod stats;
mod stock;
pub mod viewer;

pub use error::Error;
pub use fleet::Fleet;
pub use meter::{Figures, HardImpacts, Meter};
pub use scene::Scene;
pub use stats::{Spread, Tail95, Tail99};
pub use stock::StockRace;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct FrontPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rapier.md")]
struct RapierPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/building.md")]
struct BuildingPage;
