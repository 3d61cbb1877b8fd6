//! The time, as the caller's ticks give it.

use std::time::Duration;

use crate::Settings;

/// A longer gap between ticks was this process's own freeze, and says nothing about the others.
const MAX_TICK_GAP: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Clock {
    /// The time that this process has been awake. Time-outs go by it.
    pub(crate) now: Duration,
    /// The time since its first tick, freezes and all.
    pub(crate) elapsed: Duration,
    /// Between its last two ticks, freezes and all.
    pub(crate) gap: Duration,
    last_tick: Option<Duration>,
}

impl Clock {
    pub(crate) fn tick(&mut self, time: Duration, settings: &Settings) {
        let last = self.last_tick.replace(time).unwrap_or(time);
        self.gap = time.saturating_sub(last);
        self.elapsed = self.elapsed.saturating_add(self.gap);
        self.now +=
            self.gap.min(MAX_TICK_GAP.min(settings.timeout / 4).max(2 * settings.frame_time));
    }

    /// Whether something happened, and at most `span` ago.
    pub(crate) fn is_within(&self, span: Duration, of: Option<Duration>) -> bool {
        of.is_some_and(|at| self.now - at <= span)
    }
}
