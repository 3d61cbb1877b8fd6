#![doc = include_str!("../README.md")]

mod centre_line;
mod error;
mod fixture;
mod limits;
mod material;
mod ribbon;
mod route;
mod track;

pub use centre_line::{CentreLine, CentrePoint};
pub use error::{CsvError, Error};
pub use fixture::Fixture;
pub use limits::Limits;
pub use material::{Material, MaterialId, MaterialTable};
pub use ribbon::{LANE_PITCH_M, Ribbon};
pub use route::{Route, RoutePlace, RoutePoint};
pub use track::{PlacedTrack, Track};
