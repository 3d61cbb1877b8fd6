//! Nodes, primitives, accessors and budgets.

use super::*;
use crate::gltf::Extras;

const MODE: &str = "meshes/0/primitives/0/mode";

fn square_with(path: &str, value: impl Into<Value>) -> File {
    File::square().with(path, value)
}

#[test]
fn lists_strips_and_fans_face_the_same_way() {
    let unindexed = square_with("meshes/0/primitives/0/indices", Value::Null);
    check(File::square(), Ok(&SQUARE));
    check(unindexed.clone(), Ok(&[[A, B, C]]));
    check(unindexed.with(MODE, 5), Ok(&SQUARE));
    check(square_with(MODE, 6).view(1, &[1, 3, 2, 0]).with("accessors/1/count", 4), Ok(&SQUARE));
    check(square_with(MODE, 1), Err("only lines or points"));
    check(square_with(MODE, 7), Err("unknown mode 7"));
    check(square_with("meshes/0/primitives/1/mode", 0), Ok(&SQUARE));
    check(square_with("nodes/0/mesh", Value::Null), Err("no meshes"));
}

#[test]
fn indices_have_three_widths() {
    for (code, width) in [(5121, 1), (5123, 2), (5125, 4)] {
        let bytes = [0_u32, 1, 2, 1, 3, 2].map(|index| index.to_le_bytes()[..width].to_vec());
        check(square_with("accessors/1/componentType", code).view(1, &bytes.concat()), Ok(&SQUARE));
    }
}

#[test]
fn positions_may_be_interleaved_and_quantised() {
    let bytes = [9, 0, 0, 0, 9, 128, 0, 0, 9, 0, 127, 0, 9, 0, 0, 0];
    let file = (square_with("accessors/0/componentType", 5120).view(0, &bytes))
        .with("bufferViews/0/byteStride", 4)
        .with("accessors/0/byteOffset", 1)
        .with("accessors/1/count", 3);
    check(file.clone(), Ok(&[[A, [-128.0, 0.0, 0.0], [0.0, 127.0, 0.0]]]));
    check(file.with("accessors/0/normalized", true), Ok(&[[A, [-1.0, 0.0, 0.0], C]]));
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    let indices = json!({ "bufferView": 2, "componentType": 5121 });
    let sparse = json!({ "count": 2, "indices": indices, "values": { "bufferView": 3 } });
    let file = square_with("accessors/0/sparse", sparse).view(2, &[1, 2]).view(3, &floats(&[C, B]));
    check(file.clone(), Ok(&[[A, C, B], [C, D, B]]));
    check(file.clone().with("accessors/0/bufferView", Value::Null), Ok(&[[A, C, B], [C, A, B]]));
    check(file.clone().view(2, &[1, 4]), Err("accessor 0 has a sparse index past its count"));
    check_survives_damage(&file);
}

#[test]
fn transforms_compose_and_mirrors_keep_the_front() {
    let file = square_with("accessors/1/count", 3).with("nodes/0/scale", [-2, 1, 1]);
    check(file.clone(), Ok(&[[A, C, [-2.0, 0.0, 0.0]]]));
    check(
        file.clone().with("nodes/0/rotation", [0, 0, 2, 0]),
        Ok(&[[A, [0.0, -1.0, 0.0], [2.0, 0.0, 0.0]]]),
    );
    let matrix = [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1];
    let parent = json!({ "children": [0], "matrix": matrix });
    check(file.with("nodes/1", parent), Ok(&[[B, [3.0, 0.0, 0.0], D]]));
}

#[test]
fn the_default_scene_gives_the_nodes_and_the_extras() {
    let file = square_with("nodes/1", json!({ "children": [0], "extras": 5 }))
        .with("nodes/2/mesh", 0)
        .with("scenes", json!([{ "nodes": [2] }, { "nodes": [1], "extras": "scene" }]))
        .with("scene", 1);
    let document = read(&file.with("extras", "root").glb(), None, BUDGET).unwrap();
    let text = |extras: &Extras| extras.as_ref().map(ToString::to_string).unwrap_or_default();
    let tree = document.nodes.iter().map(|node| (node.index, node.parent, text(&node.extras)));
    assert_eq!(Vec::from_iter(tree), [(1, None, "5".into()), (0, Some(0), String::new())]);
    assert_eq!(
        [&document.scene_extras, &document.root_extras].map(text),
        ["\"scene\"", "\"root\""]
    );
}

