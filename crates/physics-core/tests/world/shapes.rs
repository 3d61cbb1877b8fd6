//! Height fields, concave meshes, the queries for all hits and the nearest point, and debug lines.

use std::f32::consts::TAU;

use parry3d::shape::Cuboid;
use physics_core::*;

use crate::stage::*;

fn any(_: ColliderId, _: &Collider) -> bool {
    true
}

/// The closed solid that an outline of radius and height sweeps round Y.
fn lathe(outline: &[[f32; 2]], sides: u32, scale: f32) -> Shape {
    let count = outline.len() as u32;
    let vertices = (0..sides).flat_map(|side| {
        outline.iter().map(move |&[x, y]| {
            Quat::from_rotation_y(TAU * side as f32 / sides as f32) * Vec3::new(x, y, 0.0) * scale
        })
    });
    let at = |side: u32, point: u32| side % sides * count + point % count;
    let quads = (0..sides).flat_map(|side| (0..count).map(move |point| (side, point)));
    let triangles = quads.flat_map(|(s, p)| {
        [[at(s, p), at(s + 1, p), at(s + 1, p + 1)], [at(s, p), at(s + 1, p + 1), at(s, p + 1)]]
    });
    Shape::mesh(vertices.collect(), triangles.collect()).unwrap()
}

#[test]
fn a_height_field_lies_where_its_heights_say_and_a_ball_rolls_down_it() {
    let mut world = earth(1.0);
    let heights = Vec::from_iter((0..41 * 21_u16).map(|at| 0.1 * (f32::from(at % 41) - 20.0)));
    Thing::add(
        &mut world,
        fixed(),
        ColliderDef::new(Shape::height_field(&heights, 41, 0.5).unwrap()),
    );
    let height_at = |x: f32, z: f32| {
        world
            .cast_ray(Vec3::new(x, 9.0, z), Vec3::new(x, -9.0, z), any)
            .unwrap()
            .map(|hit| hit.point.y)
    };
    assert_near(height_at(7.3, 4.9).unwrap(), 0.2 * 7.3, 1e-5);
    assert_eq!([height_at(10.1, 0.0), height_at(0.0, 5.1)], [None; 2]);
    let (sine, cosine) = libm::sincosf(libm::atanf(0.2));
    let ball = Thing::add(&mut world, dynamic([0.0, 0.5 / cosine, 0.1], [0.0; 3]), ball(0.5, 1.0));
    run(&mut world, 120);
    assert_near(ball.velocity(&world).length(), 5.0 / 7.0 * G * sine * 2.0, 0.005);
}

#[test]
fn heights_that_fill_no_grid_are_refused() {
    for (heights, columns) in [(7, 2), (3, 3), (4, 1), (4, 0), (0, 2), (4, usize::MAX)] {
        assert_eq!(
            Shape::height_field(&vec![0.0; heights], columns, 1.0).err(),
            Some(Error::BadGrid { heights, columns })
        );
    }
    assert!(matches!(
        Shape::height_field(&[0.0, 0.0, f32::NAN, 0.0], 2, 1.0),
        Err(Error::NotFinite { .. })
    ));
}

#[test]
fn a_decomposed_ring_keeps_its_hole_its_volume_and_its_mass_at_any_size() {
    for scale in [0.02, 1.0, 50.0] {
        let mut world = earth(scale);
        let ring =
            ColliderDef::new(lathe(&[[0.6, 0.0], [1.0, 0.0], [1.0, 0.4], [0.6, 0.4]], 32, scale));
        let [weighed, hoop] =
            [(Mass::Kg(7.0), 9.0), (Mass::KgPerM3(1000.0), 0.0)].map(|(mass, x)| {
                let body = world.add_body(dynamic([x * scale, 0.0, 0.0], [0.0; 3])).unwrap();
                ring.clone()
                    .with_mass(mass)
                    .decomposed()
                    .unwrap()
                    .into_iter()
                    .for_each(|part| _ = world.add_collider(body, part).unwrap());
                world.body(body).unwrap().mass_kg()
            });
        assert_near(weighed, 7.0, 1e-4);
        let volume = TAU / 2.0 * (1.0 - 0.36) * 0.4;
        assert_near(hoop / (1000.0 * scale * scale * scale), volume, 0.12 * volume);
        let drop = |radius: f32, at: Vec3| {
            let (probe, start) = (
                Shape::ball(radius * scale).unwrap(),
                Pose::from_translation((at + Vec3::Y * 2.0) * scale),
            );
            world
                .cast_shape(&probe, start, Vec3::NEG_Y * 4.0 * scale, any)
                .unwrap()
                .map(|hit| hit.point.y / scale)
        };
        assert_eq!(drop(0.5, Vec3::ZERO), None);
        for step in 0..50_u8 {
            assert_near(
                drop(0.01, Quat::from_rotation_y(f32::from(step)) * Vec3::X * 0.8).unwrap(),
                0.4,
                0.005,
            );
        }
    }
}

