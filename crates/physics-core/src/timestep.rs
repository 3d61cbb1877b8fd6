use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The default [frame rate](crate::Settings::frames_per_second).
pub const FRAMES_PER_SECOND: u32 = 60;
/// The length of a frame at that rate.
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
/// No tick simulates more than a frame of this rate, so a slow machine cannot spiral.
const LEAST_TICKS_PER_SECOND: u64 = 15;
/// One step may wait for the next tick, which evens out jitter. A longer backlog is dropped.
const MAX_STEPS_WAITING: u64 = 1;
/// Time is owed in nanoseconds times the frame rate, which makes a frame a whole number.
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
#[derive(Debug, Clone)]
pub struct FixedTimestep {
    frames_per_second: u64,
    owed: u64,
}

impl Default for FixedTimestep {
    fn default() -> Self {
        Self::new(FRAMES_PER_SECOND)
    }
}

/// What to do for one rendered frame.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// How many times to step the simulation: at most 4 at the default rate.
    pub steps: u32,
    /// Where to draw between the last two poses, from 0 to 1. Never feed it back.
    pub render_alpha: f32,
}

impl FixedTimestep {
    /// For a world of this [frame rate](crate::Settings::frames_per_second).
    pub fn new(frames_per_second: u32) -> Self {
        Self { frames_per_second: frames_per_second.into(), owed: 0 }
    }

    /// Accounts for the time since the last tick.
    pub fn tick(&mut self, elapsed: Duration) -> Tick {
        self.owed += u64::from(elapsed.min(MAX_ELAPSED).subsec_nanos()) * self.frames_per_second;
        let due = self.owed / FRAME_UNITS;
        let steps = due.min(self.frames_per_second.div_ceil(LEAST_TICKS_PER_SECOND));
        let is_behind = due - steps > MAX_STEPS_WAITING;
        self.owed = if is_behind { 0 } else { self.owed - steps * FRAME_UNITS };
        let render_alpha = self.owed.min(FRAME_UNITS) as f32 / FRAME_UNITS as f32;
        Tick { steps: steps as u32, render_alpha }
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
    fn another_rate_has_as_many_steps_in_a_second() {
        for rate in [15, 50, 144, 240] {
            let mut timestep = FixedTimestep::new(rate);
            let ticks = (0..20).map(|_| timestep.tick(Duration::from_millis(50)));
            assert_eq!(ticks.map(|tick| tick.steps).sum::<u32>(), rate);
        }
    }

    #[test]
    fn no_time_is_lost_down_to_sixteen_ticks_a_second() {
        for rate in [16, 17, 19, 24, 59, 144] {
            let (mut timestep, time) =
                (FixedTimestep::default(), |tick| Duration::from_secs(tick) / rate);
            let ticks = (0..100 * u64::from(rate)).map(|at| timestep.tick(time(at + 1) - time(at)));
            assert_eq!(ticks.map(|tick| tick.steps).sum::<u32>(), 6000, "{rate}");
        }
    }

    #[test]
    fn uneven_ticks_lose_no_time() {
        let (mut timestep, ticks_ms) = (FixedTimestep::default(), [64, 74, 61, 51].repeat(400));
        let ticks = ticks_ms.into_iter().map(|ms| timestep.tick(Duration::from_millis(ms)));
        assert_eq!(ticks.map(|tick| tick.steps).sum::<u32>(), 6000);
    }

    #[test]
    fn a_long_pause_drops_the_backlog() {
        for pause in [Duration::from_millis(100), Duration::from_secs(9), Duration::MAX] {
            let mut timestep = FixedTimestep::default();
            assert_eq!(timestep.tick(pause), Tick { steps: 4, render_alpha: 0.0 });
            assert_eq!(timestep.tick(Duration::ZERO).steps, 0);
        }
    }
}
