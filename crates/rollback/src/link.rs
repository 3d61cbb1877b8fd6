//! A simulated network, for testing a game without one.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;

use crate::{Datagram, PeerId};

/// Like a socket's buffer: when this many are on their way to one peer, more are lost.
const MAX_IN_FLIGHT: usize = 4096;
/// A datagram that is held back takes up to this much longer.
const MAX_HOLD: Duration = Duration::from_millis(100);

/// How bad a [`Link`] is. By default it is perfect. Chances are from 0 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The mean time that a datagram takes, one way.
    pub latency: Duration,
    /// It takes up to this much more or less, which also lets datagrams overtake each other.
    pub jitter: Duration,
    /// The chance that it is lost.
    pub loss: f64,
    /// The chance that it arrives twice.
    pub duplication: f64,
    /// The chance that it is held back for up to 100 ms more.
    pub reordering: f64,
    /// The chance that one of its bits is flipped.
    pub damage: f64,
}

impl Conditions {
    /// With no duplication or damage, and no reordering but the jitter's.
    pub fn new(latency: Duration, jitter: Duration, loss: f64) -> Self {
        Self { latency, jitter, loss, ..Self::default() }
    }
}

/// By time of arrival and order of sending: the sender, and the bytes.
type Inbox = BTreeMap<(Duration, u64), (PeerId, Vec<u8>)>;

/// A simulated network between any peers. The same seed and calls give the same deliveries.
#[derive(Debug, Clone)]
pub struct Link {
    /// They can be changed at any time, and hold for what is sent from then on.
    pub conditions: Conditions,
    random: Rng,
    /// From and to.
    cuts: BTreeSet<(PeerId, PeerId)>,
    /// Each of these groups is cut off from all the other peers.
    partitions: Vec<BTreeSet<PeerId>>,
    inboxes: BTreeMap<PeerId, Inbox>,
    sent: u64,
}

impl Link {
    /// A network with nothing in flight.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        let (cuts, partitions, inboxes) = Default::default();
        Self { conditions, random: Rng::with_seed(seed), cuts, partitions, inboxes, sent: 0 }
    }

    /// Sends a tick's datagrams.
    pub fn send(
        &mut self,
        now: Duration,
        from: PeerId,
        datagrams: impl IntoIterator<Item = Datagram>,
    ) {
        let Conditions { latency, jitter, loss, duplication, reordering, damage } = self.conditions;
        for Datagram { to, mut bytes } in datagrams {
            if self.is_cut(from, to) || self.random.f64() < loss {
                continue;
            }
            if damage > 0.0 && !bytes.is_empty() && self.random.f64() < damage {
                let bit = self.random.u64(..8 * bytes.len() as u64);
                bytes[(bit / 8) as usize] ^= 1 << (bit % 8);
            }
            let copies = 1 + usize::from(self.random.f64() < duplication);
            for bytes in std::iter::repeat_n(bytes, copies) {
                let hold = if self.random.f64() < reordering { MAX_HOLD } else { Duration::ZERO };
                let spread = scale(jitter, 2.0 * self.random.f64())
                    .saturating_add(scale(hold, self.random.f64()));
                let delay = latency.saturating_add(spread).saturating_sub(jitter);
                let inbox = self.inboxes.entry(to).or_default();
                if inbox.len() < MAX_IN_FLIGHT {
                    self.sent += 1;
                    inbox.insert((now.saturating_add(delay), self.sent), (from, bytes));
                }
            }
        }
    }

    /// The next datagram that has reached a peer by `now`, and its sender.
    pub fn receive(&mut self, now: Duration, to: PeerId) -> Option<(PeerId, Vec<u8>)> {
        let first = self.inboxes.get_mut(&to)?.first_entry()?;
        (first.key().0 <= now).then(|| first.remove())
    }

    /// Loses all that one peer sends to another. The other direction still works.
    pub fn cut(&mut self, from: PeerId, to: PeerId) {
        self.cuts.insert((from, to));
    }

    /// Loses all that passes between a group and the other peers.
    pub fn partition(&mut self, group: impl IntoIterator<Item = PeerId>) {
        self.partitions.push(group.into_iter().collect());
    }

    /// Mends every cut and partition.
    pub fn heal(&mut self) {
        self.cuts.clear();
        self.partitions.clear();
    }

    fn is_cut(&self, from: PeerId, to: PeerId) -> bool {
        let splits = |group: &BTreeSet<_>| group.contains(&from) != group.contains(&to);
        self.cuts.contains(&(from, to)) || self.partitions.iter().any(splits)
    }
}

/// Saturates, since `Duration::MAX` is a natural way to say never.
fn scale(time: Duration, factor: f64) -> Duration {
    Duration::try_from_secs_f64(time.as_secs_f64() * factor).unwrap_or(Duration::MAX)
}
