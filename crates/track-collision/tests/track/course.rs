//! A course, as an author makes it: `fixtures/tracks/example.gltf`, and edits to it.

use physics_core::{Frame, Settings, Vec3, World};
use serde_json::{Value, json};
use track_collision::*;

use crate::example::{edited, example, import, set};

#[test]
fn the_example_has_each_feature_where_it_was_drawn() {
    let Import { track, report, .. } = import(&example()).unwrap();
    let (course, route) = (track.course(), track.route().unwrap());
    assert_eq!((report.triangles_in, &report.warnings[..]), (144, &[][..]));
    assert_eq!(
        (route.kind(), route.length_um(), route.finish().width_m),
        (RouteKind::Linear, 20_000_000, 1.56)
    );
    assert_eq!(
        Vec::from_iter(course.entities.iter().map(|entity| &entity.name)),
        ["belt", "gate", "rotor", "tape", "banner"]
    );
    assert_eq!(course.entities[0].kind, EntityKind::Conveyor { speed_mps: 2.0 });
    assert!(
        course.entities[1].pose_at(Frame(180)).translation.distance(Vec3::new(0.0, 0.35, -12.0))
            < 1e-6
    );
    assert!(course.checkpoints[1].max.distance(Vec3::new(0.85, 0.5, -14.5)) < 1e-6);
    assert!(course.magnets[0].position.distance(Vec3::new(0.0, -0.15, -10.0)) < 1e-6);
    assert!(course.wind.velocity_mps().distance(Vec3::NEG_Z * 2.0) < 1e-6);
    assert_eq!(
        (course.kill_zones.len(), course.respawn_points.len(), course.weather.temperature_c),
        (1, 1, 15.0)
    );

    let mut world = World::new(Settings::default()).unwrap();
    let placed = track.add_course_to(&mut world).unwrap();
    assert!(world.collider(placed.zones[0]).unwrap().def().sensor);
    assert_eq!(
        Vec::from_iter(placed.entities.iter().map(Option::is_some)),
        [true, true, true, true, false]
    );
}

#[test]
fn a_stored_course_is_admitted_whole_and_any_change_to_it_changes_the_digest() {
    let manifest = import(&example()).unwrap().track.manifest().clone();
    assert_eq!(
        *Track::admit(&manifest.to_bytes(), manifest.id(), &Options::default()).unwrap().manifest(),
        manifest
    );
    for (name, path) in [
        ("gate", "extras/phase_offset_ms"),
        ("magnet", "extras/magnet_strength_n"),
        ("", "wind/speed_mps"),
    ] {
        assert_ne!(edited(name, path, json!(1)).unwrap().track.manifest().id(), manifest.id());
    }
}

#[test]
fn blenders_ways_of_writing_a_file_give_the_same_track() {
    let mut file = example();
    set(&mut file, "tape", "extras/destructible", json!(1));
    set(&mut file, "gate", "extras/period_ms", json!(6000.0));
    set(&mut file, "gate", "extras/cycles", json!({ "visibility": 1 }));
    set(&mut file, "", "weather/spawn_rate_per_min", json!(30.0));
    file["scenes"][0]["extras"] = file["extras"].take();
    let [ours, theirs] = [example(), file].map(|file| import(&file).unwrap().track.manifest().id());
    assert_eq!(ours, theirs);
}

#[test]
fn markers_go_by_their_numbers_or_by_a_list_and_near_ends_make_a_loop() {
    let zs = |import: Import| {
        Vec::from_iter(import.track.route().unwrap().points().iter().map(|point| point.position.z))
    };
    assert_eq!(
        zs(edited("RoutePoint_2", "name", json!("routepoint_10")).unwrap()),
        [0.0, -20.0, -10.0]
    );
    assert_eq!(
        zs(edited("", "track/route", json!(["RoutePoint_2", "RoutePoint_1", "RoutePoint_3"]))
            .unwrap()),
        [-10.0, 0.0, -20.0]
    );

    let mut file = example();
    set(&mut file, "", "track/lap_mode", Value::Null);
    for (z, kind) in [(0.99, RouteKind::Loop), (1.0, RouteKind::Linear)] {
        set(&mut file, "RoutePoint_3", "translation", json!([0, 0, z]));
        assert_eq!(import(&file).unwrap().track.route().unwrap().kind(), kind);
    }
}

