//! The error that types see in place of their parser's.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

/// Why a [`Reader`](super::Reader) failed. It becomes the parser's own error on its way out.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Cause>);

#[derive(Debug, thiserror::Error)]
enum Cause {
    /// The parser's error is kept beside the parser, with its kind and its place.
    #[error("the parser failed")]
    Parser,
    #[error("{0}")]
    Type(String),
}

impl Error {
    pub(super) fn of_parser() -> Self {
        Self(Box::new(Cause::Parser))
    }

    fn of_type(complaint: fmt::Arguments) -> Self {
        Self(Box::new(Cause::Type(fmt::format(complaint))))
    }
}

impl de::Error for Error {
    fn custom<T: Display>(complaint: T) -> Self {
        Self::of_type(format_args!("{complaint}"))
    }

    /// JSON and CBOR both call a unit `null`.
    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = if found == Unexpected::Unit { Unexpected::Other("null") } else { found };
        Self::of_type(format_args!("invalid type: {found}, expected {expected}"))
    }
}
