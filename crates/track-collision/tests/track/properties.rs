//! Where a property may stand, how it may be spelt, and what is said of one that does nothing.

use serde_json::{Value, json};
use track_collision::*;

use crate::example::*;
use crate::meshes::assert_refused;

fn material_of(file: &Value, name: &str) -> String {
    let nodes = import(file).unwrap().report.nodes;
    nodes.into_iter().find(|node| node.name == name).unwrap().material
}

#[test]
fn the_nearest_place_wins() {
    let mut file = example();
    let mesh = file["meshes"][0].clone();
    push(&mut file["meshes"], mesh);
    set(&mut file, "buffer", "mesh", json!(1));
    set(&mut file, "buffer", "extras", Value::Null);
    group(&mut file, &["buffer"], json!({ "name": "near" }));
    group(&mut file, &["near"], json!({ "name": "far" }));
    let [node, near, far] =
        ["buffer", "near", "far"].map(|name| format!("/nodes/{}", index_of(&file, name)));
    let places = ["", "/scenes/0", &far, &near, "/meshes/1", &node];
    for (place, material) in
        places.into_iter().zip(["sand", "snow", "steel", "rubber", "abs", "wood"])
    {
        file.pointer_mut(place).unwrap()["extras"]["material"] = json!(material);
        assert_eq!(material_of(&file, "buffer"), material);
    }
}

#[test]
fn a_meshs_data_is_not_handed_down_to_other_meshes() {
    let mut file = example();
    let mut mesh = file["meshes"][0].clone();
    mesh["extras"] = json!({ "material": "snow" });
    push(&mut file["meshes"], mesh);
    group(&mut file, &["last straight"], json!({ "name": "floe", "mesh": 1, "scale": [1, 1, 1] }));
    assert_eq!(["floe", "last straight"].map(|name| material_of(&file, name)), ["snow", "asphalt"]);
}

#[test]
fn the_scene_and_the_root_share_a_group_field_by_field() {
    let mut file = example();
    file["scenes"][0]["extras"] =
        json!({ "type": "level", "Wind": { "SPEED_MPS": 7, "direction_deg": null } });
    assert_eq!(import(&file).unwrap().track.course().wind, Wind::new(7.0, 90.0));
}

#[test]
fn a_group_gives_each_node_under_it_only_what_that_can_use() {
    let mut file = example();
    let extras = json!({ "width_m": 1.2, "phase_offset_ms": 250, "magnet_strength_n": 1, "open_duration_ratio": 0.1 });
    group(
        &mut file,
        &["RoutePoint_2", "gate", "rotor", "tape", "magnet", "buffer"],
        json!({ "extras": extras }),
    );
    let track = import(&file).unwrap().track;
    let Course { entities, magnets, .. } = track.course();
    let phases = entities.iter().filter_map(|entity| match entity.kind {
        EntityKind::Moving(motion) => Some(motion.phase_offset_ms),
        _ => None,
    });
    assert_eq!(Vec::from_iter(phases), [250.0; 2]);
    assert_eq!(Vec::from_iter(magnets.iter().map(|magnet| magnet.strength_n)), [5.0]);
    let widths = track.route().unwrap().points().iter().map(|point| point.width_m);
    assert_eq!(Vec::from_iter(widths), [1.56, 1.2, 1.56]);
}

#[test]
fn a_name_must_be_unique_only_if_something_refers_to_it() {
    let mut file = example();
    set(&mut file, "last straight", "name", json!("first straight"));
    assert_warns(import(&file), &[]);
    let references = [
        ("materials", json!([{ "mesh_node": "first straight", "material": "snow" }])),
        ("collision/wall_strips", json!([{ "mesh_node": "First Straight", "rings": [] }])),
    ];
    for (path, value) in references {
        let mut file = file.clone();
        set(&mut file, "", path, value);
        assert_refused(import(&file), "more than one node is named");
    }
    set(&mut file, "Checkpoint_2", "name", json!("Checkpoint_1"));
    set(&mut file, "", "track/checkpoints", json!(["Checkpoint_1"]));
    assert_refused(import(&file), "more than one node is named \"Checkpoint_1\"");
}

