#![doc = include_str!("../README.md")]

mod assembly;
mod battery;
mod car;
mod drive;
mod error;
mod grid;
mod input;
mod laps;
mod netplay;
mod output;
mod race;
mod rolling;
mod saving;
mod skills;
mod spec;

pub use car::Car;
pub use error::Error;
pub use grid::MAX_CARS;
pub use input::{Input, InputEvent, Skill};
pub use output::StepOutput;
pub use race::{Race, RaceDef};
pub use saving::SavedRace;
pub use spec::CarSpec;
