//! The command line, as a user runs it.

mod commands;
mod files;
mod mesh;
mod replay;
mod targets;

use std::process::Command;

use serde_json::Value;

/// Standard output if the command succeeded, and standard error if not.
fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    output.status.success().then_some(out).ok_or(error)
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(arguments);
    command
}

fn xtask(arguments: &[&str]) -> Result<String, String> {
    outcome(&mut command(arguments))
}

/// The object that `--json` prints, which must have a number at each of these paths.
fn json(arguments: &[&str], numbers: &[&str]) -> Value {
    let object: Value =
        serde_json::from_str(&xtask(&[arguments, &["--json"]].concat()).unwrap()).unwrap();
    for path in numbers {
        assert!(
            object.pointer(&format!("/{path}")).is_some_and(Value::is_number),
            "{path} in {object}"
        );
    }
    object
}
