//! The host's end of one player's or spectator's sealed channel, and what it last heard there.

use std::time::Duration;

use crate::clock::Clock;
use crate::incarnation::Incarnation;
use crate::settings::Terms;
use crate::wire::{Envelope, Key, Kind, Message, Ping, ReplayWindow, Sealed, Unread};
use crate::{Frame, PeerId, Settings, codec};

/// A guest may have this many datagrams handled in each tick, and may save up a few ticks' worth.
/// That allows eight players' largest inputs, or a checkpoint's upload.
const RATION_PER_TICK: u32 = 20;
const MAX_RATION: u32 = 4 * RATION_PER_TICK;
/// In a tick, for different incarnations. So copies of an old hello do not crowd out a new one.
const MAX_WELCOMES: usize = 4;
/// A welcome's sequence number is this far past the last, which no earlier process will reach.
const SEQUENCE_LEAP: u64 = 1 << 32;

pub(super) enum Opened<'a> {
    Hello { welcome: Vec<u8> },
    Body { body: &'a [u8], is_newest: bool },
}

pub(super) struct Guest {
    pub(super) key: Key,
    pub(super) is_admitted: bool,
    /// That of its newest datagram.
    incarnation: Option<Incarnation>,
    window: ReplayWindow,
    sent: u64,
    ration: u32,
    welcomed: Vec<Incarnation>,
    heard_at: Option<Duration>,
    /// Its newest. A spectator sends none, and nor does a player who is fetching a checkpoint.
    pub(super) ping: Option<Ping>,
    /// The match's time when that came, once a tick has noted it.
    ping_arrived_ms: Option<Option<u64>>,
    /// The first row that it lacks, and the last frame whose hash it has checked.
    pub(super) position: Option<(Frame, Frame)>,
}

impl Guest {
    pub(super) fn new(key: Key) -> Self {
        Self {
            key,
            is_admitted: true,
            incarnation: None,
            window: ReplayWindow::default(),
            sent: 0,
            ration: MAX_RATION,
            welcomed: Vec::new(),
            heard_at: None,
            ping: None,
            ping_arrived_ms: None,
            position: None,
        }
    }

    pub(super) fn is_live(&self, clock: &Clock, settings: &Settings) -> bool {
        self.is_admitted && clock.is_within(settings.timeout, self.heard_at)
    }

    pub(super) fn refill(&mut self) {
        self.ration = (self.ration + RATION_PER_TICK).min(MAX_RATION);
        self.welcomed.clear();
    }

    /// Only what is authentic and fresh counts against the ration, so nobody else can spend it.
    pub(super) fn open<'a>(
        &mut self,
        sealed: &Sealed<'a>,
        host: Incarnation,
        terms: &Terms,
        clock: &Clock,
    ) -> Result<Opened<'a>, Unread> {
        let (body, envelope) = (self.key.open(sealed)?, sealed.envelope);
        if envelope.kind == Kind::HELLO {
            if self.welcomed.len() == MAX_WELCOMES || self.welcomed.contains(&envelope.guest) {
                return Err(Unread::Excess);
            }
            self.welcomed.push(envelope.guest);
            let sequence = self.window.newest.saturating_add(SEQUENCE_LEAP);
            let envelope = Envelope { kind: Kind::WELCOME, host, sequence, ..envelope };
            return Ok(Opened::Hello {
                welcome: self.key.seal(envelope, &codec::plain_bytes(terms)),
            });
        }

        let is_newest = envelope.sequence > self.window.newest;
        let is_same_process = self.incarnation == Some(envelope.guest);
        if envelope.kind != Kind::TO_HOST
            || envelope.host != host
            || !(is_newest || is_same_process)
        {
            return Err(Unread::Replayed);
        }
        self.window.admit(envelope.sequence)?;
        self.ration = self.ration.checked_sub(1).ok_or(Unread::Excess)?;
        if !is_same_process {
            (self.incarnation, self.ping, self.position) = (Some(envelope.guest), None, None);
        }
        self.heard_at = Some(clock.now);
        Ok(Opened::Body { body, is_newest })
    }

    /// Notes what a message says of where the guest stands.
    pub(super) fn note(&mut self, message: &Message) {
        match *message {
            Message::Ping(ping) if self.ping.is_none_or(|old| old.sent_ms < ping.sent_ms) => {
                (self.ping, self.ping_arrived_ms) = (Some(ping), None);
            }
            Message::Follow { next, agreed } => self.position = Some((next, agreed)),
            Message::Ask => (self.ping, self.position) = (None, None),
            _ => {}
        }
    }

    /// When its newest ping was sent, and when it arrived. That is now, if it has just come.
    pub(super) fn echo(&mut self, match_time: Option<Duration>) -> Option<(u64, Option<u64>)> {
        let now_ms = match_time.map(|time| time.as_millis() as u64);
        Some((self.ping?.sent_ms, *self.ping_arrived_ms.get_or_insert(now_ms)))
    }

    pub(super) fn seal(&mut self, seat: PeerId, host: Incarnation, body: &[u8]) -> Option<Vec<u8>> {
        self.sent += 1;
        let (guest, sequence) = (self.incarnation?, self.sent);
        Some(self.key.seal(Envelope { seat, kind: Kind::TO_GUEST, host, guest, sequence }, body))
    }
}
