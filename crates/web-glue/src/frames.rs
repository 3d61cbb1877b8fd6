//! A function keeps the address of its stack frame in the first local after its parameters, and names that
//! local more than any other. With the address in local 0 everywhere, functions repeat each other's bytes,
//! which gzip rewards. An engine gives locals their registers anew, so their numbers cost no time.

use std::convert::Infallible;

use wasm_encoder::reencode::Reencode;
use wasm_encoder::{CodeSection, Instruction};
use wasmparser::{FunctionBody, Operator, ValType};

use crate::Written;
use crate::outline::{Outline, operators};

pub(crate) struct Frames<'a>(pub(crate) &'a Outline<'a>);

/// The local that takes the frame's address, if the body starts by making a frame.
fn frame_local(body: &[Operator]) -> Option<u32> {
    use Operator::*;
    match *body {
        [GlobalGet { .. }, I32Const { .. }, I32Sub, LocalTee { local_index }, ..] => {
            Some(local_index)
        }
        _ => None,
    }
}

/// Makes the body use each of local 0 and another where it used the other.
fn swap_with_first(body: &mut [Operator], other: u32) {
    use Operator::*;
    for operator in body {
        if let LocalGet { local_index } | LocalSet { local_index } | LocalTee { local_index } =
            operator
            && [0, other].contains(local_index)
        {
            *local_index = other - *local_index;
        }
    }
}

impl Reencode for Frames<'_> {
    type Error = Infallible;

    fn parse_function_body(&mut self, out: &mut CodeSection, body: FunctionBody) -> Written {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut operators = operators(&body)?;
        if self.0.type_at(out.len()).params().first() == Some(&ValType::I32)
            && let Some(frame) = frame_local(&operators)
        {
            // The first parameter moves out. What the frame's local held is never read.
            function.instruction(&Instruction::LocalGet(0));
            function.instruction(&Instruction::LocalSet(frame));
            swap_with_first(&mut operators, frame);
        }
        for operator in operators {
            function.instruction(&self.instruction(operator)?);
        }
        out.function(&function);
        Ok(())
    }
}
