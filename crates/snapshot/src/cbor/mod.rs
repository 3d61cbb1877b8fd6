//! CBOR, in which envelopes and games are written. Nothing else here knows that format.

mod faithful;
mod scalar;

use physics_core::erased;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
#[cfg(feature = "rapier")]
pub(crate) use serde_cbor::Value;

pub(crate) use self::scalar::Scalar;
use crate::Error;

/// A first byte has the kind of item in its high three bits. The rest hold a count under 24, or say
/// that one follows in 1, 2, 4 or 8 bytes, or that the item runs until a [`BREAK`].
const ARRAY: u8 = 4 << 5;
const MAP: u8 = 5 << 5;
const TAG: u8 = 6 << 5;
const UNTIL_BREAK: u8 = 31;
const BREAK: u8 = 0xff;

pub(crate) fn to_cbor(part: &'static str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    serde_cbor::to_vec(value).map_err(|cause| Error::codec(part, &cause))
}

pub(crate) fn from_cbor<T: DeserializeOwned>(part: &'static str, bytes: &[u8]) -> Result<T, Error> {
    let mut parser = serde_cbor::Deserializer::from_slice(bytes);
    let value = erased::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    value.map_err(|cause| Error::codec(part, &cause))
}

/// Refuses a game that CBOR would not give back as it is.
pub(crate) fn encode_game(game: &impl Serialize) -> Result<Vec<u8>, Error> {
    faithful::check(game).map_err(|cause| Error::codec("game", &cause))?;
    to_cbor("game", game)
}

/// A game is anybody's type, and may need the liberties of serde that [`from_cbor`] leaves out.
pub(crate) fn decode_game<G: DeserializeOwned>(bytes: &[u8]) -> Result<G, Error> {
    serde_cbor::from_slice(bytes).map_err(|cause| Error::codec("game", &cause))
}

/// The top level of an item, with what it holds still encoded. A tree of values would take
/// hundreds of times the memory.
pub(crate) enum Level<'a> {
    Array(Items<'a>),
    /// Keys and values, in turn.
    Map(Items<'a>),
    Other,
}

impl<'a> Level<'a> {
    /// `item` must be exactly one valid item.
    pub(crate) fn of(item: &'a [u8]) -> Self {
        let Some((&first, rest)) = item.split_first() else { return Self::Other };
        let count_bytes = if let size @ 24..28 = first & 31 { 1 << (size - 24) } else { 0 };
        let items = Items(rest.get(count_bytes..).unwrap_or_default());
        match first & !31 {
            ARRAY => Self::Array(items),
            MAP => Self::Map(items),
            _ => Self::Other,
        }
    }
}

/// Encoded items that follow each other.
#[derive(Clone)]
pub(crate) struct Items<'a>(&'a [u8]);

impl<'a> Items<'a> {
    /// Of a map.
    pub(crate) fn pairs(mut self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        std::iter::from_fn(move || self.next().zip(self.next()))
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        self.0.first().filter(|&&first| first != BREAK)?;
        let mut parser = serde_cbor::Deserializer::from_slice(self.0);
        let IgnoredAny = erased::deserialize(&mut parser).ok()?;
        self.0.split_off(..parser.byte_offset())
    }
}

/// A map's keys and values, still encoded. Anything else has none.
pub(crate) fn fields(item: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let Level::Map(items) = Level::of(item) else { return Items(&[]).pairs() };
    items.pairs()
}

/// An array's items, still encoded. Anything else has none.
pub(crate) fn items(item: &[u8]) -> Items<'_> {
    let Level::Array(items) = Level::of(item) else { return Items(&[]) };
    items
}

/// Adds an encoded key and value to a map that only this has built, from an empty `Vec`.
pub(crate) fn add_field(map: &mut Vec<u8>, key: &[u8], value: &[u8]) {
    if map.pop().is_none() {
        map.push(MAP | UNTIL_BREAK);
    }
    [key, value, &[BREAK]].iter().for_each(|bytes| map.extend_from_slice(bytes));
}