#[test]
fn the_nearest_place_lies_on_a_segment_and_not_at_a_sample() {
    let track = edited("RoutePoint_2", "extras/width_m", json!(0.56)).unwrap().track;
    let place = track.route().unwrap().nearest(Vec3::new(0.3, 0.4, -2.537));
    assert!((place.distance_um - 2_537_000).abs() <= 1 && (place.offset_m - 0.5).abs() < 1e-6);
    assert!((place.point.width_m - (1.56 - 0.2537)).abs() < 1e-4 && place.is_in_corridor());
}

#[test]
fn a_search_of_the_whole_route_finds_what_a_walk_along_it_does() {
    let track = Fixture::Loop.track(None).unwrap();
    let route = track.route().unwrap();
    for step in 0..500 {
        let from_um = route.length_um() * step / 500 + 3000;
        let point = route.point_at(from_um).pose() * Vec3::new(0.3, 0.05, 0.0);
        assert!(
            (route.nearest(point).distance_um - route.follow(from_um, point).distance_um).abs()
                < 10_000,
            "{step}"
        );
    }
}

#[test]
fn each_authoring_mistake_names_its_node() {
    let cases = [
        ("gate", "extras/entity_type", json!("door"), "unknown variant `door`"),
        ("gate", "extras/period_ms", json!(499), "period_ms is 499, outside 500"),
        ("gate", "extras/period_ms", json!("slow"), "period_ms: invalid type"),
        ("gate", "extras/period_ms", Value::Null, "needs a period_ms"),
        ("gate", "extras/amplitude_m", json!([0, 21, 0]), "amplitude_m is 21"),
        ("gate", "extras/amplitude_m", Value::Null, "needs an amplitude_m"),
        ("gate", "extras/open_duration_ratio", json!(1.5), "outside 0 to 1"),
        ("gate", "extras/motion_curve", json!("sin"), "only the step curve"),
        ("gate", "extras/visual_only", json!(true), "only a decoration"),
        ("gate", "extras/material", json!("cheese"), "no material named \"cheese\""),
        ("gate", "mesh", Value::Null, "no mesh"),
        ("gate", "scale", json!([1, 0, 1]), "scale of 0"),
        ("rotor", "extras/rotation_axis", json!([0, 0, 0]), "no direction"),
        ("rotor", "extras/rotation_axis", Value::Null, "go together"),
        ("rotor", "extras/rotation_amplitude_deg", json!(361), "outside 1 to 360"),
        ("belt", "extras/conveyor_velocity_m_s", json!(-11), "outside -10 to 10"),
        ("belt", "extras/conveyor_velocity_m_s", Value::Null, "needs a conveyor_velocity_m_s"),
        ("belt", "extras/period_ms", json!(900), "only a kinematic_move"),
        ("tape", "extras/material", json!("sand"), "none of its materials has a strength"),
        ("tape", "extras/destructible", json!("yes"), "neither true nor false"),
        ("banner", "extras/destructible", json!(true), "only visual"),
        ("left wall", "extras/destructible", json!(true), "give it an entity_type"),
        ("left wall", "extras/material", json!("cheese"), "no material named \"cheese\""),
        ("left wall", "extras/width_m", json!(1), "only a route point"),
        ("magnet", "extras/magnet_strength_n", json!(10.5), "outside 0 to 10"),
        ("magnet", "extras/material", json!("steel"), "made of magnet_floor"),
        ("RoutePoint_1", "extras/width_m", json!(0.35), "0.36 m wide"),
        ("RoutePoint_2", "extras/width_m", json!(-1), "width_m is -1"),
        ("RoutePoint_2", "translation", json!([0, 0.006, -10]), "over 5 mm from the track"),
        ("RoutePoint_2", "translation", json!([0, 0, -0.09]), "under 0.1 m"),
        ("RoutePoint_2", "scale", json!([0, 0, 0]), "scale of 0"),
        ("Checkpoint_1", "scale", json!([0.85, 0.3, 0.4]), "along the route in metres is 0.8"),
        ("Checkpoint_1", "scale", json!([0.85, 6, 0.5]), "is 12, outside 0.1 to 10"),
        ("Checkpoint_1", "translation", json!([9, 0, 0]), "outside the track's bounds"),
        ("KillZone_1", "translation", json!([0, -9, 0]), "outside the track's bounds"),
        ("RespawnPoint_1", "scale", json!([-1, 1, 1]), "mirrored"),
        ("RespawnPoint_1", "translation", json!([1e5, 0, 0]), "distance from the origin"),
    ];
    for (name, path, value, cause) in cases {
        let error = edited(name, path, value).map(drop).expect_err(cause).to_string();
        assert!(
            error.contains(&format!("node {name:?}")) && error.contains(cause),
            "{error:?} does not say {cause:?}"
        );
    }
}

