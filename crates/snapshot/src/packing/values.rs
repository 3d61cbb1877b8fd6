//! Codes each value of a world's state by its difference from an earlier one.
//!
//! An integer is set against the last one in the same field. A vector is set against the nearest of
//! the latest of its kind: a wheel's velocity finds its car's, and a contact's point its body's
//! position.

use physics_core::stored::Visitor;

use super::coder::{Coder, Odds};
use crate::Error;
use crate::policy::at_most;

/// The most items in all of a state's lists together. Equal items pack to almost nothing, so this is
/// what bounds a reader's memory.
pub(super) const MAX_ROWS: usize = 1 << 19;
/// How many earlier vectors a writer tries. Eight cars have about a hundred bodies.
const SEARCH_DEPTH: usize = 127;
/// Fewer trailing zeros in a real are chance, and not worth a mention.
const MIN_TRAILING_ZEROS: u32 = 5;
/// A vector whose squared length is this near to 1 is coded as a unit one.
const UNIT_TOLERANCE: f64 = 1e-5;
const SIGN: u32 = 1 << 31;

/// The odds of a number from 0 to 32.
struct Count {
    is_zero: Odds,
    less_one: [Odds; 32],
}

impl Count {
    const NEW: Self = Self { is_zero: Odds::EVEN, less_one: [Odds::EVEN; 32] };

    fn code(&mut self, coder: &mut Coder, count: u32) -> u32 {
        if coder.bit(&mut self.is_zero, count == 0) {
            return 0;
        }
        1 + coder.symbol(&mut self.less_one, count.wrapping_sub(1))
    }

    /// Any number, as its length in bits and then the bits below its highest.
    fn code_by_length(&mut self, coder: &mut Coder, value: u32) -> u32 {
        let below = self.code(coder, bit_length(value)).checked_sub(1);
        below.map_or(0, |below| 1 << below | coder.plain_bits(below, value))
    }
}

