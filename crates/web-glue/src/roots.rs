//! `libm` works out square roots in software on wasm32, which takes an eighth of a frame. Each call becomes the
//! instruction. Both round correctly, so they give the same bits.

use std::collections::BTreeMap;
use std::convert::Infallible;

use wasm_encoder::Instruction;
use wasm_encoder::reencode::{Reencode, utils};
use wasmparser::Operator;

use crate::Written;
use crate::outline::Outline;

const SQUARE_ROOTS: [(&str, Instruction); 2] = [
    ("libm::math::sqrt::sqrtf", Instruction::F32Sqrt),
    ("libm::math::sqrt::sqrt", Instruction::F64Sqrt),
];

/// What replaces a call, by the function's index.
pub(crate) struct SquareRoots(BTreeMap<u32, Instruction<'static>>);

impl SquareRoots {
    /// A compiler that inlines them leaves none to find, and the module is only slower.
    pub(crate) fn find(outline: &Outline) -> Self {
        let mut instructions = BTreeMap::new();
        for (root, instruction) in SQUARE_ROOTS {
            let indices = outline.find(|path| path == root);
            instructions.extend(indices.map(|index| (index, instruction.clone())));
        }
        Self(instructions)
    }
}

impl Reencode for SquareRoots {
    type Error = Infallible;

    fn instruction<'a>(&mut self, operator: Operator<'a>) -> Written<Instruction<'a>> {
        match operator {
            Operator::Call { function_index } if self.0.contains_key(&function_index) => {
                Ok(self.0[&function_index].clone())
            }
            _ => utils::instruction(self, operator),
        }
    }
}
