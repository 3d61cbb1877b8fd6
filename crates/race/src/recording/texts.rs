//! Refuses a huge text before any field is read. A parser quotes a misplaced one in its complaint,
//! at up to six times its size.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A recording's longest is the name of its match.
pub(super) const MAX_TEXT_BYTES: usize = 16 << 20;

/// Any value of a recording's kinds in which no text is too long.
pub(super) struct ShortTexts;

impl<'a> Deserialize<'a> for ShortTexts {
    fn deserialize<D: Deserializer<'a>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'a> Visitor<'a> for ShortTexts {
    type Value = Self;

    accept! { visit_unit(), visit_bool(bool), visit_u64(u64), visit_i64(i64), visit_f64(f64), visit_bytes(&[u8]) }

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("plain data")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        let too_long = || E::custom(format!("a text is over the limit of {MAX_TEXT_BYTES} bytes"));
        (text.len() <= MAX_TEXT_BYTES).then_some(self).ok_or_else(too_long)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self, A::Error> {
        while entries.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}