#[test]
fn the_list_of_materials_reaches_the_meshes_under_a_node() {
    let mut file = example();
    group(&mut file, &["last straight", "buffer"], json!({ "name": "End" }));
    set(&mut file, "", "materials", json!([{ "mesh_node": "end", "material": "SNOW" }]));
    assert_eq!(["last straight", "buffer"].map(|name| material_of(&file, name)), ["snow", "wood"]);
}

#[test]
fn instances_take_what_their_node_has_and_stay_apart() {
    let mut file = example();
    // The cube's own corners serve as eight places.
    let copies = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    set(&mut file, "pond", "extensions", copies.clone());
    set(&mut file, "KillZone_1", "extensions", copies);
    set(&mut file, "KillZone_1", "mesh", json!(0));
    let track = import(&file).unwrap().track;
    let Course { zones, kill_zones, .. } = track.course();
    assert_eq!(zones.len(), 8);
    assert!(zones.iter().all(|zone| zone.material == "water" && zone.name.starts_with("pond#")));
    assert_eq!(Vec::from_iter(kill_zones.iter().map(|zone| zone.max.x - zone.min.x)), [8.0; 8]);
}

#[test]
fn our_own_spelling_of_a_key_wins_over_another_programs() {
    let mut file = example();
    set(&mut file, "buffer", "extras/Material", json!("Oak 03"));
    set(&mut file, "buffer", "extras/materia", json!(1));
    assert_eq!(material_of(&file, "buffer"), "wood");
    assert_warns(import(&file), &[]);
}

#[test]
fn a_near_miss_is_named() {
    let cases = [
        (
            "last straight",
            "extras/matrial",
            "node \"last straight\": \"matrial\" means nothing here: did you mean \"material\"",
        ),
        ("rotor", "extras/phase_offset", "did you mean \"phase_offset_ms\""),
        ("rotor", "extras/amplitude_mm", "did you mean \"amplitude_m\""),
        ("buffer", "extras/entiy_typ", "did you mean \"entity_type\""),
        ("belt", "extras/destructible.001", "did you mean \"destructible\""),
        ("buffer", "extras/conveyor_speed", "did you mean \"conveyor_velocity_m_s\""),
        ("", "colision", "the root: \"colision\""),
    ];
    for (name, path, message) in cases {
        assert_warns(edited(name, path, json!(1)), &[message]);
    }
    for name in [
        "Checkpoint",
        "Checkpoint.001",
        "Check Point 3",
        "Chekpoint_3",
        "Route_Point_4",
        "KillZonePit",
        "Pit_KillZone",
        "Respawn_2",
    ] {
        assert_warns(
            edited("buffer", "name", json!(name)),
            &[&format!("near-miss: node {name:?}")],
        );
    }
    for name in ["checkered flag", "route sign", "zone"] {
        assert_warns(edited("buffer", "name", json!(name)), &[]);
    }
}

#[test]
fn a_marker_that_needs_no_number_may_lack_one_unless_it_is_a_group() {
    for name in ["KillZone", "killzone.001", "Kill Zone 2"] {
        assert_eq!(
            edited("KillZone_1", "name", json!(name)).unwrap().track.course().kill_zones.len(),
            1
        );
    }
    let mut file = example();
    group(&mut file, &["KillZone_1"], json!({ "name": "KillZone" }));
    group(&mut file, &["Checkpoint_1", "Checkpoint_2"], json!({ "name": "Checkpoints" }));
    assert_eq!(import(&file).unwrap().track.course().kill_zones.len(), 1);
    assert_warns(import(&file), &[]);
}

#[test]
fn a_property_that_does_nothing_is_named() {
    let misplaced = edited("buffer", "extras/wind", json!({ "speed_mps": 3 }));
    assert_warns(misplaced, &["node \"buffer\": wind has no effect, as it belongs on the scene"]);
    assert_warns(
        edited("RoutePoint_1", "extras/material", json!("snow")),
        &["\"RoutePoint_1\": material has no effect"],
    );
    assert_warns(
        edited("", "entity_type", json!("decoration")),
        &["the scene: entity_type has no effect"],
    );

    let mut file = example();
    file["materials"] = json!([{ "name": "Water", "extras": { "material": "water" } }]);
    assert_warns(import(&file), &["material 0 \"Water\": material has no effect"]);
}

