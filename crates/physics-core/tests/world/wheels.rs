use physics_core::*;

use crate::stage::*;

#[test]
fn a_real_car_reaches_60_mps_and_its_axles_hold() {
    let mut world = earth(1.0);
    Thing::add(&mut world, fixed(), ColliderDef::new(tiles([8, 400], 4.0)));
    let car = Car::add(&mut world, 750.0, 0.3, 1200.0, &WheelDef::round(0.3, 0.2).unwrap());
    car.drive(&mut world, 200.0, 400.0);
    for _ in 0..20 * FRAMES_PER_SECOND {
        assert_eq!(world.step().unwrap().sub_steps, 2, "a round wheel costs no more at any spin");
        assert!(widest_joint_m(&world) < 0.0002);
    }
    assert_near(world.joint_speed(car.wheels[0].axle).unwrap(), -200.0, 0.5);
    assert_near(car.chassis.velocity(&world).z, -60.0, 0.02 * 60.0);
    assert_near(car.chassis.position(&world).y, 0.36, 0.002);
}

fn toy(world: &mut World, wheel: &WheelDef) -> Car {
    Car::add(world, 15.0, 0.016, 0.2, wheel)
}

#[test]
fn torque_accelerates_a_toy_as_its_mass_and_wheels_allow() {
    let mut world = earth(0.1);
    floor(&mut world, Surface::new(1.0, 0.0));
    let car = toy(&mut world, &WheelDef::round(0.016, 0.012).unwrap());
    car.drive(&mut world, 1000.0, 0.003);
    run(&mut world, 60);
    // A solid wheel's spin adds half of its mass.
    let expected_mps2 = 4.0 * 0.003 / 0.016 / (0.2 + 4.0 * 0.004 / 2.0);
    assert_near(car.chassis.velocity(&world).z, -expected_mps2, 0.01 * expected_mps2);
    assert_near(car.chassis.position(&world).z, 15.0 - expected_mps2 / 2.0, 0.02);
}

#[test]
fn only_friction_moves_a_car() {
    let mut world = earth(0.1);
    floor(&mut world, slick());
    let car = toy(&mut world, &WheelDef::round(0.016, 0.012).unwrap());
    car.drive(&mut world, 375.0, 0.003);
    run(&mut world, 60);
    assert_near(world.joint_speed(car.wheels[0].axle).unwrap(), -375.0, 0.5);
    assert!(car.chassis.velocity(&world).with_y(0.0).length() < 0.001);
}

fn slick() -> Surface {
    let mut surface = Surface::new(0.0, 0.0);
    surface.friction_rule = Combine::Min;
    surface
}

#[test]
fn a_round_wheel_turns_through_its_true_angle() {
    let mut world = space(0.1);
    let stand = world.add_body(fixed()).unwrap();
    let wheel = world.add_wheel(stand, WheelDef::round(0.016, 0.012).unwrap()).unwrap();
    world.set_velocity(wheel.body, Velocity::angular(Vec3::X * 375.0)).unwrap();
    run(&mut world, 7);
    let expected = Quat::from_rotation_x(375.0 * 7.0 * FRAME_S);
    assert!(world.body(wheel.body).unwrap().pose().rotation.dot(expected).abs() > 0.99999);
}

#[test]
fn a_spinning_wheel_precesses_as_a_gyroscope() {
    let mut world = space(1.0);
    let frame = Thing::add(&mut world, dynamic([0.0; 3], [0.0; 3]), ball(0.1, 1.0));
    let mut disc = WheelDef::round(0.3, 0.05).unwrap();
    disc.collider.mass = Mass::Kg(2.0);
    let wheel = world.add_wheel(frame.body, disc).unwrap();
    world.set_velocity(wheel.body, Velocity::angular(Vec3::X * 20.0)).unwrap();
    for _ in 0..120 {
        world.add_torque(frame.body, Vec3::Y * 0.09).unwrap();
        world.step().unwrap();
    }
    // The axle follows the angular momentum, which gained 0.18 N·m·s beside its 1.8.
    assert_near((frame.pose(&world).rotation * Vec3::X).y, 0.1, 0.003);
}

