//! Springs and servos on joints.

use std::f32::consts::TAU;

use physics_core::*;

use crate::joints::hang;
use crate::stage::*;

/// Of the bob that [`hang`] makes.
const BOB_INERTIA: f32 = 0.4 * 0.02 * 0.02;

fn sideways_gravity() -> World {
    World::new(Settings::default().with_gravity(Vec3::X * G)).unwrap()
}

#[test]
fn a_spring_has_its_period_and_keeps_swinging() {
    let mut world = sideways_gravity();
    let (_, joint) = hang(
        &mut world,
        Vec3::ZERO,
        |def| def.with_spring(Spring::new(40.0, 0.0)),
        JointKind::Prismatic,
    );
    let off_m = |world: &World| world.joint_position(joint).unwrap() - G / 40.0;
    assert_near(period_s(&mut world, 300, off_m), TAU / 40f32.sqrt(), 0.001);
    let amplitude_m = libm::hypotf(off_m(&world), world.joint_speed(joint).unwrap() / 40f32.sqrt());
    assert!((0.9..=1.0).contains(&(amplitude_m / (G / 40.0))), "{amplitude_m}");
}

#[test]
fn a_spring_of_any_stiffness_and_damping_settles_at_its_sag() {
    for stiffness in [100.0_f32, 1e4, 1e7, 1e12] {
        for damping in [2.0 * stiffness.sqrt(), (stiffness / 10.0).max(25.0)] {
            let mut world = sideways_gravity();
            let spring = Spring::new(stiffness, damping).towards(0.5);
            let (_, joint) =
                hang(&mut world, Vec3::ZERO, |def| def.with_spring(spring), JointKind::Prismatic);
            for _ in 0..180 {
                run(&mut world, 1);
                assert!(
                    world.joint_position(joint).unwrap() < 0.51 + G / stiffness,
                    "{stiffness} {damping}"
                );
            }
            assert_near(world.joint_position(joint).unwrap(), 0.5 + G / stiffness, 2e-4);
            assert_near(world.joint_load(joint).unwrap().force_n.x, -G, 0.05);
        }
    }
}

#[test]
fn a_damper_lets_a_weight_fall_at_its_terminal_speed() {
    for damping in [20.0, 500.0] {
        let mut world = sideways_gravity();
        let (_, joint) = hang(
            &mut world,
            Vec3::ZERO,
            |def| def.with_spring(Spring::new(0.0, damping)),
            JointKind::Prismatic,
        );
        run(&mut world, 60);
        assert_near(world.joint_speed(joint).unwrap() * damping, G, 0.01);
    }
}

#[test]
fn a_torsion_spring_has_its_period_on_a_hinge_and_about_any_axis_of_a_ball() {
    let cases = [
        (JointKind::Revolute, Vec3::X),
        (JointKind::Spherical, Vec3::X),
        (JointKind::Spherical, Vec3::new(0.6, 0.0, 0.8)),
    ];
    for (kind, axis) in cases {
        let mut world = space(1.0);
        let (bob, _) = hang(
            &mut world,
            Vec3::ZERO,
            |def| def.with_spring(Spring::new(100.0 * BOB_INERTIA, 0.0)),
            kind,
        );
        world.set_velocity(bob.body, Velocity::angular(axis * 10.0)).unwrap();
        assert_near(
            period_s(&mut world, 200, |world| bob.pose(world).rotation.xyz().dot(axis)),
            TAU / 10.0,
            0.002,
        );
    }
}

