//! The type's side, which is compiled once for each type. A visitor is offered only the kind that it
//! asked for, so that its code for any other is left out.

use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Expected, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::{
    Ask, Content, Entries, Error, Found, Items, Named, Names, Reader, Receiver, Result, Seed,
    Variant, Visit, once,
};

const A_NAME: &str = "a name";

/// A visitor, the way to offer it what is found, and then what it made of that.
struct Visiting<V, F, T> {
    visitor: Option<(V, F)>,
    value: Option<T>,
}

impl<'de, V, F> Receiver<'de> for Visiting<V, F, V::Value>
where
    V: Visitor<'de>,
    F: FnOnce(Found<'_, 'de>, V) -> Result<V::Value>,
{
    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.visitor.as_ref().map_or(Ok(()), |(visitor, _)| visitor.expecting(f))
    }

    fn receive(&mut self, found: Found<'_, 'de>) -> Result {
        let (visitor, offer) = once(&mut self.visitor);
        self.value = Some(offer(found, visitor)?);
        Ok(())
    }
}

/// Gives what the visitor made of what the borrower found.
fn lend<'de, V: Visitor<'de>>(
    visitor: V,
    offer: impl FnOnce(Found<'_, 'de>, V) -> Result<V::Value>,
    borrower: impl FnOnce(Visit<'_, 'de>) -> Result,
) -> Result<V::Value> {
    let mut visiting = Visiting { visitor: Some((visitor, offer)), value: None };
    borrower(Visit(&mut visiting))?;
    Ok(once(&mut visiting.value))
}

fn offer_any<'de, V: Visitor<'de>, const LISTS: bool>(
    found: Found<'_, 'de>,
    visitor: V,
) -> Result<V::Value> {
    match found {
        Found::Bool(flag) => visitor.visit_bool(flag),
        Found::U8(number) => visitor.visit_u8(number),
        Found::U64(number) => visitor.visit_u64(number),
        Found::I64(number) => visitor.visit_i64(number),
        Found::U128(number) => visitor.visit_u128(number),
        Found::I128(number) => visitor.visit_i128(number),
        Found::F32(number) => visitor.visit_f32(number),
        Found::F64(number) => visitor.visit_f64(number),
        Found::Text(text) => visitor.visit_str(text),
        Found::BorrowedText(text) => visitor.visit_borrowed_str(text),
        Found::Bytes(bytes) => visitor.visit_bytes(bytes),
        Found::BorrowedBytes(bytes) => visitor.visit_borrowed_bytes(bytes),
        Found::Unit => visitor.visit_unit(),
        Found::None => visitor.visit_none(),
        Found::Some(source) => visitor.visit_some(Reader::<LISTS>(source)),
        Found::Newtype(source) => visitor.visit_newtype_struct(Reader::<LISTS>(source)),
        Found::List(items) => visitor.visit_seq(Access::<_, LISTS>(items)),
        Found::Map(entries) => visitor.visit_map(Access::<_, LISTS>(entries)),
        Found::Enum(variant) => visitor.visit_enum(Access::<_, LISTS>(variant)),
    }
}

/// Declares functions like [`offer_any`], each of which refuses all but some kinds.
macro_rules! offers {
    ($(fn $name:ident($visitor:ident) { $($kind:pat $(if $is_allowed:expr)? => $visit:expr),* $(,)? })*) => {$(
        fn $name<'de, V: Visitor<'de>, const LISTS: bool>(found: Found<'_, 'de>, $visitor: V) -> Result<V::Value> {
            match found {
                $($kind $(if $is_allowed)? => $visit,)*
                other => Err(refusal(other, &$visitor)),
            }
        }
    )*};
}

offers! {
    fn offer_option(visitor) {
        Found::None => visitor.visit_none(),
        Found::Some(source) => visitor.visit_some(Reader::<LISTS>(source)),
    }
    fn offer_newtype(visitor) {
        Found::Newtype(source) => visitor.visit_newtype_struct(Reader::<LISTS>(source)),
        // It is how `serde_json` gives a raw value.
        Found::Map(entries) => visitor.visit_map(Access::<_, LISTS>(entries)),
    }
    fn offer_list(visitor) { Found::List(items) => visitor.visit_seq(Access::<_, LISTS>(items)) }
    fn offer_map(visitor) { Found::Map(entries) => visitor.visit_map(Access::<_, LISTS>(entries)) }
    fn offer_struct(visitor) {
        Found::Map(entries) => visitor.visit_map(Fields::<LISTS>(entries)),
        Found::List(items) if LISTS => visitor.visit_seq(Access::<_, LISTS>(items)),
    }
    fn offer_enum(visitor) { Found::Enum(variant) => visitor.visit_enum(Access::<_, LISTS>(variant)) }
}

/// Serde's own complaint of a wrong kind, from a visitor that takes none.
fn refusal(found: Found, expected: &dyn Expected) -> Error {
    struct Nothing<'a>(&'a dyn Expected);

    impl Visitor<'_> for Nothing<'_> {
        type Value = std::convert::Infallible;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            self.0.fmt(f)
        }
    }

    let Err(error) = offer_any::<_, false>(found, Nothing(expected));
    error
}

macro_rules! asks {
    ($($method:ident($($argument:tt: $type:ty),*) => $ask:expr, $offer:ident;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value> {
            lend(visitor, $offer::<V, LISTS>, |visit| self.0.read($ask, visit))
        }
    )*};
}

impl<'de, const LISTS: bool> Deserializer<'de> for Reader<'_, 'de, LISTS> {
    type Error = Error;

