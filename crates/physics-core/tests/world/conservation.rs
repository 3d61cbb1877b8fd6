//! Momentum is kept, and nothing gains energy.

use physics_core::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::stage::*;

#[test]
fn a_ball_that_circles_a_joint_keeps_its_speed() {
    let mut world = space(1.0);
    let stand = world.add_body(fixed()).unwrap();
    let circling = Velocity { linear_mps: Vec3::NEG_Z * 10.0, angular_rad_s: Vec3::Y * 10.0 };
    let bob = Thing::add(
        &mut world,
        dynamic([1.0, 0.0, 0.0], [0.0; 3]).with_velocity(circling),
        ball(0.1, 1.0),
    );
    let ends = [(stand, Pose::IDENTITY), (bob.body, Pose::from_translation(Vec3::NEG_X))];
    world.add_joint(JointDef::new(JointKind::Spherical, ends[0], ends[1])).unwrap();
    run(&mut world, 10 * FRAMES_PER_SECOND);
    assert_near(bob.velocity(&world).length(), 10.0, 0.5);
}

#[test]
fn a_free_body_spins_for_half_an_hour_with_the_same_energy() {
    for size_m in [[1.0; 3], [0.2, 1.0, 0.6]] {
        let mut world = space(1.0);
        let spinning = BodyDef::new(BodyKind::Dynamic)
            .with_velocity(Velocity::angular(Vec3::new(3.0, 5.0, 7.0)));
        Thing::add(&mut world, spinning, cuboid(size_m, 1.0));
        let start_j = energy_j(&world);
        run(&mut world, 30 * 60 * FRAMES_PER_SECOND);
        assert_near(energy_j(&world), start_j, 0.01 * start_j);
    }
}

/// A body that heads for the middle of the scene.
#[derive(Debug, Clone)]
struct Throw {
    shape: usize,
    mass_kg: f32,
    surface: [f32; 2],
    speed_mps: f32,
    turn: [f32; 3],
    spin: [f32; 3],
    is_jointed: bool,
}

fn throws() -> impl Strategy<Value = Vec<Throw>> {
    let vector = || prop::array::uniform3(-3.0..3.0_f32);
    let parts = (
        0..5_usize,
        1.0..30.0_f32,
        prop::array::uniform2(0.0..1.0_f32),
        1.0..10.0_f32,
        vector(),
        vector(),
        prop::bool::weighted(0.25),
    );
    let throw = parts.prop_map(|(shape, mass_kg, surface, speed_mps, turn, spin, is_jointed)| {
        Throw { shape, mass_kg, surface, speed_mps, turn, spin, is_jointed }
    });
    prop::collection::vec(throw, 2..7)
}

/// They start apart, on a ring 2 m up. A jointed one shares a ball joint with the one before.
fn throw(world: &mut World, throws: &[Throw]) {
    let wedge = [
        [-0.4, -0.3, -0.4],
        [0.5, -0.3, 0.0],
        [-0.4, -0.3, 0.4],
        [0.0, 0.5, 0.1],
        [0.3, 0.3, -0.3],
    ];
    let shapes = [
        Shape::ball(0.5),
        Shape::cuboid(Vec3::new(1.0, 0.5, 0.7)),
        Shape::cylinder(0.4, 0.8),
        Shape::capsule(0.3, 0.6),
        Shape::hull(wedge.map(Vec3::from).into()),
    ];
    let mut last: Option<Thing> = None;
    for (at, throw) in (0..6u8).zip(throws) {
        let out = Quat::from_rotation_y(f32::from(at)) * Vec3::X;
        let pose =
            Pose::from_parts((out + Vec3::Y) * 2.0, Quat::from_scaled_axis(throw.turn.into()));
        let velocity =
            Velocity { linear_mps: out * -throw.speed_mps, angular_rad_s: throw.spin.into() };
        let def = ColliderDef::new(shapes[throw.shape].clone().unwrap())
            .with_mass(Mass::Kg(throw.mass_kg))
            .with_surface(Surface::new(throw.surface[0], throw.surface[1]));
        let thing = Thing::add(
            world,
            BodyDef::new(BodyKind::Dynamic).with_pose(pose).with_velocity(velocity),
            def,
        );
        if let Some(last) = last.replace(thing).filter(|_| throw.is_jointed) {
            let middle = Pose::from_translation(last.position(world).midpoint(pose.translation));
            let [a, b] = [last, thing].map(|end| (end.body, end.pose(world).inverse() * middle));
            world.add_joint(JointDef::new(JointKind::Spherical, a, b)).unwrap();
        }
    }
}

fn angular_momentum(world: &World) -> Vec3 {
    let orbit =
        |body: &Body| body.centre_of_mass().cross(body.velocity().linear_mps) * body.mass_kg();
    world.bodies().map(|(_, body)| orbit(body) + spin_momentum(body)).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::with_cases(256) })]

    #[test]
    fn a_crash_in_space_keeps_its_momentum(throws in throws()) {
        let mut world = space(1.0);
        throw(&mut world, &throws);
        let (linear, angular) = (momentum(&world), angular_momentum(&world));
        let scale_ns: f32 = throws.iter().map(|throw| throw.mass_kg * throw.speed_mps).sum();
        run(&mut world, FRAMES_PER_SECOND);
        prop_assert!(momentum(&world).distance(linear) < 1e-4 * scale_ns);
        // Two round shapes push along one normal for a whole sub-step, however far they slide.
        let error_nms = angular_momentum(&world).distance(angular);
        prop_assert!(error_nms < 0.05 * scale_ns, "{error_nms} of {scale_ns}");
    }

    #[test]
    fn a_crash_on_the_ground_gains_no_energy(throws in throws(), is_mesh: bool) {
        let mut world = earth(1.0);
        if is_mesh { floor(&mut world, Surface::default()) } else { slab(&mut world, Surface::default()) };
        throw(&mut world, &throws);
        let start_j = energy_j(&world);
        let mut least_j = start_j;
        for frame in 0..2 * FRAMES_PER_SECOND {
            run(&mut world, 1);
            let now_j = energy_j(&world);
            prop_assert!(now_j < least_j + 0.01 * start_j, "frame {frame}: {now_j} after {least_j}, of {start_j}");
            least_j = least_j.min(now_j);
        }
    }
}
