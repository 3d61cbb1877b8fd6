//! Heavy things on light ones.

use physics_core::*;

use crate::stage::*;

#[test]
fn a_heavy_cube_lands_on_a_light_one_and_rests_there() {
    for ground in [slab, floor] {
        for [x, z] in [[0.1, 0.0], [0.0, -0.1], [0.07, 0.07]] {
            let mut world = earth(1.0);
            ground(&mut world, Surface::default());
            Thing::add(&mut world, dynamic([0.0, 0.5, 0.0], [0.0; 3]), cuboid([1.0; 3], 1.0));
            let heavy =
                Thing::add(&mut world, dynamic([x, 2.0, z], [0.0; 3]), cuboid([1.0; 3], 100.0));
            run(&mut world, 10 * FRAMES_PER_SECOND);
            assert_near(heavy.position(&world).distance(Vec3::new(x, 1.5, z)), 0.0, 0.01);
        }
    }
}

/// A ball, a roller or a falling box, at four speeds and from four sides, over four small shapes.
#[test]
fn nothing_is_pressed_through_a_mesh() {
    let lying = Quat::from_rotation_x(90f32.to_radians());
    let heavies = [
        (Shape::ball(1.0), 0.0),
        (Shape::cylinder(1.0, 2.0), 0.0),
        (Shape::cuboid(Vec3::splat(2.0)), 1.0),
    ]
    .map(|(shape, drop_m)| (shape.unwrap(), drop_m));
    let smalls = [
        Shape::ball(0.05),
        Shape::cuboid(Vec3::splat(0.1)),
        Shape::cylinder(0.05, 0.1),
        Shape::capsule(0.05, 0.1),
    ]
    .map(Result::unwrap);
    let mut empty = earth(1.0);
    floor(&mut empty, Surface::default());
    for ((heavy, drop_m), small) in
        heavies.iter().flat_map(|heavy| smalls.iter().map(move |small| (heavy, small)))
    {
        for probe in 0..64 {
            let (mass_kg, speed_mps) =
                ([30.0, 100.0, 300.0, 1000.0][probe % 4], [1.0, 3.0, 8.0, 20.0][probe / 4 % 4]);
            let (mut world, aside_m) = (empty.clone(), [0.0, 0.013, 0.04, 0.11][probe / 16]);
            let placed =
                |at: Vec3| BodyDef::new(BodyKind::Dynamic).with_pose(Pose::from_parts(at, lying));
            let def = |shape: &Shape, mass_kg| {
                ColliderDef::new(shape.clone()).with_mass(Mass::Kg(mass_kg))
            };
            let victim =
                Thing::add(&mut world, placed(Vec3::new(0.3, 0.05, aside_m)), def(small, 1.0));
            let rolling = Velocity {
                linear_mps: Vec3::X * speed_mps,
                angular_rad_s: Vec3::NEG_Z * speed_mps * (1.0 - drop_m),
            };
            let start = Vec3::new(-0.2 - 0.43 * speed_mps * drop_m, 1.0 + drop_m, 0.0);
            Thing::add(&mut world, placed(start).with_velocity(rolling), def(heavy, mass_kg));
            for _ in 0..FRAMES_PER_SECOND {
                run(&mut world, 1);
                let at = victim.position(&world);
                assert!(
                    at.y > 0.0 || at.abs().max_element() > 19.0,
                    "{:?} over {:?}, probe {probe}",
                    heavy.def(),
                    small.def()
                );
            }
        }
    }
}

#[test]
fn a_chain_with_a_heavy_end_falls_and_holds() {
    for kind in [JointKind::Revolute, JointKind::Spherical] {
        for end_kg in
            [1.0, 100.0, 1000.0].into_iter().chain((6..=20u8).map(|at| 500.0 * f32::from(at)))
        {
            let mut world = earth(1.0);
            let mut last = (world.add_body(fixed()).unwrap(), Pose::IDENTITY);
            let links = Vec::from_iter((0..10u8).map(|at| {
                let place = dynamic([0.0, 0.0, 0.25 + 0.5 * f32::from(at)], [0.0; 3]);
                let link = Thing::add(
                    &mut world,
                    place,
                    cuboid([0.1, 0.1, 0.5], if at == 9 { end_kg } else { 1.0 }),
                );
                let end = |z: f32| (link.body, Pose::from_translation(Vec3::Z * z));
                world.add_joint(JointDef::new(kind, last, end(-0.25))).unwrap();
                last = end(0.25);
                link
            }));
            let mut lowest_m = 0.0_f32;
            for frame in 0..10 * FRAMES_PER_SECOND {
                run(&mut world, 1);
                let fastest_mps =
                    links.iter().map(|link| link.velocity(&world).length()).fold(0.0, f32::max);
                let widest_m = widest_joint_m(&world);
                assert!(
                    fastest_mps < 30.0 && widest_m < 0.005,
                    "{kind:?}, {end_kg} kg, frame {frame}: {fastest_mps} m/s, {widest_m} m"
                );
                assert!(energy_j(&world) < 0.01 * end_kg);
                lowest_m = lowest_m.min(links[9].position(&world).y);
            }
            assert_near(lowest_m, -4.75, 0.1);
        }
    }
}

#[test]
fn a_sensor_weighs_nothing_unless_it_is_given_a_mass_or_is_all_that_a_body_has() {
    let aura = ColliderDef::new(Shape::ball(2.0).unwrap()).into_sensor();
    let mass_kg = |colliders: &[&ColliderDef]| {
        let mut world = earth(1.0);
        let body = world.add_body(BodyDef::new(BodyKind::Dynamic)).unwrap();
        colliders.iter().for_each(|&def| _ = world.add_collider(body, def.clone()).unwrap());
        world.body(body).unwrap().mass_kg()
    };
    let solid = ball(0.1, 1.0);
    assert_eq!([mass_kg(&[&solid, &aura]), mass_kg(&[&aura, &solid])], [1.0; 2]);
    assert_eq!(mass_kg(&[&solid, &aura.clone().with_mass(Mass::Kg(3.0))]), 4.0);
    assert_near(mass_kg(&[&aura]), 33_510.3, 0.1);
}
