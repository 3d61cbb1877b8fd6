//! A frame's time, in whole ticks, and its budget of cuts. No iteration is longer than a calm one:
//!
//! ```text
//! iterations = ⌈ticks × calm iterations / calm ticks⌉
//! ```

use std::ops::Range;

use crate::{FRAMES_PER_SECOND, Settings, TouchTimes};

/// At 100 m/s and the default frame rate, a tick is 7 mm.
pub(super) const TICKS_PER_FRAME: u32 = 240;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// The ticks that have passed.
    pub(super) now: u32,
    pub(super) cuts_left: u8,
    /// What the last sub-step's fastest turn allowed. Trying it first saves a search.
    pub(super) turn_ticks: u32,
    calm_ticks: u32,
    calm_iterations: u32,
    frame_s: f32,
}

/// The length of a sub-step.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// Its first tick.
    pub(super) start: u32,
    pub(super) ticks: u32,
    pub(super) seconds: f32,
    pub(super) iterations: u32,
}

fn share(ticks: u32) -> f32 {
    ticks as f32 / TICKS_PER_FRAME as f32
}

impl Span {
    /// Its place in the frame.
    pub(super) fn times(&self) -> TouchTimes {
        TouchTimes::between(share(self.start), share(self.start + self.ticks))
    }

    pub(super) fn iteration_s(&self) -> f32 {
        self.seconds / self.iterations as f32
    }
}

impl Clock {
    /// For bodies that look for contacts at least this often in a frame, and in each sixtieth of a second.
    pub(super) fn new(settings: &Settings, least_sub_steps: u8) -> Self {
        let sixtieths = FRAMES_PER_SECOND.div_ceil(settings.frames_per_second);
        let sub_steps = u32::from(settings.sub_steps.max(least_sub_steps)) * sixtieths;
        Self {
            now: 0,
            cuts_left: settings.max_cuts,
            turn_ticks: TICKS_PER_FRAME,
            calm_ticks: TICKS_PER_FRAME.div_ceil(sub_steps),
            frame_s: settings.frame_s(),
            calm_iterations: settings.solver_iterations.into(),
        }
    }

    pub(super) fn at(self, now: u32) -> Self {
        Self { now, ..self }
    }

    /// When the next sub-step ends, if nothing cuts it short.
    pub(super) fn calm_end(&self) -> u32 {
        TICKS_PER_FRAME.min(self.now + self.calm_ticks)
    }

    /// However fast a turn or a slide, no cut is shorter than this. It leaves enough cuts to share
    /// the rest of the frame evenly.
    pub(super) fn fair_ticks(&self) -> u32 {
        (TICKS_PER_FRAME - self.now).div_ceil(self.cuts_left.max(1).into())
    }

    pub(super) fn span(&self, Range { start, end }: Range<u32>) -> Span {
        let ticks = end - start;
        let iterations = (ticks * self.calm_iterations).div_ceil(self.calm_ticks);
        Span { start, ticks, seconds: self.frame_s * share(ticks), iterations }
    }
}
