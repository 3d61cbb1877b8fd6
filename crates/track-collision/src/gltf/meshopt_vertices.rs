//! Meshopt's vertex codec. `meshopt-rs` has only version 0, and `KHR_meshopt_compression` adds 1.
//!
//! Vertices come in blocks. A block holds one plane for each byte of the stride: that byte of
//! every vertex's difference from the one before, bit-packed in groups.

const VERSION_0: u8 = 0xa0;
const VERSION_1: u8 = 0xa1;
/// The format's limits on a block.
const MAX_BLOCK_BYTES: usize = 8192;
const MAX_BLOCK_VERTICES: usize = 256;
/// How many bytes of a plane share a bit width.
const GROUP: usize = 16;

type Plane = [u8; MAX_BLOCK_VERTICES];

/// `stride` must be a multiple of 4 from 4 to 256. Returns `None` if the data is damaged.
pub(super) fn decode(data: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (&version, data) = data.split_first()?;
    // Version 1 has a byte of settings for each four bytes of the stride.
    let (settings, min_tail) = match version {
        VERSION_0 => (0, 32),
        VERSION_1 => (stride / 4, 24),
        _ => return None,
    };
    let tail = stride + settings;
    let mut body = &data[..data.len().checked_sub(tail.max(min_tail))?];
    let (baseline, channels) = data[data.len() - tail..].split_at(stride);
    let mut previous: Vec<[u8; 4]> = baseline.as_chunks().0.to_vec();
    let block_vertices = (MAX_BLOCK_BYTES / stride / GROUP * GROUP).min(MAX_BLOCK_VERTICES);
    let mut vertices = vec![0; count * stride];
    for block in vertices.chunks_mut(block_vertices * stride) {
        let controls = body.split_off(..settings)?;
        for (word, previous) in previous.iter_mut().enumerate() {
            let planes = planes(&mut body, controls.get(word).copied(), block.len() / stride)?;
            let channel = channels.get(word).copied().unwrap_or(0);
            for (at, vertex) in block.chunks_mut(stride).enumerate() {
                *previous = apply(channel, *previous, planes.each_ref().map(|plane| plane[at]))?;
                vertex[4 * word..][..4].copy_from_slice(previous);
            }
        }
    }
    body.is_empty().then_some(vertices)
}

/// The four planes of a word. Each has two bits of `control`, which version 0 lacks.
fn planes(body: &mut &[u8], control: Option<u8>, count: usize) -> Option<[Plane; 4]> {
    let mut planes = [[0; MAX_BLOCK_VERTICES]; 4];
    for (at, plane) in planes.iter_mut().enumerate() {
        match control.map(|control| control >> (2 * at) & 3) {
            None => unpack_plane(body, [0, 2, 4, 8], count, plane)?,
            Some(0) => unpack_plane(body, [0, 1, 2, 4], count, plane)?,
            Some(1) => unpack_plane(body, [1, 2, 4, 8], count, plane)?,
            // All zeros.
            Some(2) => {}
            Some(_) => plane[..count].copy_from_slice(body.split_off(..count)?),
        }
    }
    Some(planes)
}

/// A header gives each group two bits, which choose among `widths`.
fn unpack_plane(body: &mut &[u8], widths: [usize; 4], count: usize, out: &mut Plane) -> Option<()> {
    let groups = count.div_ceil(GROUP);
    let header = body.split_off(..groups.div_ceil(4))?;
    for (at, group) in out.chunks_mut(GROUP).take(groups).enumerate() {
        match widths[usize::from(header[at / 4] >> (at % 4 * 2) & 3)] {
            0 => {}
            8 => group.copy_from_slice(body.split_off(..GROUP)?),
            bits => unpack_group(body, bits, group)?,
        }
    }
    Some(())
}

/// A value of all ones stands for a whole byte, which follows the packed values.
fn unpack_group(body: &mut &[u8], bits: usize, group: &mut [u8]) -> Option<()> {
    let packed = body.split_off(..GROUP * bits / 8)?;
    let ones = (1 << bits) - 1;
    for (at, byte) in group.iter_mut().enumerate() {
        // Single bits fill a byte from its low end, and wider values from its high end.
        let shift = if bits == 1 { at % 8 } else { 8 - bits - at * bits % 8 };
        let value = packed[at * bits / 8] >> shift & ones;
        *byte = if value == ones { *body.split_off_first()? } else { value };
    }
    Some(())
}

/// Applies a difference: as four bytes, as two halves, or as a rotated exclusive or.
fn apply(channel: u8, previous: [u8; 4], change: [u8; 4]) -> Option<[u8; 4]> {
    let add = |old: u32, zigzag: u32| old.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg());
    let (old, new) = (u32::from_le_bytes(previous), u32::from_le_bytes(change));
    let word = match channel & 3 {
        0 => {
            return Some(std::array::from_fn(|at| {
                add(previous[at].into(), change[at].into()) as u8
            }));
        }
        1 => add(old, new & 0xffff) & 0xffff | add(old >> 16, new >> 16) << 16,
        2 => old ^ new.rotate_right((channel >> 4).into()),
        _ => return None,
    };
    Some(word.to_le_bytes())
}