#[test]
fn a_dynamic_cup_catches_a_ball() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    let outline = [[0.01, 0.0], [1.0, 0.0], [1.0, 1.2], [0.8, 1.2], [0.8, 0.2], [0.01, 0.2]];
    let cup = world.add_body(dynamic([0.0, 0.1, 0.0], [0.0; 3])).unwrap();
    for part in ColliderDef::new(lathe(&outline, 24, 1.0)).decomposed().unwrap() {
        world.add_collider(cup, part).unwrap();
    }
    let ball = Thing::add(&mut world, dynamic([0.1, 3.0, 0.0], [0.0; 3]), ball(0.3, 5.0));
    run(&mut world, 240);
    assert_near(ball.position(&world).y, 0.5, 0.08);
    assert_near(world.body(cup).unwrap().pose().translation.y, 0.0, 0.005);
}

#[test]
fn a_convex_mesh_stays_one_solid_hull_however_it_is_turned() {
    for turn in [Vec3::ZERO, Vec3::new(0.3, 0.5, 0.2), Vec3::new(-1.0, 0.1, 2.0)] {
        let (corners, triangles) = Cuboid::new(Vec3::splat(0.5)).to_trimesh();
        let turned = corners.iter().map(|corner| Quat::from_scaled_axis(turn) * corner).collect();
        let cube = ColliderDef::new(Shape::mesh(turned, triangles).unwrap());
        let [hull] = &cube.with_mass(Mass::KgPerM3(5.0)).decomposed().unwrap()[..] else {
            panic!("{turn} gives several hulls")
        };
        let mut world = earth(1.0);
        let thing = Thing::add(&mut world, dynamic([0.0; 3], [0.0; 3]), hull.clone());
        assert_near(world.body(thing.body).unwrap().mass_kg(), 5.0, 1e-3);
    }
}

#[test]
fn a_box_without_a_lid_keeps_its_walls() {
    for lid in 0..6 {
        let (corners, mut triangles) = Cuboid::new(Vec3::new(0.5, 0.4, 0.6)).to_trimesh();
        triangles.drain(2 * lid..2 * lid + 2);
        let open = ColliderDef::new(Shape::mesh(corners.clone(), triangles.clone()).unwrap());
        let mut world = earth(1.0);
        let body = world.add_body(dynamic([0.0; 3], [0.0; 3])).unwrap();
        for part in open.decomposed().unwrap() {
            world.add_collider(body, part).unwrap();
        }
        for triangle in triangles {
            let middle = triangle.iter().map(|&at| corners[at as usize]).sum::<Vec3>() / 3.0;
            assert!(world.nearest_point(middle, 0.05, any).unwrap().is_some(), "{lid}: {middle}");
        }
    }
}

#[test]
fn a_flat_mesh_cannot_be_decomposed_and_a_convex_shape_needs_no_decomposing() {
    assert_eq!(ColliderDef::new(tiles([3, 3], 1.0)).decomposed().err(), Some(Error::FlatHull));
    assert_eq!(ball(1.0, 1.0).decomposed().unwrap().len(), 1);
}

#[test]
fn a_ray_finds_each_entry_and_each_crossing_in_order() {
    let mut world = earth(1.0);
    let ring = Thing::add(
        &mut world,
        fixed(),
        ColliderDef::new(lathe(&[[1.0, -1.0], [2.0, -1.0], [2.0, 1.0], [1.0, 1.0]], 4, 1.0)),
    );
    let pebble = Thing::add(&mut world, fixed(), ball(0.5, 1.0));
    // It passes through edges that triangles share.
    let hits = world.cast_ray_all(Vec3::NEG_X * 5.0, Vec3::X * 5.0, any).unwrap();
    let expected = [(ring, -2.0), (ring, -1.0), (pebble, -0.5), (ring, 1.0), (ring, 2.0)];
    assert_eq!(hits.len(), expected.len());
    for (hit, (thing, x)) in hits.iter().zip(expected) {
        assert!(
            hit.collider == thing.collider && hit.normal.x < 0.0 && (hit.point.x - x).abs() < 1e-5,
            "{hit:?}"
        );
    }
    assert_eq!(world.cast_ray(Vec3::NEG_X * 5.0, Vec3::X * 5.0, any).unwrap(), Some(hits[0]));
}