#[test]
fn a_square_wheel_lifts_its_car_over_each_corner() {
    let mut world = earth(0.1);
    floor(&mut world, Surface::new(1.0, 0.0));
    let car = toy(&mut world, &WheelDef::polygon(4, 0.016, 0.012).unwrap());
    run(&mut world, 20);
    car.drive(&mut world, 3.0, 0.05);
    let (mut low, mut high) = (f32::MAX, f32::MIN);
    for _ in 0..126 {
        world.step().unwrap();
        let hub = world.body(car.wheels[0].body).unwrap().pose().translation.y;
        (low, high) = (low.min(hub), high.max(hub));
    }
    assert_near(low, 0.016 / 2f32.sqrt(), 0.0005);
    assert_near(high, 0.016, 0.0003);
    // One turn is four sides.
    assert_near(15.0 - car.chassis.position(&world).z, 4.0 * 0.016 * 2f32.sqrt(), 0.005);
}

#[test]
fn a_fast_polygonal_wheel_drives_without_sinking() {
    let mut world = earth(0.1);
    let ground = floor(&mut world, Surface::new(1.0, 0.0));
    let wheel = WheelDef::polygon(13, 0.016, 0.012).unwrap();
    let car = toy(&mut world, &wheel);
    car.drive(&mut world, 300.0, 0.004);
    for _ in 0..240 {
        world.step().unwrap();
        for Wheel { collider, .. } in car.wheels {
            let pose = world.collider_pose(collider).unwrap();
            let overlaps =
                world.overlaps(&wheel.collider.shape, pose, |id, _| id == ground.collider).unwrap();
            assert!(overlaps.iter().all(|overlap| overlap.depth_m < 0.002));
        }
    }
    assert_near(car.chassis.velocity(&world).z, -4.8, 0.05);
}

/// How far a toy gets in five seconds, on wheels that are asked for 6 m/s.
fn sprint_m(wheel: &WheelDef, [sub_steps, solver_iterations]: [u8; 2], torque_nm: f32) -> f32 {
    let mut settings = Settings::default().with_length_unit(0.1);
    (settings.sub_steps, settings.solver_iterations) = (sub_steps, solver_iterations);
    let mut world = World::new(settings).unwrap();
    floor(&mut world, Surface::new(1.0, 0.0));
    let car = toy(&mut world, wheel);
    car.drive(&mut world, 375.0, torque_nm);
    run(&mut world, 5 * FRAMES_PER_SECOND);
    assert_near(car.chassis.velocity(&world).z, -6.0, 0.06);
    15.0 - car.chassis.position(&world).z
}

#[test]
fn the_speed_of_a_wheel_with_corners_does_not_depend_on_the_settings() {
    let round_m = sprint_m(&WheelDef::round(0.016, 0.012).unwrap(), [2, 4], 0.004);
    for sides in [32, 13, 6] {
        let wheel = WheelDef::polygon(sides, 0.016, 0.012).unwrap();
        for settings in [[2, 4], [1, 4], [2, 8], [16, 8], [16, 32]] {
            // Its corners cost it a little as it sets off, and how it vaults on them is chaotic.
            let starts = [0.0, 1.0, 2.0, 3.0, 4.0]
                .map(|nudge| sprint_m(&wheel, settings, 0.004 + 4e-7 * nudge));
            let share = starts.iter().sum::<f32>() / 5.0 / round_m;
            assert!((0.95..1.0).contains(&share), "{sides} sides, at {settings:?}: {share}");
        }
    }
}

#[test]
fn a_crash_on_a_wheel_keeps_the_axle_shut_and_the_momentum_whole() {
    let mut world = space(0.1);
    let car = toy(&mut world, &WheelDef::round(0.016, 0.012).unwrap());
    let hub = world.body(car.wheels[0].body).unwrap().pose().translation;
    let body = dynamic((hub - Vec3::Z * 0.3 - Vec3::X * 0.004).into(), [0.0, 0.0, 12.0]);
    let hammer = Thing::add(&mut world, body, ball(0.008, 1.0));
    for _ in 0..10 {
        world.step().unwrap();
        assert!(widest_joint_m(&world) < 0.0002);
        assert!(momentum(&world).distance(Vec3::Z * 12.0) < 0.01);
    }
    assert!(hammer.velocity(&world).z < 11.8 && car.chassis.velocity(&world).z > 1.0);
}

