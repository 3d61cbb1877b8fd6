//! A relay's copy of a checkpoint. It fetches one from a player while some guest is asking.
//!
//! It cannot tell whether the bytes are the state that their hash names. Whoever loads them can, and
//! asks again, and each new checkpoint is fetched from the next player.

use std::sync::Arc;
use std::time::Duration;

use super::poll::Poll;
use crate::catch_up::Download;
use crate::checkpoint::Offer;
use crate::clock::Clock;
use crate::host::hub::Hub;
use crate::limits::{MAX_SNAPSHOT_BYTES, MAX_SPECTATOR_SNAPSHOT_BYTES};
use crate::wire::{Blob, Message};
use crate::{Frame, PeerId, Players};

/// A guest's wish for a checkpoint lapses after this, since it asks on every tick.
const WISH_LIFE: Duration = Duration::from_millis(250);
/// Long enough for a guest to hear of a checkpoint, and to start on it.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// A player who sends more slowly than this is passed over. It is a quarter of what is asked for.
const LEAST_BYTES_PER_SECOND: f64 = 250_000.0;

struct Errand {
    source: PeerId,
    began_at: Duration,
    /// Once the source has offered an agreed checkpoint.
    download: Option<(Offer, Download)>,
}

#[derive(Default)]
pub(in crate::host) struct Escrow {
    held: Option<(Offer, Arc<[u8]>)>,
    fetched_at: Option<Duration>,
    wanted_at: Option<Duration>,
    errand: Option<Errand>,
    last_source: Option<PeerId>,
    /// Those whose last offer was too large for a player.
    oversized: Players,
}

impl Escrow {
    /// Answers a guest who asks. An old checkpoint is slow to catch up from, so it is offered only if
    /// it has just come, or no player can give another.
    pub(super) fn offers(&mut self, poll: &Poll, clock: &Clock) -> Vec<Offer> {
        self.wanted_at = Some(clock.now);
        let is_best = !self.is_newer(poll.latest_checkpoint())
            || clock.is_within(FRESH_FOR, self.fetched_at)
            || self.last_source.is_none();
        self.held.iter().filter(|_| is_best).map(|&(offer, _)| offer).collect()
    }

    pub(in crate::host) fn bytes_of(&self, blob: Blob) -> Option<Arc<[u8]>> {
        let (offer, bytes) = self.held.as_ref()?;
        (blob == Blob::Checkpoint(offer.frame)).then(|| Arc::clone(bytes))
    }

    fn is_newer(&self, frame: Frame) -> bool {
        self.held.as_ref().is_none_or(|(offer, _)| offer.frame < frame)
    }

    pub(super) fn receive(&mut self, from: PeerId, message: &Message, poll: &Poll, clock: &Clock) {
        let Some(mut errand) = self.errand.take_if(|errand| errand.source == from) else { return };
        match (&mut errand.download, message) {
            (Some((_, download)), _) => download.receive(from, message, clock.now),
            (None, Message::Offers { offers, .. }) => {
                let usable = offers.iter().filter(|offer| {
                    poll.has_agreed(offer.frame, offer.hash)
                        && self.is_newer(offer.frame)
                        && offer.bytes <= MAX_SPECTATOR_SNAPSHOT_BYTES as u64
                });
                errand.download = usable.max().map(|&offer| {
                    let blob = Blob::Checkpoint(offer.frame);
                    (offer, Download::new(from, blob, offer.bytes as usize, clock.now))
                });
            }
            (None, _) => {}
        }
        self.errand = Some(errand);
    }

    /// Starts to fetch a newer checkpoint if one is wanted, or goes on with it.
    pub(super) fn fetch(&mut self, hub: &mut Hub, poll: &Poll) {
        let (now, is_wanted) = (hub.clock.now, hub.clock.is_within(WISH_LIFE, self.wanted_at));
        let sources = hub.machines(|guest| guest.ping.is_some()) - poll.minority;
        if self.errand.is_none() && is_wanted && self.is_newer(poll.latest_checkpoint()) {
            self.last_source = sources.after(self.last_source.unwrap_or(PeerId::HOST));
            self.errand =
                self.last_source.map(|source| Errand { source, began_at: now, download: None });
        }
        let Some(Errand { source, began_at, download }) = &mut self.errand else { return };
        if let Some((offer, _)) = download {
            // Such an offer ends a joiner's session, so it is believed only if most make one.
            let is_oversized = offer.bytes > MAX_SNAPSHOT_BYTES as u64;
            self.oversized =
                if is_oversized { self.oversized | *source } else { self.oversized - *source };
            if is_oversized && 2 * (self.oversized & sources).len() <= sources.len() {
                self.errand = None;
                return;
            }
        }
        let bytes = download.as_ref().map_or(0, |(_, download)| download.bytes_received());
        let allowed = Duration::from_secs_f64(bytes as f64 / LEAST_BYTES_PER_SECOND);
        match download {
            _ if now - *began_at > hub.settings().timeout + allowed => self.errand = None,
            None => hub.outbox.send(*source, &Message::Ask),
            Some((offer, download)) => match download.bytes() {
                None => download.ask(&mut hub.outbox, now),
                Some(bytes) => {
                    if offer.check(&bytes).is_ok() {
                        (self.held, self.fetched_at) = (Some((*offer, bytes.into())), Some(now));
                    }
                    self.errand = None;
                }
            },
        }
    }
}
