//! The small values that name things: frames, peers and states.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// The most players in a session.
pub const MAX_PLAYERS: u8 = 8;

/// Counts steps from 0. The *state* of a frame is the one before it is simulated.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Frame(pub u32);

impl Frame {
    pub(crate) const NEVER: Self = Self(u32::MAX);

    /// How many frames after `earlier` it is, or 0 if it is before.
    pub(crate) fn since(self, earlier: Self) -> usize {
        self.0.saturating_sub(earlier.0) as usize
    }

    /// The frames from this one up to `end`, which is left out.
    pub(crate) fn until(self, end: Self) -> impl Iterator<Item = Self> {
        (self.0..end.0).map(Self)
    }
}

/// Saturates, since a frame from the wire can be any number.
impl Add<u32> for Frame {
    type Output = Self;

    fn add(self, frames: u32) -> Self {
        Self(self.0.saturating_add(frames))
    }
}

/// Stops at frame 0.
impl Sub<u32> for Frame {
    type Output = Self;

    fn sub(self, frames: u32) -> Self {
        Self(self.0.saturating_sub(frames))
    }
}

/// Players are numbered from 0, with no gaps. Any higher number can name a spectator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub u8);

impl PeerId {
    /// In a hosted match, the [`Host`](crate::Host).
    pub const HOST: Self = Self(u8::MAX);

    /// A player's place in a frame's inputs.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of players. Collect it from their ids.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Players(pub(crate) u8);

impl Players {
    /// The first `count` players.
    pub fn all(count: u8) -> Self {
        (0..count).map(PeerId).collect()
    }

    /// Whether a player is one of them.
    pub fn contains(self, peer: PeerId) -> bool {
        self.0 & Self::from(peer).0 != 0
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self & other == other
    }

    /// How many there are.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// In order of id.
    pub fn iter(self) -> impl Iterator<Item = PeerId> + Clone {
        (0..MAX_PLAYERS).map(PeerId).filter(move |&peer| self.contains(peer))
    }

    pub(crate) fn lowest(self) -> Option<PeerId> {
        self.iter().next()
    }

    /// The one that follows `peer`, going round.
    pub(crate) fn after(self, peer: PeerId) -> Option<PeerId> {
        self.iter().find(|&other| other > peer).or(self.lowest())
    }

    pub(crate) fn that(self, mut test: impl FnMut(PeerId) -> bool) -> Self {
        self.iter().filter(|&peer| test(peer)).collect()
    }
}

/// Empty for a spectator.
impl From<PeerId> for Players {
    fn from(peer: PeerId) -> Self {
        Self(1_u8.checked_shl(peer.0.into()).unwrap_or(0))
    }
}

impl FromIterator<PeerId> for Players {
    fn from_iter<I: IntoIterator<Item = PeerId>>(peers: I) -> Self {
        peers.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

impl<T: Into<Self>> BitOr<T> for Players {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl BitAnd for Players {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<T: Into<Self>> Sub<T> for Players {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

/// The hash of a state. It displays in hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// The SHA-256 of some bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}", self.0)
    }
}

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::HOST { f.write_str("the host") } else { write!(f, "peer {}", self.0) }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
