use physics_core::Vec3;
use track_collision::*;

use crate::meshes::*;

#[test]
fn a_triangle_with_two_equal_corners_is_dropped_and_counted() {
    let vertices = vec![[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1e-7]];
    let Import { track, report, .. } =
        import_nodes([MeshNode::new("tile", vertices, vec![[0, 1, 2], [1, 2, 3], [1, 2, 0]])]);
    assert_eq!((report.triangles_in, report.triangles_dropped, track.triangle_count()), (3, 2, 1));
    assert!(report.warnings[0].to_string().starts_with("triangles-dropped: \"tile\" has 2"));
    assert!(track.pieces()[0].mesh.edge_normals[0].iter().all(|normal| normal.is_normalized()));
}

#[test]
fn a_bad_mesh_is_refused_by_name() {
    let check = |x: f64, triangle: [u32; 3], material: &str, message: &str| {
        let node =
            MeshNode::new("ramp", vec![[0.0; 3], [0.0, 0.0, 1.0], [x, 0.0, 0.0]], vec![triangle]);
        assert_refused(
            TrackSource::new(vec![node.with_material(material)]).import(&Options::default()),
            message,
        );
    };
    check(
        1.0,
        [0, 1, 7],
        "abs",
        "mesh \"ramp\": triangle 0 uses index 7, but there are 3 vertices",
    );
    check(f64::NAN, [0, 1, 2], "abs", "mesh \"ramp\": vertex 2 is not finite");
    check(1.0, [0, 1, 2], "cheese", "no material named \"cheese\"");
    check(0.0, [0, 1, 2], "abs", "no solid triangle");
    check(1.0, [0, 1, 2], "lava", "no solid triangle");
}

#[test]
fn each_limit_is_inclusive_and_names_itself() {
    let check = |set: fn(&mut Limits, u64), fits: u64, message: &str| {
        let import = |limit| {
            let mut options = Options::default();
            set(&mut options.limits, limit);
            walled().import(&options)
        };
        assert!(import(fits).is_ok(), "{message}");
        assert_refused(import(fits - 1), message);
    };
    check(|limits, n| limits.visual_triangles = n, 328, "328 triangles, and the limit is 327");
    check(|limits, n| limits.collider_triangles = n, 328, "328 solid triangles");
    check(|limits, n| limits.regions = n, 2, "2 regions");
    check(|limits, n| limits.pieces = n, 24, "collider-piece-count-exceeded: there are 24 pieces");
    check(|limits, n| limits.extent_m[2] = n as f64, 20, "spans 20 m along Z");
}

#[test]
fn ground_of_one_material_merges_under_its_first_node() {
    let tile = |x: f64, name: &str, material: &str| {
        grid(name, [x, 0.0], [1, 1], [1.0, 1.0]).with_material(material)
    };
    let nodes = [
        tile(0.0, "a", "wood"),
        tile(1.0, "", "dirt"),
        tile(2.0, "a", "wood"),
        tile(3.0, "pond", "water"),
    ];
    let Import { track, report, .. } = import_nodes(nodes);
    assert_eq!(
        Vec::from_iter(track.manifest().keys().map(ToString::to_string)),
        ["track:dirt:1", "track:wood:0"]
    );
    assert_eq!(Vec::from_iter(report.nodes.iter().map(|node| &node.name)), ["a#0", "#1", "a#2"]);
}

#[test]
fn keys_sort_by_utf16_code_unit_and_then_by_number() {
    let names = ["\u{1f600}", "\u{ff21}"];
    let table = MaterialTable::new(
        names.map(|name| Material::new(name, 1.0, physics_core::Surface::default())),
    );
    let mut options = Options::default();
    options.materials = table.unwrap();
    let nodes = (0..12_u8).map(|at| {
        grid(&at.to_string(), [f64::from(at), 0.0], [1, 1], [0.5, 0.5])
            .with_material(names[usize::from(at == 0)])
    });
    let mut source = TrackSource::new(nodes.collect());
    source.wall_strips = ["10", "9"].map(|name| WallStrip::new(name, Vec::new())).into();
    let track = source.import(&options).unwrap().track;
    assert_eq!(Vec::from_iter(track.manifest().keys().map(|key| key.node_index)), [1, 9, 10, 0]);
}

/// The area at this height that faces up, and that faces down.
fn level_areas_m2(track: &Track, y: f32) -> [f32; 2] {
    let areas = || {
        faces(track)
            .filter(|face| face.iter().all(|corner| corner.y == y))
            .map(|[a, b, c]| (b - a).cross(c - a).y / 2.0)
    };
    [areas().map(|area| area.max(0.0)).sum(), areas().map(|area| (-area).max(0.0)).sum()]
}

