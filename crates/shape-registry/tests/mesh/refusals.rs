use shape_registry::{Mesh, MeshError, exposed_areas};

use crate::shapes::Shape;

const CORNERS: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[track_caller]
fn check(vertices: &[[f64; 3]], triangles: &[[u32; 3]], message: &str) {
    assert_eq!(Mesh::new(vertices.into(), triangles.into()).unwrap_err().to_string(), message);
}

#[test]
fn an_empty_mesh_is_refused() {
    let message = "the mesh has no triangle with three different corners";
    check(&[], &[], message);
    check(&CORNERS, &[], message);
    check(&[[1.0; 3]; 3], &[[0, 1, 2]], message);
    assert_eq!(Mesh::merge(&[]), Err(MeshError::Empty));
}

#[test]
fn a_bad_index_or_vertex_is_named() {
    check(&CORNERS, &[[0, 1, 2], [0, 3, 1]], "triangle 1 uses index 3, but there are 3 vertices");
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e200] {
        let message = "vertex 2 is not finite, or over a million km from the origin";
        check(&[CORNERS[0], CORNERS[1], [0.0, 0.0, bad]], &[[0, 1, 2]], message);
    }
}

#[test]
fn the_limits_are_inclusive() {
    let (vertices, triangles) = (CORNERS.repeat(33_334), [[0, 1, 2]].repeat(100_001));
    let largest = Mesh::new(vertices[..100_000].into(), triangles[..100_000].into()).unwrap();
    let message = |what| format!("the mesh has 100001 {what}, and the limit is 100000");
    check(&vertices[..100_001], &triangles[..1], &message("vertices"));
    check(&CORNERS, &triangles, &message("triangles"));
    let refusal = MeshError::TooManyTriangles { count: 100_002, limit: 100_000 };
    assert_eq!(Mesh::merge(&[largest, Shape::sheet().mesh()]), Err(refusal));
}

#[test]
fn odd_meshes_give_finite_results() {
    let mut rng = fastrand::Rng::with_seed(1);
    let values = [0.0, -0.0, 1.0, -1.0, 2.0, 1e-160, 5e-324, 1e9, -1e9];
    for _ in 0..500 {
        let scale = [1.0, 1e-150, 1e-320][rng.usize(..3)];
        let mut soup = || {
            let vertex = |_| [(); 3].map(|()| scale * values[rng.usize(..values.len())]);
            let vertices = (0..8).map(vertex).collect();
            Mesh::new(vertices, Shape::cube(0.0, 1.0).without(0..rng.usize(..2)).triangles)
        };
        let (Ok(a), Ok(b)) = (soup(), soup()) else { continue };
        assert!(a.volume().map_or(true, |volume| volume.m3.is_finite() && volume.m3 > 0.0));
        let fingerprint = a.fingerprint(&[]);
        assert!(fingerprint.pca_axes.as_flattened().iter().all(|x| x.is_finite()));
        assert!(fingerprint.features.aabb_dims.contains(&u16::MAX));
        assert!(exposed_areas(&[a, b]).iter().all(|areas| areas.exposed_m2.is_finite()));
    }
}
