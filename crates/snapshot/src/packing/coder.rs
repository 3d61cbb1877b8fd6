//! A binary arithmetic coder with adaptive probabilities.
//!
//! Each call takes a value and returns one. A writer writes the value and returns it. A reader
//! ignores it, and returns what it reads. So one function describes both directions.
//!
//! Bits that cannot be predicted pass the coder by. Their bytes follow the coded ones, last first.

use std::hint::select_unpredictable;

/// Probabilities are shares of this.
const CERTAIN: u32 = 1 << 16;
/// 1 / (seen + 1.5), as such a share. A division for each bit would be the coder's greatest cost.
const RATES: [u16; 256] = {
    let (mut rates, mut seen) = ([0; 256], 0);
    while seen < rates.len() {
        rates[seen] = (2 * CERTAIN / (2 * seen as u32 + 3)) as u16;
        seen += 1;
    }
    rates
};

/// How likely a bit is to be set, as learnt from those before it.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    of_set: u16,
    seen: u8,
}

impl Odds {
    pub(super) const EVEN: Self = Self { of_set: (CERTAIN / 2) as u16, seen: 0 };

    /// Moves towards the bit by 1 / (seen + 1.5), which keeps it near the mean of the bits seen.
    fn learn(&mut self, bit: bool) {
        let (now, rate) = (u32::from(self.of_set), u32::from(RATES[usize::from(self.seen)]));
        let [more, less] = [CERTAIN - 1 - now, now].map(|room| room * rate / CERTAIN);
        self.of_set = select_unpredictable(bit, now + more, now - less) as u16;
        self.seen = self.seen.saturating_add(1);
    }
}

enum Stream<'a> {
    Writing {
        coded: Vec<u8>,
        plain: Vec<u8>,
    },
    /// `window` holds the last four coded bytes that were read.
    Reading {
        unread: &'a [u8],
        window: u32,
        has_run_out: bool,
    },
}

/// Each bit narrows it. A top byte that both ends share goes to the stream.
#[derive(Clone, Copy)]
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    /// A set bit takes all up to the point that `is_set` is shown, and a clear one the rest.
    #[inline(always)]
    fn narrow(&mut self, odds: &mut Odds, is_set: impl FnOnce(u32) -> bool) -> bool {
        let share = u64::from(self.high - self.low) * u64::from(odds.of_set) / u64::from(CERTAIN);
        let middle = self.low + share as u32;
        let bit = is_set(middle);
        self.low = select_unpredictable(bit, self.low, middle.wrapping_add(1));
        self.high = select_unpredictable(bit, middle, self.high);
        odds.learn(bit);
        bit
    }

    #[inline(always)]
    fn take_shared_byte(&mut self) -> Option<u8> {
        let Self { low, high } = *self;
        ((low ^ high) >> 24 == 0).then(|| {
            *self = Self { low: low << 8, high: high << 8 | 0xff };
            (low >> 24) as u8
        })
    }
}

pub(super) struct Coder<'a> {
    interval: Interval,
    /// Plain bits that are not yet written, or not yet handed out. The first is the lowest.
    spare_bits: u64,
    spare_count: u32,
    stream: Stream<'a>,
}

impl<'a> Coder<'a> {
    pub(super) fn writer() -> Self {
        Self::new(Stream::Writing { coded: Vec::new(), plain: Vec::new() })
    }

    pub(super) fn reader(bytes: &'a [u8]) -> Self {
        let (&first, unread) = bytes.split_first_chunk().unwrap_or((&[0; 4], &[]));
        let (window, has_run_out) = (u32::from_be_bytes(first), bytes.len() < first.len());
        Self::new(Stream::Reading { unread, window, has_run_out })
    }

    fn new(stream: Stream<'a>) -> Self {
        Self {
            interval: Interval { low: 0, high: u32::MAX },
            spare_bits: 0,
            spare_count: 0,
            stream,
        }
    }

    #[inline(always)]
    pub(super) fn bit(&mut self, odds: &mut Odds, bit: bool) -> bool {
        let mut interval = self.interval;
        let bit = match &mut self.stream {
            Stream::Writing { coded, .. } => {
                interval.narrow(odds, |_| bit);
                while let Some(byte) = interval.take_shared_byte() {
                    coded.push(byte);
                }
                bit
            }
            Stream::Reading { unread, window, has_run_out } => {
                let bit = interval.narrow(odds, |middle| *window <= middle);
                while interval.take_shared_byte().is_some() {
                    *has_run_out |= unread.is_empty();
                    let next = unread.split_off_first().copied().unwrap_or(0);
                    *window = *window << 8 | u32::from(next);
                }
                bit
            }
        };
        self.interval = interval;
        bit
    }

    /// A value under `N`, which is a power of two. Each bit's odds depend on the bits above it.
    pub(super) fn symbol<const N: usize>(&mut self, tree: &mut [Odds; N], value: u32) -> u32 {
        let leaf = (0..N.ilog2()).rev().fold(1, |node, at| {
            node << 1 | usize::from(self.bit(&mut tree[node], value >> at & 1 == 1))
        });
        (leaf - N) as u32
    }

    /// The low `count` bits of a value, as they are.
    pub(super) fn plain_bits(&mut self, count: u32, value: u32) -> u32 {
        let mask = (1_u64 << count) - 1;
        match &mut self.stream {
            Stream::Writing { plain, .. } => {
                self.spare_bits |= (u64::from(value) & mask) << self.spare_count;
                self.spare_count += count;
                while self.spare_count >= 8 {
                    plain.push(self.spare_bits as u8);
                    (self.spare_bits, self.spare_count) =
                        (self.spare_bits >> 8, self.spare_count - 8);
                }
                value & mask as u32
            }
            Stream::Reading { unread, has_run_out, .. } => {
                while self.spare_count < count {
                    *has_run_out |= unread.is_empty();
                    let byte = unread.split_off_last().copied().unwrap_or(0);
                    self.spare_bits |= u64::from(byte) << self.spare_count;
                    self.spare_count += 8;
                }
                let found = self.spare_bits & mask;
                (self.spare_bits, self.spare_count) =
                    (self.spare_bits >> count, self.spare_count - count);
                found as u32
            }
        }
    }

    /// Whether a reader has needed more bytes than it has. It reads those as zeros.
    pub(super) fn has_run_out(&self) -> bool {
        matches!(self.stream, Stream::Reading { has_run_out: true, .. })
    }

    /// Whether a reader has come to the end that a writer would have made.
    pub(super) fn is_read_exactly(&self) -> bool {
        let Stream::Reading { unread: [], window, has_run_out: false } = self.stream else {
            return false;
        };
        window == self.interval.low && self.spare_bits == 0
    }

    /// Ends a writer's stream. A reader has written nothing.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        let Stream::Writing { mut coded, plain } = self.stream else { return Vec::new() };
        coded.extend(self.interval.low.to_be_bytes());
        coded.extend((self.spare_count > 0).then_some(self.spare_bits as u8));
        coded.extend(plain.iter().rev());
        coded
    }
}
