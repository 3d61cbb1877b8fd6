//! An engine leaves the module to carry out `memory.copy`, which takes far longer than moving a few bytes does.
//! So each short copy of a fixed length is written out as loads and stores: in place where a frame's time goes,
//! and elsewhere once for each length, in a function.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::RangeInclusive;

use wasm_encoder::reencode::{Reencode, utils};
use wasm_encoder::{CodeSection, Function, FunctionSection, Instruction, MemArg};
use wasmparser::{CodeSectionReader, FunctionBody, FunctionSectionReader, Operator, ValType};

use crate::outline::{Outline, all, operators};
use crate::{Result, Written};

/// The lengths that count as short. One or two words are a single load already.
const WORDS: RangeInclusive<u32> = 3..=48;
/// Past this, a call costs little beside the copy.
const MAX_WORDS_IN_PLACE: u32 = 16;
const WORD_BYTES: u32 = 4;
/// Where a frame's time goes.
const HOT_MODULES: [&str; 2] = ["physics_core::collide", "physics_core::step"];

pub(crate) struct Copies<'a> {
    outline: &'a Outline<'a>,
    /// The indices of the functions that copy in place.
    hot: BTreeSet<u32>,
    /// The index of the type `(to, from) -> ()`.
    type_index: u32,
}

impl<'a> Copies<'a> {
    pub(crate) fn plan(outline: &'a Outline) -> Result<Self> {
        let hot = outline.find(|path| HOT_MODULES.iter().any(|module| path.contains(module)));
        let type_index = (outline.types.iter())
            .position(|found| found.params() == [ValType::I32; 2] && found.results().is_empty())
            .ok_or("no function of the module takes just two addresses")?;
        Ok(Self { outline, hot: hot.collect(), type_index: type_index as u32 })
    }

    /// These functions follow all that the module had.
    fn function_for(&self, words: u32) -> u32 {
        self.outline.imported + self.outline.bodies.len() as u32 + words - WORDS.start()
    }
}

/// How many words these instructions copy, if they start with a short copy.
fn short_copy(operators: &[Operator]) -> Option<u32> {
    let [Operator::I32Const { value }, Operator::MemoryCopy { .. }, ..] = *operators else {
        return None;
    };
    let (bytes, words) = (value as u32, value as u32 / WORD_BYTES);
    (bytes.is_multiple_of(WORD_BYTES) && WORDS.contains(&words)).then_some(words)
}

/// Copies between the addresses in two locals. It loads all before it stores any, as the two places may
/// overlap. So may its last two pieces.
fn write_copy(function: &mut Function, words: u32, [to, from]: [u32; 2]) {
    type Access = fn(MemArg) -> Instruction<'static>;
    let bytes = words * WORD_BYTES;
    let (width, load, store): (u32, Access, Access) = match bytes {
        ..16 => (8, Instruction::I64Load, Instruction::I64Store),
        _ => (16, Instruction::V128Load, Instruction::V128Store),
    };
    let pieces = (0..bytes.div_ceil(width)).map(|piece| {
        let offset = (piece * width).min(bytes - width).into();
        MemArg { offset, align: 0, memory_index: 0 }
    });
    for piece in pieces.clone() {
        function.instructions().local_get(to).local_get(from);
        function.instruction(&load(piece));
    }
    for piece in pieces.rev() {
        function.instruction(&store(piece));
    }
}

impl Reencode for Copies<'_> {
    type Error = Infallible;

    fn parse_function_section(
        &mut self,
        out: &mut FunctionSection,
        types: FunctionSectionReader,
    ) -> Written {
        utils::parse_function_section(self, out, types)?;
        WORDS.for_each(|_| _ = out.function(self.type_index));
        Ok(())
    }

    fn parse_code_section(&mut self, out: &mut CodeSection, bodies: CodeSectionReader) -> Written {
        utils::parse_code_section(self, out, bodies)?;
        for words in WORDS {
            let mut function = Function::new([]);
            write_copy(&mut function, words, [0, 1]);
            function.instructions().end();
            out.function(&function);
        }
        Ok(())
    }

    fn parse_function_body(&mut self, out: &mut CodeSection, body: FunctionBody) -> Written {
        let place = out.len();
        let is_hot = self.hot.contains(&(self.outline.imported + place));
        let mut locals = Vec::new();
        for (count, kind) in all(body.get_locals_reader()?)? {
            locals.push((count, self.val_type(kind)?));
        }
        // A copy in place keeps its addresses in two new locals.
        let to = self.outline.type_at(place).params().len() as u32
            + locals.iter().map(|(count, _)| count).sum::<u32>();
        let from = to + 1;
        locals.extend(is_hot.then_some((2, wasm_encoder::ValType::I32)));

        let mut function = Function::new(locals);
        let mut rest = &operators(&body)?[..];
        while let [first, after @ ..] = rest {
            let Some(words) = short_copy(rest) else {
                function.instruction(&self.instruction(first.clone())?);
                rest = after;
                continue;
            };
            if is_hot && words <= MAX_WORDS_IN_PLACE {
                function.instructions().local_set(from).local_set(to);
                write_copy(&mut function, words, [to, from]);
            } else {
                function.instructions().call(self.function_for(words));
            }
            rest = &rest[2..];
        }
        out.function(&function);
        Ok(())
    }
}
