use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Every world steps at this rate.
pub const FRAMES_PER_SECOND: u32 = 60;
/// The length of a frame.
pub const FRAME_S: f32 = 1.0 / FRAMES_PER_SECOND as f32;

/// A count of steps taken.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Frame(pub u32);

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A longer pause counts as this long.
const MAX_ELAPSED: Duration = Duration::from_millis(250);
/// After this many steps in one tick the backlog is dropped, so a slow machine cannot spiral.
const MAX_STEPS_PER_TICK: u64 = 4;
/// Time is owed in sixtieths of a nanosecond, which makes a frame a whole number.
const FRAME_UNITS: u64 = 1_000_000_000;

/// Turns the time between rendered frames into whole simulation steps.
///
/// ```
/// # use physics_core::FixedTimestep;
/// # use std::time::Duration;
/// let mut timestep = FixedTimestep::default();
/// let tick = timestep.tick(Duration::from_millis(25));
/// assert_eq!((tick.steps, tick.render_alpha), (1, 0.5));
/// ```
#[derive(Debug, Clone, Default)]
pub struct FixedTimestep {
    owed: u64,
}

/// What to do for one rendered frame.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// How many times to step the simulation: at most 4.
    pub steps: u32,
    /// Where to draw between the last two poses, from 0 to 1. Never feed it back.
    pub render_alpha: f32,
}

impl FixedTimestep {
    /// Accounts for the time since the last tick.
    pub fn tick(&mut self, elapsed: Duration) -> Tick {
        self.owed +=
            u64::from(elapsed.min(MAX_ELAPSED).subsec_nanos()) * u64::from(FRAMES_PER_SECOND);
        let steps = (self.owed / FRAME_UNITS).min(MAX_STEPS_PER_TICK);
        self.owed = if steps == MAX_STEPS_PER_TICK { 0 } else { self.owed % FRAME_UNITS };
        Tick { steps: steps as u32, render_alpha: self.owed as f32 / FRAME_UNITS as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_of_short_ticks_is_sixty_steps() {
        let mut timestep = FixedTimestep::default();
        let steps: u32 = (0..200).map(|_| timestep.tick(Duration::from_millis(5)).steps).sum();
        assert_eq!(steps, 60);
    }

    #[test]
    fn the_fourth_step_drops_the_backlog() {
        for pause in [Duration::from_millis(70), Duration::from_secs(9), Duration::MAX] {
            let mut timestep = FixedTimestep::default();
            assert_eq!(timestep.tick(pause), Tick { steps: 4, render_alpha: 0.0 });
            assert_eq!(timestep.tick(Duration::ZERO).steps, 0);
        }
    }
}