/// A wheel on a plain hinge is solved as a body of its own, and a balanced one as part of its carrier.
#[test]
fn balanced_wheels_fly_as_bodies_on_hinges_do() {
    let flight = |is_hinged: bool| {
        let mut world = space(0.1);
        let car = Car::add(&mut world, 0.0, 0.013, 0.2, &WheelDef::round(0.013, 0.01).unwrap());
        // With three wheels, the centre of mass is off the middle.
        world.remove_body(car.wheels[3].body).unwrap();
        for wheel in car.wheels[..3].iter().filter(|_| is_hinged) {
            let hinge = *world.joint(wheel.axle).unwrap();
            world.remove_joint(wheel.axle).unwrap();
            world.add_joint(hinge).unwrap();
        }
        let wheel = car.wheels[0].body;
        world.set_velocity(wheel, Velocity::angular(Vec3::X * 200.0)).unwrap();
        for _ in 0..30 {
            world.add_force(car.chassis.body, Vec3::Y * 0.4).unwrap();
            world.add_torque(car.chassis.body, Vec3::Y * 1e-3).unwrap();
            run(&mut world, 1);
        }
        assert!(momentum(&world).distance(Vec3::Y * 0.4 * 0.5) < 1e-4);
        let wheel = world.body(wheel).unwrap();
        let spin_rad_s = wheel.velocity().angular_rad_s.dot(wheel.pose().rotation * Vec3::X);
        assert_near(spin_rad_s, 200.0, 0.1);
        car.chassis.spin(&world)
    };
    let (balanced, hinged) = (flight(false), flight(true));
    assert!(
        balanced.y > 0.5 && balanced.distance(hinged) < 0.01 * balanced.y,
        "{balanced}, {hinged}"
    );
}

/// The car of the crate's README, a second after it set off.
fn driving_car() -> (World, Car) {
    let mut world = earth(1.0);
    Thing::add(&mut world, fixed().at(Vec3::NEG_Y * 0.5), cuboid([200.0, 1.0, 200.0], 1.0));
    let chassis =
        Thing::add(&mut world, dynamic([0.0, 0.3, 0.0], [0.0; 3]), cuboid([1.4, 0.3, 4.0], 1000.0));
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]].map(|[x, z]| {
        world
            .add_wheel(chassis.body, WheelDef::round(0.3, 0.2).unwrap().at(Vec3::new(x, 0.0, z)))
            .unwrap()
    });
    let car = Car { chassis, wheels };
    car.drive(&mut world, 100.0, 300.0);
    run(&mut world, FRAMES_PER_SECOND);
    (world, car)
}

#[test]
fn a_car_drives_on_after_its_carrier_is_moved_or_paused() {
    let (mut plain, car) = driving_car();
    let (mut moved, mut paused, body) = (plain.clone(), plain.clone(), car.chassis.body);
    moved.set_pose(body, Pose::from_translation(Vec3::X * 2.0) * car.chassis.pose(&plain)).unwrap();
    paused.set_body_enabled(body, false).unwrap();
    run(&mut paused, 2 * FRAMES_PER_SECOND);
    paused.set_body_enabled(body, true).unwrap();
    for _ in 0..FRAMES_PER_SECOND {
        [&mut plain, &mut moved, &mut paused].into_iter().for_each(|world| run(world, 1));
        for (world, shift) in [(&moved, Vec3::X * 2.0), (&paused, Vec3::ZERO)] {
            assert!(car.chassis.velocity(world).distance(car.chassis.velocity(&plain)) < 0.02);
            assert!(
                car.chassis.position(world).distance(car.chassis.position(&plain) + shift) < 0.01
            );
        }
    }
}

#[test]
fn four_wheels_bear_equal_loads_however_the_car_landed() {
    for roll_rad in [-0.3, -0.05, 0.1, 0.2] {
        let mut world = earth(1.0);
        floor(&mut world, Surface::new(1.0, 0.0));
        let car = Car::add(&mut world, 0.0, 0.3, 1200.0, &WheelDef::round(0.3, 0.2).unwrap());
        let tilt = Quat::from_scaled_axis(Vec3::new(0.1, 0.0, roll_rad));
        world.set_pose(car.chassis.body, Pose::from_parts(Vec3::Y, tilt)).unwrap();
        run(&mut world, 2 * FRAMES_PER_SECOND);
        assert_eq!(world.contacts().len(), 4);
        for contact in world.contacts() {
            assert_near(contact.normal_impulse_ns / FRAME_S, 300.0 * G, 0.02 * 300.0 * G);
        }
    }
}
