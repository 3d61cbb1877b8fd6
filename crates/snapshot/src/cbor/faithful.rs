//! Finds what CBOR writes without complaint, but does not read back. It is a serializer that writes
//! nothing.

use serde::ser::{self, Error as _, Serialize};
use serde_cbor::Error;

/// `serde_cbor` reads no deeper than this.
const MAX_DEPTH: usize = 127;

pub(super) fn check(value: &impl Serialize) -> Result<(), Error> {
    value.serialize(Place { depth: 0, is_in_some: false })
}

/// Where a value is.
#[derive(Clone, Copy)]
struct Place {
    /// How many arrays and maps are around it.
    depth: usize,
    /// CBOR writes `Some(x)` as `x`, so a null here would be read as `None`.
    is_in_some: bool,
}

impl Place {
    fn null(self) -> Result<(), Error> {
        if self.is_in_some {
            return Err(Error::custom(
                "a `Some` of `()` or of `None` would come back as `None`: use a `bool` or an enum",
            ));
        }
        Ok(())
    }

    fn deeper(self, levels: usize) -> Result<Self, Error> {
        let depth = self.depth + levels;
        if depth > MAX_DEPTH {
            return Err(Error::custom(format!("it is nested more than {MAX_DEPTH} deep")));
        }
        Ok(Self { depth, is_in_some: false })
    }
}

/// Implements methods that pay no heed to their arguments.
macro_rules! whatever_the_arguments {
    ($place:ident: $($($method:ident($($argument:ty),*)),+ -> $output:ty = $result:expr;)*) => {$($(
        fn $method(self, $(_: $argument),*) -> Result<$output, Error> {
            let $place = self;
            $result
        }
    )+)*};
}

impl ser::Serializer for Place {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    // Writing refuses an integer that needs more than 64 bits.
    whatever_the_arguments! {
        _place:
        serialize_bool(bool), serialize_char(char), serialize_str(&str), serialize_bytes(&[u8]),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_f32(f32), serialize_f64(f64),
        serialize_unit_variant(&'static str, u32, &'static str) -> () = Ok(());
    }

    // A variant with content is a map around that content.
    whatever_the_arguments! {
        place:
        serialize_none(), serialize_unit(), serialize_unit_struct(&'static str) -> () = place.null();
        serialize_seq(Option<usize>), serialize_tuple(usize), serialize_map(Option<usize>),
        serialize_tuple_struct(&'static str, usize),
        serialize_struct(&'static str, usize) -> Self = place.deeper(1);
        serialize_tuple_variant(&'static str, u32, &'static str, usize),
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self = place.deeper(2);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(Self { is_in_some: true, ..self })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.deeper(1)?)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! checks_each_item {
    ($($container:ident { $($method:ident($($name:ty)?)),+ })*) => {$(
        impl ser::$container for Place {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? item: &T) -> Result<(), Error> {
                item.serialize(*self)
            })+

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

checks_each_item! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}
