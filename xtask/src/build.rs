//! Builds a crate of this workspace apart from `xtask`, for this CPU or another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tool::{self, Tool};

const RUSTC: Tool = Tool { program: "rustc", variable: "GUEST_RUSTC", source: "Rust" };
pub(crate) const LINKER_VARIABLE: &str = "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER";
/// For the npm package's last crate, where the whole program is optimised. Given to every crate, they slow a frame.
const WEB_LINK_FLAGS: [&str; 2] = [
    // Leaves out of line what has a stack frame. Small functions repeat each other, which gzip rewards.
    "-Cllvm-args=-inline-max-stacksize=0",
    // Leaves it to `web-glue` which short copies are written out. Before Rust 1.95 it has no effect.
    "-Cllvm-args=-max-store-memcpy=1",
];

/// What to build for.
pub(crate) enum Platform {
    Here,
    Aarch64 {
        linker: OsString,
    },
    Wasm32 {
        simd: bool,
    },
    /// The npm package's module.
    Web,
}

/// Returns the folder of what it built.
pub(crate) fn build(package: &str, profile: &str, platform: &Platform) -> Result<PathBuf> {
    let (rustc, folder) = (RUSTC.find()?, std::path::absolute(build_folder().join("guests"))?);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).env("RUSTC", &rustc);
    cargo.arg(if matches!(platform, Platform::Web) { "rustc" } else { "build" });
    cargo.args(["--package", package, "--profile", profile, "--target-dir"]).arg(&folder);
    let triple = match platform {
        Platform::Here => {
            cargo.arg("--bins");
            None
        }
        Platform::Aarch64 { linker } => {
            // Static, so that QEMU needs none of that CPU's libraries.
            cargo.arg("--bins").env(LINKER_VARIABLE, linker).env(
                "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS",
                "-C target-feature=+crt-static",
            );
            Some("aarch64-unknown-linux-gnu")
        }
        Platform::Wasm32 { .. } | Platform::Web => {
            cargo.arg("--lib").env("CARGO_ENCODED_RUSTFLAGS", wasm_flags(platform).join("\x1f"));
            Some("wasm32-unknown-unknown")
        }
    };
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
    if matches!(platform, Platform::Web) {
        cargo.arg("--").args(WEB_LINK_FLAGS);
    }
    ensure!(cargo.status()?.success(), "{package} did not build");
    Ok(folder.join(triple.unwrap_or_default()).join(profile))
}

fn wasm_flags(platform: &Platform) -> Vec<String> {
    let is_web = matches!(platform, Platform::Web);
    // The package is served to strangers, so the paths of its sources must not name its builder's home.
    let home = std::env::home_dir().filter(|_| is_web);
    let mut flags =
        Vec::from_iter(home.map(|home| format!("--remap-path-prefix={}=~", home.display())));
    if matches!(platform, Platform::Web | Platform::Wasm32 { simd: true }) {
        flags.push("-Ctarget-feature=+simd128".into());
    }
    if is_web {
        // `web-glue` finds functions by name, and these names say what a generic one was compiled for.
        flags.push("-Csymbol-mangling-version=v0".into());
        // The crates that are built for speed inline less: 2% off the module, for 3% on a frame.
        flags.push("-Cllvm-args=-inlinedefault-threshold=60".into());
    }
    flags
}

/// Where Cargo builds.
pub(crate) fn build_folder() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or(workspace().join("target"), PathBuf::from)
}

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in its workspace")
}
