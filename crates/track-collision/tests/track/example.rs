//! `fixtures/tracks/example.gltf`, and ways to edit it.

use serde_json::{Value, json};
use track_collision::*;

pub(crate) fn example() -> Value {
    serde_json::from_slice(include_bytes!("../../../../fixtures/tracks/example.gltf")).unwrap()
}

pub(crate) fn index_of(file: &Value, name: &str) -> usize {
    file["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
}

/// Sets a field of a node, or of the root's extras if no node is named.
pub(crate) fn set(file: &mut Value, name: &str, path: &str, value: Value) {
    let at = (!name.is_empty()).then(|| index_of(file, name));
    let start = match at {
        Some(at) => &mut file["nodes"][at],
        None => &mut file["extras"],
    };
    *path.split('/').fold(start, |value, key| &mut value[key]) = value;
}

/// Adds an item to a list, which need not exist yet, and returns its index.
pub(crate) fn push(list: &mut Value, item: Value) -> usize {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.push(item);
    let at = items.len() - 1;
    *list = items.into();
    at
}

/// Adds a node at the top of the scene.
pub(crate) fn add(file: &mut Value, node: Value) {
    let at = push(&mut file["nodes"], node);
    push(&mut file["scenes"][0]["nodes"], at.into());
}

/// Puts nodes from the top of the scene under a new one.
pub(crate) fn group(file: &mut Value, names: &[&str], mut parent: Value) {
    let children = Vec::from_iter(names.iter().map(|name| index_of(file, name)));
    let tops = file["scenes"][0]["nodes"].as_array_mut().unwrap();
    tops.retain(|top| !children.iter().any(|child| top == child));
    parent["children"] = json!(children);
    add(file, parent);
}

pub(crate) fn import(file: &Value) -> Result<Import, Error> {
    let options = Options::default();
    TrackSource::from_gltf(file.to_string().as_bytes(), &options.limits)?.import(&options)
}

pub(crate) fn edited(name: &str, path: &str, value: Value) -> Result<Import, Error> {
    let mut file = example();
    set(&mut file, name, path, value);
    import(&file)
}

/// That the warnings are as many as `parts`, and that each holds its part.
#[track_caller]
pub(crate) fn assert_warns(import: Result<Import, Error>, parts: &[&str]) {
    let said = Vec::from_iter(import.unwrap().report.warnings.iter().map(ToString::to_string));
    let fits =
        said.len() == parts.len() && said.iter().zip(parts).all(|(text, part)| text.contains(part));
    assert!(fits, "{said:?} do not say {parts:?}");
}
