//! The example course, rewritten in ways that keep its meaning.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};
use track_collision::*;

use crate::example::{add, example, import, push};
use crate::meshes::faces;

/// Edits a file. The number picks what it edits.
type Rewrite = fn(&mut Value, usize);

const REWRITES: [(&str, Rewrite); 11] = [
    ("a property up", property_up),
    ("a property onto mesh data", property_onto_data),
    ("a property onto the mesh's child", property_down),
    ("a setting onto the scene", setting_down),
    ("the width onto a point", width_down),
    ("a mesh onto a child", mesh_down),
    ("nodes swapped", swap_nodes),
    ("the scene's order", |file, pick| tops(file).rotate_left(pick % 19)),
    ("a namesake", |file, _| add(file, json!({ "name": "buffer" }))),
    ("unrelated extras", unrelated_extras),
    ("an unrelated extension", unrelated_extension),
];

fn tops(file: &mut Value) -> &mut Vec<Value> {
    file["scenes"][0]["nodes"].as_array_mut().unwrap()
}

fn nodes(file: &mut Value) -> &mut Vec<Value> {
    file["nodes"].as_array_mut().unwrap()
}

fn pick_node(file: &mut Value, pick: usize, suits: impl Fn(&Value) -> bool) -> Option<usize> {
    let all = Vec::from_iter(nodes(file).iter().enumerate().filter(|(_, node)| suits(node)));
    all.get(pick % all.len().max(1)).map(|&(at, _)| at)
}

/// Takes one property from the extras of a named node that suits, and says which node that was.
fn take_property(
    file: &mut Value,
    pick: usize,
    suits: impl Fn(&Value) -> bool,
) -> Option<(usize, String, Value)> {
    let has_any =
        |node: &Value| node["extras"].as_object().is_some_and(|extras| !extras.is_empty());
    let at =
        pick_node(file, pick, |node| node["name"].is_string() && has_any(node) && suits(node))?;
    let extras = file["nodes"][at]["extras"].as_object_mut()?;
    let key = extras.keys().nth(pick / 32 % extras.len())?.clone();
    extras.remove(&key).map(|value| (at, key, value))
}

/// Makes each list of nodes that holds one hold another.
fn relink(file: &mut Value, renumber: impl Fn(usize) -> usize) {
    let relink = |list: Option<&mut Value>| {
        let items = list.and_then(Value::as_array_mut).into_iter().flatten();
        items.for_each(|item| *item = renumber(item.as_u64().unwrap() as usize).into());
    };
    relink(file["scenes"][0].get_mut("nodes"));
    nodes(file).iter_mut().for_each(|node| relink(node.get_mut("children")));
}

fn property_up(file: &mut Value, pick: usize) {
    let Some((at, key, value)) = take_property(file, pick, |_| true) else { return };
    // An entity is where its `entity_type` stands, so that stays.
    if key == "entity_type" {
        file["nodes"][at]["extras"][key] = value;
        return;
    }
    let parent = nodes(file).len();
    relink(file, |old| if old == at { parent } else { old });
    nodes(file).push(json!({ "children": [at], "extras": { key: value } }));
}

fn property_onto_data(file: &mut Value, pick: usize) {
    let Some((at, key, value)) = take_property(file, pick, |node| node["mesh"].is_u64()) else {
        return;
    };
    let mut mesh = file["meshes"][file["nodes"][at]["mesh"].as_u64().unwrap() as usize].clone();
    mesh["extras"][key] = value;
    file["nodes"][at]["mesh"] = push(&mut file["meshes"], mesh).into();
}

fn property_down(file: &mut Value, pick: usize) {
    let Some((at, key, value)) = take_property(file, pick, |node| node["children"][0].is_u64())
    else {
        return;
    };
    let child = file["nodes"][at]["children"][0].as_u64().unwrap() as usize;
    file["nodes"][if key == "entity_type" { at } else { child }]["extras"][key] = value;
}

fn setting_down(file: &mut Value, pick: usize) {
    let root = file["extras"].as_object_mut().unwrap();
    let key = root.keys().nth(pick % root.len()).unwrap().clone();
    match &mut root[&key] {
        Value::Null => {}
        Value::Object(group) => {
            let field = group.keys().nth(pick / 32 % group.len().max(1)).cloned();
            let Some((field, value)) = field.and_then(|field| group.remove_entry(&field)) else {
                return;
            };
            file["scenes"][0]["extras"][key][field] = value;
        }
        value => file["scenes"][0]["extras"][key] = value.take(),
    }
}

