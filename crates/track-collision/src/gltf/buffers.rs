//! Gives the bytes of buffer views, loading and decompressing each on first use.

use std::cell::OnceCell;
use std::path::Path;

use super::budget::Allowance;
use super::schema::{Meshopt, Root, View, get};
use super::{GltfError, uri};

pub(super) struct Buffers<'a> {
    root: &'a Root,
    binary_chunk: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    allowance: &'a Allowance,
    /// One for each buffer.
    loaded: Vec<OnceCell<Vec<u8>>>,
    /// One for each view.
    #[cfg(feature = "meshopt")]
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        root: &'a Root,
        binary_chunk: Option<&'a [u8]>,
        folder: Option<&'a Path>,
        allowance: &'a Allowance,
    ) -> Self {
        Self {
            root,
            binary_chunk,
            folder,
            allowance,
            loaded: vec![OnceCell::new(); root.buffers.len()],
            #[cfg(feature = "meshopt")]
            decompressed: vec![OnceCell::new(); root.buffer_views.len()],
        }
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(
        &self,
        index: u32,
        owner: impl FnOnce() -> String,
    ) -> Result<(&[u8], Option<u64>), GltfError> {
        let view = get(&self.root.buffer_views, "buffer view", index, owner)?;
        let bytes = match &view.extensions.meshopt {
            Some(meshopt) => self.compressed(index, view, meshopt)?,
            None => self.slice(index, view.buffer, view.byte_offset, view.byte_length)?,
        };
        // Some exporters write a stride of zero for packed data.
        Ok((bytes, view.byte_stride.filter(|&stride| stride != 0)))
    }

    #[cfg(feature = "meshopt")]
    fn compressed(&self, index: u32, _: &View, meshopt: &Meshopt) -> Result<&[u8], GltfError> {
        cached(&self.decompressed[index as usize], || {
            let data =
                self.slice(index, meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
            super::meshopt::decode(index, meshopt, data, &self.allowance.decoded_bytes)
        })
    }

    /// Without the decoder, only a file that also holds the uncompressed data can be read.
    #[cfg(not(feature = "meshopt"))]
    fn compressed(&self, index: u32, view: &View, _: &Meshopt) -> Result<&[u8], GltfError> {
        self.slice(index, view.buffer, view.byte_offset, view.byte_length)
            .map_err(|_| GltfError::FeatureDisabled { feature: "meshopt" })
    }

    fn slice(&self, view: u32, buffer: u32, offset: u64, length: u64) -> Result<&[u8], GltfError> {
        range(self.buffer(buffer, view)?, offset, length)
            .ok_or(GltfError::ViewOutOfRange { view, buffer })
    }

    fn buffer(&self, buffer: u32, view: u32) -> Result<&[u8], GltfError> {
        let source = get(&self.root.buffers, "buffer", buffer, || format!("buffer view {view}"))?;
        let bytes = match (&source.uri, self.binary_chunk) {
            (Some(uri), _) => cached(&self.loaded[buffer as usize], || {
                uri::load(buffer, uri, self.folder, &self.allowance.file_bytes)
            })?,
            (None, Some(chunk)) if buffer == 0 => chunk,
            (None, _) => return Err(GltfError::NoBufferData { buffer }),
        };
        let (length, expected) = (bytes.len() as u64, source.byte_length);
        if length < expected {
            return Err(GltfError::TruncatedBuffer { buffer, bytes: length, expected });
        }
        Ok(bytes)
    }
}

pub(super) fn range(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn cached(
    cell: &OnceCell<Vec<u8>>,
    make: impl FnOnce() -> Result<Vec<u8>, GltfError>,
) -> Result<&[u8], GltfError> {
    if let Some(bytes) = cell.get() {
        return Ok(bytes);
    }
    let bytes = make()?;
    Ok(cell.get_or_init(|| bytes))
}
