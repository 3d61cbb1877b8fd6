//! `web-glue MODULE FOLDER` runs wasm-bindgen, and tunes the module, for `cargo xtask web`. It is a program of
//! its own so that `xtask` need not build it, and nobody need install the one version that reads our module.

mod tune;

use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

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
    Ok(std::fs::write(&path, tune::tune(&std::fs::read(&path)?)?)?)
}
