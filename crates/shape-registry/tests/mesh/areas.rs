use fastrand::Rng;
use shape_registry::{Areas, MeshError, check_overlap, exposed_areas};

use crate::assert_near;
use crate::shapes::Shape;

fn areas(regions: &[Shape]) -> Vec<Areas> {
    exposed_areas(&Vec::from_iter(regions.iter().map(Shape::mesh)))
}

/// Holds a part to its exposed areas, as it is and in other poses with rounded corners.
#[track_caller]
fn check(regions: &[Shape], exposed_m2: &[f64]) {
    let posed = |seed| Vec::from_iter(regions.iter().map(|shape| shape.rotated(seed).rounded()));
    for regions in (0..20).map(posed).chain([regions.to_vec()]) {
        let areas = areas(&regions);
        assert_eq!(areas.len(), exposed_m2.len());
        for (areas, &expected) in areas.iter().zip(exposed_m2) {
            assert_near(areas.exposed_m2, expected, 1e-4);
        }
    }
}

#[test]
fn a_unit_cube_has_six_projected_areas_of_1_even_with_duplicated_vertices() {
    let cube = Shape::cube(0.0, 1.0);
    for shape in [cube.shuffled(&mut Rng::with_seed(1)), cube] {
        assert_eq!(areas(&[shape]), [Areas { exposed_m2: 6.0, projected_m2: [1.0; 6] }]);
    }
    assert_eq!(areas(&[]), []);
}

#[test]
fn sides_come_in_order_and_face_outwards_even_if_inside_out() {
    for side in 0..6 {
        let open = Shape::cuboid([5.0; 3], [6.0, 7.0, 8.0]).without(2 * side..2 * side + 2);
        let mut expected = [6.0, 6.0, 3.0, 3.0, 2.0, 2.0];
        expected[side] = 0.0;
        assert_eq!(areas(&[open.rewound()])[0].projected_m2, expected);
        assert_eq!(areas(&[open])[0].projected_m2, expected);
    }
}

#[test]
fn a_sheet_faces_the_way_it_is_wound() {
    for seed in 0..20 {
        let axis = Shape { vertices: vec![[1.0, 0.0, 0.0]], triangles: vec![] };
        let normal = axis.rotated(seed).vertices[0];
        let sheet = areas(&[Shape::sheet().rotated(seed).rounded()])[0];
        assert_near(sheet.contact_area_m2(normal), 1.0, 1e-6);
        assert_eq!(sheet.contact_area_m2(normal.map(|x| -x)), 0.0);
    }
}

#[test]
fn a_contact_weights_the_sides_that_its_signs_pick() {
    let areas = Areas { exposed_m2: 0.0, projected_m2: [1.0, 2.0, 4.0, 8.0, 16.0, 32.0] };
    assert_eq!(areas.contact_area_m2([0.0, -1.0, 0.0]), 8.0);
    assert_eq!(areas.contact_area_m2([0.5, -0.25, 0.75]), 0.5 + 2.0 + 12.0);
    assert_eq!(areas.contact_area_m2([-0.5, 0.25, -0.75]), 1.0 + 1.0 + 24.0);
}

#[test]
fn a_cube_enclosed_by_another_adds_no_area() {
    let (outer, inner) = (Shape::cube(-1.0, 1.0), Shape::cube(-0.5, 0.5));
    check(&[outer.clone(), inner.clone()], &[24.0, 0.0]);
    check(&[inner.clone(), outer.rewound()], &[0.0, 24.0]);
    assert_eq!(areas(&[outer, inner])[1], Areas::default());
}

#[test]
fn an_open_region_encloses_nothing_but_can_be_enclosed() {
    check(&[Shape::cube(-1.0, 1.0).without(4..6), Shape::cube(-0.5, 0.5)], &[20.0, 6.0]);
    check(&[Shape::cube(-2.0, 2.0), Shape::sheet()], &[96.0, 0.0]);
}

#[test]
fn a_bar_that_sticks_out_loses_only_its_buried_end() {
    let bar = Shape::cuboid([0.0; 3], [3.0, 0.5, 0.5]);
    check(&[Shape::cube(-1.0, 1.0), bar], &[24.0, 6.25]);
}

#[test]
fn regions_that_touch_or_coincide_hide_nothing() {
    let cube = Shape::cube(0.0, 1.0);
    check(&[cube.clone(), cube.moved([1.0, 0.0, 0.0])], &[6.0, 6.0]);
    check(&[cube.clone(), cube], &[6.0, 6.0]);
}

#[test]
fn a_triangle_that_bridges_a_cavity_is_exposed() {
    let (mut hollow, cavity) = (Shape::cube(-2.0, 2.0), Shape::cube(-1.0, 1.0).rewound());
    hollow.vertices.extend(cavity.vertices);
    hollow.triangles.extend(cavity.triangles.iter().map(|corners| corners.map(|at| at + 8)));
    let bridge = Shape::cuboid([0.0, -1.5, -1.5], [0.0, 1.5, 1.5]).without(2..12);
    let (in_cavity, in_wall) = (Shape::cube(-0.5, 0.5), Shape::cube(1.25, 1.75));
    check(&[hollow, bridge, in_cavity, in_wall], &[120.0, 9.0, 6.0, 0.0]);
}

#[test]
fn specks_are_hidden_exactly_when_they_lie_in_a_sphere() {
    let mut rng = Rng::with_seed(2);
    let radii = Vec::from_iter((0..300).map(|_| rng.f64() * 0.95 + f64::from(rng.u8(..2)) * 1.02));
    let speck = |(&radius, seed)| Shape::cube(0.0, 0.005).moved([radius, 0.0, 0.0]).rotated(seed);
    let regions = Vec::from_iter(radii.iter().zip(0..).map(speck).chain([Shape::sphere(24)]));
    for (areas, radius) in areas(&regions).iter().zip(radii) {
        assert_eq!(areas.exposed_m2 == 0.0, radius < 1.0, "at {radius}");
    }
}

#[test]
fn of_32_nested_regions_of_long_thin_triangles_only_the_outermost_is_exposed() {
    let cylinder = Shape::cylinder(780).rotated(3);
    let regions = Vec::from_iter((1..=32).map(|size| cylinder.scaled(f64::from(size) / 32.0)));
    let areas = areas(&regions);
    assert_eq!(areas[..31], [Areas::default(); 31]);
    assert_near(areas[31].exposed_m2, 6.0 * std::f64::consts::PI, 1e-3);
}

#[test]
fn a_heap_of_regions_is_refused_and_as_many_in_a_row_are_measured() {
    let cubes = |pitch_m: f64| {
        let cube = |at| Shape::cube(0.0, 1.0).moved([pitch_m * f64::from(at), 0.0, 0.0]).mesh();
        Vec::from_iter((0..5000).map(cube))
    };
    assert!(matches!(check_overlap(&cubes(0.0)), Err(MeshError::TooMuchOverlap { .. })));
    assert_eq!(check_overlap(&cubes(1.0)), Ok(()));
    assert!(exposed_areas(&cubes(1.0)).iter().all(|areas| areas.exposed_m2 == 6.0));
}
