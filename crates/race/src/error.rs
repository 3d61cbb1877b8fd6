use crate::limits::{MAX_CARS, MAX_PATCHES};
use crate::spec::CarError;

/// Why a race was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// There are no cars, or too many.
    #[error("a race takes 1 to {MAX_CARS} cars, not {0}")]
    CarCount(usize),
    /// The track has no start, and no way round.
    #[error(
        "the track's route is missing, so it cannot be raced: a glTF file needs nodes named RoutePoint_1, RoutePoint_2 and so on, and a track's extras"
    )]
    NoRoute,
    /// The cars do not fit on the grid, even two abreast.
    #[error("{cars} cars need a start {needed_m:.2} m wide, and this one is {width_m:.2} m")]
    GridTooNarrow { cars: usize, needed_m: f32, width_m: f32 },
    /// There are no laps, or too many.
    #[error("a race has 1 to 10 laps, not {0}")]
    LapCount(u8),
    /// The time limit is too short, or too long.
    #[error("a race has a time limit of 60 to 1800 s, not {0}")]
    TimeLimit(u32),
    /// The track, or the car in a slot, is not the one that was admitted.
    #[error("{} does not match its receipt: its {field} differs", slot.map_or("the track".into(), |slot| format!("car {slot}")))]
    Receipt { slot: Option<usize>, field: &'static str },
    /// Each car needs one receipt.
    #[error("there are {receipts} receipts for {cars} cars")]
    ReceiptCount { receipts: usize, cars: usize },
    /// No asset that is held was given this receipt.
    #[error("no asset is held for the receipt of content {0}")]
    UnknownReceipt(track_collision::Digest),
    /// A weather patch is outside its limits.
    #[error("the patch: {0}")]
    Patch(track_collision::CourseFault),
    /// A weather patch lies nowhere.
    #[error("a patch needs a position in the world, and a normal of unit length")]
    PatchPlace,
    /// There is no room for another weather patch.
    #[error("a race has at most {MAX_PATCHES} patches at a time")]
    TooManyPatches,
    /// A slot of the grid is empty.
    #[error("there is no car in slot {slot}: the race has {cars}")]
    UnknownCar { slot: usize, cars: usize },
    /// A car has no such part.
    #[error("there is no part {index}: the car has {parts}")]
    UnknownPart { index: usize, parts: usize },
    /// A car was refused.
    #[error(transparent)]
    Car(#[from] CarError),
    /// A car names a material that the track's table lacks.
    #[error(transparent)]
    Track(#[from] track_collision::Error),
    /// A state could not be saved or loaded.
    #[error(transparent)]
    Snapshot(#[from] snapshot::Error),
    /// The world refused an edit or a step.
    #[error(transparent)]
    Physics(#[from] physics_core::Error),
}