fn width_down(file: &mut Value, pick: usize) {
    let is_point =
        |node: &Value| node["name"].as_str().is_some_and(|name| name.starts_with("Route"));
    let at = pick_node(file, pick, is_point).unwrap();
    file["nodes"][at]["extras"]["width_m"] = json!(1.56);
}

/// As quantising does: the child scales and moves the mesh, here by nothing in all.
fn mesh_down(file: &mut Value, pick: usize) {
    let Some(at) = pick_node(file, pick, |node| node["mesh"].is_u64()) else { return };
    let (mesh, child) = (file["nodes"][at]["mesh"].take(), nodes(file).len());
    nodes(file).push(json!({ "children": [child + 1], "scale": [2, 2, 2] }));
    nodes(file).push(json!({ "mesh": mesh, "scale": [0.5, 0.5, 0.5] }));
    push(&mut file["nodes"][at]["children"], child.into());
}

fn swap_nodes(file: &mut Value, pick: usize) {
    let [a, b] = [pick, pick / 64].map(|pick| pick % nodes(file).len());
    nodes(file).swap(a, b);
    relink(file, |old| {
        if old == a {
            b
        } else if old == b {
            a
        } else {
            old
        }
    });
}

fn unrelated_extras(file: &mut Value, pick: usize) {
    let node = format!("/nodes/{}", pick % nodes(file).len());
    let place = ["", "/scenes/0", "/meshes/0", "/asset", &node][pick / 64 % 5];
    file.pointer_mut(place).unwrap()["extras"]["cycles"] =
        json!({ "material": [1, { "type": null }] });
}

fn unrelated_extension(file: &mut Value, pick: usize) {
    let name =
        ["KHR_lights_punctual", "KHR_node_selectability", "OMI_physics_body", "MSFT_lod"][pick % 4];
    push(&mut file["extensionsRequired"], name.into());
    let at = pick % nodes(file).len();
    file["nodes"][at]["extensions"][name] = json!({ "light": 0 });
}

/// Writes integers as reals, and whatever is text in extras in capitals.
fn respell(value: &mut Value, is_extra: bool, capitals: bool) {
    match value {
        Value::Number(number) => *value = json!(number.as_f64()),
        Value::String(text) if is_extra && capitals => text.make_ascii_uppercase(),
        Value::Array(items) => items.iter_mut().for_each(|item| respell(item, is_extra, capitals)),
        Value::Object(fields) => {
            *fields = Map::from_iter(std::mem::take(fields).into_iter().map(|(key, mut field)| {
                respell(&mut field, is_extra || key == "extras", capitals);
                (if is_extra && capitals { key.to_uppercase() } else { key }, field)
            }));
        }
        _ => {}
    }
}

/// All that a race or an author can tell of it, in an order that the file's does not decide.
fn meaning(file: &Value) -> impl PartialEq + std::fmt::Debug + use<> {
    let Import { track, report, .. } = import(file).unwrap();
    let mut course = track.course().clone();
    course.entities.sort_by_key(|entity| entity.name.clone());
    let mut nodes = Vec::from_iter(report.nodes.into_iter().map(|node| (node.name, node.material)));
    nodes.sort();
    let keys = Vec::from_iter(track.manifest().keys());
    let materials = track.pieces().iter().flat_map(|piece| {
        std::iter::repeat_n(&keys[piece.region].material, piece.mesh.triangles.len())
    });
    let mut triangles =
        Vec::from_iter(materials.zip(faces(&track)).map(|face| format!("{face:?}")));
    triangles.sort();
    (course, nodes, triangles, report.warnings)
}

#[test]
fn the_meaning_does_tell_a_change() {
    for (place, value) in
        [("/nodes/3/extras/material", json!("wood")), ("/nodes/5/scale/0", json!(0.7))]
    {
        let mut file = example();
        *file.pointer_mut(place).unwrap() = value;
        assert_ne!(meaning(&file), meaning(&example()));
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_rewritten_course_means_the_same(
        steps in prop::collection::vec((0..REWRITES.len(), 0..1_usize << 16), 1..40),
        capitals in prop::option::of(any::<bool>()),
    ) {
        let mut file = example();
        steps.iter().for_each(|&(rewrite, pick)| REWRITES[rewrite].1(&mut file, pick));
        capitals.into_iter().for_each(|capitals| respell(&mut file, false, capitals));
        let names = Vec::from_iter(steps.iter().map(|&(rewrite, _)| REWRITES[rewrite].0));
        prop_assert!(meaning(&file) == meaning(&example()), "{names:?} gave {file}");
    }
}
