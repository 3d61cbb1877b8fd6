//! Joins a serde parser to the type that it fills, so that neither is compiled for the other.
//!
//! Serde makes a copy of a parser for each type that it reads, which for CBOR is 10 kB of code.
//! Here a type sees only a [`Reader`], and a parser only one visitor and one seed. Between them
//! pass an `Ask` and what was `Found`.
//!
//! It suits formats that describe themselves. The names of fields and variants must be texts, which is
//! how JSON and CBOR write them. With the general `erased-serde` in its place, the npm package is a sixth
//! larger, and errors lose their kind.
//!
//! Shared with the crates that read something. It is no part of the API.

mod error;
mod parser;
mod reader;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer};

pub use self::error::Error;

type Result<T = (), E = Error> = std::result::Result<T, E>;
type Names = &'static [&'static str];

/// Gives what `T::deserialize(parser)` would, errors included, but reads a struct only from a map.
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    parser: D,
) -> Result<T, D::Error> {
    read_with(parser, |reader: Reader<false>| T::deserialize(reader))
}

/// Lends a reader, for a caller that puts something between it and the type.
pub fn read_with<'de, T, D: Deserializer<'de>, const LISTS: bool>(
    parser: D,
    read: impl FnOnce(Reader<'_, 'de, LISTS>) -> Result<T>,
) -> Result<T, D::Error> {
    let value = Seed::lend(|source| read(Reader(source)), |seed| seed.deserialize(parser))?;
    Ok(value.expect("a seed that succeeds has read its value"))
}

/// A `Deserializer` of one value, from any parser. With `LISTS`, a struct may also be a list of its fields,
/// as serde allows. That takes more code for each struct.
pub struct Reader<'a, 'de, const LISTS: bool>(&'a mut dyn Source<'de>);

/// What a type expects next. Kinds that a self-describing format reads alike are one.
enum Ask {
    Any,
    Ignored,
    Bool,
    U64,
    I64,
    U128,
    I128,
    /// Apart from `F64`, as digits that are rounded twice may give other bits.
    F32,
    F64,
    Text,
    Bytes,
    Unit,
    Option,
    Newtype(&'static str),
    List,
    Map,
    Struct(&'static str, Names),
    Enum(&'static str, Names),
}

/// What a parser came upon. What lasts for `'de` is borrowed from its input.
enum Found<'a, 'de> {
    Bool(bool),
    U8(u8),
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    BorrowedText(&'de str),
    Bytes(&'a [u8]),
    BorrowedBytes(&'de [u8]),
    Unit,
    None,
    Some(&'a mut dyn Source<'de>),
    Newtype(&'a mut dyn Source<'de>),
    List(&'a mut dyn Items<'de>),
    Map(&'a mut dyn Entries<'de>),
    Enum(&'a mut dyn Variant<'de>),
}

/// Any `Deserializer`. It is read once.
trait Source<'de> {
    fn read(&mut self, ask: Ask, visit: Visit<'_, 'de>) -> Result;
    fn is_human_readable(&self) -> bool;
}

/// Any `SeqAccess`. At the end, the seed goes unused.
trait Items<'de> {
    fn item(&mut self, seed: Seed<'_, 'de>) -> Result;
    fn left(&self) -> Option<usize>;
}

/// What has a key or a name, which is read before its content.
trait Named<'de> {
    fn name(&mut self, seed: Seed<'_, 'de>) -> Result;
}

/// Any `MapAccess`. At the end, the key's seed goes unused.
trait Entries<'de>: Named<'de> {
    fn value(&mut self, seed: Seed<'_, 'de>) -> Result;
    fn left(&self) -> Option<usize>;
}

/// Any `EnumAccess`.
trait Variant<'de>: Named<'de> {
    fn content(&mut self, content: Content<'_, 'de>) -> Result;
}

/// What a type expects in a variant.
enum Content<'a, 'de> {
    Unit,
    Newtype(Seed<'a, 'de>),
    Tuple(usize, Visit<'a, 'de>),
    Struct(Names, Visit<'a, 'de>),
}

/// Any `DeserializeSeed`. Its value stays with whoever lent it.
struct Seed<'a, 'de>(&'a mut dyn Read<'de>);

/// Stands for `FnMut`, whose trait objects hold each closure twice: once for `FnOnce`.
trait Read<'de> {
    fn read(&mut self, source: &mut dyn Source<'de>) -> Result;
}

impl<'de, F: FnMut(&mut dyn Source<'de>) -> Result> Read<'de> for F {
    fn read(&mut self, source: &mut dyn Source<'de>) -> Result {
        self(source)
    }
}

impl<'a, 'de> Seed<'a, 'de> {
    fn of(read: &'a mut impl FnMut(&mut dyn Source<'de>) -> Result) -> Self {
        Self(read)
    }

    /// Gives what `read` made, if the borrower used it.
    fn lend<T, E>(
        read: impl FnOnce(&mut dyn Source<'de>) -> Result<T>,
        borrower: impl FnOnce(Seed<'_, 'de>) -> Result<(), E>,
    ) -> Result<Option<T>, E> {
        let (mut read, mut value) = (Some(read), None);
        borrower(Seed::of(&mut |source| {
            value = Some(once(&mut read)(source)?);
            Ok(())
        }))?;
        Ok(value)
    }
}

/// Any `Visitor`. Its value stays with whoever lent it.
struct Visit<'a, 'de>(&'a mut dyn Receiver<'de>);

trait Receiver<'de> {
    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result;
    fn receive(&mut self, found: Found<'_, 'de>) -> Result;
}

/// Serde's roles are used up by a call, which a trait object cannot say.
fn once<T>(role: &mut Option<T>) -> T {
    role.take().expect("serde uses each role once")
}
