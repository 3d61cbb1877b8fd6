//! Builds the `guest` crate for another CPU, and runs it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::browser::{self, CHROMIUM};
use crate::tool::{self, Tool};

const RUSTC: Tool = Tool { program: "rustc", variable: "GUEST_RUSTC", source: "Rust" };
const NODE: Tool = Tool {
    program: "node",
    variable: "NODE",
    source: "Node.js 18 or later (in Debian, the package nodejs)",
};
const QEMU: Tool = Tool {
    program: "qemu-aarch64",
    variable: "QEMU_AARCH64",
    source: "QEMU (in Debian, the package qemu-user)",
};
const LINKER_VARIABLE: &str = "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER";
const LINKER: Tool = Tool {
    program: "aarch64-linux-gnu-gcc",
    variable: LINKER_VARIABLE,
    source: "a cross linker (in Debian, the packages gcc-aarch64-linux-gnu and libc6-dev-arm64-cross)",
};
const HOST_SCRIPT: &str = include_str!("../../crates/guest/host.js");

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Target {
    /// This program
    Native,
    /// Under qemu-aarch64, unless this is such a CPU
    Aarch64,
    /// Under Node
    Wasm32,
    /// The wasm32 build, in headless Chromium
    Chromium,
    /// This CPU, with no optimisation and all checks
    Debug,
}

/// A guest that is ready to run.
pub(crate) enum Runner {
    Here,
    /// A program and its arguments.
    Process(Vec<OsString>),
    /// Each with its program, and the module in base64.
    Node(OsString, String),
    Browser(OsString, String),
}

impl Target {
    /// Looks for every tool before it starts the build, which is slow.
    pub(crate) fn prepare(self) -> Result<Runner> {
        let process = |folder: PathBuf| folder.join("guest-process").into_os_string();
        let module = || -> Result<String> {
            let folder = build("guest", Some("wasm32-unknown-unknown"), None)?;
            Ok(BASE64_STANDARD.encode(std::fs::read(folder.join("guest.wasm"))?))
        };
        Ok(match self {
            Self::Native => Runner::Here,
            Self::Aarch64 if cfg!(target_arch = "aarch64") => {
                Runner::Process(vec![process(build("guest", None, None)?)])
            }
            Self::Aarch64 => {
                let qemu = QEMU.find()?;
                Runner::Process(vec![
                    qemu,
                    process(build(
                        "guest",
                        Some("aarch64-unknown-linux-gnu"),
                        Some(LINKER.find()?),
                    )?),
                ])
            }
            Self::Wasm32 => Runner::Node(NODE.find()?, module()?),
            Self::Chromium => Runner::Browser(CHROMIUM.find()?, module()?),
            Self::Debug => Runner::Process(vec![process(build("unoptimised", None, None)?)]),
        })
    }
}

impl Runner {
    pub(crate) fn ask(&self, request: &[u8]) -> Result<Vec<u8>> {
        let call = |module: &str| format!("ask('{module}', '{}')", BASE64_STANDARD.encode(request));
        let answer = match self {
            Self::Here => return Ok(conformance::portable::answer(request)),
            Self::Process(words) => {
                return tool::output(Command::new(&words[0]).args(&words[1..]), request);
            }
            Self::Node(node, module) => {
                let script = format!("{HOST_SCRIPT}process.stdout.write({});", call(module));
                String::from_utf8(tool::output(&mut Command::new(node), script.as_bytes())?)?
            }
            Self::Browser(chromium, module) => {
                let page = format!(
                    "<body><script>{HOST_SCRIPT}document.body.textContent = `[[${{{}}}]]`;</script>",
                    call(module)
                );
                let page = browser::load(chromium, &page)?;
                let answer =
                    page.split_once("<body>[[").and_then(|(_, rest)| rest.split_once("]]"));
                answer.context("the module failed in the browser")?.0.into()
            }
        };
        Ok(BASE64_STANDARD.decode(answer)?)
    }
}

/// Where Cargo builds.
pub(crate) fn build_folder() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or(workspace().join("target"), PathBuf::from)
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in its workspace")
}

/// Returns the folder of what it built.
fn build(profile: &str, triple: Option<&str>, linker: Option<OsString>) -> Result<PathBuf> {
    let (rustc, folder) = (RUSTC.find()?, std::path::absolute(build_folder().join("guests"))?);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).env("RUSTC", &rustc);
    cargo.args(["build", "--package", "guest", "--profile", profile, "--target-dir"]).arg(&folder);
    if let Some(triple) = triple {
        let library = tool::output(
            Command::new(&rustc).args(["--print", "target-libdir", "--target", triple]),
            &[],
        )?;
        ensure!(
            Path::new(String::from_utf8(library)?.trim()).exists(),
            "Rust has no standard library for {triple}: run `rustup target add {triple}`, or set {} to a rustc that has one",
            RUSTC.variable
        );
        cargo.args(["--target", triple]);
    }
    if let Some(linker) = linker {
        // So that QEMU needs none of that CPU's libraries.
        cargo.env(LINKER_VARIABLE, linker).env(
            "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS",
            "-C target-feature=+crt-static",
        );
    }
    cargo.arg(if triple.is_some_and(|triple| triple.starts_with("wasm")) {
        "--lib"
    } else {
        "--bins"
    });
    ensure!(cargo.status()?.success(), "the guest did not build");
    Ok(folder.join(triple.unwrap_or_default()).join(profile))
}
