//! Two changes to the module that stable Rust cannot make. Neither changes a result.
//!
//! - `libm` works out square roots in software on wasm32, which takes an eighth of a frame. Each call becomes the
//!   instruction. Both round correctly, so they give the same bits.
//! - The copies of a generic function are much alike, and gzip looks back only 32 kB. Side by side, they make
//!   the download 6% smaller.

use std::collections::BTreeMap;
use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode, utils};
use wasm_encoder::{CodeSection, FunctionSection, Instruction, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Operator,
    Parser, Payload,
};

use crate::Result;

const SQUARE_ROOTS: [(&str, Instruction); 2] =
    [("::math::sqrt::sqrtf", Instruction::F32Sqrt), ("::math::sqrt::sqrt", Instruction::F64Sqrt)];

/// Also drops the names of functions.
pub(crate) fn tune(module: &[u8]) -> Result<Vec<u8>> {
    let mut tuned = Module::new();
    Tuner::plan(module)?.parse_core_module(&mut tuned, Parser::new(0), module)?;
    Ok(tuned.finish())
}

/// A function's *index* counts the imported ones, which come first. Its *place* counts only those with a body.
struct Tuner {
    /// The old places, in their new order.
    order: Vec<usize>,
    /// By old index.
    new_indices: Vec<u32>,
    /// What replaces a call, by old index.
    instructions: BTreeMap<u32, Instruction<'static>>,
}

impl Tuner {
    fn plan(module: &[u8]) -> Result<Self> {
        let (mut names, mut lengths, mut imported) = (BTreeMap::new(), Vec::new(), 0);
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                // wasm-bindgen imports nothing but functions.
                Payload::ImportSection(imports) => imported = imports.into_imports().count(),
                Payload::CodeSectionEntry(body) => lengths.push(body.as_bytes().len()),
                Payload::CustomSection(section) => names.extend(function_names(&section)?),
                _ => {}
            }
        }
        let mut order = Vec::from_iter(0..lengths.len());
        order.sort_by_key(|&place| (names.get(&((imported + place) as u32)), lengths[place]));
        let mut new_indices = Vec::from_iter(0..(imported + order.len()) as u32);
        for (new, &old) in order.iter().enumerate() {
            new_indices[imported + old] = (imported + new) as u32;
        }

        // A compiler that inlines them leaves none to find, and the module is only slower.
        let instructions = names.iter().filter(|(_, name)| name.starts_with("libm")).filter_map(
            |(&index, name)| {
                let (_, instruction) =
                    SQUARE_ROOTS.into_iter().find(|(path, _)| name.ends_with(path))?;
                Some((index, instruction))
            },
        );
        Ok(Self { order, new_indices, instructions: instructions.collect() })
    }

    fn reorder<T: Clone>(
        &self,
        items: impl IntoIterator<Item = wasmparser::Result<T>>,
    ) -> wasmparser::Result<Vec<T>> {
        let items: Vec<T> = items.into_iter().collect::<wasmparser::Result<_>>()?;
        Ok(self.order.iter().map(|&place| items[place].clone()).collect())
    }
}

/// By index, without the hash that ends each.
fn function_names<'a>(section: &CustomSectionReader<'a>) -> Result<Vec<(u32, &'a str)>> {
    let KnownCustom::Name(lists) = section.as_known() else { return Ok(Vec::new()) };
    let mut names = Vec::new();
    for list in lists {
        let Name::Function(functions) = list? else { continue };
        for function in functions {
            let wasmparser::Naming { index, name } = function?;
            names.push((index, name.rsplit_once("::h").map_or(name, |(path, _)| path)));
        }
    }
    Ok(names)
}

type Written<T = ()> = std::result::Result<T, Error>;

impl Reencode for Tuner {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Written<u32> {
        Ok(self.new_indices[old as usize])
    }

    fn instruction<'a>(&mut self, operator: Operator<'a>) -> Written<Instruction<'a>> {
        match operator {
            Operator::Call { function_index }
                if self.instructions.contains_key(&function_index) =>
            {
                Ok(self.instructions[&function_index].clone())
            }
            _ => utils::instruction(self, operator),
        }
    }

    fn parse_function_section(
        &mut self,
        out: &mut FunctionSection,
        types: FunctionSectionReader,
    ) -> Written {
        self.reorder(types)?.into_iter().for_each(|index| _ = out.function(index));
        Ok(())
    }

    fn parse_code_section(&mut self, out: &mut CodeSection, bodies: CodeSectionReader) -> Written {
        self.reorder(bodies)?.into_iter().try_for_each(|body| self.parse_function_body(out, body))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Written {
        Ok(())
    }
}
