//! A guest's end of its sealed channel to the host.

use std::time::Duration;

use super::{
    Datagram, Envelope, Key, Kind, MAX_DECODED_BYTES, ReplayWindow, Sealed, Secret, Unread,
};
use crate::clock::Clock;
use crate::incarnation::Incarnation;
use crate::settings::Terms;
use crate::{PeerId, codec};

/// After this long without a word it says hello again, in case another process took its seat.
const HELLO_AFTER: Duration = Duration::from_millis(250);

pub(crate) struct Uplink {
    key: Key,
    seat: PeerId,
    incarnation: Incarnation,
    /// The first that welcomed it. A host that has restarted holds another match.
    host: Option<Incarnation>,
    sequence: u64,
    window: ReplayWindow,
    heard_at: Option<Duration>,
}

impl Uplink {
    pub(crate) fn new(
        secret: &Secret,
        match_id: u32,
        seat: PeerId,
        incarnation: Incarnation,
    ) -> Self {
        let (key, window) = (Key::new(secret, match_id), ReplayWindow::default());
        Self { key, seat, incarnation, host: None, sequence: 0, window, heard_at: None }
    }

    /// A datagram's body. A welcome is dealt with here, and has none.
    pub(crate) fn open<'a>(
        &mut self,
        datagram: &'a [u8],
        terms: &Terms,
        clock: &Clock,
    ) -> Result<&'a [u8], Unread> {
        let sealed = Sealed::parse(datagram, terms.settings.match_id)?;
        let (body, Envelope { seat, kind, host, guest, sequence }) =
            (self.key.open(&sealed)?, sealed.envelope);
        if (seat, guest) != (self.seat, self.incarnation)
            || self.host.is_some_and(|ours| ours != host)
        {
            return Err(Unread::Replayed);
        }
        match kind {
            Kind::WELCOME => {
                let theirs = codec::from_bytes::<_, MAX_DECODED_BYTES>(body);
                let theirs = theirs.map_err(|_| Unread::Malformed)?;
                terms.compare(PeerId::HOST, &theirs).map_err(Unread::Mismatch)?;
                (self.host, self.sequence) = (Some(host), self.sequence.max(sequence));
                Ok(&[])
            }
            Kind::TO_GUEST => {
                self.window.admit(sequence)?;
                self.heard_at = Some(clock.now);
                Ok(body)
            }
            _ => Err(Unread::Replayed),
        }
    }

    /// Seals a tick's bodies. Until it is welcomed they are lost.
    pub(crate) fn wrap(
        &mut self,
        bodies: Vec<(PeerId, Vec<u8>)>,
        terms: &Terms,
        clock: &Clock,
    ) -> Vec<Datagram> {
        let (seat, guest, host) = (self.seat, self.incarnation, self.host.unwrap_or_default());
        let seal = |kind, sequence, body: &[u8]| {
            let bytes = self.key.seal(Envelope { seat, kind, host, guest, sequence }, body);
            Datagram { to: PeerId::HOST, bytes }
        };
        let mut datagrams = Vec::new();
        if !bodies.is_empty() && !clock.is_within(HELLO_AFTER, self.heard_at) {
            // With the terms it is as long as its answer, so a forged address amplifies nothing.
            datagrams.push(seal(Kind::HELLO, 0, &codec::plain_bytes(terms)));
        }
        for (_, body) in bodies.iter().filter(|_| self.host.is_some()) {
            self.sequence = self.sequence.saturating_add(1);
            datagrams.push(seal(Kind::TO_HOST, self.sequence, body));
        }
        datagrams
    }
}
