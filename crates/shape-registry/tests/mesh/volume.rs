use std::f64::consts::PI;

use fastrand::Rng;
use shape_registry::{Mesh, MeshError};

use crate::assert_near;
use crate::shapes::Shape;

#[track_caller]
fn check(shape: &Shape, m3: f64, tolerance_share: f64, is_estimated: bool) {
    let volume = shape.mesh().volume().unwrap();
    assert_near(volume.m3, m3, tolerance_share * m3);
    assert_eq!(volume.is_estimated, is_estimated);
}

#[test]
fn a_unit_cube_has_volume_1_and_area_6_even_with_duplicated_vertices() {
    let cube = Shape::cube(0.0, 1.0);
    for mesh in [cube.mesh(), cube.shuffled(&mut Rng::with_seed(1)).mesh()] {
        assert!(mesh.is_watertight());
        assert_eq!(mesh.volume().map(|volume| (volume.m3, volume.is_estimated)), Ok((1.0, false)));
        assert_eq!(mesh.surface_area_m2(), 6.0);
    }
}

#[test]
fn negative_zero_welds_and_unused_vertices_do_not_count() {
    let mut cube = Shape::cube(0.0, 1.0).shuffled(&mut Rng::with_seed(2));
    cube.vertices[..18]
        .as_flattened_mut()
        .iter_mut()
        .filter(|x| **x == 0.0)
        .for_each(|x| *x = -0.0);
    cube.vertices.push([9.0; 3]);
    assert_eq!(cube.mesh(), Shape::cube(0.0, 1.0).mesh());
}

#[test]
fn a_cube_without_its_top_is_estimated() {
    let open = Shape::cube(0.0, 1.0).without(4..6);
    assert!(!open.mesh().is_watertight());
    check(&open, 1.0, 0.01, true);
}

#[test]
fn a_sphere_with_collapsed_poles_is_watertight_and_with_a_hole_is_estimated() {
    check(&Shape::sphere(60), 4.0 / 3.0 * PI, 0.002, false);
    check(&Shape::sphere(60).without(1000..1001), 4.0 / 3.0 * PI, 0.01, true);
}

#[test]
fn volume_ignores_pose_and_winding_and_grows_with_the_cube_of_scale() {
    for seed in 0..50 {
        let cuboid = Shape::cuboid([0.0; 3], [3.0, 2.0, 1.0]).rotated(seed);
        check(&cuboid.moved([1e5, -2e5, 3e5]), 6.0, 1e-9, false);
        check(&cuboid.mirrored(), 6.0, 1e-12, false);
        check(&cuboid.scaled(1e-3), 6e-9, 1e-12, false);
    }
}

#[test]
fn a_watertight_mesh_with_one_face_flipped_is_estimated() {
    for seed in 0..10 {
        let mut cube = Shape::cube(0.0, 1.0).rotated(seed);
        cube.triangles[0].reverse();
        assert!(cube.mesh().is_watertight());
        check(&cube, 1.0, 0.01, true);
    }
}

#[test]
fn a_cavity_is_subtracted_by_both_methods() {
    let cavity = Shape::cube(0.5, 1.5).rewound().mesh();
    for (outer, is_estimated) in [(0..0, false), (4..6, true)] {
        let hollow = Mesh::merge(&[Shape::cube(0.0, 2.0).without(outer).mesh(), cavity.clone()]);
        let volume = hollow.unwrap().volume().unwrap();
        assert_near(volume.m3, 7.0, 1e-9);
        assert_eq!(volume.is_estimated, is_estimated);
    }
}

#[test]
fn an_edge_of_four_triangles_is_not_watertight() {
    let beside = Shape::cube(0.0, 1.0).moved([1.0, 1.0, 0.0]);
    let pair = Mesh::merge(&[Shape::cube(0.0, 1.0).mesh(), beside.mesh()]).unwrap();
    assert!(!pair.is_watertight());
    assert_near(pair.volume().unwrap().m3, 2.0, 0.02);
}

#[test]
fn a_line_through_a_shared_edge_crosses_once() {
    // Cells are 1 m wide, so the first line passes through the apex of this pyramid.
    let mut pyramid = Shape::cuboid([0.0; 3], [3.0, 100.0, 100.0]);
    for index in [1, 3, 5, 7] {
        pyramid.vertices[index] = [3.0, 0.513, 0.471];
    }
    pyramid.triangles[2].reverse();
    let through = pyramid.mesh().volume().unwrap();
    let beside = pyramid.mapped(|[x, y, z]| [x, y + x * 1e-9, z + x * 2e-9]).mesh().volume();
    assert!(through.is_estimated);
    assert_near(through.m3, 1e4, 100.0);
    assert_near(through.m3, beside.unwrap().m3, 1e-3);
}

#[test]
fn a_flat_sheet_has_an_area_and_no_volume_even_if_it_has_two_sides() {
    assert_eq!(Shape::sheet().mesh().surface_area_m2(), 1.0);
    let two_sided = Shape::cuboid([0.0; 3], [0.0, 1.0, 1.0]);
    let mut closed = two_sided.clone().without(2..12);
    closed.triangles.extend([[3, 1, 5], [3, 5, 7]]);
    assert!(closed.mesh().is_watertight());
    for sheet in [Shape::sheet(), two_sided, closed] {
        assert_eq!(sheet.mesh().volume(), Err(MeshError::NoVolume));
        for seed in 0..10 {
            assert_eq!(sheet.rotated(seed).rounded().mesh().volume(), Err(MeshError::NoVolume));
        }
    }
}

#[test]
fn input_order_changes_no_bit() {
    let mut rng = Rng::with_seed(3);
    let shape = Shape::sphere(8).rotated(1);
    for _ in 0..10 {
        assert_eq!(shape.shuffled(&mut rng).mesh(), shape.mesh());
    }
}

#[test]
fn the_most_long_thin_triangles_are_measured() {
    let cylinder = Shape::cylinder(25_000).rotated(4);
    check(&cylinder, 2.0 * PI, 1e-6, false);
    check(&cylinder.without(0..1), 2.0 * PI, 0.01, true);
}
