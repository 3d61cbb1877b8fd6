//! Finds each triangle's neighbours, and from them the normals of its edges.

use crate::Vec3;

/// The unit normal of a triangle that is counter-clockwise from the front, if it has an area.
pub(super) fn face_normal([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let normal = (b - a).cross(c - a);
    // Any smaller, and the squared length would lose its precision.
    (normal.length_squared() > 1e-30).then(|| normal.normalize())
}

/// For each triangle, the normals of its edges AB, BC and CA. `faces` holds the face normals.
pub(super) fn edge_normals(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    faces: &[Vec3],
) -> Vec<[Vec3; 3]> {
    let mut edges: Vec<([u32; 2], u32)> = (triangles.iter().zip(0..))
        .flat_map(|(&[a, b, c], face)| [([a, b], face), ([b, c], face), ([c, a], face)])
        .collect();
    edges.sort_unstable();

    let normal_of = |from: u32, to: u32, face: Vec3| {
        let outward = (vertices[to as usize] - vertices[from as usize]).cross(face).normalize();
        // A neighbour that faces the same way runs along the edge in the other direction.
        let neighbours = edges[edges.partition_point(|(edge, _)| *edge < [to, from])..]
            .iter()
            .take_while(|(edge, _)| *edge == [to, from])
            .take(MAX_NEIGHBOURS);
        // Where several meet, the one that folds up furthest hides the others.
        let bends = neighbours.map(|&(_, other)| half_bend(face, outward, faces[other as usize]));
        // Which zero `max` returns depends on the CPU. Adding zero makes it the positive one.
        let sine = bends.min_by(f32::total_cmp).unwrap_or(1.0).max(0.0) + 0.0;
        face * (1.0 - sine * sine).sqrt() + outward * sine
    };
    (triangles.iter().zip(faces))
        .map(|(&[a, b, c], &face)| [(a, b), (b, c), (c, a)].map(|(u, v)| normal_of(u, v, face)))
        .collect()
}

/// Keeps the work linear for a mesh in which thousands of triangles share one edge.
const MAX_NEIGHBOURS: usize = 16;

/// The sine of half the angle by which the surface turns across an edge: negative in a valley,
/// positive on a ridge, and 1 where it folds right back onto itself.
fn half_bend(face: Vec3, outward: Vec3, neighbour: Vec3) -> f32 {
    let sine = (face.distance(neighbour) / 2.0).min(1.0);
    let folds_back = (face + neighbour).length_squared() < 1e-8;
    if folds_back || neighbour.dot(outward) >= 0.0 { sine } else { -sine }
}
