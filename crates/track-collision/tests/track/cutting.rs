use physics_core::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use track_collision::*;

use crate::meshes::*;

/// A face, as bits that do not depend on which corner comes first.
fn identity(mut face: [Vec3; 3]) -> [[u32; 3]; 3] {
    let bits = |corner: Vec3| (corner + 0.0).to_array().map(f32::to_bits);
    let least = (0..3).min_by_key(|&at| bits(face[at])).unwrap();
    face.rotate_left(least);
    face.map(bits)
}

/// Hilly ground with a wall over it.
fn hills() -> impl Strategy<Value = TrackSource> {
    prop::collection::vec(-3.0..-1.0, 121).prop_map(|heights| {
        let mut source = walled();
        source.nodes[0].vertices.iter_mut().zip(heights).for_each(|(vertex, y)| vertex[1] = y);
        source
    })
}

/// The same triangles in another order, each with vertices of its own, from another corner.
fn shuffle(node: &mut MeshNode, keys: &[u32]) {
    let mut keyed: Vec<_> = keys.iter().cycle().zip(node.triangles.clone()).collect();
    keyed.sort_unstable();
    let corners = keyed
        .iter()
        .flat_map(|&(key, triangle)| (0..3).map(move |at| triangle[(at + *key as usize) % 3]));
    node.vertices = corners.map(|index| node.vertices[index as usize]).collect();
    node.triangles =
        (0..keyed.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn shuffled_triangles_give_identical_bytes(mut source in hills(), keys in prop::collection::vec(0..1_000_000_u32, 200)) {
        source.nodes.extend([block("lower", [0.0, 1.0, 0.0], [3.0, 2.0, 3.0]), block("upper", [0.4, 2.0, 0.7], [9.5, 3.0, 2.5])]);
        let clean = import(&source).track;
        source.nodes.iter_mut().for_each(|node| shuffle(node, &keys));
        let shuffled = import(&source).track;
        prop_assert_eq!(shuffled.manifest().to_bytes(), clean.manifest().to_bytes());
        let bytes = |track: &Track| serde_json::to_vec(track.colliders()).unwrap();
        prop_assert_eq!(bytes(&shuffled), bytes(&clean));
        prop_assert_eq!(shuffled.pieces(), clean.pieces());
    }

    #[test]
    fn every_kept_triangle_lies_in_exactly_one_piece(mut source in hills(), cell_m in 6.0..=16.0) {
        source.ground_cell_m = cell_m;
        let track = import(&source).track;
        let corner = |node: &MeshNode, index: u32| Vec3::from(node.vertices[index as usize].map(|x| x as f32));
        let given = source.nodes.iter().flat_map(|node| node.triangles.iter().map(move |t| t.map(|index| corner(node, index))));
        let (mut given, mut kept) = (Vec::from_iter(given.map(identity)), Vec::from_iter(faces(&track).map(identity)));
        given.sort_unstable();
        kept.sort_unstable();
        prop_assert_eq!(given, kept);
    }

    #[test]
    fn a_ground_piece_has_the_edge_normals_of_the_uncut_mesh(mut source in hills()) {
        let normals = |track: &Track| {
            let pieces = track.pieces().iter().filter(|piece| piece.region == 1);
            let normals = pieces.flat_map(|piece| piece.mesh.edge_normals.as_flattened());
            let mut bits = Vec::from_iter(normals.map(|normal| normal.to_array().map(f32::to_bits)));
            bits.sort_unstable();
            bits
        };
        let cut = import(&source).track;
        source.wall_strips.push(WallStrip::new("ground", Vec::new()));
        prop_assert_eq!(normals(&cut), normals(&import(&source).track));
    }
}

#[test]
fn a_cell_holds_its_centroids_and_counts_its_ghosts() {
    let track = import(&walled()).track;
    let piece = |cell| {
        track.pieces().iter().find(|piece| piece.kind == PieceKind::Ground { cell }).unwrap()
    };
    // Four by four quads with four neighbours on each side, and one quad in a corner.
    assert_eq!((piece([0, -1]).mesh.triangles.len(), piece([0, -1]).ghost_triangles), (32, 16));
    assert_eq!((piece([-2, 1]).mesh.triangles.len(), piece([-2, 1]).ghost_triangles), (2, 2));
}

#[test]
fn an_edit_changes_only_the_pieces_that_hold_or_border_it() {
    let changed = |x: f64, z: f64| {
        let mut source = walled();
        source.nodes[0]
            .vertices
            .iter_mut()
            .filter(|vertex| **vertex == [x, 0.0, z])
            .for_each(|vertex| vertex[1] = -0.5);
        let (before, after) = (import(&walled()).track, import(&source).track);
        let pairs = before.pieces().iter().zip(after.pieces());
        Vec::from_iter(pairs.filter(|(a, b)| a != b).map(|(piece, _)| piece.kind))
    };
    let cell = |cell| PieceKind::Ground { cell };
    assert_eq!(changed(4.0, 4.0), [cell([0, 0])]);
    assert_eq!(changed(2.0, 4.0), [cell([-1, 0]), cell([0, 0])]);
}

#[test]
fn the_layouts_give_a_collider_to_each_region_or_to_each_piece() {
    let groups = |layout| {
        let track = walled().import(&Options::default().with_layout(layout)).unwrap().track;
        Vec::from_iter(track.colliders().iter().map(|def| def.mesh_group.unwrap().get()))
    };
    assert_eq!(groups(Layout::PerGroup), [1, 2]);
    assert_eq!(groups(Layout::PerPiece), [vec![1; 8], vec![2; 16]].concat());
}

#[test]
fn each_landscape_has_its_stated_size_and_no_warnings() {
    for fixture in [Fixture::Snowy, Fixture::Urban, Fixture::Jungle] {
        let Import { track, report, .. } = import(&fixture.source(None).unwrap());
        assert!((43_000..45_000).contains(&track.triangle_count()) && track.pieces().len() >= 400);
        assert!(track.manifest().keys().len() >= 6 && report.warnings.is_empty());
        let route = track.route().unwrap().points();
        assert!(
            route.iter().any(|point| point.forward.y > 0.07)
                && route.iter().any(|point| point.right().y > 0.09)
        );
    }
}
