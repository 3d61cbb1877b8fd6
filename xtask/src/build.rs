//! Builds a crate of this workspace apart from `xtask`, for this CPU or another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tool::{self, Tool};

const RUSTC: Tool = Tool { program: "rustc", variable: "GUEST_RUSTC", source: "Rust" };
pub(crate) const LINKER_VARIABLE: &str = "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER";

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
    cargo.args(["build", "--package", package, "--profile", profile, "--target-dir"]).arg(&folder);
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
    ensure!(cargo.status()?.success(), "{package} did not build");
    Ok(folder.join(triple.unwrap_or_default()).join(profile))
}

fn wasm_flags(platform: &Platform) -> Vec<String> {
    // The package is served to strangers, so the places of its panics must not name its builder's home.
    let home = std::env::home_dir().filter(|_| matches!(platform, Platform::Web));
    let anonymous = home.map(|home| format!("--remap-path-prefix={}=~", home.display()));
    let has_simd = matches!(platform, Platform::Web | Platform::Wasm32 { simd: true });
    anonymous.into_iter().chain(has_simd.then(|| "-Ctarget-feature=+simd128".into())).collect()
}

/// Where Cargo builds.
pub(crate) fn build_folder() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or(workspace().join("target"), PathBuf::from)
}

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in its workspace")
}
