//! Builds the `guest` crate for another CPU, and runs it.

use std::ffi::OsString;

use std::process::Command;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::browser::{self, CHROMIUM};
use crate::build::{LINKER_VARIABLE, Platform, build};
use crate::tool::{self, NODE, Tool};

const QEMU: Tool = Tool {
    program: "qemu-aarch64",
    variable: "QEMU_AARCH64",
    source: "QEMU (in Debian, the package qemu-user)",
};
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
    /// wasm32 with SIMD, as in the npm package, in headless Chromium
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
        let process = |profile, platform| -> Result<OsString> {
            Ok(build("guest", profile, &platform)?.join("guest-process").into())
        };
        let module = |simd| -> Result<String> {
            let folder = build("guest", "guest", &Platform::Wasm32 { simd })?;
            Ok(BASE64_STANDARD.encode(std::fs::read(folder.join("guest.wasm"))?))
        };
        Ok(match self {
            Self::Native => Runner::Here,
            Self::Aarch64 if cfg!(target_arch = "aarch64") => {
                Runner::Process(vec![process("guest", Platform::Here)?])
            }
            Self::Aarch64 => Runner::Process(vec![
                QEMU.find()?,
                process("guest", Platform::Aarch64 { linker: LINKER.find()? })?,
            ]),
            Self::Wasm32 => Runner::Node(NODE.find()?, module(false)?),
            Self::Chromium => Runner::Browser(CHROMIUM.find()?, module(true)?),
            Self::Debug => Runner::Process(vec![process("unoptimised", Platform::Here)?]),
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
