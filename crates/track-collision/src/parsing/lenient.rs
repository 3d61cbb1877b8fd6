//! Stands between a parser and the types that it fills, at every level of nesting.

use std::cell::Cell;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{SPARE_BYTES, Spelling};
use crate::spelling;

/// What an allocator adds to a small block.
const BLOCK_BYTES: usize = 32;
/// A `Vec` and a `BTreeMap` make room for this many items when they get their first.
const FIRST_OF_LIST: usize = 4;
const FIRST_OF_MAP: usize = 12;

type Names = &'static [&'static str];

pub(super) struct Rules {
    pub(super) spelling: Spelling,
    /// For the items of lists and maps.
    pub(super) bytes_left: Cell<usize>,
}

impl Rules {
    fn spend<E: Error>(&self, bytes: usize) -> Result<(), E> {
        let left = self.bytes_left.get().checked_sub(bytes).ok_or_else(|| {
            let limit = SPARE_BYTES >> 20;
            E::custom(format!(
                "its lists need over {limit} MiB more memory than it takes itself, which is the limit"
            ))
        });
        left.map(|left| self.bytes_left.set(left))
    }
}

/// Wraps each of serde's roles, and wraps in turn whatever that role hands on.
pub(super) struct Lenient<'r, T> {
    inner: T,
    rules: &'r Rules,
    /// Those of the struct or the enum that is being read.
    names: Names,
    /// How many items' room the next item takes. In a struct or an array it takes none.
    room: usize,
}

impl<'r, T> Lenient<'r, T> {
    pub(super) fn new(inner: T, rules: &'r Rules) -> Self {
        Self { inner, rules, names: &[], room: 0 }
    }

    fn named(inner: T, rules: &'r Rules, names: Names) -> Self {
        let names = if rules.spelling == Spelling::Loose { names } else { &[] };
        Self { names, ..Self::new(inner, rules) }
    }

    fn pay_for<Item, E: Error>(&mut self) -> Result<(), E> {
        let block_bytes = if std::mem::needs_drop::<Item>() { BLOCK_BYTES } else { 0 };
        let bytes = self.room * (size_of::<Item>() + block_bytes);
        self.room = self.room.min(1);
        self.rules.spend(bytes)
    }
}

macro_rules! methods {
    ($($method:ident($($argument:ident: $type:ty),*)),* => |$this:ident, $visitor:ident| $wrap:expr) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            $visitor: V,
        ) -> Result<V::Value, Self::Error> {
            let $this = self;
            $this.inner.$method($($argument,)* $wrap)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Lenient<'_, D> {
    type Error = D::Error;

    methods! {
        deserialize_any(), deserialize_ignored_any(), deserialize_identifier(), deserialize_bool(),
        deserialize_f32(), deserialize_f64(), deserialize_char(), deserialize_str(),
        deserialize_string(), deserialize_bytes(), deserialize_byte_buf(), deserialize_unit(),
        deserialize_unit_struct(name: &'static str), deserialize_newtype_struct(name: &'static str)
        => |this, visitor| visitor
    }
    methods! {
        deserialize_u8(), deserialize_u16(), deserialize_u32(), deserialize_u64(),
        deserialize_i8(), deserialize_i16(), deserialize_i32(), deserialize_i64()
        => |this, visitor| Integer(visitor)
    }
    methods! {
        deserialize_option(), deserialize_tuple(length: usize),
        deserialize_tuple_struct(name: &'static str, length: usize)
        => |this, visitor| Lenient::new(visitor, this.rules)
    }
    methods! {
        deserialize_seq()
        => |this, visitor| Lenient { room: FIRST_OF_LIST, ..Lenient::new(visitor, this.rules) }
    }
    methods! {
        deserialize_map()
        => |this, visitor| Lenient { room: FIRST_OF_MAP, ..Lenient::new(visitor, this.rules) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_struct(name, fields, Lenient::named(visitor, self.rules, fields))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_enum(name, variants, Lenient::named(visitor, self.rules, variants))
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Lenient<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, source: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Lenient::new(source, self.rules))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let Self { inner, rules, names, room } = self;
        inner.visit_seq(Lenient { inner: items, rules, names, room })
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let Self { inner, rules, names, room } = self;
        inner.visit_map(Lenient { inner: entries, rules, names, room })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        let Self { inner, rules, names, room } = self;
        inner.visit_enum(Lenient { inner: variant, rules, names, room })
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Lenient<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Lenient::new(source, self.rules))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let item = self.inner.next_element_seed(Lenient::new(seed, self.rules))?;
        item.map(|item| self.pay_for::<S::Value, _>().map(|()| item)).transpose()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(Name(seed, self.names))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.pay_for::<(String, S::Value), _>()?;
        self.inner.next_value_seed(Lenient::new(seed, self.rules))
    }
}

impl<'de, 'r, A: EnumAccess<'de>> EnumAccess<'de> for Lenient<'r, A> {
    type Error = A::Error;
    type Variant = Lenient<'r, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, content) = self.inner.variant_seed(Name(seed, self.names))?;
        Ok((name, Lenient::new(content, self.rules)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    methods! { tuple_variant(length: usize) => |this, visitor| Lenient::new(visitor, this.rules) }

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(Lenient::new(seed, self.rules))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, Lenient::named(visitor, self.rules, fields))
    }
}

/// Hands on a name as one of these, if it is another spelling of one.
struct Name<S>(S, Names);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Name<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<S::Value, D::Error> {
        source.deserialize_str(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Name<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: Error>(self, given: &str) -> Result<S::Value, E> {
        self.0.deserialize(StrDeserializer::new(spelling::find(given, self.1).unwrap_or(given)))
    }
}

/// Hands on a real with no fraction as an integer.
struct Integer<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Integer<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<V::Value, E> {
        self.0.visit_u64(number)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<V::Value, E> {
        self.0.visit_i64(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<V::Value, E> {
        match number as i64 {
            whole if whole as f64 == number => self.0.visit_i64(whole),
            _ => Err(E::invalid_value(serde::de::Unexpected::Float(number), &self)),
        }
    }
}