fn bit_length(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// In `f64`, which holds each square exactly.
fn sum_of_squares(reals: &[u32]) -> f64 {
    reals.iter().map(|&bits| f64::from(f32::from_bits(bits))).map(|real| real * real).sum()
}

/// The odds of how far a number is from its base, and on which side.
struct Difference {
    gap: Count,
    is_less: Odds,
}

impl Difference {
    const NEW: Self = Self { gap: Count::NEW, is_less: Odds::EVEN };

    fn code(&mut self, coder: &mut Coder, base: u32, value: u32) -> u32 {
        let gap = self.gap.code_by_length(coder, value.abs_diff(base));
        let is_less = gap > 0 && coder.bit(&mut self.is_less, value < base);
        if is_less { base.wrapping_sub(gap) } else { base.wrapping_add(gap) }
    }
}

/// What has been learnt of one field.
struct Field {
    /// Its own, or else that of the field that it is in.
    name: &'static str,
    /// Those within it, by place, as indices of [`Values::fields`].
    inner: Vec<usize>,
    /// An index of [`Values::histories`], once it has had a vector.
    history: Option<usize>,
    last_integer: u32,
    age: Count,
    is_repeat: Odds,
    is_unit: Odds,
    /// Of the real that a unit length implies.
    unit_error: Difference,
    sign_differs: Odds,
    trailing_zeros: Count,
    difference: Difference,
}

impl Field {
    fn new(name: &'static str) -> Self {
        Self {
            name,
            inner: Vec::new(),
            history: None,
            last_integer: 0,
            age: Count::NEW,
            is_repeat: Odds::EVEN,
            is_unit: Odds::EVEN,
            unit_error: Difference::NEW,
            sign_differs: Odds::EVEN,
            trailing_zeros: Count::NEW,
            difference: Difference::NEW,
        }
    }

    /// The reals of a vector that is no repeat of `base`. In a rotation or a direction, the one that
    /// is largest in `base` comes last, as the others all but give it.
    fn code_vector<const N: usize>(
        &mut self,
        coder: &mut Coder,
        base: [u32; N],
        vector: [u32; N],
    ) -> [u32; N] {
        let is_unit =
            coder.bit(&mut self.is_unit, (1.0 - sum_of_squares(&vector)).abs() < UNIT_TOLERANCE);
        let implied = (0..N).max_by_key(|&at| base[at] & !SIGN).filter(|_| is_unit);
        let mut found = [0; N];
        for at in (0..N).filter(|&at| Some(at) != implied) {
            found[at] = self.code_real(coder, base[at], vector[at]);
        }
        if let Some(at) = implied {
            let square = 1.0 - sum_of_squares(&found);
            let expected = if square > 0.0 { (square.sqrt() as f32).to_bits() } else { 0 };
            let sign = self.code_sign(coder, base[at], vector[at]);
            found[at] = sign | self.unit_error.code(coder, expected, vector[at] & !SIGN) & !SIGN;
        }
        found
    }

    fn code_sign(&mut self, coder: &mut Coder, base: u32, value: u32) -> u32 {
        let differs = coder.bit(&mut self.sign_differs, (base ^ value) & SIGN != 0);
        (if differs { !base } else { base }) & SIGN
    }

    /// The bits of an `f32`. Without the sign they are in the order of its size. One that came of a
    /// subtraction ends in zeros, which are left out with the 1 before them.
    fn code_real(&mut self, coder: &mut Coder, base: u32, value: u32) -> u32 {
        let sign = self.code_sign(coder, base, value);
        let zeros = (value | SIGN).trailing_zeros();
        let zeros = if zeros < MIN_TRAILING_ZEROS { 0 } else { zeros };
        let zeros = self.trailing_zeros.code(coder, zeros).min(31);
        let size = if zeros == 0 {
            self.difference.code(coder, base & !SIGN, value & !SIGN)
        } else {
            let [base, value] = [base, value].map(|bits| (bits & !SIGN) >> zeros >> 1);
            (self.difference.code(coder, base, value) << 1 | 1) << zeros
        };
        sign | size & !SIGN
    }
}

/// The vectors of one kind and width so far, as bits.
struct History {
    kind: (&'static str, usize),
    words: Vec<u32>,
}

/// Fields of one name hold one kind of vector, and so do all positions.
fn kind_of(name: &'static str) -> &'static str {
    if matches!(name, "point" | "centre_of_mass") { "translation" } else { name }
}

/// How many vectors back the best base is, or 0 for zeros. Of equals, the least.
fn nearest<const N: usize>(earlier: &[[u32; N]], vector: &[u32; N]) -> u32 {
    let bits_against = |base: &[u32; N]| -> u32 {
        let gaps = base.iter().zip(vector).map(|(a, b)| (a << 1).abs_diff(b << 1));
        gaps.map(bit_length).sum::<u32>() + u32::from(base != vector)
    };
    let (mut least_bits, mut best_age) = (bits_against(&[0; N]), 0);
    for (base, age) in earlier.iter().rev().take(SEARCH_DEPTH).zip(1..) {
        if least_bits <= bit_length(age) {
            break;
        }
        let bits = bits_against(base) + bit_length(age);
        if bits < least_bits {
            (least_bits, best_age) = (bits, age);
        }
    }
    best_age
}

pub(super) struct Values<'a, 'b> {
    coder: &'a mut Coder<'b>,
    fields: Vec<Field>,
    /// The index of the field that the walk is in.
    current: usize,
    histories: Vec<History>,
    rows: usize,
}

impl<'a, 'b> Values<'a, 'b> {
    pub(super) fn new(coder: &'a mut Coder<'b>) -> Self {
        Self { coder, fields: vec![Field::new("")], current: 0, histories: Vec::new(), rows: 0 }
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        at_most("rows", self.rows, MAX_ROWS)
    }

    fn history_of_current(&mut self, width: usize) -> usize {
        let (field, histories) = (&mut self.fields[self.current], &mut self.histories);
        *field.history.get_or_insert_with(|| {
            let kind = (kind_of(field.name), width);
            histories.iter().position(|history| history.kind == kind).unwrap_or_else(|| {
                histories.push(History { kind, words: Vec::new() });
                histories.len() - 1
            })
        })
    }
}

impl Visitor for Values<'_, '_> {
    fn within(&mut self, place: usize, name: Option<&'static str>, walk: impl FnOnce(&mut Self)) {
        let outer = self.current;
        // A walk comes to the places in order.
        if place == self.fields[outer].inner.len() {
            let (index, name) = (self.fields.len(), name.unwrap_or(self.fields[outer].name));
            self.fields.push(Field::new(name));
            self.fields[outer].inner.push(index);
        }
        self.current = self.fields[outer].inner[place];
        if !self.coder.has_run_out() {
            walk(self);
        }
        self.current = outer;
    }

    fn integer(&mut self, value: &mut u32) {
        let field = &mut self.fields[self.current];
        *value = field.difference.code(self.coder, field.last_integer, *value);
        field.last_integer = *value;
    }

    fn reals<const N: usize>(&mut self, values: &mut [f32; N]) {
        let history = self.history_of_current(N);
        let (field, words) = (&mut self.fields[self.current], &mut self.histories[history].words);
        let (earlier, vector) = (words.as_chunks().0, values.map(f32::to_bits));
        let age = field.age.code_by_length(self.coder, nearest(earlier, &vector));
        let base = (age as usize).checked_sub(1).and_then(|back| earlier.iter().nth_back(back));
        let mut found: [u32; N] = base.copied().unwrap_or([0; N]);
        if !self.coder.bit(&mut field.is_repeat, found == vector) {
            found = field.code_vector(self.coder, found, vector);
            words.extend(found);
        }
        *values = found.map(f32::from_bits);
    }

    fn length(&mut self, length: &mut usize) {
        let mut coded = u32::try_from(*length).unwrap_or(u32::MAX);
        self.integer(&mut coded);
        self.rows = self.rows.saturating_add(coded as usize);
        *length = if self.rows <= MAX_ROWS { coded as usize } else { 0 };
    }
}
