use physics_core::*;

use crate::stage::*;

const FRAMES: u32 = 150;
const JOINT_REMOVED_AT: u32 = 70;

/// A car among falling crates, with a kinematic pusher and a sensor.
struct Scene {
    car: Car,
    pusher: Thing,
    crates: Vec<Thing>,
    has_motors: bool,
}

impl Scene {
    fn new(has_motors: bool) -> (Self, World) {
        let mut world = earth(0.1);
        floor(&mut world, Surface::default());
        Thing::add(&mut world, fixed(), cuboid([1.0, 1.0, 0.1], 0.0).into_sensor());
        let car = Car::add(&mut world, 0.6, 0.016, 0.2, &WheelDef::round(0.016, 0.012).unwrap());
        let pusher = Thing::add(
            &mut world,
            BodyDef::new(BodyKind::Kinematic).at(Vec3::X * -0.3),
            cuboid([0.02, 0.2, 0.5], 0.0),
        );
        let crates = (0..9u8).map(|at| {
            let position = [
                0.03 * f32::from(at % 3) - 0.03,
                0.03 + 0.05 * f32::from(at),
                0.01 * f32::from(at),
            ];
            Thing::add(&mut world, dynamic(position, [0.0; 3]), cuboid([0.04; 3], 0.02))
        });
        (Self { crates: crates.collect(), car, pusher, has_motors }, world)
    }

    /// One frame. Any `guess` but 0 gives wrong inputs, and removes the wrong joint early.
    fn step(&self, world: &mut World, guess: u8) {
        let (frame, wrong) = (world.frame().0, f32::from(guess));
        if self.has_motors {
            self.car.drive(world, 100.0 + wrong, 0.002);
        }
        world.apply_impulse(self.car.chassis.body, Vec3::new(wrong * 0.003, 0.0, -0.003)).unwrap();
        world.set_velocity(self.pusher.body, Velocity::linear(Vec3::X * (0.3 + wrong))).unwrap();
        if frame == JOINT_REMOVED_AT {
            world.remove_joint(self.car.wheels[0].axle).unwrap();
        }
        if guess == 3 && frame.is_multiple_of(4) {
            world.set_collider_enabled(self.crates[0].collider, false).unwrap();
            world.set_body_enabled(self.crates[0].body, false).unwrap();
            Thing::add(world, fixed().at(Vec3::Z * 0.3), ball(0.02, 0.0));
        }
        world.step().unwrap();
    }

    /// The hash of each frame, with `between` called before each.
    fn hashes(&self, mut world: World, mut between: impl FnMut(&mut World)) -> Vec<StateHash> {
        let hash = |_| {
            between(&mut world);
            self.step(&mut world, 0);
            world.exact_hash()
        };
        (0..FRAMES).map(hash).collect()
    }
}

#[test]
fn rolling_back_wrong_inputs_on_every_frame_changes_no_hash() {
    for has_motors in [true, false] {
        let (scene, world) = Scene::new(has_motors);
        let mut saved = world.clone();
        let rolled_back = scene.hashes(world.clone(), |world| {
            saved.restore(world);
            let depth = (world.frame().0 % 8 + 1) as u8;
            (0..depth).for_each(|_| scene.step(world, depth));
            assert_ne!(world.state_hash(), saved.state_hash());
            world.restore(&saved);
        });
        assert_eq!(rolled_back, scene.hashes(world, |_| {}));
    }
}

#[test]
fn a_world_rebuilt_from_its_bytes_continues_bit_for_bit() {
    let (scene, world) = Scene::new(true);
    let config = bincode::config::standard();
    let rebuilt = scene.hashes(world.clone(), |world| {
        let bytes = bincode::serde::encode_to_vec(world.parts(), config).unwrap();
        *world = World::from_parts(bincode::serde::decode_from_slice(&bytes, config).unwrap().0)
            .unwrap();
    });
    assert_eq!(rebuilt, scene.hashes(world, |_| {}));
}

#[test]
fn one_bit_moves_the_exact_hash_and_a_millimetre_the_quantised_one() {
    let (scene, world) = Scene::new(false);
    let nudged = |speed_mps: f32| {
        let mut copy = world.clone();
        copy.set_velocity(scene.crates[3].body, Velocity::linear(Vec3::X * speed_mps)).unwrap();
        (copy.exact_hash() != world.exact_hash(), copy.state_hash() != world.state_hash())
    };
    assert_eq!(nudged(0.0), (false, false));
    assert_eq!(nudged(f32::from_bits(1)), (true, false));
    assert_eq!(nudged(0.001), (true, true));
}

#[test]
fn quantising_rounds_to_millimetres_and_refuses_nan() {
    assert_eq!([1.2344, -0.0626, 0.0004].map(quantise), [Ok(1234), Ok(-63), Ok(0)]);
    assert!(
        quantise(f32::NAN).is_err()
            && StateHasher::quantised().real(f32::INFINITY).finish().is_err()
    );
}

#[test]
fn worlds_on_other_threads_agree() {
    let (scene, world) = Scene::new(true);
    let hashes = std::thread::scope(|scope| {
        [world.clone(), world]
            .map(|world| scope.spawn(|| scene.hashes(world, |_| {})))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(hashes[0], hashes[1]);
}
