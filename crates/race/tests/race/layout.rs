//! The layers of the crate, as `docs/architecture.md` draws them.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. A module may use only those of the layers before its own.
const LAYERS: [&[&str]; 9] = [
    &["input", "limits"],
    &["spec"],
    &["error"],
    &["setup"],
    &["state"],
    &["stage"],
    &["car", "course", "view"],
    &["race"],
    &["driver", "recording"],
];

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

/// The first line of a file that uses what it may not. The crate's root is in no layer, so its
/// re-exports cannot hide a breach.
fn breach<'a>(file: &str, source: &'a str) -> Option<&'a str> {
    let folders = Vec::from_iter(file.trim_end_matches(".rs").trim_end_matches("/mod").split('/'));
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let is_system = matches!(folders[..], ["car" | "course", _]);
    source.lines().filter(|line| !line.trim_start().starts_with("//")).find(|line| {
        let mut used = line.split("crate::").skip(1).map(|path| path.split("::").next().unwrap());
        let is_below = |module| layer(module).is_some_and(|at| Some(at) < layer(folders[0]));
        let uses_a_neighbour = is_system && line.starts_with("use super::");
        uses_a_neighbour || used.any(|module| !is_below(module))
    })
}

#[test]
fn each_module_uses_only_the_layers_below_it_and_no_system_uses_another() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in files_in(&root) {
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        assert_eq!(breach(&file, &fs::read_to_string(&path).unwrap()), None, "{file}");
    }
}

#[test]
fn the_rule_refuses_each_kind_of_breach() {
    let breaches = [
        ("state/car.rs", "use crate::stage::Turn;"),
        ("state/car.rs", "use crate::{Error, Race};"),
        ("car/heat.rs", "use crate::course::laps;"),
        ("car/heat.rs", "    crate::car::drive::run(turn)"),
        ("car/skills/mod.rs", "use super::drive;"),
    ];
    assert!(breaches.iter().all(|(file, line)| breach(file, line).is_some()));
}
