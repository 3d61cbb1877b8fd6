//! Who is winning.

use std::cmp::Reverse;
use std::fmt;

use physics_core::Frame;
use serde::{Deserialize, Serialize};

use super::{Car, View};

/// One car's line in the [standings](crate::Race::standings).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// From 1. No two cars share one.
    pub place: usize,
    /// Which car.
    pub slot: usize,
    /// How its race is going.
    pub status: CarStatus,
    /// How many it has completed.
    pub laps: u8,
    /// The furthest that it has got along the route since then.
    pub progress_m: f64,
    /// When it completed its last lap.
    pub finished_at: Option<Frame>,
}

/// How a car's race is going. The first that holds is the one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CarStatus {
    /// It has completed its laps, whatever happened to it then.
    Finished,
    /// Its player has left.
    Quit,
    /// Its chassis has broken.
    Retired,
    /// Its motor or battery has broken. It may still coast over the line.
    Disabled,
    /// It is under power, or was when time ran out.
    Racing,
}

impl CarStatus {
    fn rank(self) -> u8 {
        match self {
            Self::Finished => 0,
            Self::Racing => 1,
            Self::Disabled | Self::Retired => 2,
            Self::Quit => 3,
        }
    }
}

impl fmt::Display for CarStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Finished => "finished",
            Self::Quit => "quit",
            Self::Retired => "retired",
            Self::Disabled => "disabled",
            Self::Racing => "racing",
        })
    }
}

impl View<'_> {
    pub(crate) fn standings(self) -> Vec<Standing> {
        let mut all = Vec::from_iter(
            self.cars().enumerate().map(|(slot, car)| (slot, self.status(car), car)),
        );
        all.sort_by_key(|(_, status, car)| {
            (status.rank(), car.finished_at(), Reverse((car.laps(), car.state.laps.progress_um)))
        });
        let standings = all.into_iter().zip(1..).map(|((slot, status, car), place)| Standing {
            place,
            slot,
            status,
            laps: car.laps(),
            progress_m: car.progress_m(),
            finished_at: car.finished_at(),
        });
        standings.collect()
    }

    fn status(self, car: Car) -> CarStatus {
        let last = self.game.end.map_or(self.world.frame(), |end| end.frame);
        let chassis = car.parts()[car.spec().0.roles.chassis].broken;
        match () {
            _ if car.finished_at().is_some() => CarStatus::Finished,
            _ if car.left_at().is_some_and(|frame| frame < last) => CarStatus::Quit,
            _ if car.state.stamps.left_live_at.is_none() => CarStatus::Racing,
            _ if chassis.is_some_and(|broken| broken.frame <= last) => CarStatus::Retired,
            _ => CarStatus::Disabled,
        }
    }
}