#[test]
fn a_servo_lifts_what_its_effort_allows_and_follows_a_new_target() {
    for (effort_nm, lifts) in [(1.1 * G, true), (0.5 * G, false)] {
        let mut world = earth(1.0);
        let servo = Spring::new(1e5, 1e4).with_max_effort(effort_nm);
        let (bob, joint) =
            hang(&mut world, Vec3::Z, |def| def.with_spring(servo), JointKind::Revolute);
        run(&mut world, 6);
        // An arm of 1 kg·m² falls by what the servo cannot hold.
        assert_near(
            world.joint_speed(joint).unwrap(),
            if lifts { 0.0 } else { (G - effort_nm) * 0.1 },
            0.005,
        );
        if lifts {
            run(&mut world, 60);
            assert!(world.body(bob.body).unwrap().is_asleep());
            world.set_spring(joint, Some(servo.towards(-0.7))).unwrap();
            run(&mut world, 240);
            assert_near(world.joint_position(joint).unwrap(), -0.7, 0.001);
        }
    }
}

#[test]
fn a_ball_joints_servo_reaches_any_rotation() {
    for turn in [Vec3::new(0.3, -1.0, 0.5), Vec3::new(2.0, 1.5, -1.0), Vec3::Y * 3.0] {
        let (mut world, target) = (earth(1.0), Quat::from_scaled_axis(turn));
        let servo = Spring::new(1e5, 1e4).towards_rotation(target);
        let (_, joint) =
            hang(&mut world, Vec3::X * 0.5, |def| def.with_spring(servo), JointKind::Spherical);
        run(&mut world, 120);
        assert!(world.joint_pose(joint).unwrap().rotation.dot(target).abs() > 0.999_999, "{turn}");
    }
}

#[test]
fn a_limit_stops_a_spring_and_a_motor_winds_one_up() {
    let mut world = space(1.0);
    let stopped = |def: JointDef| {
        def.with_spring(Spring::new(50.0, 10.0).towards(2.0)).with_limits(-1.0, 0.4)
    };
    let wound =
        |def: JointDef| def.with_spring(Spring::new(50.0, 10.0)).with_motor(Motor::new(5.0, 15.0));
    let (_, first) = hang(&mut world, Vec3::Z, stopped, JointKind::Revolute);
    let (_, second) = hang(&mut world, Vec3::Y * 5.0, wound, JointKind::Prismatic);
    run(&mut world, 180);
    assert_near(world.joint_position(first).unwrap(), 0.4, 0.001);
    assert_near(world.joint_position(second).unwrap(), 15.0 / 50.0, 0.001);
}

#[test]
fn a_net_of_stiff_springs_takes_its_shape_and_keeps_its_momentum() {
    let mut world = space(1.0);
    let places = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let balls =
        places.map(|place| Thing::add(&mut world, dynamic(place, [0.0; 3]), ball(0.1, 1.0)).body);
    let mut joints = Vec::new();
    for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let def = JointDef::distance((balls[a], Vec3::ZERO), (balls[b], Vec3::ZERO));
        joints.push(world.add_joint(def.with_spring(Spring::new(1e6, 1e4).towards(1.2))).unwrap());
    }
    world.apply_impulse(balls[0], Vec3::ONE).unwrap();
    run(&mut world, 120);
    joints
        .into_iter()
        .for_each(|joint| assert_near(world.joint_position(joint).unwrap(), 1.2, 0.001));
    assert!(momentum(&world).distance(Vec3::ONE) < 0.001);
}

#[test]
fn a_motor_gains_nothing_from_a_bounce_beside_it() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::new(0.0, 1.0));
    let hub = Thing::add(
        &mut world,
        dynamic([0.0, 0.52, 0.0], [0.0; 3]),
        ball(0.5, 100.0).with_surface(Surface::new(0.0, 1.0)),
    );
    let rotor = Thing::add(&mut world, dynamic([0.0, 0.52, 0.0], [0.0; 3]), ball(0.25, 40.0));
    let hinge = JointDef::new(
        JointKind::Revolute,
        (hub.body, Pose::IDENTITY),
        (rotor.body, Pose::IDENTITY),
    );
    world.add_joint(hinge.with_motor(Motor::new(1000.0, 3.0))).unwrap();
    run(&mut world, 120);
    assert_near(rotor.spin(&world).x, 3.0 * 2.0 / (0.4 * 40.0 * 0.25 * 0.25), 0.005);
}
