//! House rules for the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

fn source_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The modules that are left when those that import none of the rest are taken away, over and over.
fn in_circles(mut imports: Imports) -> Vec<String> {
    loop {
        let left = BTreeSet::from_iter(imports.keys().cloned());
        imports.retain(|module, used| {
            used.iter().any(|other| other != module && left.contains(other))
        });
        if imports.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    let mut imports = Imports::from_iter(entries.map(|entry| {
        let path = entry.unwrap().path();
        let source = source_of(&path);
        let names = source.split("use crate::").skip(1).flat_map(|import| {
            let path = import.split(';').next().unwrap();
            let list = path.strip_prefix('{').unwrap_or_else(|| path.split("::").next().unwrap());
            list.split([',', '}']).map(|name| name.trim().to_owned())
        });
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), names.collect())
    }));
    assert_eq!(in_circles(imports.clone()), [""; 0]);

    imports.get_mut("wire").unwrap().insert("player".into());
    assert!(in_circles(imports).contains(&"wire".into()));
}
