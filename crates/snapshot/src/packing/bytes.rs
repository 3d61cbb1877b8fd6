//! Codes bytes of no known layout. Each is guessed to be what came next the last time that the three
//! before it were seen, or else to go on from the last guess. Only a wrong guess costs much.

use super::coder::{Coder, Odds};

const TABLE_BITS: u32 = 14;
/// Knuth's multiplier: 2³² over the golden ratio.
const HASH_FACTOR: u32 = 0x9e37_79b1;
/// A guess's odds depend on the byte guessed, and on which of this many before it were right.
const GUESSES_REMEMBERED: usize = 3;
const RECORDS: usize = 1 << GUESSES_REMEMBERED;

/// A writer gives its `length` bytes as `source`, and a reader none. Returns the bytes, which are
/// fewer if a reader runs out.
pub(super) fn code(coder: &mut Coder, source: &[u8], length: usize) -> Vec<u8> {
    let mut followers = vec![0_u32; 1 << TABLE_BITS];
    let mut is_right = vec![[Odds::EVEN; RECORDS]; 256];
    let mut literals = [Odds::EVEN; 256];
    let (mut bytes, mut guess_at, mut record, mut last_three) = (Vec::new(), 0, 0, 0_u32);
    while bytes.len() < length && !coder.has_run_out() {
        let guess: u8 = bytes.get(guess_at).copied().unwrap_or(0);
        let byte = source.get(bytes.len()).copied().unwrap_or(0);
        let was_right = coder.bit(&mut is_right[usize::from(guess)][record], byte == guess);
        let byte = if was_right { guess } else { coder.symbol(&mut literals, byte.into()) as u8 };
        bytes.push(byte);
        last_three = last_three >> 8 | u32::from(byte) << 16;
        record = (record << 1 | usize::from(was_right)) % RECORDS;
        guess_at += 1;

        if let Some(context) = bytes.last_chunk::<3>() {
            let slot = last_three.wrapping_mul(HASH_FACTOR) >> (32 - TABLE_BITS);
            let follower =
                std::mem::replace(&mut followers[slot as usize], bytes.len() as u32) as usize;
            if record != RECORDS - 1 && bytes[..follower].last_chunk() == Some(context) {
                guess_at = follower;
            }
        }
    }
    bytes
}
