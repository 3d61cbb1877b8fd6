//! Headless Chromium.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::tool::{self, Tool};

pub(crate) const CHROMIUM: Tool = Tool {
    program: "chromium",
    variable: "CHROMIUM",
    source: "Chromium (in Debian, the package chromium)",
};

/// No window, and none of its own use of the network. A page is dumped as soon as it has loaded, so it
/// must compile its module at once, which Chromium otherwise refuses above 8 MB.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --dump-dom \
                     --enable-features=WebAssemblyUnlimitedSyncCompilation";

/// Loads a page, and returns it as its scripts left it.
pub(crate) fn load(chromium: &OsStr, page: &str) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("page.html");
    std::fs::write(&path, page)?;
    let mut command = Command::new(chromium);
    command.args(FLAGS.split(' ')).arg(format!("--user-data-dir={}", folder.path().display()));
    // Chromium will not start as root with its sandbox.
    command.args(is_roots(&path)?.then_some("--no-sandbox")).arg(&path);
    Ok(String::from_utf8(tool::output(&mut command, &[])?)?)
}

#[cfg(unix)]
fn is_roots(path: &Path) -> Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::uid(&path.metadata()?) == 0)
}

#[cfg(not(unix))]
fn is_roots(_: &Path) -> Result<bool> {
    Ok(false)
}
