//! The layers of `docs/architecture.md`.

use std::process::Command;

use serde_json::Value;

/// Each crate, and those of ours that it may use.
const LAYERS: [(&str, &[&str]); 11] = [
    ("guest", &["conformance"]),
    ("web", &["physics-core", "track-collision", "snapshot", "rollback", "race"]),
    ("web-glue", &[]),
    ("shape-registry", &[]),
    ("physics-core", &[]),
    ("track-collision", &["physics-core", "shape-registry"]),
    ("snapshot", &["physics-core", "shape-registry", "rollback"]),
    ("rollback", &[]),
    ("race", &["physics-core", "shape-registry", "track-collision", "snapshot", "rollback"]),
    (
        "conformance",
        &["physics-core", "shape-registry", "track-collision", "snapshot", "rollback", "race"],
    ),
    (
        "xtask",
        &[
            "physics-core",
            "shape-registry",
            "track-collision",
            "snapshot",
            "rollback",
            "race",
            "conformance",
        ],
    ),
];
const TERMINAL: [&str; 3] = ["anyhow", "clap", "indicatif"];
const PHYSICS: [&str; 2] = ["rapier3d", "parry3d"];

fn may_use(user: &str, used: &str) -> bool {
    let Some((_, allowed)) = LAYERS.iter().find(|(name, _)| *name == user) else { return false };
    if LAYERS.iter().any(|(name, _)| *name == used) {
        allowed.contains(&used)
    } else if used.starts_with("wasm-bindgen") {
        // They would slow every first `cargo xtask`.
        user.starts_with("web")
    } else if TERMINAL.contains(&used) {
        user == "xtask"
    } else {
        user != "rollback" || !PHYSICS.contains(&used)
    }
}

fn packages() -> Vec<Value> {
    let arguments = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let mut metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    serde_json::from_value(metadata["packages"].take()).unwrap()
}

/// A consumer does not get our lock file, and glam 0.33.7 inverts a matrix to other bits than 0.33.12.
#[test]
fn every_crate_whose_arithmetic_reaches_a_frame_is_pinned() {
    let packages = packages();
    let core = packages.iter().find(|package| package["name"] == "physics-core").unwrap();
    let dependencies =
        core["dependencies"].as_array().unwrap().iter().filter(|d| d["kind"].is_null());
    let pinned = dependencies.filter(|d| d["req"].as_str().unwrap().starts_with('='));
    assert_eq!(
        Vec::from_iter(pinned.map(|d| d["name"].as_str().unwrap())).join(" "),
        "glam glamx libm matrixmultiply nalgebra num-traits parry3d rapier3d simba wide"
    );
}

#[test]
fn each_crate_uses_only_the_layers_below_it() {
    for package in &packages() {
        let name = package["name"].as_str().unwrap();
        let manifest = std::path::Path::new(package["manifest_path"].as_str().unwrap());
        assert!(
            manifest.parent().unwrap().ends_with(name),
            "{name} is in a folder of another name"
        );
        for dependency in
            package["dependencies"].as_array().unwrap().iter().filter(|d| d["kind"] != "dev")
        {
            let used = dependency["name"].as_str().unwrap();
            assert!(may_use(name, used), "{name} may not use {used}");
        }
    }
}

#[test]
fn the_rule_refuses_each_kind_of_breach() {
    let breaches = [
        ("physics-core", "race"),
        ("rollback", "snapshot"),
        ("rollback", "rapier3d"),
        ("race", "clap"),
        ("xtask", "web"),
        ("xtask", "wasm-bindgen-cli-support"),
        ("stray", "serde"),
    ];
    assert!(breaches.iter().all(|(user, used)| !may_use(user, used)));
}
