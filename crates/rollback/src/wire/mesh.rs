//! Datagrams between peers: checksummed, and relayed round a broken path.
//!
//! Each says whom its sender hears directly. While a peer is not known to hear us, all that we send
//! it goes twice: directly, and through a third peer, which passes it on unchanged.

use std::time::Duration;

use super::{Datagram, PROTOCOL_VERSION, Preamble, Unread};
use crate::clock::Clock;
use crate::codec;
use crate::{Error, MAX_PLAYERS, PeerId, Players, Settings};

pub(super) const MAGIC: [u8; 4] = *b"BTRB";
/// A path that has carried nothing for this long is taken for broken.
const PATH_TIMEOUT: Duration = Duration::from_millis(200);
/// The route of a datagram that is for its receiver, and from its sender. Any other route has the
/// origin in its high four bits, and the destination in its low four.
const DIRECT: u8 = 0xff;
/// In a tick. It is more than a checkpoint's transfer needs.
const MAX_FORWARDED: usize = 128;
/// Another version of the protocol is believed after this many datagrams running, since its
/// checksum cannot be checked, and one might be ours with damage.
const VERSION_SIGHTINGS: u8 = 3;

/// What is known of another machine.
#[derive(Clone, Copy, Default)]
struct Path {
    /// When a datagram last came straight from it.
    heard_at: Option<Duration>,
    /// Whom it hears directly, and when it last said so.
    hears: Players,
    told_at: Option<Duration>,
    /// The version of its last datagram, and how many running have had that.
    version: (u8, u8),
}

pub(crate) struct Mesh {
    preamble: Preamble,
    /// None for a spectator, which neither relays nor is relayed.
    me: Option<PeerId>,
    others: Players,
    paths: [Path; MAX_PLAYERS as usize],
    forwarded: Vec<Datagram>,
    /// Relays take turns, so that a second broken path costs only some of the datagrams.
    turn: usize,
}

impl Mesh {
    pub(crate) fn new(settings: &Settings, me: Option<PeerId>) -> Self {
        Self {
            preamble: Preamble::new(MAGIC, settings.match_id),
            me,
            others: settings.all_machines() - Players::from_iter(me),
            paths: Default::default(),
            forwarded: Vec::new(),
            turn: 0,
        }
    }

    /// A datagram's origin and body. One that is to be passed on has no body for us.
    pub(crate) fn open<'a>(
        &mut self,
        from: PeerId,
        datagram: &'a [u8],
        clock: &Clock,
    ) -> Result<(PeerId, &'a [u8]), Unread> {
        let preamble = Preamble::of(datagram).ok_or(Unread::Malformed)?;
        self.check_version(from, preamble)?;
        let (summed, &checksum) = datagram.split_last_chunk().ok_or(Unread::Malformed)?;
        if codec::checksum(summed) != checksum {
            return Err(Unread::Damaged);
        } else if preamble != self.preamble {
            return Err(Unread::OtherMatch);
        }
        let Some(&[route, hears, ref body @ ..]) = summed.get(Preamble::BYTES..) else {
            return Err(Unread::Malformed);
        };
        if !self.others.contains(from) {
            return if route == DIRECT { Ok((from, body)) } else { Err(Unread::Malformed) };
        }
        self.paths[from.index()].heard_at = Some(clock.now);

        let (origin, to) = (PeerId(route >> 4), PeerId(route & 0xf));
        let origin = match route {
            DIRECT => from,
            _ if Some(to) == self.me && self.others.contains(origin) => origin,
            _ if origin != from || self.me.is_none() || !self.others.contains(to) => {
                return Err(Unread::Malformed);
            }
            _ if self.forwarded.len() == MAX_FORWARDED => return Err(Unread::Excess),
            _ => {
                self.forwarded.push(Datagram { to, bytes: datagram.to_vec() });
                return Ok((from, &[]));
            }
        };
        let path = &mut self.paths[origin.index()];
        (path.hears, path.told_at) = (Players(hears), Some(clock.now));
        Ok((origin, body))
    }

    fn check_version(&mut self, from: PeerId, preamble: Preamble) -> Result<(), Unread> {
        let is_rival = self.others.contains(from) && preamble.match_id == self.preamble.match_id;
        let sightings = self.paths.get_mut(from.index()).filter(|_| is_rival).map_or(0, |path| {
            let (last, count) = path.version;
            let count = if last == preamble.version { count.saturating_add(1) } else { 1 };
            path.version = (preamble.version, count);
            count
        });
        if preamble.version == PROTOCOL_VERSION {
            return Ok(());
        } else if sightings < VERSION_SIGHTINGS {
            return Err(Unread::OtherMatch);
        }
        let [ours, theirs] = [PROTOCOL_VERSION, preamble.version].map(|number| number.to_string());
        Err(Unread::Mismatch(Error::Mismatch {
            peer: from,
            what: "protocol version",
            ours,
            theirs,
        }))
    }

    /// Wraps a tick's bodies, and adds what is being passed on.
    pub(crate) fn wrap(&mut self, bodies: Vec<(PeerId, Vec<u8>)>, clock: &Clock) -> Vec<Datagram> {
        let is_heard =
            |peer: PeerId| clock.is_within(PATH_TIMEOUT, self.paths[peer.index()].heard_at);
        let (hears, preamble) = (self.others.that(is_heard), self.preamble.to_bytes());
        let mut datagrams = Vec::new();
        for (to, body) in bodies {
            let wrap = |route| {
                let mut bytes = [&preamble[..], &[route, hears.0], &body].concat();
                bytes.extend(codec::checksum(&bytes));
                bytes
            };
            datagrams.push(Datagram { to, bytes: wrap(DIRECT) });
            if let Some(me) = self.me
                && let Some(relay) = self.relay(me, to, clock)
            {
                datagrams.push(Datagram { to: relay, bytes: wrap(me.0 << 4 | to.0) });
            }
        }
        self.turn = self.turn.wrapping_add(1);
        datagrams.append(&mut self.forwarded);
        datagrams
    }

    /// The peer to send a copy through, if one is needed.
    fn relay(&self, me: PeerId, to: PeerId, clock: &Clock) -> Option<PeerId> {
        let heard_by = |peer: PeerId| {
            let path = &self.paths[peer.index()];
            clock.is_within(PATH_TIMEOUT, path.told_at).then_some(path.hears)
        };
        let hears_us = |peer| heard_by(peer).is_some_and(|hears| hears.contains(me));
        if !self.others.contains(to) || hears_us(to) {
            return None;
        }
        let relays = self.others.that(hears_us);
        let proven = relays & heard_by(to).unwrap_or_default();
        let relays = if proven.is_empty() { relays } else { proven };
        relays.iter().nth(self.turn.checked_rem(relays.len())?)
    }
}
