//! Ball joints' limits, friction, rods and ropes, loads, and breaking.

use std::f32::consts::TAU;

use physics_core::*;

use crate::joints::hang;
use crate::stage::*;

/// A bob of this mass at `position`, tied to the origin.
fn tether(
    world: &mut World,
    position: Vec3,
    kg: f32,
    tie: fn((BodyId, Vec3), (BodyId, Vec3), f32) -> JointDef,
    length_m: f32,
) -> (Thing, JointId) {
    let (stand, bob) =
        (world.add_body(fixed()).unwrap(), Thing::add(world, restless(position), ball(0.05, kg)));
    (bob, world.add_joint(tie((stand, Vec3::ZERO), (bob.body, Vec3::ZERO), length_m)).unwrap())
}

#[test]
fn an_arm_falls_to_its_cone_and_keeps_within_its_limits_however_it_is_struck() {
    let mut world = earth(1.0);
    let limited = |def: JointDef| def.with_swing_limit(0.6).with_limits(-0.2, 0.4);
    let (bob, joint) = hang(&mut world, Vec3::X, limited, JointKind::Spherical);
    run(&mut world, 90);
    assert!(bob.position(&world).distance(Quat::from_rotation_z(-0.6) * Vec3::X) < 0.002);
    let mut twists = Vec::new();
    for frame in 0..600_u16 {
        if frame % 20 == 0 {
            let way = Vec3::from([1.0, 2.3, 3.7].map(|rate| libm::sinf(rate * f32::from(frame))));
            world.apply_impulse(bob.body, way * 8.0).unwrap();
            world.apply_angular_impulse(bob.body, way * 0.004).unwrap();
        }
        run(&mut world, 1);
        twists.push(world.joint_position(joint).unwrap());
        assert!(world.joint_swing_rad(joint).unwrap() < 0.605);
    }
    assert_near(twists.iter().copied().fold(0.0, f32::min), -0.2, 0.005);
    assert_near(twists.iter().copied().fold(0.0, f32::max), 0.4, 0.005);
}

#[test]
fn friction_stops_a_spin_evenly_about_any_axis() {
    let inertia = 0.4 * 0.02 * 0.02;
    for (kind, axis) in [
        (JointKind::Revolute, Vec3::X),
        (JointKind::Spherical, Vec3::X),
        (JointKind::Spherical, Vec3::ONE.normalize()),
    ] {
        let mut world = space(1.0);
        let (bob, _) = hang(&mut world, Vec3::ZERO, |def| def.with_friction(2.0 * inertia), kind);
        world.set_velocity(bob.body, Velocity::angular(axis * 2.0)).unwrap();
        run(&mut world, 30);
        assert!(bob.spin(&world).distance(axis) < 0.01, "{kind:?}: {}", bob.spin(&world));
        run(&mut world, 40);
        assert!(bob.spin(&world).length() < 1e-4);
    }
}

#[test]
fn friction_holds_an_arm_only_up_to_its_torque() {
    for kind in [JointKind::Revolute, JointKind::Spherical] {
        let speed_after = |friction_nm: f32| {
            let mut world = earth(1.0);
            let (bob, _) = hang(&mut world, Vec3::Z, |def| def.with_friction(friction_nm), kind);
            run(&mut world, 12);
            bob.spin(&world).x
        };
        assert_near(speed_after(1.05 * G), 0.0, 2e-4);
        assert_near(speed_after(0.25 * G), 0.75 * G * 0.2, 0.06);
    }
}

#[test]
fn a_rope_lets_a_weight_fall_freely_to_its_length_and_then_bears_it() {
    let mut world = earth(1.0);
    let (bob, rope) = tether(&mut world, Vec3::Y, 3.0, JointDef::rope, 2.0);
    run(&mut world, 45);
    assert_near(bob.position(&world).y, 1.0 - G * 0.75 * 0.75 / 2.0, 1e-4);
    run(&mut world, 30);
    assert_near(bob.position(&world).y, -2.0, 1e-4);
    assert!(world.joint_load(rope).unwrap().force_n.distance(Vec3::Y * 3.0 * G) < 0.01);
}

#[test]
fn a_rod_pushes_too_and_swings_as_a_pendulum() {
    let mut world = earth(1.0);
    let (upright, _) = tether(&mut world, Vec3::Y * 0.5, 1.0, JointDef::rod, 0.5);
    let (bob, _) = tether(
        &mut world,
        Quat::from_rotation_x(0.05) * Vec3::NEG_Y * 2.0,
        1.0,
        JointDef::rod,
        2.0,
    );
    assert_near(
        period_s(&mut world, 600, |world| bob.position(world).z),
        TAU * (2.0 / G).sqrt(),
        0.002,
    );
    assert_near(upright.position(&world).y, 0.5, 1e-4);
}