#[test]
fn a_2_by_2_box_on_a_3_by_3_box_leaves_5_square_metres_of_its_top() {
    let lower = block("lower", [0.0; 3], [3.0, 1.0, 3.0]);
    let track =
        import_nodes([lower.clone(), block("upper", [0.5, 1.0, 0.5], [2.5, 2.0, 2.5])]).track;
    let [up, down] = level_areas_m2(&track, 1.0);
    assert!((up - 5.0).abs() < 1e-5 && down == 0.0, "{up} and {down}");

    let apart = import_nodes([lower, block("upper", [0.5, 1.0001, 0.5], [2.5, 2.0, 2.5])]).track;
    assert_eq!(apart.triangle_count(), 24);
}

#[test]
fn a_triangle_that_would_shatter_stays_whole() {
    let posts = (0..12)
        .map(|at| f64::from(at) * 0.7 + 0.3)
        .map(|x| block("post", [x, 0.0, 9.2], [x + 0.1, 1.0, 9.3]));
    let track =
        import_nodes(Vec::from_iter(posts.chain([grid("floor", [0.0; 2], [1, 1], [10.0; 2])])))
            .track;
    assert_eq!(level_areas_m2(&track, 0.0), [100.0, 0.0]);
}

#[test]
fn only_a_wall_without_thickness_gets_a_second_side() {
    let mut sheet = grid("sheet", [0.0; 2], [4, 2], [1.0, 0.1]);
    sheet.vertices.iter_mut().for_each(|vertex| vertex.swap(1, 2));
    let facing = |track: &Track, way: Vec3| {
        faces(track).filter(|[a, b, c]| (b - a).cross(c - a).dot(way) > 0.0).count()
    };
    let mut back = sheet.clone();
    back.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    for nodes in [vec![sheet.clone()], vec![sheet, back]] {
        let track = import_nodes(nodes).track;
        assert_eq!([facing(&track, Vec3::Z), facing(&track, Vec3::NEG_Z)], [16, 16]);
    }
    assert_eq!(
        import_nodes([wall("thick", &[[0.0, 0.0], [0.0, 1.0]]).0]).track.triangle_count(),
        8
    );
}

#[test]
fn the_report_classes_each_node_and_weighs_its_pieces() {
    let mut post = block("post", [1.0; 3], [2.0; 3]);
    post.triangles.drain(4..8);
    let nodes = [
        grid("dense", [0.0; 2], [40, 25], [0.1; 2]),
        block("crate", [3.0; 3], [4.0; 3]),
        post,
        grid("wide", [-8.0; 2], [2, 2], [8.0; 2]),
    ];
    let report = import_nodes(nodes).report;
    let found: Vec<_> =
        report.nodes.iter().map(|node| (node.pieces, node.class, node.cost)).collect();
    let [ground, mixed, wall] = [NodeClass::Ground, NodeClass::Mixed, NodeClass::Wall];
    assert_eq!(
        found,
        [
            (1, ground, Cost::Medium),
            (1, mixed, Cost::Low),
            (1, wall, Cost::Low),
            (4, ground, Cost::Low)
        ]
    );
}

#[test]
fn a_name_stays_text_in_the_plan() {
    let mut source = walled();
    source.wall_strips[0].mesh_node = "</text><script>&\u{1}".into();
    let svg = import(&source).plan_svg();
    assert!(
        svg.contains("&lt;/text&gt;&lt;script&gt;&amp;")
            && !svg.contains("<script")
            && !svg.contains('\u{1}')
    );
    assert_eq!((svg.matches("<path").count(), svg.matches("<circle").count()), (17, 1));
}

#[test]
fn a_box_whose_top_is_another_node_is_no_sheet() {
    let whole = [0.0, 1.0].map(|x| block("box", [x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]));
    let split = whole.iter().flat_map(|node| {
        let (mut sides, mut top) = (node.clone(), node.clone());
        top.triangles = sides.triangles.drain(6..8).collect();
        [sides, top]
    });
    assert_eq!(import_nodes(Vec::from_iter(split)).track.triangle_count(), 20);
}

#[test]
fn a_node_that_is_wholly_buried_gets_a_warning() {
    let mut underside = grid("underside", [1.0; 2], [1, 1], [1.0; 2]);
    underside.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    let report = import_nodes([grid("road", [0.0; 2], [1, 1], [4.0; 2]), underside]).report;
    assert_eq!(report.warnings[0].kind, WarningKind::NodeBuried { node_name: "underside".into() });
}

#[test]
fn a_far_track_and_a_heap_of_triangles_are_refused() {
    let import = |nodes| TrackSource::new(nodes).import(&Options::default());
    assert_refused(
        import(vec![grid("far", [3000.0, 0.0], [1, 1], [1.0; 2])]),
        "lies 3001 m from the origin",
    );
    let heap = (0..3000).map(|at| grid("tile", [f64::from(at) * 1e-4; 2], [1, 1], [1.0; 2]));
    assert_refused(import(heap.collect()), "overlaps between triangles");
}
