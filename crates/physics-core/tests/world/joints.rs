use std::f32::consts::TAU;

use physics_core::*;

use crate::stage::*;

/// A 1 kg bob at `position`, jointed to the world at the origin.
fn hang(
    world: &mut World,
    position: Vec3,
    def: impl Fn(JointDef) -> JointDef,
    kind: JointKind,
) -> (Thing, JointId) {
    let stand = world.add_body(fixed()).unwrap();
    let bob = Thing::add(world, dynamic(position.into(), [0.0; 3]), ball(0.02, 1.0));
    let joint =
        JointDef::new(kind, (stand, Pose::IDENTITY), (bob.body, Pose::from_translation(-position)));
    (bob, world.add_joint(def(joint)).unwrap())
}

#[test]
fn a_pendulum_keeps_its_period() {
    for kind in [JointKind::Revolute, JointKind::Spherical] {
        let mut world = earth(1.0);
        let start = Quat::from_rotation_x(0.05) * Vec3::NEG_Y;
        let (bob, _) = hang(&mut world, start, |joint| joint, kind);
        for frame in 1..=240u8 {
            world.step().unwrap();
            let phase = f32::from(frame) * FRAME_S * G.sqrt() % TAU;
            assert_near(bob.position(&world).z, start.z * libm::cosf(phase), 0.001);
        }
    }
}

#[test]
fn a_limit_stops_a_falling_arm() {
    let mut world = earth(1.0);
    let (bob, _) =
        hang(&mut world, Vec3::Z, |joint| joint.with_limits(-0.1, 0.5), JointKind::Revolute);
    run(&mut world, 120);
    assert!(bob.position(&world).distance(Quat::from_rotation_x(0.5) * Vec3::Z) < 0.002);
}

#[test]
fn a_sliders_motor_is_held_to_its_force_and_then_its_speed() {
    let mut world = earth(1.0);
    let motorised = |joint: JointDef| joint.with_motor(Motor::new(3.0, 2.0));
    let (bob, slider) = hang(&mut world, Vec3::ZERO, motorised, JointKind::Prismatic);
    run(&mut world, 60);
    assert_near(world.joint_speed(slider).unwrap(), 2.0, 0.01);
    run(&mut world, 60);
    assert_near(world.joint_speed(slider).unwrap(), 3.0, 0.01);
    assert!(widest_joint_m(&world) < 1e-4 && bob.position(&world).y.abs() < 1e-4);
}

#[test]
fn a_welded_body_holds_until_its_joint_is_removed() {
    let mut world = earth(1.0);
    let (bob, weld) = hang(&mut world, Vec3::Z * 0.05, |joint| joint, JointKind::Fixed);
    run(&mut world, 60);
    assert_near(bob.position(&world).y, 0.0, 2e-4);
    world.remove_joint(weld).unwrap();
    run(&mut world, 60);
    assert_near(bob.position(&world).y, -G / 2.0, 0.01);
}

#[test]
fn joint_error_is_the_distance_between_the_anchors() {
    let mut world = earth(1.0);
    let (bob, hinge) = hang(&mut world, Vec3::NEG_Y, |joint| joint, JointKind::Revolute);
    world.set_pose(bob.body, Pose::from_translation(Vec3::new(0.03, -1.04, 0.0))).unwrap();
    assert_near(world.joint_error_m(hinge).unwrap(), 0.05, 1e-6);
}

#[test]
fn a_force_lasts_one_frame_and_an_off_centre_impulse_spins() {
    let mut world = space(1.0);
    let sphere = Thing::add(&mut world, dynamic([0.0; 3], [0.0; 3]), ball(0.5, 2.0));
    world.apply_impulse_at(sphere.body, Vec3::X, Vec3::Y * 0.5).unwrap();
    world.add_force(sphere.body, Vec3::Z * 120.0).unwrap();
    run(&mut world, 3);
    assert!(sphere.velocity(&world).distance(Vec3::new(0.5, 0.0, 1.0)) < 1e-5);
    assert!(sphere.spin(&world).distance(Vec3::NEG_Z * 0.5 / (0.4 * 2.0 * 0.25)) < 1e-4);
}
