//! Puts a module's functions in another order, or leaves some out. Either drops their names.

use std::collections::BTreeMap;
use std::convert::Infallible;

use wasm_encoder::reencode::Reencode;
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader};

use crate::outline::{Outline, all};
use crate::{Written, likeness};

pub(crate) struct Order {
    /// The old places of the functions that stay, in their new order.
    places: Vec<usize>,
    /// By old index.
    new_indices: Vec<u32>,
}

impl Order {
    /// Keeps one of each set of functions that are the same. Many differed only in the place of a panic.
    pub(crate) fn without_twins(outline: &Outline) -> Self {
        let (mut places, mut new_indices) = (Vec::new(), Vec::from_iter(0..outline.imported));
        let mut kept = BTreeMap::new();
        for (place, function) in outline.type_indices.iter().zip(&outline.bodies).enumerate() {
            new_indices.push(*kept.entry(function).or_insert_with(|| {
                places.push(place);
                outline.imported + places.len() as u32 - 1
            }));
        }
        Self { places, new_indices }
    }

    /// Puts functions that are alike side by side.
    pub(crate) fn by_likeness(outline: &Outline) -> Self {
        let (imported, places) = (outline.imported, likeness::chain(&outline.bodies));
        let mut new_indices = Vec::from_iter(0..imported + places.len() as u32);
        for (new_index, &place) in (imported..).zip(&places) {
            new_indices[imported as usize + place] = new_index;
        }
        Self { places, new_indices }
    }

    /// How many functions stay.
    pub(crate) fn count(&self) -> usize {
        self.places.len()
    }
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Written<u32> {
        Ok(self.new_indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        out: &mut FunctionSection,
        types: FunctionSectionReader,
    ) -> Written {
        let types = all(types)?;
        self.places.iter().for_each(|&place| _ = out.function(types[place]));
        Ok(())
    }

    fn parse_code_section(&mut self, out: &mut CodeSection, bodies: CodeSectionReader) -> Written {
        let bodies = all(bodies)?;
        let ordered = Vec::from_iter(self.places.iter().map(|&place| bodies[place].clone()));
        ordered.into_iter().try_for_each(|body| self.parse_function_body(out, body))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Written {
        Ok(())
    }
}
