#![doc = include_str!("../README.md")]

// From the bottom up: each group uses only those before it, and a test holds it to that.
mod input;
mod limits;

mod spec;

mod error;

mod setup;

mod state;

mod stage;

mod car;
mod course;
mod view;

mod race;

mod recording;

pub use error::Error;
pub use input::{Input, InputEvent, Skill};
pub use limits::{MAX_CARS, MAX_PATCHES};
pub use race::{Race, SavedRace};
pub use recording::{
    CarSample, MAX_RECORDED_FRAMES, MAX_RECORDING_BYTES, Mark, MarkKind, RECORDING_VERSION,
    Recorder, Recording, RecordingError, Sample,
};
pub use setup::RaceDef;
pub use spec::{
    CAR_VERSION, CarError, CarFault, CarFile, CarId, CarSpec, MAX_CAR_BYTES, Part, PartKind,
};
pub use state::{
    Break, BreakCause, EndReason, PartState, Penalty, PenaltyCause, PenaltyPhase, RoundEnd,
    WeatherPatch,
};
pub use view::{
    Car, CarStatus, Collision, EntityState, Fragments, Party, Puddle, Standing, StepOutput,
    VehicleState, WeaponNode,
};

pub use physics_core;
pub use rollback;
pub use shape_registry;
pub use snapshot;
pub use track_collision;
