use physics_core::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::stage::*;

const OFFSETS: u8 = 16;

#[test]
fn two_balls_at_100_mps_each_collide_and_keep_their_momentum() {
    for offset in 0..OFFSETS {
        let mut world = space(1.0);
        let apart_m = 5.0 + f32::from(offset) * 0.11;
        let bouncy = |mass_kg| ball(0.1, mass_kg).with_surface(Surface::new(0.0, 1.0));
        let light =
            Thing::add(&mut world, dynamic([-apart_m, 0.0, 0.0], [100.0, 0.0, 0.0]), bouncy(1.0));
        let heavy =
            Thing::add(&mut world, dynamic([5.0, 0.0, 0.0], [-100.0, 0.0, 0.0]), bouncy(3.0));
        run(&mut world, 8);

        assert!(momentum(&world).distance(Vec3::X * -200.0) < 0.01);
        // In an elastic hit at 1:3, the heavy ball stops.
        assert_near(light.velocity(&world).x, -200.0, 1.0);
        assert_near(heavy.velocity(&world).x, 0.0, 1.0);
    }
}

/// A 2 mm plate in the plane x = 0, clear of the origin by `y`.
#[derive(Debug, Clone, Copy)]
enum Plate {
    Solid(BodyKind),
    /// A mesh of no thickness.
    Sheet(BodyKind),
    /// It stops nothing, which shows that the checks can fail.
    Sensor,
}

const PLATES: [Plate; 5] = [
    Plate::Solid(BodyKind::Fixed),
    Plate::Solid(BodyKind::Kinematic),
    Plate::Solid(BodyKind::Dynamic),
    Plate::Sheet(BodyKind::Fixed),
    Plate::Sheet(BodyKind::Kinematic),
];

impl Plate {
    /// 10 cm square and 100 g, with the face that is struck towards −X.
    fn add(self, world: &mut World, y: f32) -> Thing {
        let solid = cuboid([0.002, 0.1, 0.1], 0.1);
        let facing = Pose::from_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::NEG_X));
        let (kind, collider) = match self {
            Self::Solid(kind) => (kind, solid),
            Self::Sheet(kind) => (kind, ColliderDef::new(tiles([2, 2], 0.05)).with_pose(facing)),
            Self::Sensor => (BodyKind::Fixed, solid.into_sensor()),
        };
        Thing::add(world, BodyDef::new(kind).at(Vec3::Y * y), collider)
    }
}

/// Runs until the first contact's aftermath, and returns that contact. `passed` is asked after
/// every frame.
fn strike(world: &mut World, passed: impl Fn(&World) -> bool) -> Result<Contact, &'static str> {
    let mut first = None;
    for _ in 0..8 {
        world.step().unwrap();
        first = first.or(world
            .contacts()
            .iter()
            .find(|contact| contact.normal_impulse_ns > 0.0)
            .copied());
        if passed(world) {
            return Err("it passed through");
        }
    }
    first.ok_or("no contact was reported")
}

fn throw_dart(plate: Plate, offset: u8, speed_mps: f32) -> Result<Contact, &'static str> {
    let mut world = space(0.1);
    let plate = plate.add(&mut world, 0.0);
    let start_m = speed_mps * FRAME_S * (1.0 + f32::from(offset) / f32::from(OFFSETS));
    let body = dynamic([-start_m, 0.004, -0.003], [speed_mps, 0.0, 0.0]);
    let dart = Thing::add(&mut world, body, cuboid([0.03, 0.004, 0.004], 0.003));
    strike(&mut world, |world| {
        let at = plate.pose(world).inverse_transform_point(dart.position(world));
        at.x > 0.0 && at.with_x(0.0).abs().max_element() < 0.05
    })
}

#[test]
fn a_dart_arrives_at_full_speed_and_never_passes_a_plate() {
    for (plate, offset) in
        PLATES.into_iter().flat_map(|plate| (0..OFFSETS).map(move |at| (plate, at)))
    {
        for speed_mps in [30.0, 100.0] {
            let contact = throw_dart(plate, offset, speed_mps)
                .unwrap_or_else(|why| panic!("{plate:?}, offset {offset}, {speed_mps} m/s: {why}"));
            assert_near(contact.closing_speed_mps(), speed_mps, 0.01 * speed_mps);
            assert_near(contact.point.x, 0.0, 0.002);
        }
    }
}

