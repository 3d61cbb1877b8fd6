use serde_json::{Value, json};
use track_collision::*;

use crate::meshes::assert_refused;

/// One level triangle, with legs of 1 m along Z and X.
const TRIANGLE: &str =
    "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAA";

/// A road, a kerb, a pond, and a gate with a bar under it.
fn level() -> Value {
    let node = |name: &str, x: f64| json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] });
    let gate = json!({ "name": "gate", "children": [4], "extras": { "entity_type": "decoration", "destructible": true } });
    json!({
        "asset": { "version": "2.0" },
        "extras": {
            "open4wd_version": 1, "type": "track", "material": "concrete",
            "materials": [{ "mesh_node": "kerb", "material": "wood" }, { "mesh_node": "pond", "material": "water" }],
            "collision": { "ground_cell_m": 16, "wall_strips": [{ "mesh_node": "bar", "rings": [] }] },
        },
        "scenes": [{ "nodes": [0, 1, 2, 3] }],
        "nodes": [node("road", 0.0), node("kerb", 12.0), node("pond", 4.0), gate, node("bar", 6.0)],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": TRIANGLE }],
    })
}

fn import(file: &Value, options: &Options) -> Result<Import, Error> {
    TrackSource::from_gltf(file.to_string().as_bytes(), &options.limits)?.import(options)
}

#[test]
fn extras_give_materials_and_keep_fluids_and_entities_out() {
    let Import { track, report, .. } = import(&level(), &Options::default()).unwrap();
    assert_eq!(
        Vec::from_iter(track.manifest().keys().map(ToString::to_string)),
        ["track:concrete:0", "track:wood:1"]
    );
    assert!(track.pieces().iter().all(|piece| piece.kind == PieceKind::Ground { cell: [0, 0] }));
    assert_eq!((report.triangles_in, track.triangle_count()), (4, 2));
    assert!(report.warnings[0].to_string().contains("\"bar\": wall-strip-node-missing"));
}

#[test]
fn read_all_gives_every_mesh_in_world_space_whatever_the_extras_say() {
    let mut file = level();
    (file["extras"]["type"], file["nodes"][3]["translation"]) = (json!("part"), json!([0, 2, 0]));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("part.gltf");
    let mut limits = Limits::default();
    assert!(matches!(MeshNode::read_all(&path, &limits), Err(Error::Io(_))));

    std::fs::write(&path, file.to_string()).unwrap();
    let nodes = MeshNode::read_all(&path, &limits).unwrap();
    assert_eq!(
        Vec::from_iter(nodes.iter().map(|node| &node.name)),
        ["road", "kerb", "pond", "bar"]
    );
    assert_eq!(nodes[3].vertices, [[6.0, 2.0, 0.0], [6.0, 2.0, 1.0], [7.0, 2.0, 0.0]]);

    limits.visual_triangles = 3;
    let refusal = Error::Gltf(GltfError::TooManyTriangles { limit: 3 });
    assert_eq!(MeshNode::read_all(&path, &limits), Err(refusal));
}

#[test]
fn a_file_without_extras_is_all_asphalt_and_has_no_route() {
    let mut file = level();
    (file["extras"], file["nodes"][3]["extras"], file["nodes"][1]["name"]) =
        (json!("notes"), Value::Null, json!("road"));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.GLTF"), file.to_string()).unwrap();
    let track = Track::open(folder.path().join("level.GLTF"), &Options::default()).unwrap();
    assert_eq!(
        Vec::from_iter(track.manifest().keys().map(ToString::to_string)),
        ["track:asphalt:0"]
    );
    assert_eq!((track.triangle_count(), track.route()), (4, None));
}

#[test]
fn each_authoring_mistake_is_named() {
    let check = |edit: fn(&mut Value), message: &str| {
        let mut file = level();
        edit(&mut file);
        assert_refused(import(&file, &Options::default()), message);
    };
    check(|f| f["extras"]["open4wd_version"] = json!(2), "open4wd_version 1");
    check(|f| f["extras"]["type"] = json!("part"), "type \"track\"");
    check(|f| f["extras"]["material"] = json!("cheese"), "no material named \"cheese\"");
    check(|f| f["extras"]["collision"]["ground_cell"] = json!(8), "unknown field `ground_cell`");
    check(
        |f| f["extras"]["collision"]["ground_cell_m"] = json!(17),
        "collision-invalid: ground_cell_m is 17",
    );
    check(
        |f| f["extras"]["materials"][0]["mesh_node"] = json!("curb"),
        "\"curb\", which is not in the scene",
    );
    check(
        |f| f["extras"]["materials"][0]["mesh_node"] = json!("bar"),
        "\"bar\", which is an entity",
    );
    check(
        |f| f["extras"]["materials"][0]["mesh_node"] = json!("pond"),
        "\"pond\", which has been given a material already",
    );
    check(|f| f["nodes"][0]["name"] = json!("kerb"), "more than one node is named \"kerb\"");
    check(
        |f| f["nodes"][0] = json!({ "name": "RoutePoint_1", "scale": [-1, 1, 1] }),
        "\"RoutePoint_1\" is a marker",
    );
    let shear = |f: &mut Value| {
        (f["nodes"][3]["scale"], f["nodes"][4]["rotation"]) =
            (json!([3, 1, 1]), json!([0, 0.6, 0, 0.8]))
    };
    check(shear, "node \"bar\" is sheared");
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let check = |set: fn(&mut Limits), message: &str| {
        let mut options = Options::default();
        set(&mut options.limits);
        assert_refused(import(&level(), &options), message);
    };
    check(|limits| limits.entities = 0, "1 entities");
    check(|limits| limits.destructible_entities = 0, "1 destructible entities");
    check(|limits| limits.visual_triangles = 3, "triangles");
    check(|limits| limits.file_bytes = 99, "99");
}

#[test]
fn a_text_that_would_swell_in_a_complaint_is_refused_unread() {
    let mut file = level();
    file["accessors"][0]["count"] = json!("\u{7f}".repeat(17 << 20));
    assert_refused(import(&file, &Options::default()), "escaped or not ASCII");
}
