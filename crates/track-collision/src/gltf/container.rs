//! Finds and parses the JSON of a `.gltf` or `.glb` file, and refuses what cannot be read.

use serde::Deserialize;

use super::GltfError;
use super::error::shorten;
use super::schema::{Asset, Root};

const GLB_MAGIC: &[u8] = b"glTF";
const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const BINARY_CHUNK: &[u8] = b"BIN\0";
const GEOMETRY_EXTENSIONS: [&str; 4] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];
/// Extensions are named `VENDOR_topic_detail`. None on these topics can move a triangle.
const HARMLESS_TOPICS: [&str; 11] = [
    "animation",
    "audio",
    "image",
    "light",
    "lights",
    "material",
    "materials",
    "technique",
    "techniques",
    "texture",
    "xmp",
];

/// Also returns the binary chunk, if the file is a GLB with one.
pub(super) fn open(bytes: &[u8]) -> Result<(Root, Option<&[u8]>), GltfError> {
    let (json, binary) = if bytes.starts_with(GLB_MAGIC) { split(bytes)? } else { (bytes, None) };
    let root = parse(json)?;
    check_version(root.asset.as_ref().ok_or(GltfError::NotGltf)?)?;
    match root.extensions_required.iter().find(|name| !is_understood(name)) {
        Some(name) => Err(GltfError::UnsupportedExtension { name: shorten(name) }),
        None => Ok((root, binary)),
    }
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

fn parse(json: &[u8]) -> Result<Root, GltfError> {
    #[derive(Deserialize)]
    struct Header {
        asset: Asset,
    }

    // Some exporters write names in a legacy encoding, or pad the JSON with zeros.
    let text = String::from_utf8_lossy(json);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    if !text.trim_start().starts_with('{') {
        return Err(GltfError::NotGltf);
    }
    serde_json::from_str(text).or_else(|error| {
        if error.is_eof() {
            return Err(GltfError::Truncated { bytes: json.len() as u64 });
        }
        // Version 1 has another schema, and its version is the more useful complaint.
        if let Ok(Header { asset }) = serde_json::from_str(text) {
            check_version(&asset)?;
        }
        Err(GltfError::Json { reason: error.to_string() })
    })
}

fn check_version(asset: &Asset) -> Result<(), GltfError> {
    match asset.version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(GltfError::Version { version: shorten(&asset.version) }),
    }
}

fn is_understood(extension: &str) -> bool {
    GEOMETRY_EXTENSIONS.contains(&extension)
        || extension.split('_').nth(1).is_some_and(|topic| HARMLESS_TOPICS.contains(&topic))
}
