//! Locked axes, given masses, groups, and changes of kind.

use std::f32::consts::TAU;

use physics_core::*;

use crate::stage::*;

#[test]
fn an_upright_capsule_stays_up_and_turns_by_its_own_moment() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    let capsule = ColliderDef::new(Shape::capsule(0.3, 1.2).unwrap()).with_mass(Mass::Kg(80.0));
    let walker = Thing::add(
        &mut world,
        dynamic([0.0, 0.9, 0.0], [0.0; 3]).with_locks(Locks::UPRIGHT),
        capsule,
    );
    world.apply_impulse_at(walker.body, Vec3::X * 240.0, Vec3::new(0.0, 1.7, 0.01)).unwrap();
    run(&mut world, 120);
    // It slides v² / 2μg.
    assert_near(walker.position(&world).x, 9.0 / G, 0.01);
    assert_eq!(walker.pose(&world).rotation.xyz().with_y(0.0), Vec3::ZERO);
    assert!(walker.pose(&world).rotation.y > 0.0);
}

#[test]
fn a_locked_body_turns_by_its_inertia_about_the_free_axis() {
    let (mut world, tilt) = (space(1.0), Quat::from_rotation_z(0.5));
    let def = BodyDef::new(BodyKind::Dynamic)
        .with_pose(Pose::from_rotation(tilt))
        .with_locks(Locks::UPRIGHT);
    let body = world
        .add_body(def.with_mass(BodyMass::new(1.0).with_moments(Vec3::new(1.0, 4.0, 4.0))))
        .unwrap();
    world.apply_angular_impulse(body, Vec3::new(5.0, 2.0, 0.0)).unwrap();
    run(&mut world, 60);
    let (sin, cos) = libm::sincosf(0.5);
    let spin = world.body(body).unwrap().velocity().angular_rad_s;
    assert!(spin.distance(Vec3::Y * 2.0 / (sin * sin + 4.0 * cos * cos)) < 1e-5, "{spin}");
}

#[test]
fn a_bead_on_a_wire_is_pushed_along_it_by_a_slope() {
    let (mut world, ice) = (earth(1.0), Surface::new(0.0, 0.0));
    let wedge = BodyDef::new(BodyKind::Kinematic)
        .with_pose(Pose::from_rotation(Quat::from_rotation_z(0.4)));
    Thing::add(
        &mut world,
        wedge.with_velocity(Velocity::linear(Vec3::NEG_X)),
        cuboid([20.0, 0.2, 2.0], 1.0).with_surface(ice),
    );
    let wire = Locks { translation: [true, false, true], ..Locks::NONE };
    let bead = Thing::add(
        &mut world,
        dynamic([0.0, 0.7, 0.0], [3.0, 0.0, 0.0]).with_locks(wire),
        ball(0.5, 1.0).with_surface(ice),
    );
    run(&mut world, 60);
    assert!(
        bead.velocity(&world).distance(Vec3::Y * libm::tanf(0.4)) < 0.001,
        "{}",
        bead.velocity(&world)
    );
    assert_eq!(bead.position(&world).with_y(0.0), Vec3::ZERO);
}

#[test]
fn bodies_in_a_plane_stay_in_it_and_stack_and_swing() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    let flat = |at: [f32; 3]| dynamic(at, [0.0, 0.0, 5.0]).with_locks(Locks::PLANE_XY);
    let stack = [0.0, 1.0, 2.0, 3.0].map(|level| {
        Thing::add(
            &mut world,
            flat([0.1 * level, 0.6 + 1.1 * level, 0.3 * level]),
            cuboid([1.0; 3], 10.0),
        )
    });
    let (stand, swung) = (
        world.add_body(fixed().at(Vec3::new(9.0, 5.0, 0.0))).unwrap(),
        Quat::from_rotation_z(0.05) * Vec3::NEG_Y,
    );
    let bob =
        Thing::add(&mut world, flat((Vec3::new(9.0, 5.0, 0.0) + swung).into()), ball(0.02, 1.0));
    world
        .add_joint(JointDef::new(
            JointKind::Spherical,
            (stand, Pose::IDENTITY),
            (bob.body, Pose::from_translation(-swung)),
        ))
        .unwrap();
    Thing::add(&mut world, dynamic([0.0, 0.5, -4.0], [0.0, 0.0, 8.0]), ball(0.5, 50.0));
    assert_near(
        period_s(&mut world, 400, |world| bob.position(world).x - 9.0),
        TAU / G.sqrt(),
        0.003,
    );
    for (level, cube) in (0_u8..).map(f32::from).zip(stack) {
        assert_eq!((cube.position(&world).z, cube.pose(&world).rotation.x), (0.3 * level, 0.0));
        assert_near(cube.position(&world).y, 0.5 + level, 0.002);
        assert!(world.body(cube.body).unwrap().is_asleep());
    }
}

#[test]
fn a_body_that_is_locked_against_gravity_sleeps_and_falls_once_it_is_freed() {
    let mut world = earth(1.0);
    let locks = Locks { translation: [false, true, false], ..Locks::NONE };
    let puck =
        Thing::add(&mut world, dynamic([0.0; 3], [0.0; 3]).with_locks(locks), ball(0.5, 1.0));
    run(&mut world, 40);
    assert!(world.awake_bodies().is_empty());
    world.set_locks(puck.body, Locks::NONE).unwrap();
    run(&mut world, 60);
    assert_near(puck.position(&world).y, -G / 2.0, 1e-3);
}

