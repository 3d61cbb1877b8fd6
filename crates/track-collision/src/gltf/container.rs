//! Finds and parses the JSON of a `.gltf` or `.glb` file, and refuses what cannot be read.

use serde::Deserialize;

use super::GltfError;
use super::schema::{Asset, Root};
use crate::parsing::{self, Spelling};
use crate::spelling::shorten;

const GLB_MAGIC: &[u8] = b"glTF";
const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const BINARY_CHUNK: &[u8] = b"BIN\0";

/// The JSON, and the binary chunk if the file is a GLB with one.
pub(super) fn open(bytes: &[u8]) -> Result<(String, Option<&[u8]>), GltfError> {
    let (json, binary) = if bytes.starts_with(GLB_MAGIC) { split(bytes)? } else { (bytes, None) };
    Ok((parsing::text(json), binary))
}

fn split(glb: &[u8]) -> Result<(&[u8], Option<&[u8]>), GltfError> {
    let truncated = || GltfError::Truncated { bytes: glb.len() as u64 };
    let version = word(glb, 4).ok_or_else(truncated)?;
    if version != 2 {
        return Err(GltfError::Version { version: version.to_string() });
    }
    let chunks = word(glb, 8).and_then(|length| glb.get(GLB_HEADER_BYTES..length));
    let (json, rest) = chunks.and_then(chunk).ok_or_else(truncated)?;
    if rest.get(4..CHUNK_HEADER_BYTES) != Some(BINARY_CHUNK) {
        return Ok((json, None));
    }
    Ok((json, Some(chunk(rest).ok_or_else(truncated)?.0)))
}

/// The first chunk's content, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    bytes.get(CHUNK_HEADER_BYTES..)?.split_at_checked(word(bytes, 0)?)
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

pub(super) fn parse(text: &str) -> Result<Root, GltfError> {
    #[derive(Deserialize)]
    struct Start {
        asset: Asset,
    }

    if !text.trim_start().starts_with('{') {
        return Err(GltfError::NotGltf);
    }
    let root: Root = parsing::json(text, Spelling::Exact).or_else(|error| {
        if error.is_eof() {
            return Err(GltfError::Truncated { bytes: text.len() as u64 });
        }
        // Version 1 has another schema, and its version is the more useful complaint.
        if let Ok(Start { asset }) = parsing::json(text, Spelling::Exact) {
            check_version(&asset)?;
        }
        Err(GltfError::Json { reason: parsing::describe(&error) })
    })?;
    check_version(root.asset.as_ref().ok_or(GltfError::NotGltf)?).map(|()| root)
}

/// A later 2.x can be read as 2.0, unless it says otherwise.
fn check_version(Asset { version, min_version, .. }: &Asset) -> Result<(), GltfError> {
    match min_version {
        _ if version.split('.').next() != Some("2") => {
            Err(GltfError::Version { version: shorten(version) })
        }
        Some(least) if !least.parse().is_ok_and(|least: f64| least <= 2.0) => {
            Err(GltfError::MinVersion { version: shorten(least) })
        }
        _ => Ok(()),
    }
}
