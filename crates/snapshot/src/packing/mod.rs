//! Packs a state's native and game parts into the envelope's `packed`, and unpacks them.
//!
//! Version 1 is one LZ4 block. That finds little in numbers, and its bytes depend on the width of a
//! pointer. Version 2 is one stream of arithmetic coding, defined to the bit, so equal states give
//! equal bytes on every CPU. All of these modules are part of that format, and are frozen.

mod bytes;
mod coder;
mod values;

use physics_core::stored::Walk;
use physics_core::stored::v2::State;

use crate::{Error, native};
use coder::Coder;
use values::Values;

/// LZ4 cannot do better than this.
const MAX_LZ4_RATIO: usize = 255;

/// `unpacked` is the native part and then the game part.
pub(crate) fn pack(version: u32, unpacked: &[u8]) -> Result<Vec<u8>, Error> {
    if version == 1 {
        return Ok(lz4_flex::block::compress(unpacked));
    }
    let (mut state, rest): (State, _) = native::decode_start(unpacked)?;
    let mut coder = Coder::writer();
    walk(&mut state, &mut coder)?;
    bytes::code(&mut coder, rest, rest.len());
    Ok(coder.into_bytes())
}

/// Gives exactly `length` bytes. Its work is bounded by that, and by [`values::MAX_ROWS`].
pub(crate) fn unpack(version: u32, packed: &[u8], length: usize) -> Result<Vec<u8>, Error> {
    let unpacked = if version == 1 {
        let could_be = length <= MAX_LZ4_RATIO * packed.len();
        could_be.then(|| lz4_flex::block::decompress(packed, length).ok()).flatten()
    } else {
        unpack_version_2(packed, length)
    };
    unpacked.filter(|unpacked| unpacked.len() == length).ok_or(Error::Digest)
}

fn unpack_version_2(packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let (mut state, mut coder) = (State::default(), Coder::reader(packed));
    walk(&mut state, &mut coder).ok()?;
    let mut unpacked = native::encode_parts(&state).ok()?;
    unpacked.extend(bytes::code(&mut coder, &[], length.checked_sub(unpacked.len())?));
    coder.is_read_exactly().then_some(unpacked)
}

fn walk(state: &mut State, coder: &mut Coder) -> Result<(), Error> {
    let mut values = Values::new(coder);
    state.walk(&mut values);
    values.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bits_come_back() {
        let special =
            [0.0, -0.0, 1.0, -1.0, 0.6, 0.8, 1e-45, 2.0, f32::MAX, f32::INFINITY, -f32::NAN];
        let mut random = 1_u64;
        let mut word = || {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (kind, bits) = ((random >> 28) as usize % 24, (random >> 32) as u32);
            special.get(kind).map_or(bits << (bits % 32), |real| real.to_bits())
        };
        let row = |_| (word(), [(); 3].map(|()| f32::from_bits(word())));
        let mut written = Vec::from_iter((0..50_000).map(row));
        let bits = |rows: &[(u32, [f32; 3])]| {
            Vec::from_iter(rows.iter().map(|(integer, reals)| (*integer, reals.map(f32::to_bits))))
        };
        let (expected, mut writer) = (bits(&written), Coder::writer());
        let tail = native::encode_parts(&expected[..999].to_vec()).unwrap();
        written.walk(&mut Values::new(&mut writer));
        bytes::code(&mut writer, &tail, tail.len());

        let packed = writer.into_bytes();
        let (mut read, mut reader) = (Vec::new(), Coder::reader(&packed));
        read.walk(&mut Values::new(&mut reader));
        assert!(bits(&read) == expected && bytes::code(&mut reader, &[], tail.len()) == tail);
        assert!(reader.is_read_exactly());
    }
}
