use std::f32::consts::{PI, TAU};

use physics_core::*;

use crate::stage::*;

/// A 1 kg bob at `position`, jointed to the world at the origin.
pub(crate) fn hang(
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

#[test]
fn a_motor_stops_at_limits_of_half_a_turn() {
    for speed_rad_s in [-40.0, -3.0, 3.0, 40.0] {
        let mut world = space(1.0);
        let driven = |joint: JointDef| {
            joint.with_limits(-PI, PI).with_motor(Motor::new(speed_rad_s, 1000.0))
        };
        let (bob, _) = hang(&mut world, Vec3::Z, driven, JointKind::Revolute);
        let mut turned_rad = 0.0;
        for _ in 0..3 * FRAMES_PER_SECOND {
            let before = bob.pose(&world).rotation;
            run(&mut world, 1);
            turned_rad += 2.0 * libm::asinf((bob.pose(&world).rotation * before.conjugate()).x);
        }
        assert_near(turned_rad.to_degrees(), 180f32.copysign(speed_rad_s), 1.0);
    }
}

/// A 1,200 kg car of plain joints, that faces −Z. Each 20 kg wheel turns on a 10 kg hub, which
/// `mount` joins to the chassis by a frame whose X points up.
fn plain_car(
    world: &mut World,
    pose: Pose,
    mount: impl Fn(JointDef) -> JointDef,
    kind: JointKind,
) -> (Thing, [Thing; 4]) {
    let placed =
        |at: Vec3| BodyDef::new(BodyKind::Dynamic).with_pose(pose * Pose::from_translation(at));
    let (upright, lying) = (
        Quat::from_rotation_z(PI / 2.0),
        Pose::from_parts(Vec3::ZERO, Quat::from_rotation_z(PI / 2.0)),
    );
    let chassis = Thing::add(world, placed(Vec3::Y * 0.8), cuboid([1.2, 0.4, 4.0], 1200.0));
    let hubs = [[-0.9, -1.3], [0.9, -1.3], [-0.9, 1.3], [0.9, 1.3]].map(|[x, z]| {
        let hub = Thing::add(world, placed(Vec3::new(x, 0.35, z)), ball(0.1, 10.0));
        let on_chassis = (chassis.body, Pose::from_parts(Vec3::new(x, -0.45, z), upright));
        world.add_joint(mount(JointDef::new(kind, on_chassis, (hub.body, lying)))).unwrap();
        let tyre = ColliderDef::new(Shape::cylinder(0.35, 0.2).unwrap())
            .with_pose(lying)
            .with_mass(Mass::Kg(20.0));
        let wheel = Thing::add(
            world,
            placed(Vec3::new(x, 0.35, z)),
            tyre.with_surface(Surface::new(1.0, 0.0)),
        );
        let axle = JointDef::new(
            JointKind::Revolute,
            (hub.body, Pose::IDENTITY),
            (wheel.body, Pose::IDENTITY),
        );
        world.add_joint(axle.with_motor(Motor::new(0.0, 2000.0))).unwrap();
        hub
    });
    (chassis, hubs)
}

#[test]
fn brakes_hold_a_car_on_a_hill() {
    for ground in [
        Shape::cuboid(Vec3::new(40.0, 1.0, 40.0)).map(|slab| (slab, -0.5)).unwrap(),
        (tiles([40, 40], 1.0), 0.0),
    ] {
        let (mut world, hill) =
            (earth(1.0), Pose::from_parts(Vec3::ZERO, Quat::from_rotation_x(15f32.to_radians())));
        let road =
            ColliderDef::new(ground.0).at(Vec3::Y * ground.1).with_surface(Surface::new(1.0, 0.0));
        Thing::add(&mut world, fixed().with_pose(hill), road);
        let (chassis, _) = plain_car(&mut world, hill, |joint| joint, JointKind::Fixed);
        let start = chassis.position(&world);
        run(&mut world, 10 * FRAMES_PER_SECOND);
        assert_near(chassis.position(&world).distance(start), 0.0, 0.005);
    }
}

#[test]
fn struts_stop_at_their_ends_when_a_car_lands() {
    let mut world = earth(1.0);
    floor(&mut world, Surface::default());
    let (chassis, hubs) = plain_car(
        &mut world,
        Pose::from_translation(Vec3::Y * 5.0),
        |strut| strut.with_limits(0.0, 0.15),
        JointKind::Prismatic,
    );
    let mut deepest_m = 0.0_f32;
    for _ in 0..3 * FRAMES_PER_SECOND {
        run(&mut world, 1);
        let travel =
            hubs.map(|hub| (chassis.pose(&world).inverse() * hub.position(&world)).y + 0.45);
        deepest_m = travel.into_iter().fold(deepest_m, f32::max);
    }
    assert_near(deepest_m, 0.15, 0.005);
    assert_near(chassis.position(&world).y, 0.65, 0.005);
}

/// A parallelogram's coupler stays level, and swings as a simple pendulum does.
#[test]
fn a_loop_of_hinges_swings_as_one() {
    let mut world = earth(1.0);
    let (stand, swung) = (world.add_body(fixed()).unwrap(), Quat::from_rotation_x(0.05));
    let low = swung * Vec3::NEG_Y;
    let coupler =
        Thing::add(&mut world, dynamic(low.into(), [0.0; 3]), cuboid([0.1, 0.1, 1.0], 50.0));
    for end in [Vec3::Z * 0.5, Vec3::Z * -0.5] {
        let rod = Thing::add(
            &mut world,
            BodyDef::new(BodyKind::Dynamic).with_pose(Pose::from_parts(end + low / 2.0, swung)),
            cuboid([0.05, 1.0, 0.05], 0.5),
        );
        let at = |body, place: Vec3| (body, Pose::from_translation(place));
        world
            .add_joint(JointDef::new(
                JointKind::Revolute,
                at(stand, end),
                at(rod.body, Vec3::Y * 0.5),
            ))
            .unwrap();
        world
            .add_joint(JointDef::new(
                JointKind::Revolute,
                at(rod.body, Vec3::Y * -0.5),
                at(coupler.body, end),
            ))
            .unwrap();
    }
    // The rods add half their mass to its weight, and a third to its inertia.
    let rate_rad_s = (G * (50.0 + 1.0 / 2.0) / (50.0 + 1.0 / 3.0)).sqrt();
    for frame in 1..=240u8 {
        run(&mut world, 1);
        assert_near(
            coupler.position(&world).z,
            low.z * libm::cosf(f32::from(frame) * FRAME_S * rate_rad_s),
            0.002,
        );
        assert!(widest_joint_m(&world) < 0.001 && coupler.pose(&world).rotation.x.abs() < 0.001);
    }
}
