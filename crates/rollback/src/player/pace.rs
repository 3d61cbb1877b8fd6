//! Keeps one peer's tick rate from becoming everyone's.

use std::time::Duration;

use crate::Settings;
use crate::limits::MAX_STEPS_PER_TICK;

/// Besides the window, how far a peer can fall behind before the others wait: a delay and a trip.
const SPARE_FRAMES: u32 = 8;
/// A peer gives up its seat once its ticks have come too seldom for this much longer than they have not.
const MAX_SLOW_TIME: Duration = Duration::from_secs(1);

pub(super) struct Pace {
    /// The frames that its clock has allowed, and that it has not simulated. Only these may be made
    /// up, so a peer that ticks too fast cannot drag this one along.
    credit_frames: f32,
    /// How many ticks the fastest of the others has had in the gap before this one.
    ticks_missed: f32,
    slow_for: Duration,
}

impl Pace {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            credit_frames: max_credit_frames(settings),
            ticks_missed: 0.0,
            slow_for: Duration::ZERO,
        }
    }

    /// Takes the gap before this tick, and the shortest such gap among the other members.
    pub(super) fn tick(&mut self, settings: &Settings, gap: Duration, others_ms: Option<u16>) {
        let earned = gap.div_duration_f32(settings.frame_time).max(1.0);
        self.credit_frames = (self.credit_frames + earned).min(max_credit_frames(settings));

        let usual = others_ms.map(|ms| Duration::from_millis(ms.into()).max(settings.frame_time));
        self.ticks_missed = usual.map_or(0.0, |usual| gap.div_duration_f32(usual));
        // Even its longest ticks cannot make up for a gap of more frames than they simulate.
        let is_slow = self.ticks_missed > MAX_STEPS_PER_TICK as f32;
        // One freeze is not enough: the time-out deals with that.
        let slow_for = self.slow_for + gap.min(MAX_SLOW_TIME / 2);
        self.slow_for = if is_slow { slow_for } else { self.slow_for.saturating_sub(gap) };
    }

    pub(super) fn may_hurry(&self) -> bool {
        self.credit_frames >= 1.0
    }

    /// Whether this tick stands for more frames than `steps`, give or take a little.
    pub(super) fn spans_more_than(&self, steps: usize) -> bool {
        self.ticks_missed > steps as f32 + 0.75
    }

    pub(super) fn note_step(&mut self) {
        self.credit_frames -= 1.0;
    }

    pub(super) fn is_too_slow(&self) -> bool {
        self.slow_for >= MAX_SLOW_TIME
    }
}

fn max_credit_frames(settings: &Settings) -> f32 {
    (settings.rollback_window + SPARE_FRAMES) as f32
}