/// A 20 cm blade on a pivot at the origin, whose outer 4 cm sweep through the plate.
fn spin_blade(plate: Plate, offset: u8) -> Result<Contact, &'static str> {
    let mut world = space(0.1);
    let plate = plate.add(&mut world, 0.11);
    let angle = 0.15 + 2.8 * f32::from(offset) / f32::from(OFFSETS);
    let body =
        dynamic([0.0; 3], [0.0; 3]).with_pose(Pose::from_rotation(Quat::from_rotation_z(angle)));
    let body = body.with_velocity(Velocity::angular(Vec3::Z * -200.0));
    let blade = Thing::add(&mut world, body, cuboid([0.002, 0.2, 0.01], 0.03));
    let pivot = world.add_body(fixed()).unwrap();
    let axis = Pose::from_rotation(Quat::from_rotation_arc(Vec3::X, Vec3::Z));
    world.add_joint(JointDef::new(JointKind::Revolute, (pivot, axis), (blade.body, axis))).unwrap();

    // Left alone it would turn half way round in the first frame. A plate that stays must have
    // stopped it upright, and a loose one must have been knocked away.
    let is_loose = world.body(plate.body).unwrap().kind() == BodyKind::Dynamic;
    let contact = strike(&mut world, |world| {
        let tip = blade.pose(world) * (Vec3::Y * 0.1);
        let is_stopped = tip.x < 0.0 && tip.y > 0.09 && blade.spin(world).z > -2.0;
        world.frame() == Frame(1)
            && if is_loose { plate.velocity(world).x < 1.0 } else { !is_stopped }
    })?;
    assert!(widest_joint_m(&world) < 0.0002);
    Ok(contact)
}

#[test]
fn a_blade_arrives_at_full_speed_and_never_passes_a_plate() {
    for (plate, offset) in
        PLATES.into_iter().flat_map(|plate| (0..OFFSETS).map(move |at| (plate, at)))
    {
        let contact = spin_blade(plate, offset)
            .unwrap_or_else(|why| panic!("{plate:?}, offset {offset}: {why}"));
        assert_near(contact.before[1].velocity.angular_rad_s.z, -200.0, 2.0);
        assert_near(contact.point.x, 0.0, 0.003);
    }
}

#[test]
fn the_checks_notice_a_plate_that_stops_nothing() {
    assert_eq!(throw_dart(Plate::Sensor, 0, 30.0), Err("it passed through"));
    assert_eq!(spin_blade(Plate::Sensor, 0), Err("it passed through"));
}

#[test]
fn a_fast_kinematic_plate_sweeps_a_ball_along() {
    let mut world = space(0.1);
    let plate = Plate::Solid(BodyKind::Kinematic).add(&mut world, 0.0);
    let pea = Thing::add(&mut world, dynamic([0.7, 0.0, 0.0], [0.0; 3]), ball(0.003, 0.001));
    world.set_velocity(plate.body, Velocity::linear(Vec3::X * 60.0)).unwrap();
    run(&mut world, 3);
    assert!(pea.position(&world).x > plate.position(&world).x);
    assert_near(pea.velocity(&world).x, 60.0, 0.5);
}

#[test]
fn a_ball_that_is_hit_cannot_be_knocked_through_a_wall() {
    for offset in 0..OFFSETS {
        let mut world = space(0.1);
        Plate::Sheet(BodyKind::Fixed).add(&mut world, 0.0);
        let waiting =
            Thing::add(&mut world, dynamic([-0.02, 0.0, 0.0], [0.0; 3]), ball(0.005, 0.002));
        let start = [-1.0 - 0.1 * f32::from(offset), 0.0, 0.0];
        Thing::add(&mut world, dynamic(start, [100.0, 0.0, 0.0]), ball(0.005, 0.01));
        run(&mut world, 4);
        assert!(waiting.position(&world).x < 0.0, "offset {offset}");
    }
}

#[test]
fn a_near_miss_is_not_deflected() {
    let mut world = space(0.1);
    Plate::Solid(BodyKind::Fixed).add(&mut world, 0.0);
    let pea =
        Thing::add(&mut world, dynamic([-1.0, 0.0561, 0.0], [100.0, 0.0, 0.0]), ball(0.005, 0.002));
    run(&mut world, 2);
    assert!(pea.velocity(&world).distance(Vec3::X * 100.0) < 1e-3);
}

