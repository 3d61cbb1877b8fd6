//! The parser's side, which is compiled once for each format.

use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{
    Ask, Content, Entries, Error, Found, Items, Named, Result, Seed, Source, Variant, Visit, once,
};

/// One of a parser's roles while a type uses it, and the error that it gave.
struct Lent<T, E> {
    role: T,
    error: Option<E>,
}

impl<T, E: de::Error> Lent<T, E> {
    /// If the borrower fails, gives the role's own error, or else the borrower's complaint.
    fn to(role: T, borrower: impl FnOnce(&mut Self) -> Result) -> Result<(), E> {
        let mut lent = Self { role, error: None };
        borrower(&mut lent).map_err(|complaint| lent.error.unwrap_or_else(|| E::custom(complaint)))
    }

    fn keep_error<U>(&mut self, result: Result<U, E>) -> Result<U> {
        result.map_err(|error| {
            self.error = Some(error);
            Error::of_parser()
        })
    }
}

impl<'de, D: Deserializer<'de>> Source<'de> for Lent<Option<D>, D::Error> {
    fn read(&mut self, ask: Ask, visit: Visit<'_, 'de>) -> Result {
        let parser = once(&mut self.role);
        self.keep_error(match ask {
            Ask::Any => parser.deserialize_any(visit),
            Ask::Ignored => parser.deserialize_ignored_any(visit),
            Ask::Bool => parser.deserialize_bool(visit),
            Ask::U64 => parser.deserialize_u64(visit),
            Ask::I64 => parser.deserialize_i64(visit),
            Ask::U128 => parser.deserialize_u128(visit),
            Ask::I128 => parser.deserialize_i128(visit),
            Ask::F32 => parser.deserialize_f32(visit),
            Ask::F64 => parser.deserialize_f64(visit),
            Ask::Text => parser.deserialize_str(visit),
            Ask::Bytes => parser.deserialize_bytes(visit),
            Ask::Unit => parser.deserialize_unit(visit),
            Ask::Option => parser.deserialize_option(visit),
            Ask::Newtype(name) => parser.deserialize_newtype_struct(name, visit),
            Ask::List => parser.deserialize_seq(visit),
            Ask::Map => parser.deserialize_map(visit),
            Ask::Struct(name, fields) => parser.deserialize_struct(name, fields, visit),
            Ask::Enum(name, variants) => parser.deserialize_enum(name, variants, visit),
        })
    }

    fn is_human_readable(&self) -> bool {
        self.role.as_ref().is_some_and(D::is_human_readable)
    }
}

impl<'de, A: SeqAccess<'de>> Items<'de> for Lent<A, A::Error> {
    fn item(&mut self, seed: Seed<'_, 'de>) -> Result {
        let result = self.role.next_element_seed(seed);
        self.keep_error(result.map(drop))
    }

    fn left(&self) -> Option<usize> {
        self.role.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> Named<'de> for Lent<A, A::Error> {
    fn name(&mut self, seed: Seed<'_, 'de>) -> Result {
        let result = self.role.next_key_seed(seed);
        self.keep_error(result.map(drop))
    }
}

impl<'de, A: MapAccess<'de>> Entries<'de> for Lent<A, A::Error> {
    fn value(&mut self, seed: Seed<'_, 'de>) -> Result {
        let result = self.role.next_value_seed(seed);
        self.keep_error(result)
    }

    fn left(&self) -> Option<usize> {
        self.role.size_hint()
    }
}

/// Reading a variant's name uses up one role, and gives the other.
struct Choice<'de, A: EnumAccess<'de>> {
    name: Option<A>,
    content: Option<A::Variant>,
}

impl<'de, A: EnumAccess<'de>> Named<'de> for Lent<Choice<'de, A>, A::Error> {
    fn name(&mut self, seed: Seed<'_, 'de>) -> Result {
        let result = once(&mut self.role.name).variant_seed(seed);
        self.role.content = Some(self.keep_error(result)?.1);
        Ok(())
    }
}

impl<'de, A: EnumAccess<'de>> Variant<'de> for Lent<Choice<'de, A>, A::Error> {
    fn content(&mut self, content: Content<'_, 'de>) -> Result {
        let parser = once(&mut self.role.content);
        self.keep_error(match content {
            Content::Unit => parser.unit_variant(),
            Content::Newtype(seed) => parser.newtype_variant_seed(seed),
            Content::Tuple(length, visit) => parser.tuple_variant(length, visit),
            Content::Struct(fields, visit) => parser.struct_variant(fields, visit),
        })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        Lent::to(Some(parser), |source| self.0.read(source))
    }
}

macro_rules! scalars {
    ($($method:ident($($value:ident: $type:ty)?) => $found:ident),* $(,)?) => {$(
        fn $method<E: de::Error>(self $(, $value: $type)?) -> Result<(), E> {
            self.0.receive(Found::$found $(($value))?).map_err(E::custom)
        }
    )*};
}

impl<'de> Visitor<'de> for Visit<'_, 'de> {
    type Value = ();

    scalars! {
        visit_bool(flag: bool) => Bool,
        visit_u8(number: u8) => U8,
        visit_u64(number: u64) => U64,
        visit_i64(number: i64) => I64,
        visit_u128(number: u128) => U128,
        visit_i128(number: i128) => I128,
        visit_f32(number: f32) => F32,
        visit_f64(number: f64) => F64,
        visit_str(text: &str) => Text,
        visit_borrowed_str(text: &'de str) => BorrowedText,
        visit_bytes(bytes: &[u8]) => Bytes,
        visit_borrowed_bytes(bytes: &'de [u8]) => BorrowedBytes,
        visit_unit() => Unit,
        visit_none() => None,
    }

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_some<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        Seed::of(&mut |source| self.0.receive(Found::Some(source))).deserialize(parser)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        Seed::of(&mut |source| self.0.receive(Found::Newtype(source))).deserialize(parser)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        Lent::to(items, |items| self.0.receive(Found::List(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        Lent::to(entries, |entries| self.0.receive(Found::Map(entries)))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<(), A::Error> {
        let choice = Choice { name: Some(variant), content: None };
        Lent::to(choice, |variant| self.0.receive(Found::Enum(variant)))
    }
}
