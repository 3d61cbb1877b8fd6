//! Wheels with suspension and steering, on a real car.

use std::f32::consts::TAU;

use physics_core::*;

use crate::stage::*;

const MASS_KG: f32 = 1200.0;
const STIFFNESS_N_M: f32 = 35_000.0;
const TRAVEL_M: f32 = 0.25;
const SAG_M: f32 = MASS_KG * G / 4.0 / STIFFNESS_N_M;
const WHEELBASE_M: f32 = 2.6;
const TRACK_M: f32 = 1.6;
const GRIP: Surface = Surface::new(1.0, 0.0);

/// It faces −Z, and its wheels just touch the plane of `pose`. The front ones come first. A lopsided wheel
/// is solved as a body on a joint.
fn saloon(world: &mut World, pose: Pose, damping_ns_m: f32, is_lopsided: bool) -> Car {
    let body =
        BodyDef::new(BodyKind::Dynamic).with_pose(pose * Pose::from_translation(Vec3::Y * 0.75));
    let chassis = Thing::add(world, body, cuboid([1.6, 0.5, 4.0], MASS_KG - 80.0));
    let wheels = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]].map(|[x, z]| {
        let mut def =
            WheelDef::round(0.35, 0.2).unwrap().at(Vec3::new(x * TRACK_M, -0.4, z * WHEELBASE_M));
        def.collider = def.collider.with_mass(Mass::Kg(20.0)).with_surface(GRIP);
        let def = def
            .with_suspension(Suspension::new(TRAVEL_M, STIFFNESS_N_M, damping_ns_m))
            .with_steering(0.6);
        let wheel = world.add_wheel(chassis.body, def).unwrap();
        let uneven = BodyMass::new(20.0).with_moments(Vec3::new(1.2, 0.5, 0.8));
        world.set_mass(wheel.body, is_lopsided.then_some(uneven)).unwrap();
        wheel
    });
    Car { chassis, wheels }
}

fn road(world: &mut World, pose: Pose) {
    Thing::add(
        world,
        fixed().with_pose(pose),
        ColliderDef::new(tiles([40, 40], 5.0)).with_surface(GRIP),
    );
}

fn compressions_m(world: &World, car: &Car) -> [f32; 4] {
    car.wheels.map(|wheel| world.compression_m(wheel.axle).unwrap())
}

#[test]
fn a_car_parks_still_at_its_sag_at_any_damping_on_a_hill_too() {
    for damping_ns_m in [0.0, 100.0, 3000.0, 20_000.0, 50_000.0] {
        for (degrees, is_lopsided) in [(0.0_f32, false), (15.0, false), (15.0, true)] {
            let (mut world, hill) =
                (earth(1.0), Pose::from_rotation(Quat::from_rotation_x(degrees.to_radians())));
            road(&mut world, hill);
            let car = saloon(&mut world, hill, damping_ns_m, is_lopsided);
            car.drive(&mut world, 0.0, 3000.0);
            world.set_may_sleep(car.chassis.body, false).unwrap();
            run(&mut world, 900);
            let (parked, case) =
                (car.chassis.position(&world), format!("{damping_ns_m} {degrees} {is_lopsided}"));
            run(&mut world, 600);
            assert!(
                car.chassis.position(&world).distance(parked) < 2e-4,
                "{case}: {}",
                car.chassis.position(&world) - parked
            );
            assert!(car.chassis.velocity(&world).length() < 1e-4, "{case}");
            // Only a wheel that is a body of its own is unsprung.
            let sag_m = SAG_M
                * libm::cosf(degrees.to_radians())
                * if is_lopsided { 1.0 - 80.0 / MASS_KG } else { 1.0 };
            assert_near(compressions_m(&world, &car).iter().sum::<f32>() / 4.0, sag_m, 0.001);
            world.set_may_sleep(car.chassis.body, true).unwrap();
            run(&mut world, 40);
            assert!(world.awake_bodies().is_empty(), "{case}");
        }
    }
}

