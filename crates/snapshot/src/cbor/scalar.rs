//! The items that hold no others.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Visitor};

use super::{ARRAY, MAP, TAG, from_cbor};

/// One of those, decoded.
pub(crate) enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Scalar {
    /// `None` for an item that holds others.
    pub(crate) fn of(item: &[u8]) -> Option<Self> {
        item.first().filter(|&first| !matches!(first & !31, ARRAY | MAP | TAG))?;
        from_cbor("value", item).ok()
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AnyScalar)
    }
}

struct AnyScalar;

macro_rules! accept {
    ($($method:ident($type:ty) => $kind:ident),* $(,)?) => {$(
        fn $method<E>(self, value: $type) -> Result<Scalar, E> {
            Ok(Scalar::$kind(value.into()))
        }
    )*};
}

impl Visitor<'_> for AnyScalar {
    type Value = Scalar;

    accept! {
        visit_bool(bool) => Bool,
        visit_u64(u64) => Integer,
        visit_i64(i64) => Integer,
        visit_i128(i128) => Integer,
        visit_f64(f64) => Float,
        visit_str(&str) => Text,
        visit_bytes(&[u8]) => Bytes,
    }

    fn visit_unit<E>(self) -> Result<Scalar, E> {
        Ok(Scalar::Null)
    }

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an item that holds no others")
    }
}
