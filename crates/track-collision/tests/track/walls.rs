use track_collision::*;

use crate::meshes::*;

fn wall_kinds(track: &Track) -> Vec<PieceKind> {
    track.pieces().iter().filter(|piece| piece.region == 0).map(|piece| piece.kind).collect()
}

#[test]
fn a_wall_is_cut_into_quarter_metres_whose_borders_allow_no_lean() {
    let Import { track, report, .. } = import(&walled());
    assert_eq!(wall_kinds(&track), Vec::from_iter((0..8).map(|group| PieceKind::Wall { group })));
    assert!(report.warnings.is_empty());
    for mesh in track.pieces()[..8].iter().map(|piece| &piece.mesh) {
        assert_eq!(mesh.triangles.len(), 16);
        assert!(mesh.edge_normals.as_flattened().iter().all(|normal| normal.z.abs() < 1e-5));
    }
}

#[test]
fn the_legs_of_a_u_shaped_wall_stay_apart() {
    let path = [
        [0.0, 0.0],
        [0.0, -0.3],
        [0.0, -0.6],
        [0.2, -0.8],
        [0.5, -0.8],
        [0.7, -0.6],
        [0.7, -0.3],
        [0.7, 0.0],
    ];
    let (node, strip) = wall("u", &path);
    let mut source = TrackSource::new(vec![node]);
    source.wall_strips.push(strip);
    assert_eq!(
        Vec::from_iter(
            import(&source).track.pieces().iter().map(|piece| piece.mesh.triangles.len())
        ),
        [8; 7]
    );

    source.wall_strips[0].rings.truncate(6);
    assert_eq!(wall_kinds(&import(&source).track), [PieceKind::Single]);
}

#[test]
fn a_bad_strip_falls_back_to_one_piece_with_a_warning() {
    let check = |spoil: fn(&mut Vec<Vec<[f64; 3]>>, &mut Limits), expected: StripFault| {
        let (mut source, mut options) = (walled(), Options::default());
        spoil(&mut source.wall_strips[0].rings, &mut options.limits);
        let Import { track, report, .. } = source.import(&options).unwrap();
        let kind = WarningKind::WallStripFallback { node_name: "wall".into(), reason: expected };
        assert_eq!(Vec::from_iter(report.warnings.iter().map(|warning| &warning.kind)), [&kind]);
        assert_eq!(wall_kinds(&track), [PieceKind::Single]);
    };
    let ring = |ring| StripFault::RingShape { ring };
    check(|rings, _| rings.truncate(1), ring(0));
    check(|rings, _| rings[3].truncate(3), ring(3));
    check(|rings, _| rings[4] = vec![rings[4][0]; 4], ring(4));
    check(|rings, _| rings[5] = rings[4].clone(), ring(5));
    check(|rings, _| rings[6].reverse(), ring(6));
    check(|rings, _| rings[7][0][0] = f64::NAN, ring(7));
    check(|_, limits| limits.ring_points = 3, ring(0));
    check(|_, limits| limits.strip_rings = 16, ring(16));
    check(|_, limits| limits.wall_segments = 15, ring(16));
    check(|rings, _| rings.truncate(16), StripFault::TriangleUnassigned { triangle_index: 121 });
}

#[test]
fn a_strip_for_no_solid_node_is_ignored_and_a_repeated_one_refused() {
    let mut source = walled();
    source.wall_strips[0].mesh_node = "fence".into();
    let Import { track, report, .. } = import(&source);
    let warning = serde_json::to_value(&report.warnings[0]).unwrap();
    assert_eq!(
        [&warning["code"], &warning["node_name"], &warning["reason"]],
        ["wall-strip-fallback", "fence", "wall-strip-node-missing"]
    );
    assert_eq!(wall_kinds(&track), [PieceKind::Ground { cell: [0, -1] }]);

    source.wall_strips.push(source.wall_strips[0].clone());
    assert_refused(source.import(&Options::default()), "wall-strip-node-duplicate");
}
