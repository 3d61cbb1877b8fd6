//! `web-glue MODULE FOLDER` runs wasm-bindgen, for `cargo xtask web`. It is a program of its own so that
//! `xtask` need not build it, and nobody need install the one version that reads our module.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: web-glue MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("backtrack").web(true)?.omit_default_module_path(true);
    // With `debug`, JavaScript itself refuses an object that was freed. The module would throw half-way
    // through the call, and leave the other arguments borrowed for good.
    Ok(bindgen.typescript(true).debug(true).generate(folder)?)
}
