//! What a member knows of another player.

use std::time::Duration;

use crate::roster::Epoch;
use crate::wire::Status;
use crate::{Connection, Frame, MAX_PLAYERS, PeerId};

/// The weight of each new sample of a lead or a round trip.
const SMOOTHING: f32 = 0.1;
/// A [`Status`] gives its lead in these parts of a frame.
const LEAD_STEPS: f32 = 16.0;
/// A wish for a seat lapses after this, since the player may have gone again.
const WISH_LIFE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) struct Remote {
    /// The newest from the process that was heard first. It may be of an earlier epoch.
    pub(super) status: Option<Status>,
    pub(super) has_resigned: bool,
    /// The match started without it, and it has not been heard since.
    pub(super) is_missing: bool,
    pub(super) asked_for_seat_at: Option<Duration>,
    heard_at: Duration,
    /// When it last showed that it hears us.
    echoed_at: Duration,
    /// By player: when it last got more of that player's inputs.
    fed_at: [Duration; MAX_PLAYERS as usize],
    /// Our frame less the last that we heard of theirs, so it includes the latency.
    lead: f32,
    round_trip: Duration,
}

impl Remote {
    pub(super) fn new(now: Duration, is_missing: bool) -> Self {
        Self {
            status: None,
            has_resigned: false,
            is_missing,
            asked_for_seat_at: None,
            heard_at: now,
            echoed_at: now,
            fed_at: [now; MAX_PLAYERS as usize],
            lead: 0.0,
            round_trip: Duration::ZERO,
        }
    }

    pub(super) fn hear(&mut self, status: Status, now: Duration, our_frame: Frame) {
        let old = self.status.as_ref();
        if old.is_some_and(|old| {
            old.incarnation != status.incarnation || old.sent_ms > status.sent_ms
        }) {
            return;
        }
        if old.is_none_or(|old| status.echo_ms > old.echo_ms) && status.echo_ms > 0 {
            let sample = now.saturating_sub(Duration::from_millis(status.echo_ms));
            let weight = if self.round_trip.is_zero() { 1.0 } else { SMOOTHING };
            self.round_trip = self.round_trip.mul_f32(1.0 - weight) + sample.mul_f32(weight);
            self.echoed_at = now;
        }
        for (player, fed_at) in self.fed_at.iter_mut().enumerate().take(status.held.len()) {
            if old.is_none_or(|old| old.held[player] != status.held[player]) {
                *fed_at = now;
            }
        }
        let lead = (i64::from(our_frame.0) - i64::from(status.current.0)) as f32;
        self.lead += (lead - self.lead) * SMOOTHING;
        (self.status, self.heard_at, self.is_missing) = (Some(status), now, false);
    }

    pub(super) fn status_in(&self, epoch: Epoch) -> Option<&Status> {
        self.status.as_ref().filter(|status| status.epoch == epoch)
    }

    /// A player who can be heard but does not hear would hold up the match for ever. That takes a
    /// round trip to see, so it is given longer.
    pub(super) fn is_live(&self, now: Duration, timeout: Duration) -> bool {
        !self.has_resigned
            && now - self.heard_at <= timeout
            && now - self.echoed_at <= timeout * 3 / 2
    }

    pub(super) fn wants_seat(&self, now: Duration) -> bool {
        self.asked_for_seat_at.is_some_and(|at| now - at <= WISH_LIFE)
    }

    /// For how long it has got no more of a player's inputs.
    pub(super) fn starved_for(&self, player: PeerId, now: Duration) -> Duration {
        now - self.fed_at[player.index()]
    }

    pub(super) fn lead_to_send(&self) -> i16 {
        (self.lead * LEAD_STEPS) as i16
    }

    pub(super) fn connection(&self, now: Duration) -> Connection {
        // Both leads include the latency, which their difference cancels.
        let theirs = self.status.as_ref().map_or(0.0, |status| f32::from(status.lead) / LEAD_STEPS);
        Connection {
            round_trip: self.round_trip,
            silent_for: now - self.heard_at,
            frames_ahead: (self.lead - theirs) / 2.0,
        }
    }
}
