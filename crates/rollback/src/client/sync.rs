//! Tells a hosted player which frame's input must leave now.
//!
//! The host echoes the time at which a ping was sent, with the match's time when it arrived. Their
//! difference is the offset between the two clocks plus the latency, which is just what is needed:
//! what is sent at `t` arrives at match time `t + offset`. The way back plays no part.

use std::ops::Range;
use std::time::Duration;

use crate::clock::Clock;
use crate::limits::MAX_LEAD_FRAMES;
use crate::node::Node;
use crate::wire::Pong;
use crate::{Frame, Settings, Simulation};

/// The weight of each new sample of the offset or the round trip.
const SMOOTHING: f64 = 0.05;
/// A sample that is this far off is no jitter: the host has paused, or the route has changed.
const MAX_JITTER_S: f64 = 0.25;
/// Rows may be this much later than usual, through loss, before input stops.
const SPARE_FRAMES: u32 = 30;

pub(super) struct ClockSync {
    offset_s: Option<f64>,
    echo_ms: Option<u64>,
    pub(super) round_trip: Duration,
    pub(super) heard_at: Duration,
}

impl ClockSync {
    pub(super) fn new(now: Duration) -> Self {
        Self { offset_s: None, echo_ms: None, round_trip: Duration::ZERO, heard_at: now }
    }

    pub(super) fn has_heard(&self) -> bool {
        self.echo_ms.is_some()
    }

    pub(super) fn hear(&mut self, pong: &Pong, clock: &Clock) {
        self.heard_at = clock.now;
        if Some(pong.echo_ms) <= self.echo_ms {
            return;
        }
        let sent = Duration::from_millis(pong.echo_ms);
        let weight = if self.echo_ms.replace(pong.echo_ms).is_some() { SMOOTHING } else { 1.0 };
        let round_trip = clock.elapsed.saturating_sub(sent);
        self.round_trip = self.round_trip.mul_f64(1.0 - weight) + round_trip.mul_f64(weight);
        if let Some(arrived_ms) = pong.arrived_ms {
            let sample = arrived_ms as f64 / 1000.0 - sent.as_secs_f64();
            let old = self.offset_s.filter(|old| (sample - old).abs() < MAX_JITTER_S);
            self.offset_s = Some(old.map_or(sample, |old| old + (sample - old) * SMOOTHING));
        }
    }

    /// The frame that will be due at the host when what is sent now arrives.
    fn target<S: Simulation>(&self, node: &Node<S>) -> Option<f64> {
        let arrival_s = node.clock.elapsed.as_secs_f64() + self.offset_s?;
        Some(arrival_s / node.settings().frame_time.as_secs_f64())
    }

    /// The frames to give input for in this tick, if the match's clock is known. It is one frame
    /// while `next` is near the target, so that a steady tick gives a steady game.
    pub(super) fn due<S: Simulation>(
        &self,
        node: &Node<S>,
        next: Option<Frame>,
    ) -> Option<Range<Frame>> {
        let target = self.target(node)?;
        let on_time = Frame(target.round() as u32);
        let Some(next) = next else { return Some(on_time..on_time + 1) };
        Some(match f64::from(next.0) - target {
            2.0.. => next..next,
            -1.0.. => next..next + 1,
            _ => next..on_time + 1,
        })
    }

    /// How far its input may run ahead of the rows that have come back. If the host pauses, no more
    /// than this is given blind.
    pub(super) fn max_lead_frames(&self, settings: &Settings) -> u32 {
        let round_trip = self.round_trip.div_duration_f64(settings.frame_time) as u32;
        round_trip.saturating_add(settings.grace_frames + SPARE_FRAMES).min(MAX_LEAD_FRAMES)
    }

    /// After this tick's input, `next` should be one past the target.
    pub(super) fn frames_ahead<S: Simulation>(&self, node: &Node<S>, next: Frame) -> f32 {
        self.target(node).map_or(0.0, |target| (f64::from(next.0) - target - 1.0) as f32)
    }
}