#[test]
fn a_given_mass_replaces_the_colliders_and_can_be_taken_back() {
    let mut world = space(1.0);
    let thing = Thing::add(
        &mut world,
        dynamic([0.0; 3], [0.0; 3]).with_mass(BodyMass::new(10.0)),
        ball(0.5, 2.0),
    );
    let figures = |world: &World| {
        let body = world.body(thing.body).unwrap();
        Vec3::new(body.mass_kg(), body.spin_from(Vec3::X).x, body.centre_of_mass().y)
    };
    assert!(figures(&world).distance(Vec3::new(10.0, 1.0, 0.0)) < 1e-5);
    world
        .set_mass(
            thing.body,
            Some(BodyMass::new(4.0).at(Vec3::Y * 0.2).with_moments(Vec3::splat(8.0))),
        )
        .unwrap();
    assert!(figures(&world).distance(Vec3::new(4.0, 0.125, 0.2)) < 1e-5);
    assert_eq!(figures(&World::from_parts(world.parts().clone()).unwrap()), figures(&world));
    world.set_mass(thing.body, None).unwrap();
    assert!(figures(&world).distance(Vec3::new(2.0, 5.0, 0.0)) < 1e-5);
    assert!(matches!(
        world.set_mass(thing.body, Some(BodyMass::new(0.0))),
        Err(Error::OutOfRange { .. })
    ));
}

#[test]
fn a_ball_that_is_weighted_below_rocks_at_its_period() {
    let (mut world, mass) =
        (earth(1.0), BodyMass::new(2.0).at(Vec3::NEG_Y * 0.2).with_moments(Vec3::splat(0.1)));
    slab(&mut world, Surface::new(1.0, 0.0));
    let pose = Pose::from_parts(Vec3::Y * 0.5, Quat::from_rotation_x(0.1));
    let toy = Thing::add(
        &mut world,
        BodyDef::new(BodyKind::Dynamic).with_pose(pose).with_mass(mass),
        ball(0.5, 1.0),
    );
    let expected_s = TAU * ((0.1 + 2.0 * 0.3 * 0.3) / (2.0 * G * 0.2)).sqrt();
    assert_near(period_s(&mut world, 400, |world| toy.pose(world).rotation.x), expected_s, 0.01);
}

#[test]
fn bodies_of_one_group_pass_through_each_other_until_one_leaves_it() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    let mut cube = |height_m: f32, group| {
        Thing::add(
            &mut world,
            dynamic([0.0, height_m, 0.0], [0.0; 3]).with_group(group),
            cuboid([1.0; 3], 1.0),
        )
    };
    let cubes = [cube(0.5, 7), cube(2.0, 7), cube(3.5, 8)];
    run(&mut world, 120);
    cubes
        .iter()
        .zip([0.5, 0.5, 1.5])
        .for_each(|(cube, height_m)| assert_near(cube.position(&world).y, height_m, 0.002));
    world.set_group(cubes[2].body, 7).unwrap();
    run(&mut world, 60);
    assert_near(cubes[2].position(&world).y, 0.5, 0.002);
}

#[test]
fn a_body_changes_its_kind_and_what_rests_on_it_follows() {
    let mut world = earth(1.0);
    let shelf = Thing::add(&mut world, fixed().with_user_data(42), cuboid([2.0, 0.2, 2.0], 5.0));
    let cube = Thing::add(&mut world, dynamic([0.0, 0.6, 0.0], [0.0; 3]), cuboid([1.0; 3], 1.0));
    run(&mut world, 60);
    let mut after_a_second = |kind| {
        world.set_kind(shelf.body, kind).unwrap();
        let mut copy = World::from_parts(world.parts().clone()).unwrap();
        run(&mut world, 60);
        run(&mut copy, 60);
        assert_eq!(copy.exact_hash(), world.exact_hash());
        assert_near(cube.position(&world).y - shelf.position(&world).y, 0.6, 0.002);
        shelf.position(&world).y
    };
    assert_near(after_a_second(BodyKind::Dynamic), -G / 2.0, 0.01);
    assert_near(after_a_second(BodyKind::Kinematic), -1.5 * G, 0.02);
    assert_near(after_a_second(BodyKind::Fixed), -1.5 * G, 0.02);
    assert_eq!(
        world.body(shelf.body).map(|body| (body.user_data(), body.mass_kg())),
        Ok((42, 0.0))
    );
    assert_eq!(
        world
            .cast_ray(Vec3::X * 0.9, Vec3::new(0.9, -99.0, 0.0), |_, _| true)
            .unwrap()
            .unwrap()
            .collider,
        shelf.collider
    );
}

#[test]
fn a_mesh_cannot_become_dynamic_nor_a_wheel_anything_else() {
    let mut world = earth(1.0);
    let ground = floor(&mut world, Surface::default());
    let wheel = world.add_wheel(ground.body, WheelDef::round(0.3, 0.1).unwrap()).unwrap();
    let before = world.exact_hash();
    assert!(matches!(
        world.set_kind(ground.body, BodyKind::Dynamic),
        Err(Error::MeshNotAllowed { .. })
    ));
    assert!(matches!(
        world.set_kind(wheel.body, BodyKind::Fixed),
        Err(Error::WrongBodyKind { .. })
    ));
    assert_eq!(world.exact_hash(), before);
}