#[test]
fn a_track_that_does_not_say_so_is_told_once() {
    let mut file = example();
    file["extras"] = json!({ "author": "me" });
    assert_warns(import(&file), &["not-marked-as-track: node \"left wall\" has material"]);
}

#[test]
fn only_what_cars_meet_is_remarked_on_if_hidden() {
    let mut file = example();
    let hidden = json!({ "extensions": { "KHR_node_visibility": { "visible": false } } });
    set(&mut file, "KillZone_1", "mesh", json!(0));
    group(&mut file, &["buffer", "gate", "banner", "KillZone_1"], hidden);
    assert_warns(import(&file), &["hidden-solid: \"buffer\"", "hidden-solid: \"gate\""]);
}

#[test]
fn an_unnamed_child_keeps_its_properties_and_its_north_to_itself() {
    let mut file = example();
    set(&mut file, "magnet", "rotation", json!([1, 0, 0, 0]));
    group(&mut file, &["pond", "last straight"], json!({ "name": "park" }));
    group(&mut file, &["magnet"], json!({ "name": "trap" }));
    group(&mut file, &["buffer"], json!({ "name": "RespawnPoint_2" }));
    for name in ["pond", "magnet", "buffer"] {
        set(&mut file, name, "name", Value::Null);
    }
    assert_eq!(
        ["last straight", "RespawnPoint_2#5"].map(|name| material_of(&file, name)),
        ["asphalt", "wood"]
    );
    let track = import(&file).unwrap().track;
    let Course { zones, magnets, .. } = track.course();
    assert_eq!((&*zones[0].name, &*magnets[0].name, magnets[0].north.y), ("park", "trap", -1.0));
}

#[test]
fn another_programs_value_under_one_of_our_keys_is_passed_over() {
    for (key, value) in [
        ("gravity", json!(9.81)),
        ("track", json!("Suzuka")),
        ("materials", json!(12)),
        ("material", json!({})),
    ] {
        let mut file = example();
        file["scenes"][0]["extras"][key] = value;
        assert_eq!(
            import(&file).unwrap().track.manifest(),
            import(&example()).unwrap().track.manifest()
        );
        assert_warns(import(&file), &[&format!("the scene: {key} has no effect")]);
    }
}

#[test]
fn the_scenes_and_the_roots_widths_and_lists_combine_by_nearness() {
    let mut file = example();
    let width_m = |file: &Value| import(file).unwrap().track.route().unwrap().start().width_m;
    set(&mut file, "", "width_m", json!(0.5));
    assert_eq!(width_m(&file), 1.56);
    file["scenes"][0]["extras"]["width_m"] = json!(1);
    assert_eq!(width_m(&file), 1.0);

    let entry = |node: &str, material: &str| json!({ "mesh_node": node, "material": material });
    set(
        &mut file,
        "",
        "materials",
        json!([entry("first straight", "sand"), entry("last straight", "sand")]),
    );
    file["scenes"][0]["extras"]["materials"] = json!([entry("last straight", "snow")]);
    assert_eq!(
        ["first straight", "last straight"].map(|name| material_of(&file, name)),
        ["sand", "snow"]
    );
}

#[test]
fn what_stays_solid_against_its_authors_word_is_named() {
    let mut file = example();
    group(&mut file, &["banner", "buffer"], json!({ "extras": { "visual_only": true } }));
    assert_warns(import(&file), &["node \"buffer\": visual_only has no effect"]);

    let mut file = example();
    group(
        &mut file,
        &["last straight"],
        json!({ "name": "KillZone_2", "translation": [0, -3, 0] }),
    );
    set(&mut file, "last straight", "translation", json!([0, 2.95, -15]));
    assert_warns(import(&file), &["solid-in-kill-zone: \"last straight\""]);

    let mut file = example();
    group(&mut file, &["buffer"], json!({ "name": "KillZone" }));
    file["meshes"][0]["primitives"][0]["extras"] = json!({ "material": "water" });
    set(&mut file, "", "lap_mode", json!("loop"));
    assert_warns(
        import(&file),
        &[
            "did you mean \"track.lap_mode\"",
            "a primitive of mesh 0",
            "near-miss: node \"KillZone\"",
        ],
    );
}