#[test]
fn a_car_bounces_at_the_period_of_its_springs_and_each_axle_bears_a_quarter() {
    let mut world = earth(1.0);
    road(&mut world, Pose::IDENTITY);
    let car = saloon(&mut world, Pose::IDENTITY, 600.0, false);
    let period_s = period_s(&mut world, 150, |world| compressions_m(world, &car)[0] - SAG_M);
    assert_near(period_s, TAU * (MASS_KG / 4.0 / STIFFNESS_N_M).sqrt(), 0.025);
    run(&mut world, 600);
    assert_near(world.joint_load(car.wheels[0].axle).unwrap().force_n.y, -MASS_KG * G / 4.0, 30.0);
}

#[test]
fn a_car_lands_from_five_metres_within_its_travel() {
    for damping_ns_m in [0.0, 3000.0, 50_000.0] {
        for (tilt, is_lopsided) in
            [(Vec3::ZERO, false), (Vec3::new(0.1, 0.0, 0.05), false), (Vec3::ZERO, true)]
        {
            let mut world = earth(1.0);
            road(&mut world, Pose::IDENTITY);
            let car = saloon(
                &mut world,
                Pose::from_parts(Vec3::Y * 5.0, Quat::from_scaled_axis(tilt)),
                damping_ns_m,
                is_lopsided,
            );
            let (start_j, mut deepest_m, case) =
                (energy_j(&world), 0.0_f32, format!("{damping_ns_m} {tilt} {is_lopsided}"));
            for _ in 0..600 {
                run(&mut world, 1);
                for (wheel, compression_m) in car.wheels.iter().zip(compressions_m(&world, &car)) {
                    assert!(
                        (-0.001..TRAVEL_M + 0.001).contains(&compression_m),
                        "{case}: {compression_m}"
                    );
                    let height_m = world.body(wheel.body).unwrap().pose().translation.y;
                    assert!(height_m > 0.345, "{case}: {height_m}");
                    deepest_m = deepest_m.max(compression_m);
                }
                assert!(
                    energy_j(&world) < 1.001 * start_j && widest_joint_m(&world) < 0.001,
                    "{case}"
                );
            }
            assert!(damping_ns_m > 3000.0 || deepest_m > 0.95 * TRAVEL_M, "{case}");
            // A stiff damper lets it sink so slowly that it falls asleep a little early.
            assert_near(car.chassis.position(&world).y, 0.75 - SAG_M, 0.02);
        }
    }
}

#[test]
fn a_steered_car_drives_its_turning_circle() {
    for (radius_m, is_lopsided) in [(6.0_f32, false), (-15.0, false), (6.0, true)] {
        let mut world = earth(1.0);
        road(&mut world, Pose::IDENTITY);
        let car = saloon(&mut world, Pose::IDENTITY, 3000.0, is_lopsided);
        // Ackermann's angles, for a circle through the middle of the rear axle, to the left.
        for (wheel, side) in car.wheels.iter().zip([-0.5, 0.5]) {
            world
                .set_steering(wheel.axle, libm::atanf(WHEELBASE_M / (radius_m + side * TRACK_M)))
                .unwrap();
        }
        world.set_motor(car.wheels[2].axle, Some(Motor::new(-6.0, 500.0))).unwrap();
        for _ in 0..1200 {
            run(&mut world, 1);
            let rear = car.chassis.pose(&world) * (Vec3::Z * WHEELBASE_M / 2.0);
            assert_near(
                rear.with_y(0.0).distance(Vec3::new(-radius_m, 0.0, WHEELBASE_M / 2.0)),
                radius_m.abs(),
                0.03 * radius_m.abs(),
            );
        }
        assert_near(car.chassis.spin(&world).y, 6.0 * 0.35 / (radius_m - TRACK_M / 2.0), 0.01);
    }
}

#[test]
fn steering_stops_at_its_limit_and_needs_an_axle() {
    let mut world = earth(1.0);
    let car = saloon(&mut world, Pose::IDENTITY, 3000.0, false);
    let (Wheel { body, axle, .. }, stand) = (car.wheels[0], world.add_body(fixed()).unwrap());
    world.set_steering(axle, 2.0).unwrap();
    assert_eq!(world.steering_rad(axle), Ok(0.6));
    assert!(
        world.body(body).unwrap().pose().rotation.abs_diff_eq(Quat::from_rotation_y(0.6), 1e-6)
    );
    assert!(matches!(world.set_steering(axle, f32::NAN), Err(Error::NotFinite { .. })));
    let rope =
        world.add_joint(JointDef::rope((stand, Vec3::ZERO), (body, Vec3::ZERO), 9.0)).unwrap();
    assert_eq!(world.set_steering(rope, 0.1), Err(Error::NotAxle(rope)));
}