#[test]
fn each_mistake_in_the_root_names_its_field_or_node() {
    let cases = [
        (
            "track/route",
            json!(["RoutePoint_1", "RoutePoint_3"]),
            "node \"RoutePoint_2\": `track` does not list it",
        ),
        ("track/checkpoints", json!(["pond"]), "node \"pond\": `track` lists it twice, or"),
        ("track/width_m", Value::Null, "node \"RoutePoint_1\": it needs a width_m"),
        ("track/type", json!("open"), "the route: an open track has exactly 2"),
        ("track/laps", json!(3), "track.laps: unknown field"),
        ("weather/type", json!("normal"), "the weather: normal weather leaves no patches"),
        ("weather/temperature_c", json!(1), "the weather: temperature_c is 1, outside 2 to 35"),
        ("weather/friction_modifier", json!(0.2), "friction_modifier is 0.2, outside 0.3 to 0.9"),
        (
            "weather/spawn_rate_per_min",
            json!(2.5),
            "spawn_rate_per_min: invalid value: floating point `2.5`, expected a whole number",
        ),
        ("wind/speed_mps", json!(31), "the wind: speed_mps is 31"),
        ("gravity/direction", json!([0, 0, 0]), "gravity: its direction"),
        ("gravity/strength_mps2", json!(1), "gravity: strength_mps2 is 1, outside 1.6 to 25"),
    ];
    for (path, value, message) in cases {
        crate::meshes::assert_refused(edited("", path, value), message);
    }
    crate::meshes::assert_refused(
        edited("RoutePoint_2", "name", json!("RoutePoint_1.001")),
        "node \"RoutePoint_1.001\": its name must end in a number",
    );
}

#[test]
fn a_concave_fluid_gets_a_warning_and_a_flat_one_does_not() {
    let warnings = |triangles: &[[u32; 3]]| {
        let corners = vec![
            [0.0, 0.0, 0.0],
            [0.0, 0.0, 1.0],
            [1.0, 0.0, 0.0],
            [1.0, 0.0, 1.0],
            [2.0, 0.0, 0.0],
        ];
        let ground = MeshNode::new("ground", corners.clone(), vec![[0, 1, 2]]);
        let pond = MeshNode::new("pond", corners, triangles.into()).with_material("water");
        TrackSource::new(vec![ground, pond]).import(&Options::default()).unwrap().report.warnings
    };
    assert_eq!(warnings(&[[0, 1, 2], [1, 3, 2]]), []);
    assert!(
        warnings(&[[0, 1, 2], [2, 3, 4]])[0].to_string().starts_with("fluid-not-convex: \"pond\"")
    );
}
