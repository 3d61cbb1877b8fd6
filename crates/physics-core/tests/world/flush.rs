//! Floors made of many solids, laid flush.

use physics_core::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::stage::*;

fn corners(size_m: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    parry3d::shape::Cuboid::new(size_m / 2.0).to_trimesh()
}

/// A 4 m slab as a box, a hull, a closed mesh and an open one, each with the height of its middle.
fn slabs() -> [(Shape, f32); 4] {
    let size_m = Vec3::new(4.0, 1.0, 4.0);
    let (points, faces) = corners(size_m);
    [
        (Shape::cuboid(size_m).unwrap(), -0.5),
        (Shape::hull(points.clone()).unwrap(), -0.5),
        (Shape::mesh(points, faces).unwrap(), -0.5),
        (tiles([2, 2], 2.0), 0.0),
    ]
}

/// Ten slabs along X, of these kinds in turn.
fn road(kinds: &[usize], friction: f32) -> World {
    let (mut world, slabs) = (earth(1.0), slabs());
    for (at, &kind) in (0..10u8).zip(kinds.iter().cycle()) {
        let (shape, y) = slabs[kind].clone();
        let slab = ColliderDef::new(shape).with_surface(Surface::new(friction, 0.0));
        Thing::add(&mut world, fixed().at(Vec3::new(4.0 * f32::from(at), y, 0.0)), slab);
    }
    world
}

const MIXES: [&[usize]; 5] = [&[0], &[1], &[2], &[3], &[0, 1, 2, 3, 1, 3, 0, 2]];

/// Slides a shape that reaches 0.5 m down for a second, from each of eight places.
fn slide(kinds: &[usize], shape: &Shape, rotation: Quat, friction: f32, speed_mps: f32) {
    for offset in 0..8u8 {
        let mut world = road(kinds, friction);
        let start = dynamic([0.0; 3], [speed_mps, 0.0, 0.0])
            .with_pose(Pose::from_parts(Vec3::new(f32::from(offset) / 16.0, 0.5, 0.1), rotation));
        let def = ColliderDef::new(shape.clone()).with_surface(Surface::new(friction, 0.0));
        let slider = Thing::add(&mut world, start, def);
        let scene = format!("{:?} on {kinds:?}, friction {friction}, offset {offset}", shape.def());
        for _ in 0..FRAMES_PER_SECOND {
            run(&mut world, 1);
            let hop_m = slider.position(&world).y - 0.5;
            assert!(hop_m.abs() < 0.002, "{scene}: it hops {hop_m} m");
        }
        let (found, expected) = (slider.velocity(&world).x, speed_mps - friction * G);
        assert!((found - expected).abs() < 0.01 * expected, "{scene}: {found} m/s");
    }
}

#[test]
fn a_cube_slides_over_flush_joins_as_over_one_floor() {
    for kinds in MIXES {
        for friction in [0.0, 0.5] {
            slide(kinds, &Shape::cuboid(Vec3::ONE).unwrap(), Quat::IDENTITY, friction, 30.0);
        }
    }
}

#[test]
fn so_does_every_other_shape() {
    let (lying, aslant) = (Quat::from_rotation_x(90f32.to_radians()), Quat::from_rotation_y(0.4));
    let shapes = [
        (Shape::cuboid(Vec3::ONE), aslant),
        (Shape::hull(corners(Vec3::ONE).0), aslant),
        (Shape::ball(0.5), Quat::IDENTITY),
        (Shape::cylinder(0.6, 1.0), Quat::IDENTITY),
        (Shape::cylinder(0.5, 1.0), lying),
        (Shape::cylinder(0.5, 1.0), aslant * lying),
        (Shape::capsule(0.5, 1.0), aslant * lying),
    ];
    for (shape, rotation) in shapes {
        let shape = shape.unwrap();
        for kinds in MIXES {
            [3.0, 30.0]
                .into_iter()
                .for_each(|speed_mps| slide(kinds, &shape, rotation, 0.0, speed_mps));
        }
    }
}

#[test]
fn a_real_step_still_stops_it() {
    let mut world = road(&[0], 0.0);
    let [kerb, cube] = [[4.0, 1.0, 4.0], [1.0; 3]]
        .map(|size_m| cuboid(size_m, 1.0).with_surface(Surface::new(0.0, 0.0)));
    Thing::add(&mut world, fixed().at(Vec3::new(8.0, -0.48, 0.0)), kerb);
    let cube = Thing::add(&mut world, dynamic([3.0, 0.5, 0.0], [2.0, 0.0, 0.0]), cube);
    run(&mut world, 180);
    assert!(cube.position(&world).x < 5.51);
}

/// A floor of 8 by 20 boxes, hulls and closed meshes, of these kinds in turn.
fn paving(kinds: &[usize], tile_m: f32, surface: Surface) -> World {
    let (mut world, size_m) = (earth(1.0), Vec3::new(tile_m, 1.0, tile_m));
    let (points, faces) = corners(size_m);
    let shapes = [Shape::cuboid(size_m), Shape::hull(points.clone()), Shape::mesh(points, faces)];
    let shapes = shapes.map(Result::unwrap);
    let places = (-2..18_i8).flat_map(|x| (-3..5_i8).map(move |z| [x, z].map(f32::from)));
    for ([x, z], &kind) in places.zip(kinds.iter().cycle()) {
        let tile = ColliderDef::new(shapes[kind].clone()).with_surface(surface);
        Thing::add(&mut world, fixed().at(Vec3::new(x * tile_m, -0.5, z * tile_m)), tile);
    }
    world
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Where four tiles meet, several buried sides lie in one plane, and look like a wall.
    #[test]
    fn nothing_hops_on_a_floor_that_is_tiled_both_ways(
        kinds in prop::collection::vec(0..3_usize, 1..4),
        tile_m in prop::sample::select(vec![1.0_f32, 2.0, 4.0]),
        friction in prop::sample::select(vec![0.0_f32, 0.5]),
        shape in 0..6_usize,
        [x, z, drift, yaw] in prop::array::uniform4(0.0..1.0_f32),
        speed_mps in 0.5..30.0_f32,
    ) {
        let (surface, lying) = (Surface::new(friction, 0.0), Quat::from_rotation_x(90f32.to_radians()));
        let (shape, rotation) = match shape {
            0 => (Shape::cuboid(Vec3::ONE), Quat::IDENTITY),
            1 => (Shape::hull(corners(Vec3::ONE).0), Quat::IDENTITY),
            2 => (Shape::ball(0.5), Quat::IDENTITY),
            3 => (Shape::cylinder(0.6, 1.0), Quat::IDENTITY),
            4 => (Shape::cylinder(0.5, 1.0), lying),
            _ => (Shape::capsule(0.5, 1.0), lying),
        };
        // Half of them lie square to the joins.
        let rotation = Quat::from_rotation_y((6.0 * yaw - 3.0).max(0.0)) * rotation;
        let start = dynamic([0.0; 3], [speed_mps, 0.0, 0.06 * drift * speed_mps])
            .with_pose(Pose::from_parts(Vec3::new(x, 0.5, z), rotation));
        let mut world = paving(&kinds, tile_m, surface);
        let slider = Thing::add(&mut world, start, ColliderDef::new(shape.unwrap()).with_surface(surface));
        for _ in 0..FRAMES_PER_SECOND / 2 {
            run(&mut world, 1);
            assert_near(slider.position(&world).y, 0.5, 0.002);
        }
    }
}
