//! Reads files as people and their tools write them, in bounded memory.
//!
//! Shared with `race`. It is no part of the API, which would tie that to `serde_json`.

mod lenient;

use std::cell::Cell;

use encoding::DecoderTrap;
use physics_core::erased;
use serde::{Deserialize, Deserializer};

use self::lenient::{Lenient, Rules};

/// What is parsed may take this much more memory than its source does.
const SPARE_BYTES: usize = 128 << 20;
/// Of backslashes and of bytes that are not ASCII. A parser quotes a misplaced text in its complaint,
/// with up to six bytes for each such byte.
const MAX_ESCAPED_BYTES: usize = 16 << 20;
/// Enough for the list of the fields that a parser expected.
const COMPLAINT_END_BYTES: usize = 250;

/// How the names of fields and variants are matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Byte for byte, for a format that others define.
    Exact,
    /// By their letters and digits, in either case.
    Loose,
}

/// A file's text: UTF-8, unless a byte order mark says UTF-16. What is malformed becomes U+FFFD.
pub fn text(bytes: &[u8]) -> String {
    let (text, _) = encoding::decode(bytes, DecoderTrap::Replace, encoding::all::UTF_8);
    text.expect("what is malformed is replaced")
}

/// Parses a whole text of JSON. An integer may be written as `1.0` or `1e0`.
pub fn json<'a, T: Deserialize<'a>>(text: &'a str, spelling: Spelling) -> serde_json::Result<T> {
    if text.bytes().filter(|&byte| byte > b'~' || byte == b'\\').count() > MAX_ESCAPED_BYTES {
        let limit = MAX_ESCAPED_BYTES >> 20;
        return Err(serde::de::Error::custom(format!(
            "over {limit} MiB of it is escaped or not ASCII, which is the limit"
        )));
    }
    let mut source = serde_json::Deserializer::from_str(text);
    let value = read(&mut source, text.len(), spelling)?;
    source.end().map(|()| value)
}

/// The same from any source, such as CBOR, that is about `bytes` long.
pub(crate) fn read<'a, T: Deserialize<'a>, D: Deserializer<'a>>(
    source: D,
    bytes: usize,
    spelling: Spelling,
) -> Result<T, D::Error> {
    read_by_rules::<T, D, true>(source, bytes, spelling)
}

/// The same for what only we write, in which each struct is a map with its fields spelt exactly.
pub fn read_ours<'a, T: Deserialize<'a>, D: Deserializer<'a>>(
    source: D,
    bytes: usize,
) -> Result<T, D::Error> {
    read_by_rules::<T, D, false>(source, bytes, Spelling::Exact)
}

fn read_by_rules<'a, T: Deserialize<'a>, D: Deserializer<'a>, const LISTS: bool>(
    source: D,
    bytes: usize,
    spelling: Spelling,
) -> Result<T, D::Error> {
    let rules = Rules { spelling, bytes_left: Cell::new(bytes.saturating_add(SPARE_BYTES)) };
    erased::read_with(source, |reader: erased::Reader<LISTS>| {
        T::deserialize(Lenient::new(reader, &rules))
    })
}

/// A parser's complaint. It may quote the file, so the middle of a long one is left out.
pub fn describe(error: &impl ToString) -> String {
    let text = error.to_string();
    if text.len() <= 2 * COMPLAINT_END_BYTES {
        return text;
    }
    let [from, to] = [COMPLAINT_END_BYTES, text.len() - COMPLAINT_END_BYTES];
    format!("{}…{}", &text[..text.floor_char_boundary(from)], &text[text.ceil_char_boundary(to)..])
}
