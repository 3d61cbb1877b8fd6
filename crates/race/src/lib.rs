#![doc = include_str!("../README.md")]

mod aero;
mod assembly;
mod battery;
mod breakage;
mod car;
mod drive;
mod entities;
mod error;
mod fatigue;
mod game;
mod grid;
mod heat;
mod input;
mod laps;
mod magnetism;
mod netplay;
mod output;
mod penalty;
mod puddles;
mod race;
mod recording;
mod rolling;
mod round;
mod rules;
mod saving;
mod scenery;
mod setup;
mod skills;
mod soundness;
mod spec;
mod stage;
mod standings;
mod state;
mod touch;
mod weapons;
mod weather;
mod zones;

pub use car::Car;
pub use error::Error;
pub use grid::MAX_CARS;
pub use input::{Input, InputEvent, Skill};
pub use output::{
    Collision, EntityState, Fragments, Party, Puddle, StepOutput, VehicleState, WeaponNode,
};
pub use penalty::{Penalty, PenaltyCause, PenaltyPhase};
pub use race::{Race, RaceDef};
pub use recording::{
    CarSample, MAX_RECORDED_FRAMES, MAX_RECORDING_BYTES, Mark, MarkKind, RECORDING_VERSION,
    Recorder, Recording, RecordingError, Sample,
};
pub use round::{EndReason, RoundEnd};
pub use saving::SavedRace;
pub use spec::{
    CAR_VERSION, CarError, CarFault, CarFile, CarId, CarSpec, MAX_CAR_BYTES, Part, PartKind,
};
pub use standings::{CarStatus, Standing};
pub use state::{Break, BreakCause, PartState};
pub use weather::{MAX_PATCHES, WeatherPatch};

pub use physics_core;
pub use rollback;
pub use shape_registry;
pub use snapshot;
pub use track_collision;
