//! The bytes that a digest takes of plain data. `docs/formats.md` gives them.
//!
//! They come straight from each value, so no feature of a JSON crate can change them.

use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Impossible};

/// None for a null.
type Bytes = Option<Vec<u8>>;

/// A tag, and a number or a length.
const HEAD_BYTES: usize = 9;

pub(super) fn bytes(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    encode(value).unwrap_or_else(|| head(b'b', 0))
}

fn encode(value: &(impl Serialize + ?Sized)) -> Bytes {
    value.serialize(Encoder).expect("a stored format holds only plain data")
}

fn head(tag: u8, number: u64) -> Vec<u8> {
    [&[tag][..], &number.to_le_bytes()].concat()
}

struct Encoder;

macro_rules! numbers {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, number: $type) -> Result<Bytes, Error> {
            Ok(Some(head(b'n', (number as f64).to_bits())))
        }
    )*};
}

impl ser::Serializer for Encoder {
    type Ok = Bytes;
    type Error = Error;
    type SerializeSeq = List;
    type SerializeTuple = List;
    type SerializeTupleStruct = Impossible<Bytes, Error>;
    type SerializeTupleVariant = Impossible<Bytes, Error>;
    type SerializeMap = Impossible<Bytes, Error>;
    type SerializeStruct = Object;
    type SerializeStructVariant = Variant;

    numbers! {
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_f32(f32), serialize_f64(f64)
    }

    fn serialize_bool(self, flag: bool) -> Result<Bytes, Error> {
        Ok(Some(head(b'b', flag.into())))
    }

    fn serialize_str(self, text: &str) -> Result<Bytes, Error> {
        Ok(Some([&head(b's', text.len() as u64), text.as_bytes()].concat()))
    }

    fn serialize_none(self) -> Result<Bytes, Error> {
        Ok(None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Bytes, Error> {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<Bytes, Error> {
        self.serialize_str(name)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result<Bytes, Error> {
        Ok(Object(vec![(name, bytes(value))]).close())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<List, Error> {
        Ok(List { count: 0, bytes: vec![0; HEAD_BYTES] })
    }

    fn serialize_tuple(self, _: usize) -> Result<List, Error> {
        self.serialize_seq(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Object, Error> {
        Ok(Object(Vec::new()))
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Variant, Error> {
        Ok(Variant { name, content: Object(Vec::new()) })
    }

    // No stored format has any of the rest.

    fn serialize_char(self, _: char) -> Result<Bytes, Error> {
        undefined()
    }

    fn serialize_bytes(self, _: &[u8]) -> Result<Bytes, Error> {
        undefined()
    }

    fn serialize_unit(self) -> Result<Bytes, Error> {
        undefined()
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Bytes, Error> {
        undefined()
    }

    fn serialize_newtype_struct<T: ?Sized>(self, _: &str, _: &T) -> Result<Bytes, Error> {
        undefined()
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Impossible<Bytes, Error>, Error> {
        undefined()
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: usize,
    ) -> Result<Impossible<Bytes, Error>, Error> {
        undefined()
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Impossible<Bytes, Error>, Error> {
        undefined()
    }
}

fn undefined<T>() -> Result<T, Error> {
    Err(ser::Error::custom("this kind of value has no digest"))
}

struct List {
    count: u64,
    /// Room for the head, and then the items.
    bytes: Vec<u8>,
}

impl ser::SerializeSeq for List {
    type Ok = Bytes;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.bytes.extend(bytes(item));
        self.count += 1;
        Ok(())
    }

    fn end(mut self) -> Result<Bytes, Error> {
        self.bytes[..HEAD_BYTES].copy_from_slice(&head(b'a', self.count));
        Ok(Some(self.bytes))
    }
}

impl ser::SerializeTuple for List {
    type Ok = Bytes;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        ser::SerializeSeq::serialize_element(self, item)
    }

    fn end(self) -> Result<Bytes, Error> {
        ser::SerializeSeq::end(self)
    }
}

/// The fields that are not null.
struct Object(Vec<(&'static str, Vec<u8>)>);

impl Object {
    fn close(mut self) -> Bytes {
        self.0.sort_by_key(|&(name, _)| name);
        let mut all = head(b'o', self.0.len() as u64);
        for (name, value) in self.0 {
            all.extend(bytes(name));
            all.extend(value);
        }
        Some(all)
    }
}

impl ser::SerializeStruct for Object {
    type Ok = Bytes;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        self.0.extend(encode(value).map(|value| (name, value)));
        Ok(())
    }

    fn end(self) -> Result<Bytes, Error> {
        Ok(self.close())
    }
}

/// An object with one field, which is named for the variant.
struct Variant {
    name: &'static str,
    content: Object,
}

impl ser::SerializeStructVariant for Variant {
    type Ok = Bytes;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        ser::SerializeStruct::serialize_field(&mut self.content, name, value)
    }

    fn end(self) -> Result<Bytes, Error> {
        let content = self.content.close();
        Ok(Object(Vec::from_iter(content.map(|content| (self.name, content)))).close())
    }
}
