//! The npm package, and the demo that is built on it.

mod package;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::json;

use crate::build::{build_folder, workspace};
use crate::files::{self, Claims};
use crate::output::{Output, tell};
use crate::tool::{self, NODE, Tool};
use package::Package;
pub(crate) use timing::time_beside_native;

const NPM: Tool = Tool {
    program: if cfg!(windows) { "npm.cmd" } else { "npm" },
    variable: "NPM",
    source: "Node.js 20.19 or later, with npm",
};
/// The folders whose files the demo is built from.
const DEMO_SOURCES: [&str; 3] = ["crates/web", "crates/web/demo", "fixtures/cars"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Writes the npm tarball into this folder, and serves nothing
    #[arg(long, value_name = "DIR", conflicts_with = "port")]
    pack: Option<PathBuf>,
    /// The port on loopback, or the next that is free
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let Some(folder) = &args.pack else { return serve(args.port) };
    let npm = NPM.find()?;
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let path = folder.join(Package::tarball_name()?);
    let destination = Claims::default().output(&path)?;
    files::write([(&destination, fs::read(Package::build()?.pack(&npm)?)?)])?;
    let path = path.display().to_string();
    args.output.print(&json!({ "tarball": path }), &[vec![path]])
}

/// Builds in a copy of the sources, so that the checkout stays clean.
fn serve(port: u16) -> Result<()> {
    let (node, npm) = (NODE.find()?, NPM.find()?);
    let (package, copy) = (Package::build()?, std::path::absolute(build_folder().join("demo"))?);
    for folder in DEMO_SOURCES {
        copy_files(&workspace().join(folder), &copy.join(folder))?;
    }
    let project = copy.join("crates/web");
    tell("Installing three.js and Vite, and building the page");
    let install =
        ["install", "--omit=dev", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts"];
    tool::output(
        Command::new(&npm).current_dir(&project).args(install).arg(package.pack(&npm)?),
        &[],
    )?;
    drop(package);

    let vite = |verb| {
        let mut command = Command::new(&node);
        command.current_dir(&project).args(["node_modules/vite/bin/vite.js", verb, "demo"]);
        command
    };
    tool::output(&mut vite("build"), &[])?;
    // Without its lock, a second demo takes the next port.
    tool::hand_over(vite("preview").args([
        "--bypass-lock",
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
    ]))
}

/// Those directly in a folder.
fn copy_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir().with_context(|| from.display().to_string())? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