    asks! {
        deserialize_any() => Ask::Any, offer_any;
        deserialize_ignored_any() => Ask::Ignored, offer_any;
        deserialize_bool() => Ask::Bool, offer_any;
        deserialize_u8() => Ask::U64, offer_any;
        deserialize_u16() => Ask::U64, offer_any;
        deserialize_u32() => Ask::U64, offer_any;
        deserialize_u64() => Ask::U64, offer_any;
        deserialize_u128() => Ask::U128, offer_any;
        deserialize_i8() => Ask::I64, offer_any;
        deserialize_i16() => Ask::I64, offer_any;
        deserialize_i32() => Ask::I64, offer_any;
        deserialize_i64() => Ask::I64, offer_any;
        deserialize_i128() => Ask::I128, offer_any;
        deserialize_f32() => Ask::F32, offer_any;
        deserialize_f64() => Ask::F64, offer_any;
        deserialize_char() => Ask::Text, offer_any;
        deserialize_str() => Ask::Text, offer_any;
        deserialize_string() => Ask::Text, offer_any;
        deserialize_identifier() => Ask::Text, offer_any;
        deserialize_bytes() => Ask::Bytes, offer_any;
        deserialize_byte_buf() => Ask::Bytes, offer_any;
        deserialize_unit() => Ask::Unit, offer_any;
        deserialize_unit_struct(_: &'static str) => Ask::Unit, offer_any;
        deserialize_option() => Ask::Option, offer_option;
        deserialize_newtype_struct(name: &'static str) => Ask::Newtype(name), offer_newtype;
        deserialize_seq() => Ask::List, offer_list;
        deserialize_tuple(_: usize) => Ask::List, offer_list;
        deserialize_tuple_struct(_: &'static str, _: usize) => Ask::List, offer_list;
        deserialize_map() => Ask::Map, offer_map;
        deserialize_struct(name: &'static str, fields: Names)
            => Ask::Struct(name, fields), offer_struct;
        deserialize_enum(name: &'static str, variants: Names)
            => Ask::Enum(name, variants), offer_enum;
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

/// A seed for the name of a field or a variant, and then what it made of that.
struct Naming<S, T> {
    seed: Option<S>,
    value: Option<T>,
}

impl<'de, S: DeserializeSeed<'de>> Receiver<'de> for Naming<S, S::Value> {
    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(A_NAME)
    }

    fn receive(&mut self, found: Found<'_, 'de>) -> Result {
        let name = StrDeserializer::<Error>::new(name_in(found)?);
        self.value = Some(once(&mut self.seed).deserialize(name)?);
        Ok(())
    }
}

fn name_in<'a, 'de: 'a>(found: Found<'a, 'de>) -> Result<&'a str> {
    match found {
        Found::Text(name) | Found::BorrowedText(name) => Ok(name),
        other => Err(refusal(other, &A_NAME)),
    }
}

/// Gives what the seed made of the next name, if there is one.
fn next_name<'de, S: DeserializeSeed<'de>>(
    named: &mut dyn Named<'de>,
    seed: S,
) -> Result<Option<S::Value>> {
    let mut naming = Naming { seed: Some(seed), value: None };
    ask_name(named, &mut naming)?;
    Ok(naming.value)
}

/// The part of [`next_name`] that all types share.
fn ask_name<'de>(named: &mut dyn Named<'de>, naming: &mut dyn Receiver<'de>) -> Result {
    named.name(Seed::of(&mut |source| source.read(Ask::Text, Visit(naming))))
}

/// A list, a map or a variant, whose contents a [`Reader`] reads.
struct Access<'a, T: ?Sized, const LISTS: bool>(&'a mut T);

impl<'de, const LISTS: bool> SeqAccess<'de> for Access<'_, dyn Items<'de> + '_, LISTS> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        Seed::lend(|source| seed.deserialize(Reader::<LISTS>(source)), |seed| self.0.item(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.left()
    }
}

impl<'de, const LISTS: bool> MapAccess<'de> for Access<'_, dyn Entries<'de> + '_, LISTS> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        Seed::lend(|source| seed.deserialize(Reader::<LISTS>(source)), |seed| self.0.name(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let mut value = Seed::lend(
            |source| seed.deserialize(Reader::<LISTS>(source)),
            |seed| self.0.value(seed),
        )?;
        Ok(once(&mut value))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.left()
    }
}

/// Entries whose keys are names.
struct Fields<'a, 'de, const LISTS: bool>(&'a mut dyn Entries<'de>);

impl<'de, const LISTS: bool> MapAccess<'de> for Fields<'_, 'de, LISTS> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        next_name(self.0, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        Access::<_, LISTS>(&mut *self.0).next_value_seed(seed)
    }
}

impl<'de, const LISTS: bool> EnumAccess<'de> for Access<'_, dyn Variant<'de> + '_, LISTS> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let mut name = next_name(self.0, seed)?;
        Ok((once(&mut name), self))
    }
}

impl<'de, const LISTS: bool> VariantAccess<'de> for Access<'_, dyn Variant<'de> + '_, LISTS> {
    type Error = Error;

    fn unit_variant(self) -> Result {
        self.0.content(Content::Unit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        let mut value = Seed::lend(
            |source| seed.deserialize(Reader::<LISTS>(source)),
            |seed| self.0.content(Content::Newtype(seed)),
        )?;
        Ok(once(&mut value))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        lend(visitor, offer_list::<V, LISTS>, |visit| self.0.content(Content::Tuple(length, visit)))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value> {
        lend(visitor, offer_struct::<V, LISTS>, |visit| {
            self.0.content(Content::Struct(fields, visit))
        })
    }
}
