//! `cargo xtask golden --target`, on a machine that lacks its tools.

use crate::{command, outcome};

#[test]
fn a_missing_tool_says_what_to_install() {
    let cases = [
        ("wasm32", "NODE", "install Node.js"),
        ("chromium", "CHROMIUM", "install Chromium"),
        ("debug", "GUEST_RUSTC", "install Rust"),
        #[cfg(not(target_arch = "aarch64"))]
        ("aarch64", "QEMU_AARCH64", "install QEMU"),
    ];
    for (target, variable, advice) in cases {
        let mut golden = command(&["golden", "--target", target]);
        let error = outcome(golden.env(variable, "no-such-program")).unwrap_err();
        assert!(error.contains(advice) && error.contains(variable), "{error}");
    }
}
