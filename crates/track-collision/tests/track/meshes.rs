//! What the tracks are built from.

use track_collision::*;

/// A level grid facing up, from a corner at this x and z.
pub(crate) fn grid(
    name: &str,
    [x, z]: [f64; 2],
    [along_x, along_z]: [u32; 2],
    [dx, dz]: [f64; 2],
) -> MeshNode {
    let column =
        |i: u32| (0..=along_z).map(move |j| [x + dx * f64::from(i), 0.0, z + dz * f64::from(j)]);
    let (row, firsts) =
        (along_z + 1, (0..along_x).flat_map(|i| (0..along_z).map(move |j| i * (along_z + 1) + j)));
    let triangles = firsts.flat_map(|a| [[a, a + 1, a + row + 1], [a, a + row + 1, a + row]]);
    MeshNode::new(name, (0..=along_x).flat_map(column).collect(), triangles.collect())
}

/// A closed box.
pub(crate) fn block(name: &str, low: [f64; 3], high: [f64; 3]) -> MeshNode {
    let corners = (0..8).map(|corner| [0, 1, 2].map(|axis| [low, high][corner >> axis & 1][axis]));
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    MeshNode::new(
        name,
        corners.collect(),
        quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
    )
}

/// A wall of square section through these places, with open ends, and its strip.
pub(crate) fn wall(name: &str, path: &[[f64; 2]]) -> (MeshNode, WallStrip) {
    let ring = |at: usize| {
        let [from, to] = [path[at.saturating_sub(1)], path[(at + 1).min(path.len() - 1)]];
        let (dx, dz) = (to[0] - from[0], to[1] - from[1]);
        let right = [-dz, dx].map(|part| part * 0.05 / (dx * dx + dz * dz).sqrt());
        [(-1.0, 0.01), (-1.0, 0.11), (1.0, 0.11), (1.0, 0.01)]
            .map(|(side, y)| [path[at][0] + side * right[0], y, path[at][1] + side * right[1]])
            .to_vec()
    };
    let rings: Vec<_> = (0..path.len()).map(ring).collect();
    let quads = (0..4 * (path.len() as u32 - 1)).map(|a| (a, a / 4 * 4 + (a + 1) % 4));
    let triangles = quads.flat_map(|(a, b)| [[a, b, b + 4], [a, b + 4, a + 4]]);
    (
        MeshNode::new(name, rings.concat(), triangles.collect()).with_material("abs"),
        WallStrip::new(name, rings),
    )
}

/// 20 m of ground in 2 m quads, with 2 m of declared wall in 0.125 m segments.
pub(crate) fn walled() -> TrackSource {
    let (node, strip) =
        wall("wall", &Vec::from_iter((0..=16).map(|at| [1.0, -0.125 * f64::from(at)])));
    let mut source =
        TrackSource::new(vec![grid("ground", [-10.0, -10.0], [10, 10], [2.0, 2.0]), node]);
    source.wall_strips.push(strip);
    source
}

pub(crate) fn import(source: &TrackSource) -> Import {
    source.import(&Options::default()).unwrap()
}

pub(crate) fn import_nodes(nodes: impl Into<Vec<MeshNode>>) -> Import {
    import(&TrackSource::new(nodes.into()))
}

/// Each triangle of each piece.
pub(crate) fn faces(track: &Track) -> impl Iterator<Item = [physics_core::Vec3; 3]> {
    let meshes = track.pieces().iter().map(|piece| &piece.mesh);
    meshes.flat_map(|mesh| {
        mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize]))
    })
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, message: &str) {
    let error = result.map(drop).unwrap_err().to_string();
    assert!(error.contains(message), "{error:?} does not say {message:?}");
}
