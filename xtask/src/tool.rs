//! Other programs, which may not be installed.

use std::ffi::OsString;
use std::io::{ErrorKind, Seek, Write};
use std::process::Command;

use anyhow::{Result, bail, ensure};

pub(crate) const NODE: Tool =
    Tool { program: "node", variable: "NODE", source: "Node.js 20.19 or later" };

pub(crate) struct Tool {
    /// Found on the `PATH`.
    pub(crate) program: &'static str,
    /// Names another program to use.
    pub(crate) variable: &'static str,
    /// What to install.
    pub(crate) source: &'static str,
}

impl Tool {
    /// The program's name or path, once it has been seen to start.
    pub(crate) fn find(&self) -> Result<OsString> {
        let Self { program, variable, source } = self;
        let program = std::env::var_os(variable).unwrap_or(program.into());
        match Command::new(&program).arg("--version").output() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                bail!(
                    "{} was not found: install {source}, or set {variable} to its path",
                    program.display()
                )
            }
            started => Ok(started.map(|_| program)?),
        }
    }
}

/// Runs a command on this standard input, and returns its standard output.
pub(crate) fn output(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input).and_then(|()| file.rewind())?;
    let output = command.stdin(file).output()?;
    let (program, complaint) =
        (command.get_program().display(), String::from_utf8_lossy(&output.stderr));
    ensure!(
        output.status.success(),
        "{program} failed with {}: {}",
        output.status,
        complaint.trim()
    );
    Ok(output.stdout)
}

/// Runs a command in this program's place, so that whatever stops the one stops the other.
#[cfg(unix)]
pub(crate) fn hand_over(command: &mut Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(command).into())
}

#[cfg(not(unix))]
pub(crate) fn hand_over(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{} failed", command.get_program().display());
    Ok(())
}