#[test]
fn a_fast_ball_skims_a_tiled_floor_at_full_speed() {
    for (speed_mps, separate_tiles) in [(6.0, false), (100.0, false), (6.0, true), (100.0, true)] {
        let mut world = earth(0.1);
        let slick = Surface::new(0.0, 0.0);
        if separate_tiles {
            for tile in -50..50i8 {
                let body = fixed().at(Vec3::new(f32::from(tile) * 0.5, -0.05, 0.0));
                Thing::add(&mut world, body, cuboid([0.5, 0.1, 0.5], 0.0).with_surface(slick));
            }
        } else {
            Thing::add(
                &mut world,
                fixed(),
                ColliderDef::new(tiles([200, 2], 0.25)).with_surface(slick),
            );
        }
        let body = dynamic([-24.0, 0.02, 0.01], [speed_mps, 0.0, 0.0]);
        let skimmer = Thing::add(&mut world, body, ball(0.02, 0.1).with_surface(slick));
        for _ in 0..25 {
            let before = skimmer.position(&world);
            world.step().unwrap();
            assert!(skimmer.position(&world).x - before.x >= 0.99 * speed_mps * FRAME_S);
            assert_near(skimmer.position(&world).y, 0.02, 0.0002);
        }
    }
}

/// Six walls around the origin, a metre apart and facing inwards: sheets, or 2 mm plates.
fn room(world: &mut World, kind: BodyKind, is_mesh: bool) {
    for inward in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let wall = if is_mesh {
            ColliderDef::new(tiles([6, 6], 0.2))
        } else {
            cuboid([1.2, 0.002, 1.2], 0.0)
        };
        let pose = Pose::from_parts(inward * -0.5, Quat::from_rotation_arc(Vec3::Y, inward));
        Thing::add(world, BodyDef::new(kind).with_pose(pose), wall);
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn nothing_that_ricochets_round_a_room_gets_out(
        (kind, is_mesh) in (prop::sample::select(vec![BodyKind::Fixed, BodyKind::Kinematic]), any::<bool>()),
        (form, size_m, restitution) in (0..5_u8, 0.003..0.03_f32, 0.0..1.0_f32),
        velocity in [-57.0..57.0_f32, -57.0..57.0_f32, -57.0..57.0_f32],
        spin in [-115.0..115.0_f32, -115.0..115.0_f32, -115.0..115.0_f32],
    ) {
        let mut world = earth(0.1);
        room(&mut world, kind, is_mesh);
        let shape = match form {
            0 => Shape::ball(size_m),
            1 => Shape::cuboid(Vec3::new(1.0, 1.0, 6.0) * size_m),
            2 => Shape::cylinder(size_m, 0.5 * size_m),
            3 => Shape::capsule(size_m, 3.0 * size_m),
            _ => WheelDef::polygon(5, size_m, size_m).map(|wheel| wheel.collider.shape),
        };
        let pose = Pose::from_rotation(Quat::from_scaled_axis(spin.into()));
        let velocity = Velocity { linear_mps: velocity.into(), angular_rad_s: spin.into() };
        let body = BodyDef::new(BodyKind::Dynamic).with_pose(pose).with_velocity(velocity);
        let collider = ColliderDef::new(shape.unwrap()).with_surface(Surface::new(0.3, restitution));
        let thrown = Thing::add(&mut world, body, collider);
        for frame in 0..20 {
            world.step().unwrap();
            prop_assert!(thrown.position(&world).abs().max_element() < 0.5, "out at frame {frame}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(5), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    /// Friction at one end of a fast rod throws its other end at the floor.
    #[test]
    fn a_dart_that_skips_along_a_floor_stays_on_top_of_it(
        (sink_mps, speed_mps) in (0.0..4.0_f32, 10.0..40.0_f32),
        spin in [-100.0..100.0_f32, -100.0..100.0_f32, -100.0..100.0_f32],
    ) {
        let mut world = earth(0.1);
        let floor = ColliderDef::new(tiles([100, 100], 0.3)).with_surface(Surface::new(0.85, 0.2));
        Thing::add(&mut world, BodyDef::new(BodyKind::Fixed), floor);
        let velocity = Velocity { linear_mps: Vec3::new(0.0, -sink_mps, -speed_mps), angular_rad_s: spin.into() };
        let body = BodyDef::new(BodyKind::Dynamic).at(Vec3::Y * 0.03).with_velocity(velocity);
        let dart = Thing::add(&mut world, body, cuboid([0.007, 0.007, 0.048], 0.003));
        for frame in 0..20 {
            world.step().unwrap();
            prop_assert!(dart.position(&world).y > 0.002, "sunk at frame {frame}");
        }
    }
}
