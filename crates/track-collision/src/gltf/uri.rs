//! Loads a buffer from its URI: embedded, or a file within the glTF's folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::GltfError;
use super::budget::Meter;
use crate::spelling::shorten;

pub(super) fn load(
    buffer: u32,
    uri: &str,
    folder: Option<&Path>,
    file_bytes: &Meter,
) -> Result<Vec<u8>, GltfError> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return embedded(uri).ok_or(GltfError::BadDataUri { buffer });
    }
    let forbidden = || GltfError::ForbiddenUri { buffer, uri: shorten(uri) };
    let unreadable = |error: io::Error| GltfError::UnreadableBuffer {
        buffer,
        uri: shorten(uri),
        reason: error.to_string(),
    };
    let relative = relative_path(uri).ok_or_else(forbidden)?;
    let folder = folder.ok_or_else(|| GltfError::NoFolder { buffer, uri: shorten(uri) })?;
    // The parent of a bare file name is the empty path, which cannot be resolved as it is.
    let folder = Path::new(".").join(folder).canonicalize().map_err(unreadable)?;
    let path = folder.join(relative).canonicalize().map_err(unreadable)?;
    if !path.starts_with(&folder) {
        return Err(forbidden());
    }
    let length = length_of(&path).map_err(unreadable)?;
    file_bytes.spend(length)?;
    let mut bytes = Vec::with_capacity(length as usize);
    let file = File::open(path).map_err(unreadable)?;
    file.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn embedded(uri: &str) -> Option<Vec<u8>> {
    let (header, data) = uri.split_once(',')?;
    let data: Vec<u8> = percent_decode_str(data.trim_end_matches('=')).collect();
    if header.ends_with(";base64") { STANDARD_NO_PAD.decode(data).ok() } else { Some(data) }
}

/// Reads the URI the same way on every system, so a backslash always separates folders.
pub(super) fn relative_path(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    // A colon marks a scheme, a drive or an alternate data stream.
    let escapes =
        path.starts_with('/') || path.contains(':') || path.split('/').any(|part| part == "..");
    (!escapes).then(|| path.split('/').collect())
}

fn length_of(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe could block for ever.
    if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(io::Error::other("not a regular file"))
    }
}
