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

mod driver;
mod recording;

pub use driver::Driver;
pub use error::Error;
pub use input::{Input, InputEvent, Skill};
pub use limits::{MAX_CARS, MAX_PATCHES};
pub use race::{Forecast, Race, SavedRace};
pub use recording::{
    CarSample, MAX_RECORDED_FRAMES, MAX_RECORDING_BYTES, Mark, MarkKind, RECORDING_VERSION,
    Recorder, Recording, RecordingError, Sample,
};
pub use setup::{Admissions, RaceDef, Receipt, Receipts};
pub use spec::{
    CAR_VERSION, CarError, CarFault, CarFile, CarId, CarSpec, MAX_CAR_BYTES, Part, PartKind,
    PartShape,
};
pub use state::{
    Break, BreakCause, EndReason, PartState, Penalty, PenaltyCause, PenaltyPhase, RoundEnd,
    WeatherPatch,
};
pub use view::{
    Car, CarFrame, CarStatus, Collision, EntityFrame, EntityState, Fragments, FragmentsFrame,
    NodeFrame, PartFrame, Party, Placement, Puddle, PuddleFrame, RenderFrame, Standing, StepOutput,
    VehicleState, WeaponNode,
};

pub use physics_core;
pub use rollback;
pub use shape_registry;
pub use snapshot;
pub use track_collision;
