//! Reads a car's JSON, and gives it a digest.

use serde::Deserialize;
use serde_json::Value;
use track_collision::Digest;

use super::design::{Design, PartDef};
use super::error::{CarFault, count};
use super::{CAR_VERSION, CarError};

const MAGIC: &str = "backtrack-car";
/// The largest legal car takes about half of this.
pub(super) const MAX_FILE_BYTES: usize = 4 << 20;

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Design, CarError> {
    count("bytes in the file", bytes.len(), 0, MAX_FILE_BYTES)?;
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let syntax = |cause: serde_json::Error| CarFault::Syntax(cause.to_string());
    let Header { format, version } = serde_json::from_str(&text).map_err(syntax)?;
    if format != MAGIC {
        return Err(CarFault::Syntax(format!("its format is {format:?}, and not {MAGIC:?}")).into());
    } else if version != CAR_VERSION {
        return Err(CarFault::Version { found: version, expected: CAR_VERSION }.into());
    }
    serde_json::from_str(&text)
        .map_err(|cause| CarError { part: unreadable_part(&text), fault: syntax(cause) })
}

/// The name of the first part that cannot be read by itself.
fn unreadable_part(text: &str) -> Option<String> {
    let car: Value = serde_json::from_str(text).ok()?;
    let part = car["parts"].as_array()?.iter().find(|&part| PartDef::deserialize(part).is_err())?;
    part["name"].as_str().map(String::from)
}

/// Of the values, so that neither the file's layout nor the way that it writes a number counts.
pub(super) fn digest(design: &Design) -> Digest {
    Digest::of_json(&serde_json::to_value(design).expect("a design is plain data"))
}
