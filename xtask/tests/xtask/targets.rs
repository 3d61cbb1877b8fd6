//! `cargo xtask golden --target` and `web`, on a machine that lacks their tools.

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

#[test]
fn so_does_one_for_the_web() {
    let folder = tempfile::tempdir().unwrap();
    let pack = ["web", "--pack", folder.path().to_str().unwrap()];
    let cases = [
        (&pack[..], "NPM", "install Node.js 20.19 or later, with npm"),
        (&["web"], "NODE", "install Node.js"),
        (&["bench", "--web"], "NODE", "install Node.js"),
    ];
    for (arguments, variable, advice) in cases {
        let error = outcome(command(arguments).env(variable, "no-such-program")).unwrap_err();
        assert!(error.contains(advice) && error.contains(variable), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
