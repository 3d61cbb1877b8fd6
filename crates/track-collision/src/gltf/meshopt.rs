//! Decodes a buffer view compressed with `EXT_meshopt_compression` or its `KHR_` successor.
//!
//! The decoders assert on strides and counts, so these are checked first.

use meshopt_rs::index::buffer::decode_index_buffer;
use meshopt_rs::index::sequence::decode_index_sequence;
use meshopt_rs::vertex::filter::{
    decode_filter_exp, decode_filter_oct_8, decode_filter_oct_16, decode_filter_quat,
};

use super::budget::Meter;
use super::schema::Meshopt;
use super::{GltfError, meshopt_vertices};

/// At best, one byte stands for four bytes of each of a block's 256 vertices.
const MAX_RATIO: u64 = 1024;
/// In bytes, by the specification.
const MAX_STRIDE: usize = 256;
const DAMAGED: &str = "it is damaged";
const BAD_STRIDE: &str = "its stride does not suit its mode or filter";

pub(super) fn decode(
    view: u32,
    meshopt: &Meshopt,
    data: &[u8],
    decoded_bytes: &Meter,
) -> Result<Vec<u8>, GltfError> {
    let fail = |reason| GltfError::Meshopt { view, reason };
    let length = meshopt.count.saturating_mul(meshopt.byte_stride);
    if length == 0 || length > data.len() as u64 * MAX_RATIO {
        return Err(fail("its count and stride do not fit the size of its data"));
    }
    decoded_bytes.spend(length)?;
    let (count, stride) = (meshopt.count as usize, meshopt.byte_stride as usize);
    match meshopt.mode.as_str() {
        "ATTRIBUTES" => attributes(data, count, stride)
            .and_then(|bytes| unfilter(bytes, stride, meshopt.filter.as_deref())),
        "TRIANGLES" if count % 3 != 0 => Err("its count is not a multiple of three"),
        "TRIANGLES" => indices(count, stride, |out| decode_index_buffer(out, data).is_ok()),
        "INDICES" => indices(count, stride, |out| decode_index_sequence(out, data).is_ok()),
        _ => Err("its mode is unknown"),
    }
    .map_err(fail)
}

fn indices(
    count: usize,
    stride: usize,
    decode: impl FnOnce(&mut [u32]) -> bool,
) -> Result<Vec<u8>, &'static str> {
    if stride != 2 && stride != 4 {
        return Err(BAD_STRIDE);
    }
    let mut indices = vec![0; count];
    if !decode(&mut indices) {
        return Err(DAMAGED);
    }
    Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn attributes(data: &[u8], count: usize, stride: usize) -> Result<Vec<u8>, &'static str> {
    if !stride.is_multiple_of(4) || stride > MAX_STRIDE {
        return Err(BAD_STRIDE);
    }
    meshopt_vertices::decode(data, count, stride).ok_or(DAMAGED)
}

fn unfilter(
    mut bytes: Vec<u8>,
    stride: usize,
    filter: Option<&str>,
) -> Result<Vec<u8>, &'static str> {
    match (filter.unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("EXPONENTIAL", _) => {
            let mut words: Vec<_> =
                bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            decode_filter_exp(&mut words);
            bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
        }
        ("OCTAHEDRAL", 4) => decode_filter_oct_8(bytes.as_chunks_mut().0),
        (name @ ("OCTAHEDRAL" | "QUATERNION"), 8) => {
            let mut halves: Vec<_> =
                bytes.as_chunks().0.iter().map(|&half| u16::from_le_bytes(half)).collect();
            let decode =
                if name == "QUATERNION" { decode_filter_quat } else { decode_filter_oct_16 };
            decode(halves.as_chunks_mut().0);
            bytes = halves.into_iter().flat_map(u16::to_le_bytes).collect();
        }
        ("OCTAHEDRAL" | "QUATERNION", _) => return Err(BAD_STRIDE),
        _ => return Err("its filter is not one for geometry"),
    }
    Ok(bytes)
}
