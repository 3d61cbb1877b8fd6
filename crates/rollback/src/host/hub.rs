//! A host's guests, and its means of talking to them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::guest::Guest;
use crate::catch_up::Uploads;
use crate::clock::Clock;
use crate::incarnation::Incarnation;
use crate::settings::Terms;
use crate::wire::Outbox;
use crate::{Datagram, PeerId, Players, Settings, Stats};

pub(super) struct Hub {
    pub(super) terms: Terms,
    pub(super) guests: BTreeMap<PeerId, Guest>,
    pub(super) clock: Clock,
    pub(super) outbox: Outbox,
    pub(super) uploads: Uploads,
    pub(super) stats: Stats,
}

impl Hub {
    pub(super) fn new(terms: Terms) -> Self {
        let (guests, clock, outbox, uploads, stats) = Default::default();
        Self { terms, guests, clock, outbox, uploads, stats }
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.terms.settings
    }

    /// The players' machines that have not timed out, and pass a test.
    pub(super) fn machines(&self, test: impl Fn(&Guest) -> bool) -> Players {
        let passes = |guest: &Guest| guest.is_live(&self.clock, self.settings()) && test(guest);
        self.settings().all_machines().that(|id| self.guests.get(&id).is_some_and(passes))
    }

    pub(super) fn start_tick(&mut self, now: Duration) {
        self.clock.tick(now, &self.terms.settings);
        self.uploads.tick();
        self.guests.values_mut().for_each(Guest::refill);
    }

    /// The datagrams for all that has been said since the last call.
    pub(super) fn flush(&mut self, host: Incarnation) -> Vec<Datagram> {
        let sealed = self.outbox.flush().into_iter().filter_map(|(to, body)| {
            Some(Datagram { to, bytes: self.guests.get_mut(&to)?.seal(to, host, &body)? })
        });
        let datagrams: Vec<_> = sealed.collect();
        self.stats.note_sent(&datagrams);
        datagrams
    }
}
