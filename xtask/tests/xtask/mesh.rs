//! `cargo xtask mesh`, as a user runs it.

use serde_json::{Value, json};

use crate::{command, outcome};

/// The corners of a unit cube. Bits 0, 1 and 2 of an index give X, Y and Z.
const CORNERS: usize = 8;
/// Its faces, of which the last is the top.
const QUADS: [[u8; 4]; 6] =
    [[1, 3, 7, 5], [0, 4, 6, 2], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1], [2, 6, 7, 3]];

/// A GLB file in which each node shows the first `faces` faces of a unit cube.
fn glb(faces: usize, nodes: Value) -> Vec<u8> {
    let corners = (0..CORNERS).flat_map(|bits| [0, 1, 2].map(|axis| (bits >> axis & 1) as f32));
    let mut buffer: Vec<u8> = corners.flat_map(f32::to_le_bytes).collect();
    buffer.extend(QUADS.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]));
    let mut text = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": Vec::from_iter(0..nodes.as_array().unwrap().len()) }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": CORNERS, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 12 * CORNERS, "componentType": 5121, "count": 6 * faces, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "byteLength": buffer.len() }],
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(buffer.len()), b"BIN\0", &buffer].concat()
}

fn cuboid(faces: usize, scale: [f64; 3]) -> Vec<u8> {
    glb(faces, json!([{ "name": "body", "mesh": 0, "scale": scale }]))
}

fn mesh(files: &[&[u8]], flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(&["mesh"]);
    command.current_dir(&folder).args(flags);
    for (at, bytes) in files.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{at}.glb")), bytes).unwrap();
        command.arg(format!("{at}.glb"));
    }
    outcome(&mut command)
}

/// Holds the JSON to the keys of `expected`, and the table to one phrase and the fingerprint.
#[track_caller]
fn check(files: &[&[u8]], expected: Value, phrase: &str) {
    let object: Value = serde_json::from_str(&mesh(files, &["--json"]).unwrap()).unwrap();
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "{key} in {object}");
    }
    let (table, fingerprint) = (mesh(files, &[]).unwrap(), object["fingerprint"].as_str().unwrap());
    assert_eq!(fingerprint.len(), 64);
    assert!(table.contains(phrase) && table.contains(fingerprint), "{table}");
}

#[test]
fn a_box_is_measured_in_world_space() {
    let expected = json!({
        "volume_m3": 6.0, "volume_estimated": false, "watertight": true,
        "surface_area_m2": 22.0, "projected_areas_m2": [6.0, 6.0, 3.0, 3.0, 2.0, 2.0],
    });
    check(&[&cuboid(6, [1.0, 2.0, 3.0])], expected, "22.0000");
}

#[test]
fn an_open_box_is_estimated() {
    let expected = json!({ "volume_estimated": true, "watertight": false });
    check(&[&cuboid(5, [1.0; 3])], expected, "1.0000 (estimated)");
}

#[test]
fn a_sheet_has_an_area_and_a_fingerprint_but_no_volume() {
    let expected = json!({ "volume_m3": null, "surface_area_m2": 1.0, "watertight": false });
    check(&[&cuboid(1, [1.0; 3])], expected, "no volume");
}

#[test]
fn nodes_add_up_but_enclosed_ones_are_not_exposed() {
    let nodes = json!([
        { "name": "shell", "mesh": 0, "scale": [3, 3, 3] },
        { "name": "core", "mesh": 0, "translation": [1, 1, 1] },
        { "name": "hidden", "mesh": 0, "scale": [0, 0, 0] },
    ]);
    let expected = json!({ "volume_m3": 28.0, "surface_area_m2": 60.0, "exposed_area_m2": 54.0 });
    check(&[&glb(6, nodes)], expected, "core");
}

#[test]
fn two_files_get_a_similarity_and_a_verdict() {
    let original = cuboid(6, [1.0, 3.0, 5.0]);
    let cases = [
        ([2.0, 6.0, 10.0], 100, "Exact"),
        ([0.915, 3.0, 5.0], 92, "Copy"),
        ([0.795, 3.0, 5.0], 80, "Review"),
        ([0.495, 3.0, 5.0], 50, "Pass"),
    ];
    for (scale, similarity, verdict) in cases {
        let expected = json!({ "similarity": similarity, "verdict": verdict });
        check(&[&original, &cuboid(6, scale)], expected, verdict);
    }
}

#[test]
fn a_refusal_names_the_file_and_the_node() {
    assert!(mesh(&[], &["missing.glb"]).unwrap_err().contains("missing.glb"));
    assert!(mesh(&[&cuboid(6, [1.0; 3]), b"text"], &[]).unwrap_err().contains("1.glb"));
    let error = mesh(&[&cuboid(6, [1e12; 3])], &[]).unwrap_err();
    assert!(error.contains("0.glb: node \"body\": vertex 0"), "{error}");
}

#[test]
fn a_heap_of_nodes_is_refused() {
    let heap = glb(6, vec![json!({ "mesh": 0 }); 5000].into());
    assert!(mesh(&[&heap], &[]).unwrap_err().contains("the regions overlap too much"));
}
