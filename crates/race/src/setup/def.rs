//! What a caller asks for.

use snapshot::Registry;
use track_collision::Track;

use super::Receipts;
use crate::error::Error;
use crate::spec::CarSpec;

/// Describes a race for [`Race::new`](crate::Race::new).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RaceDef {
    /// Where it is run.
    pub track: Track,
    /// One to eight, by *slot*: their place on the grid, from the left.
    pub cars: Vec<CarSpec>,
    /// From 1 to 10, by default 3. A route that is no loop has one, whatever this says.
    pub laps: u8,
    /// From 60 to 1,800, by default 600.
    pub time_limit_s: u32,
    /// With the round's index and the track, it decides where rain and snow fall. By default empty.
    pub match_id: String,
    /// Which race of the match this is. By default 0.
    pub round_index: u32,
    /// Whether skills and active weapons work. By default they do.
    pub allows_chips: bool,
    /// Whether a car that is stuck, overturned or driving the wrong way is put back. By default it is.
    pub rescues_cars: bool,
    /// Holds the track's meshes, so that states need not. By default a new one, which clones of
    /// this definition share. With none, every state holds the whole track.
    pub registry: Option<Registry>,
    /// If there are any, the track and the cars must be those that they were given for.
    pub receipts: Option<Receipts>,
}

impl RaceDef {
    /// A race of three laps.
    pub fn new(track: Track, cars: Vec<CarSpec>) -> Self {
        Self {
            track,
            cars,
            laps: 3,
            time_limit_s: 600,
            match_id: String::new(),
            round_index: 0,
            allows_chips: true,
            rescues_cars: true,
            registry: Some(Registry::default()),
            receipts: None,
        }
    }

    /// Sets [`laps`](Self::laps).
    pub fn with_laps(self, laps: u8) -> Self {
        Self { laps, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        match self {
            Self { laps: 1..=10, time_limit_s: 60..=1800, .. } => Ok(()),
            Self { laps: 1..=10, .. } => Err(Error::TimeLimit(self.time_limit_s)),
            _ => Err(Error::LapCount(self.laps)),
        }
    }
}
