//! `web-glue MODULE FOLDER` runs wasm-bindgen, and tunes the module, for `cargo xtask web`. It is a program of
//! its own so that `xtask` need not build it, and nobody need install the one version that reads our module.
//!
//! The tuning is what stable Rust cannot do. None of it changes a result.

mod copies;
mod frames;
mod likeness;
mod order;
mod outline;
mod panics;
mod roots;

use std::path::Path;

use wasm_encoder::reencode::Reencode;

use crate::copies::Copies;
use crate::frames::Frames;
use crate::order::Order;
use crate::outline::Outline;
use crate::panics::Panics;
use crate::roots::SquareRoots;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Written<T = ()> = std::result::Result<T, wasm_encoder::reencode::Error>;

fn main() -> Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: web-glue MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("backtrack").web(true)?.omit_default_module_path(true);
    // With `debug`, JavaScript itself refuses an object that was freed. The module would throw half-way
    // through the call, and leave the other arguments borrowed for good.
    bindgen.typescript(true).debug(true).generate(folder)?;

    let path = Path::new(folder).join("backtrack_bg.wasm");
    Ok(std::fs::write(&path, tune(&std::fs::read(&path)?)?)?)
}

fn tune(module: &[u8]) -> Result<Vec<u8>> {
    // These changes move no function, so one outline serves them all.
    let outline = Outline::of(module)?;
    let mut module = rewrite(module, SquareRoots::find(&outline))?;
    module = rewrite(&module, Panics::find(&outline))?;
    module = rewrite(&module, Frames(&outline))?;
    module = rewrite(&module, Copies::plan(&outline)?)?;

    // Once twins are one, so are the functions that differed only in which they called.
    loop {
        let outline = Outline::of(&module)?;
        let order = Order::without_twins(&outline);
        if order.count() == outline.bodies.len() {
            return rewrite(&module, Order::by_likeness(&outline));
        }
        module = rewrite(&module, order)?;
    }
}

fn rewrite(
    module: &[u8],
    mut change: impl Reencode<Error = std::convert::Infallible>,
) -> Result<Vec<u8>> {
    let mut changed = wasm_encoder::Module::new();
    change.parse_core_module(&mut changed, wasmparser::Parser::new(0), module)?;
    Ok(changed.finish())
}
