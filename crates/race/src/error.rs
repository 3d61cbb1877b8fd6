use crate::{MAX_CARS, Skill};

/// Why a race or a car was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// There are no cars, or too many.
    #[error("a race takes 1 to {MAX_CARS} cars, not {0}")]
    CarCount(usize),
    /// The track has no start, and no way round.
    #[error("the track's route is missing, so it cannot be raced")]
    NoRoute,
    /// The cars do not fit side by side.
    #[error("{cars} cars need a start {needed_m:.2} m wide, and this one is {width_m:.2} m")]
    GridTooNarrow { cars: usize, needed_m: f32, width_m: f32 },
    /// There are no laps, or too many.
    #[error("a race has 1 to 10 laps, not {0}")]
    LapCount(u8),
    /// A slot of the grid is empty.
    #[error("there is no car in slot {slot}: the race has {cars}")]
    UnknownCar { slot: usize, cars: usize },
    /// A car has no such wheel or part.
    #[error("the car has no {what} {index}")]
    UnknownPart { what: &'static str, index: usize },
    /// A chip gives a skill no power, or lists it twice.
    #[error("the chip must list {0:?} once, with 1 to 100% of the power")]
    BadAllocation(Skill),
    /// A chip hands out more power than there is.
    #[error("the chip's skills take {0}% of the power, and there is only 100%")]
    OverAllocated(u32),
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