#[test]
fn the_nearest_point_is_that_of_each_shapes_closed_form_at_any_size() {
    for size in [0.002, 1.0, 300.0] {
        let corners = (0..8)
            .map(|at| Vec3::from([1, 2, 4].map(|bit| if at & bit > 0 { size } else { -size })));
        let cases = [
            (Shape::ball(size).unwrap(), Vec3::new(0.6, 0.8, 0.0)),
            (Shape::cuboid(Vec3::splat(2.0 * size)).unwrap(), Vec3::new(1.0, 1.0, 0.0)),
            (Shape::hull(corners.collect()).unwrap(), Vec3::new(1.0, 1.0, 0.0)),
            (Shape::cylinder(size, 4.0 * size).unwrap(), Vec3::new(1.0, 2.0, 0.0)),
            (Shape::capsule(size, 10.0 * size).unwrap(), Vec3::new(1.0, 4.0, 0.0)),
            (tiles([4, 4], size), Vec3::new(2.0, 0.0, 0.0)),
        ];
        for (shape, expected) in cases {
            let (mut world, pose) =
                (earth(1.0), Pose::from_parts(Vec3::splat(size), Quat::from_rotation_x(1.0)));
            let is_solid = shape.as_mesh().is_none();
            let thing = Thing::add(&mut world, fixed().with_pose(pose), ColliderDef::new(shape));
            Thing::add(&mut world, fixed().at(Vec3::X * -9.0 * size), ball(size, 1.0));
            let (to, expected) =
                (pose * (Vec3::new(3.0, 4.0, 0.0) * size), pose * (expected * size));
            let found = world.nearest_point(to, f32::INFINITY, any).unwrap().unwrap();
            assert!(
                found.collider == thing.collider && found.point.distance(expected) < 1e-4 * size,
                "{found:?}"
            );
            assert_eq!(world.nearest_point(to, 0.99 * to.distance(expected), any), Ok(None));
            let inside =
                world.nearest_point(pose * (Vec3::Y * 0.3 * size), size, any).unwrap().unwrap();
            assert_near(inside.distance_m, if is_solid { 0.0 } else { 0.3 * size }, 1e-4 * size);
        }
    }
}

#[test]
fn debug_lines_lie_on_what_they_show() {
    let mut world = earth(1.0);
    let ground = Thing::add(&mut world, fixed(), ColliderDef::new(tiles([2, 2], 20.0)));
    let shapes = [
        Shape::cuboid(Vec3::ONE),
        Shape::ball(0.5),
        Shape::capsule(0.2, 0.6),
        Shape::cylinder(0.4, 1.0),
        WheelDef::polygon(5, 0.6, 1.0).map(|wheel| wheel.collider.shape),
    ];
    let things = Vec::from_iter((0_u8..).zip(shapes).map(|(at, shape)| {
        Thing::add(
            &mut world,
            dynamic([2.0 * f32::from(at), 0.5, 1.0], [0.0; 3]),
            ColliderDef::new(shape.unwrap()),
        )
    }));
    let rope = world
        .add_joint(JointDef::rope((things[0].body, Vec3::ZERO), (things[1].body, Vec3::ZERO), 5.0))
        .unwrap();
    run(&mut world, 5);
    let of = |source| world.debug_lines(|own| own == source);
    let edges =
        [ground, things[0], things[4]].map(|thing| of(LineSource::Collider(thing.collider)).len());
    assert_eq!(edges, [16, 12, 15]);
    for thing in &things {
        let lines = of(LineSource::Collider(thing.collider));
        for end in lines.iter().flat_map(|line| [line.from, line.to]) {
            let gap_m = |scale: f32| {
                world
                    .nearest_point(thing.position(&world).lerp(end, scale), 1.0, |id, _| {
                        id == thing.collider
                    })
                    .unwrap()
                    .unwrap()
                    .distance_m
            };
            assert!(
                lines.len() >= 12 && gap_m(1.0) < 1e-4 && gap_m(1.02) > 1e-3,
                "{thing:?} {end}"
            );
        }
    }
    assert!(
        of(LineSource::Joint(rope))
            .iter()
            .any(|line| (line.from.distance(line.to) - 2.0).abs() < 0.01)
    );
    let [normal] = of(LineSource::Contact([ground.collider, things[1].collider]))[..] else {
        panic!()
    };
    assert!(normal.from.distance(Vec3::new(2.0, 0.0, 1.0)) < 0.001 && normal.to.y > 0.2);
}

#[test]
fn a_shapes_triangles_enclose_its_volume() {
    let corner = Shape::hull(vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    let (points, faces) = corner.triangles(0);
    let cases = [
        (Shape::ball(1.0).unwrap(), 2.0 * TAU / 3.0),
        (Shape::cuboid(Vec3::new(1.0, 2.0, 3.0)).unwrap(), 6.0),
        (Shape::cylinder(1.0, 2.0).unwrap(), TAU),
        (Shape::capsule(1.0, 2.0).unwrap(), 5.0 * TAU / 3.0),
        (Shape::mesh(points, faces).unwrap(), 1.0 / 6.0),
        (corner, 1.0 / 6.0),
    ];
    for (shape, volume_m3) in cases {
        let (vertices, triangles) = shape.triangles(64);
        let faces = triangles.iter().map(|triangle| triangle.map(|at| vertices[at as usize]));
        let found_m3: f32 = faces.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((found_m3 / volume_m3 - 1.0).abs() < 0.01, "{found_m3} for {:?}", shape.def());
        assert!(!shape.triangles(0).1.is_empty());
    }
}
