//! Files as Blender and gltfpack write them: `fixtures/tracks/exports`.

use physics_core::Vec3;
use track_collision::*;

fn open(name: &str) -> Import {
    let path = format!("{}/../../fixtures/tracks/exports/{name}.glb", env!("CARGO_MANIFEST_DIR"));
    let options = Options::default();
    TrackSource::open(path, 1.0, &options.limits).unwrap().import(&options).unwrap()
}

/// The least and the greatest corner of a mesh.
fn bounds(vertices: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let all = physics_core::parry3d::bounding_volume::Aabb::from_points(vertices);
    [all.mins, all.maxs]
}

#[test]
fn sound_exports_get_no_warning() {
    let names = "pool full pool_gltfpack parent_material data_props root_extras float_int shape_key \
                 instances needs_visibility upper_key typo_entity bare_kill";
    for name in names.split(' ') {
        assert_eq!(open(name).report.warnings, [], "{name}");
    }
}

#[test]
fn other_spellings_give_the_same_manifest() {
    let pairs = [
        ("parent_material", "pool"),
        ("data_props", "pool"),
        ("upper_key", "pool"),
        ("root_extras", "full"),
        ("float_int", "full"),
    ];
    for (name, plain) in pairs {
        let [track, plain] = [name, plain].map(|name| open(name).track);
        let mut course = track.course().clone();
        // `data_props` has a sign too, which is only drawn.
        course.entities.retain(|entity| name != "data_props" || entity.kind != EntityKind::Visual);
        assert_eq!((&course, track.pieces()), (plain.course(), plain.pieces()), "{name}");
    }
}

#[test]
fn a_key_in_camel_case_and_a_marker_without_a_number_are_honoured() {
    assert_eq!(open("typo_entity").track.course().entities[0].kind, EntityKind::Visual);
    let Import { track, report, .. } = open("bare_kill");
    assert_eq!((&*track.course().kill_zones[0].name, report.nodes.len()), ("KillZone", 3));
}

#[test]
fn gltfpack_changes_nothing_but_rounding() {
    let [packed, plain] = ["pool_gltfpack", "pool"].map(open);
    let [found, expected] = [&packed, &plain].map(|import| {
        Vec::from_iter(import.report.nodes.iter().map(|node| (&node.name, &node.material)))
    });
    assert_eq!(found, expected);
    let [packed, plain] = [packed, plain].map(|import| {
        let Course { zones, kill_zones, .. } = import.track.course();
        assert_eq!((&*zones[0].name, &*zones[0].material, kill_zones.len()), ("Pool", "water", 1));
        [bounds(zones[0].vertices.clone()), [kill_zones[0].min, kill_zones[0].max]].concat()
    });
    // It keeps 14 bits across the 26 m of the road.
    assert!(packed.iter().zip(plain).all(|(packed, plain)| packed.distance(plain) < 0.002));
}

#[test]
fn gates_stand_where_a_viewer_shows_them() {
    let gate = |name: &str| {
        let path =
            format!("{}/../../fixtures/tracks/exports/{name}.glb", env!("CARGO_MANIFEST_DIR"));
        let nodes = MeshNode::read_all(path, &Limits::default()).unwrap();
        let gate = nodes.into_iter().find(|node| node.name == "Gate").unwrap();
        bounds(gate.vertices.into_iter().map(|vertex| vertex.map(|x| x as f32).into()))
    };
    let [low, high] = gate("rigged");
    assert!((low.midpoint(high).z + 4.0).abs() < 1e-6);
    assert!(gate("shape_key")[0].y > 0.1);
}

#[test]
fn each_mistake_gets_a_warning_that_names_its_node() {
    let cases = [
        ("invisible", "hidden-solid: \"Cutter\""),
        ("road_upside_down", "faces-wrong-way: \"Road\" faces down"),
        ("route_unturned", "cannot-finish: node \"RoutePoint_1\" faces across the route"),
        (
            "respawn_in_kill",
            "node \"RespawnPoint_1\" puts cars back into the kill zone \"KillZone_Pit\"",
        ),
        ("rigged", "cannot-finish: node \"Gate\" blocks"),
    ];
    for (name, message) in cases {
        let said = Vec::from_iter(open(name).report.warnings.iter().map(ToString::to_string));
        assert!(said.iter().any(|text| text.contains(message)), "{name}: {said:?}");
    }
}

#[test]
fn a_wall_strip_still_fits_a_wall_that_was_quantised() {
    let path =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/tracks/exports/pool_gltfpack.glb");
    let warnings = |end_m: f64| {
        let mut source = TrackSource::open(path, 1.0, &Limits::default()).unwrap();
        let ring = |z| vec![[0.8, -0.1, z], [0.8, 0.2, z], [0.9, 0.2, z], [0.9, -0.1, z]];
        source.wall_strips.push(WallStrip::new("WallR", vec![ring(3.0), ring(end_m)]));
        source.import(&Options::default()).unwrap().report.warnings.len()
    };
    // Its grid has steps of 1.6 mm.
    assert_eq!([-23.0, -22.9995, -22.99].map(warnings), [0, 0, 1]);
}