#[test]
fn bad_nodes_are_named() {
    check(square_with("nodes/0/children", [0]), Err("node 0 \"Road\" is its own ancestor"));
    check(square_with("nodes/1/children", [0, 0]), Err("\"Road\" has more than one parent"));
    check(square_with("nodes/0/children", [7]), Err("\"Road\" refers to node 7"));
    check(square_with("nodes/0/mesh", 7), Err("\"Road\" refers to mesh 7"));
    check(square_with("nodes/0/rotation", [0; 4]), Err("transform of node 0"));
    let huge = square_with("nodes/0/scale", [1e308; 3]).with("nodes/0/translation", [1e308; 3]);
    check(huge, Err("transform of node 0"));
    let chain = (1..20_000).map(|child| json!({ "children": [child] })).chain([json!({})]);
    check(square_with("nodes", chain.collect::<Value>()), Err("more than 1024 nodes deep"));
}

#[test]
fn bad_data_is_named() {
    let nan = floats(&[A, B, [f64::NAN; 3], D]);
    check(File::square().view(0, &nan), Err("vertex 2 of mesh 0 \"Tile\", primitive 0"));
    check(File::square().view(1, &[0, 1, 2, 1, 4, 2]), Err("\"Tile\", primitive 0 uses index 4"));
    check(square_with("accessors/0/count", 5), Err("accessor 0 runs past"));
    check(square_with("accessors/0/byteOffset", u64::MAX), Err("accessor 0 runs past"));
    check(square_with("accessors/0/type", "VEC2"), Err("must be a VEC3"));
    check(square_with("accessors/0/bufferView", 7), Err("accessor 0 refers to buffer view 7"));
    check(square_with("bufferViews/0/byteStride", 4), Err("larger than the stride"));
    check(square_with("bufferViews/0/byteLength", u64::MAX), Err("past the end of buffer 0"));
}

#[test]
fn budgets_count_instances_and_unused_vertices() {
    let instances = |count| square_with("nodes", vec![json!({ "mesh": 0 }); count]);
    check(instances(500), Ok(&SQUARE.repeat(500)));
    check(instances(501), Err("limit of 1000 triangles"));
    check(square_with("accessors/1/count", u64::MAX), Err("limit of 1000 triangles"));
    let zeros =
        square_with("accessors/0/bufferView", Value::Null).with("accessors/0/count", 1 << 30);
    check(zeros.clone(), Err("limit of 3000 vertices"));
    let generous = Budget { triangles: u64::MAX, ..BUDGET };
    check_result(read(&zeros.glb(), None, generous), Err("has no data for them"));
}

#[test]
fn meshes_that_share_positions_take_only_what_they_use() {
    let file = square_with("accessors/1/count", 3).with("nodes/1/mesh", 1);
    let mesh = file.json["meshes"][0].clone();
    let budget = Budget { triangles: 2, ..BUDGET };
    let document = read(&file.with("meshes/1", mesh).glb(), None, budget).unwrap();
    assert!(document.nodes.iter().all(|node| node.vertices.len() == 3));
}

#[test]
fn an_integer_may_be_written_as_a_real() {
    check(square_with("accessors/1/count", 6.0).with("nodes/0/mesh", 0.0), Ok(&SQUARE));
    check(square_with("accessors/1/count", 6.5), Err("expected a whole number"));
    check(square_with("nodes/0/mesh", 4_294_967_296.0), Err("expected u32"));
    check(square_with("nodes/0/mesh", -1.0), Err("expected u32"));
}

#[test]
fn an_attribute_of_the_authors_own_is_not_taken_for_ours() {
    check(square_with("meshes/0/primitives/0/attributes/_POSITION", 1), Ok(&SQUARE));
}

#[test]
fn nodes_and_all_other_lists_are_bounded() {
    let mut nodes = vec![json!({}); BUDGET.nodes as usize];
    nodes[0] = json!({ "mesh": 0 });
    let full = square_with("nodes", nodes);
    check(full.clone(), Ok(&SQUARE));
    check(full.with("nodes/30000", json!({})), Err("limit of 30000 nodes"));

    // Three bytes of text, and over two hundred of memory.
    let swarm = format!(r#"{{ "nodes": [{}{{}}] }}"#, "{},".repeat(1_000_000));
    check_result(read(swarm.as_bytes(), None, BUDGET), Err("its lists need over 128 MiB"));
}