#[test]
fn a_shove_gives_a_sprung_car_its_momentum_and_no_more() {
    let mut world = space(1.0);
    let car = saloon(&mut world, Pose::IDENTITY, 3000.0, false);
    let impulse_ns = Vec3::new(300.0, -1200.0, 0.0);
    world.apply_impulse(car.chassis.body, impulse_ns).unwrap();
    for _ in 0..60 {
        run(&mut world, 1);
        assert!(momentum(&world).distance(impulse_ns) < 0.5, "{}", momentum(&world));
    }
}

#[test]
fn a_car_far_from_the_origin_rides_over_bumps_more_gently_than_one_without_springs() {
    let shaking = |is_sprung: bool| {
        let (mut world, far) =
            (earth(1.0), Pose::from_translation(Vec3::new(2000.0, 0.0, -2000.0)));
        let heights = Vec::from_iter(
            (0..41 * 401_u16).map(|at| 0.015 * libm::sinf(0.6 * f32::from(at / 41)) - 0.02),
        );
        Thing::add(
            &mut world,
            fixed().with_pose(far),
            ColliderDef::new(Shape::height_field(&heights, 41, 0.25).unwrap()).with_surface(GRIP),
        );
        let car = saloon(&mut world, far, if is_sprung { 2000.0 } else { 1e9 }, false);
        car.drive(&mut world, 30.0, 600.0);
        run(&mut world, 150);
        let speeds = (0..90).map(|_| {
            run(&mut world, 1);
            car.chassis.velocity(&world).y.abs()
        });
        speeds.sum::<f32>()
    };
    assert!(shaking(true) < shaking(false) / 2.0, "{} {}", shaking(true), shaking(false));
}

#[test]
fn a_wheel_breaks_off_in_a_landing_and_not_under_the_car() {
    for (height_m, breaks) in [(0.0, false), (2.0, true)] {
        let mut world = earth(1.0);
        road(&mut world, Pose::IDENTITY);
        let cart = Thing::add(
            &mut world,
            dynamic([0.0, 0.35 + height_m, 0.0], [0.0; 3]),
            ball(0.1, 100.0),
        );
        let mut def = WheelDef::round(0.35, 0.3).unwrap();
        def.strength = Some(Strength::new(5000.0, f32::INFINITY));
        let wheel = world.add_wheel(cart.body, def).unwrap();
        run(&mut world, 60);
        assert_eq!(world.joint(wheel.axle).is_err(), breaks);
    }
}

#[test]
fn a_low_kerb_at_speed_does_not_throw_a_car_into_the_air() {
    const SPEED_MPS: f32 = 40.0;
    // Where in a frame the wheels meet it decides the blow.
    for edge_m in [5.0, 5.137, 5.274, 5.411, 5.548] {
        let mut world = earth(1.0);
        road(&mut world, Pose::IDENTITY);
        let kerb = fixed().at(Vec3::new(0.0, -0.45, -50.0 - edge_m));
        Thing::add(&mut world, kerb, cuboid([18.0, 1.0, 100.0], 1.0));
        let car = saloon(&mut world, Pose::IDENTITY, 3000.0, false);
        run(&mut world, 60);
        let (parked, ahead) = (car.chassis.position(&world), Vec3::NEG_Z * SPEED_MPS);
        world.set_velocity(car.chassis.body, Velocity::linear(ahead)).unwrap();
        for wheel in car.wheels {
            let angular_rad_s = Vec3::NEG_X * SPEED_MPS / 0.35;
            world.set_velocity(wheel.body, Velocity { linear_mps: ahead, angular_rad_s }).unwrap();
        }
        for _ in 0..90 {
            run(&mut world, 1);
            assert!(car.chassis.position(&world).y < parked.y + 0.5, "{edge_m}");
        }
    }
}
