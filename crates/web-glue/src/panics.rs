//! The module has nowhere to print a panic, so all that anybody sees of one is the trap that ends it. Each panic
//! becomes that trap, without the code that prepares its message or the record of its place in the source.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;

use wasm_encoder::reencode::{Reencode, utils};
use wasm_encoder::{CodeSection, DataSection};
use wasmparser::{Data, DataKind, FunctionBody, Operator};

use crate::Written;
use crate::outline::{Outline, operators};

/// How the paths start of the standard library's functions that do nothing but panic. One that is
/// missing here only makes the module larger.
const PANICS: [&str; 11] = [
    "alloc::alloc::handle_alloc_error",
    "alloc::raw_vec::capacity_overflow",
    "alloc::raw_vec::handle_error",
    "core::cell::panic_already_",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::panicking::",
    "core::result::unwrap_failed",
    "core::slice::copy_from_slice_impl::len_mismatch_fail",
    "core::slice::index::slice_index_fail",
    "core::str::slice_error_fail",
];
/// A `core::panic::Location` is four words: its file name's address and length, its line and its column.
const LOCATION_BYTES: usize = 16;
const WORD_BYTES: usize = 4;
/// Lines and columns. No address of a constant is this low.
const PLACES: Range<usize> = 1..1 << 16;

/// The indices of those functions.
pub(crate) struct Panics(BTreeSet<u32>);

impl Panics {
    pub(crate) fn find(outline: &Outline) -> Self {
        Self(outline.find(|path| PANICS.iter().any(|start| path.starts_with(start))).collect())
    }

    /// Drops each call of one, and the plain instructions that lead up to it. The compiler has
    /// already put a trap after it.
    fn cut<'a>(&self, body: Vec<Operator<'a>>) -> Vec<Operator<'a>> {
        let mut kept = Vec::new();
        for operator in body {
            if let (Some(Operator::Call { function_index }), Operator::Unreachable) =
                (kept.last(), &operator)
                && self.0.contains(function_index)
            {
                kept.pop();
                while kept.pop_if(|last| !is_control(last)).is_some() {}
            }
            kept.push(operator);
        }
        kept
    }
}

/// Whether it starts a block, ends one, or may go elsewhere than to the next instruction.
fn is_control(operator: &Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Block { .. }
            | Loop { .. }
            | If { .. }
            | Else
            | End
            | Br { .. }
            | BrIf { .. }
            | BrTable { .. }
            | Call { .. }
            | CallIndirect { .. }
            | Return
            | Unreachable
    )
}

/// Zeroes each location in the constants that start at this address, and the name of its file.
fn blank_locations(constants: &mut [u8], address: usize) {
    let starts =
        (address.next_multiple_of(WORD_BYTES) - address..constants.len()).step_by(WORD_BYTES);
    let found =
        starts.filter_map(|at| Some([at..at + LOCATION_BYTES, file_of(constants, address, at)?]));
    for bytes in Vec::from_iter(found.flatten()) {
        constants[bytes].fill(0);
    }
}

/// Where its file's name lies, if a location starts here: a source file's path that ends in a zero, a line and a column.
fn file_of(constants: &[u8], address: usize, at: usize) -> Option<Range<usize>> {
    let (words, _) = constants.get(at..at + LOCATION_BYTES)?.as_chunks();
    let [name, length, line, column] =
        [0, 1, 2, 3].map(|word| u32::from_le_bytes(words[word]) as usize);
    let start = name.checked_sub(address)?;
    let path = str::from_utf8(constants.get(start..=start + length)?).ok()?;
    let is_source = path.strip_suffix(".rs\0").is_some_and(|stem| !stem.contains('\0'));
    let is_place = [line, column].iter().all(|number| PLACES.contains(number));
    (is_source && is_place).then_some(start..start + length)
}

impl Reencode for Panics {
    type Error = Infallible;

    fn parse_function_body(&mut self, out: &mut CodeSection, body: FunctionBody) -> Written {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        for operator in self.cut(operators(&body)?) {
            function.instruction(&self.instruction(operator)?);
        }
        out.function(&function);
        Ok(())
    }

    fn parse_data(&mut self, out: &mut DataSection, segment: Data) -> Written {
        let mut bytes = segment.data.to_vec();
        if let DataKind::Active { offset_expr, .. } = &segment.kind
            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
        {
            blank_locations(&mut bytes, value as usize);
        }
        utils::parse_data(self, out, Data { data: &bytes, ..segment })
    }
}