#[test]
fn a_whirled_weight_keeps_its_speed_and_pulls_by_its_square() {
    let mut world = space(1.0);
    let (bob, rope) = tether(&mut world, Vec3::X, 2.0, JointDef::rope, 1.0);
    world.set_velocity(bob.body, Velocity::linear(Vec3::Z * 6.0)).unwrap();
    run(&mut world, 600);
    assert_near(bob.velocity(&world).length(), 6.0, 0.03);
    assert_near(world.joint_load(rope).unwrap().force_n.length(), 2.0 * 36.0, 1.0);
    assert!(world.joint_error_m(rope).unwrap() < 1e-4);
}

#[test]
fn light_beads_on_ropes_bear_a_heavy_swinging_weight() {
    // The lighter ones shake too fast to follow. Their ropes then give, but nothing gains energy.
    for (bead_kg, most_m) in [(1.0, 0.001), (0.05, 0.25)] {
        let mut world = earth(1.0);
        let (way, mut above) =
            (Quat::from_rotation_x(0.8) * Vec3::NEG_Y, world.add_body(fixed()).unwrap());
        for bead in 1..=8_u8 {
            let thing = Thing::add(
                &mut world,
                restless(way * 0.25 * f32::from(bead)),
                ball(0.05, if bead == 8 { 200.0 } else { bead_kg }),
            );
            world
                .add_joint(JointDef::rope((above, Vec3::ZERO), (thing.body, Vec3::ZERO), 0.25))
                .unwrap();
            above = thing.body;
        }
        let start_j = energy_j(&world);
        for _ in 0..600 {
            run(&mut world, 1);
            let (error_m, gain_j) = (widest_joint_m(&world), energy_j(&world) - start_j);
            assert!(
                error_m < most_m && gain_j < 5.0,
                "{bead_kg} at {}: {error_m} {gain_j}",
                world.frame()
            );
        }
    }
}

#[test]
fn a_winch_reels_in_at_its_speed() {
    let mut world = earth(1.0);
    let (_, rope) = tether(&mut world, Vec3::NEG_Y * 3.0, 5.0, JointDef::rope, 3.0);
    world.set_motor(rope, Some(Motor::new(-1.0, 1e4))).unwrap();
    run(&mut world, 60);
    assert_near(world.joint_speed(rope).unwrap(), -1.0, 1e-3);
    assert_near(world.joint_position(rope).unwrap(), 2.0, 0.005);
}

#[test]
fn a_weld_bears_a_weight_and_its_moment_and_breaks_just_beyond_its_strength() {
    let cases =
        [([1.02, 1.02], false), ([0.98, f32::INFINITY], true), ([f32::INFINITY, 0.98], true)];
    for ([force, torque], breaks) in cases {
        let (mut world, strength) = (earth(1.0), Strength::new(force * G, torque * 0.5 * G));
        let (bob, weld) =
            hang(&mut world, Vec3::Z * 0.5, |def| def.with_strength(strength), JointKind::Fixed);
        run(&mut world, 1);
        assert_eq!(world.events(), Vec::from_iter(breaks.then_some(WorldEvent::JointBroken(weld))));
        run(&mut world, 60);
        assert_near(bob.position(&world).y, if breaks { -G / 2.0 } else { 0.0 }, 0.001);
        if let Ok(JointLoad { force_n, torque_nm, .. }) = world.joint_load(weld) {
            assert!(
                force_n.distance(Vec3::Y * G) < 0.001
                    && torque_nm.distance(Vec3::NEG_X * 0.5 * G) < 0.001
            );
        }
        assert_eq!((world.joint(weld).is_err(), world.events()), (breaks, &[][..]));
    }
}

#[test]
fn a_blow_loads_a_joint_by_its_impulse_over_the_frame() {
    for restitution in [0.0, 1.0] {
        let (mut world, surface) = (space(1.0), Surface::new(0.0, restitution));
        let stand = world.add_body(fixed()).unwrap();
        let post =
            Thing::add(&mut world, restless(Vec3::ZERO), ball(0.5, 1.0).with_surface(surface));
        let weld = world
            .add_joint(JointDef::new(
                JointKind::Fixed,
                (stand, Pose::IDENTITY),
                (post.body, Pose::IDENTITY),
            ))
            .unwrap();
        Thing::add(
            &mut world,
            dynamic([-1.01, 0.0, 0.0], [3.0, 0.0, 0.0]),
            ball(0.5, 2.0).with_surface(surface),
        );
        run(&mut world, 1);
        assert_near(
            world.joint_load(weld).unwrap().force_n.x * FRAME_S,
            -6.0 * (1.0 + restitution),
            0.06,
        );
    }
}

#[test]
fn a_joint_refuses_what_its_kind_lacks() {
    let mut world = earth(1.0);
    let [a, b] = [0; 2].map(|_| (world.add_body(fixed()).unwrap(), Pose::IDENTITY));
    let [weld, hinge, socket] = [JointKind::Fixed, JointKind::Revolute, JointKind::Spherical]
        .map(|kind| JointDef::new(kind, a, b));
    for def in [
        weld.with_spring(Spring::new(1.0, 1.0)),
        weld.with_friction(1.0),
        hinge.with_swing_limit(1.0),
        socket.with_motor(Motor::new(1.0, 1.0)),
    ] {
        assert_eq!(world.add_joint(def), Err(Error::NoFreeAxis));
    }
}
