//! Two against two, in cars with suspension and steering. Four peers play it over a link that loses a tenth
//! of all datagrams, and must agree on every bit and on the score.

use std::f32::consts::PI;
use std::time::Duration;

use physics_core::*;
use rollback::{Conditions, Link, Players, Simulation, SimulationError, Testbed};
use serde::{Deserialize, Serialize};
use snapshot::{Engine, Game, Policy};

const KICK_OFF: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const FRAMES: u32 = 480;

#[derive(Clone, Serialize, Deserialize)]
struct Football {
    /// Each car's axles, the front ones first.
    cars: Vec<Vec<JointId>>,
    ball: BodyId,
    /// The goal that each side shoots at, and its score.
    goals: Vec<(ColliderId, u32)>,
}

/// Both are from −1 to 1. Steering is to the left.
#[derive(Default, Clone, Copy, Serialize, Deserialize)]
struct Pad {
    throttle: i8,
    steering: i8,
}

impl Game for Football {
    type Input = Pad;
    type Output = ();

    fn step(&mut self, world: &mut World, pads: &[Pad], _: Players) -> Result<(), SimulationError> {
        for (axles, pad) in self.cars.iter().zip(pads) {
            let motor = Motor::new(-50.0 * f32::from(pad.throttle.signum()), 500.0);
            for &axle in axles {
                world.set_motor(axle, Some(motor))?;
                world.set_steering(axle, pad.steering.into())?;
            }
        }
        world.step()?;
        for event in world.events().to_vec() {
            let WorldEvent::SensorEntered(touch) = event else { continue };
            let is_ball = world.collider(touch.collider)?.body() == self.ball;
            for (_, score) in self.goals.iter_mut().filter(|goal| is_ball && goal.0 == touch.sensor)
            {
                *score += 1;
                world.set_pose(self.ball, Pose::from_translation(KICK_OFF))?;
                world.set_velocity(self.ball, Velocity::default())?;
            }
        }
        Ok(())
    }
}

fn block(size_m: [f32; 3]) -> Result<ColliderDef, Error> {
    Ok(ColliderDef::new(Shape::cuboid(size_m.into())?))
}

/// It faces the pose's −Z. Returns its axles.
fn add_car(world: &mut World, pose: Pose) -> Result<Vec<JointId>, Error> {
    let low = BodyMass::new(1100.0).at(Vec3::NEG_Y * 0.3);
    let car = world.add_body(BodyDef::new(BodyKind::Dynamic).with_pose(pose).with_mass(low))?;
    world.add_collider(car, block([1.7, 0.6, 3.6])?)?;
    let hubs = [[-0.8, -1.2], [0.8, -1.2], [-0.8, 1.2], [0.8, 1.2]];
    let add_wheel = |[x, z]: [f32; 2]| {
        let mut wheel = WheelDef::round(0.35, 0.25)?.at(Vec3::new(x, -0.4, z));
        wheel.collider =
            wheel.collider.with_mass(Mass::Kg(25.0)).with_surface(Surface::new(1.5, 0.0));
        wheel.suspension = Some(Suspension::new(0.25, 35_000.0, 3_000.0));
        wheel.max_steer_rad = if z < 0.0 { 0.5 } else { 0.0 };
        Ok(world.add_wheel(car, wheel)?.axle)
    };
    hubs.into_iter().map(add_wheel).collect()
}

fn start() -> Result<Engine<Football>, SimulationError> {
    let mut world = World::new(Settings::default())?;
    let pitch = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    world.add_collider(pitch, block([60.0, 1.0, 80.0])?.at(Vec3::NEG_Y * 0.5))?;
    let (mut cars, mut goals) = (Vec::new(), Vec::new());
    for side in [Quat::IDENTITY, Quat::from_rotation_y(PI)].map(Pose::from_rotation) {
        let at = |x, y, z| side * Pose::from_translation(Vec3::new(x, y, z));
        world.add_collider(pitch, block([60.0, 20.0, 1.0])?.with_pose(at(0.0, 10.0, -36.0)))?;
        world.add_collider(pitch, block([1.0, 20.0, 80.0])?.with_pose(at(26.0, 10.0, 0.0)))?;
        let goal = block([14.0, 6.0, 4.0])?.with_pose(at(0.0, 3.0, -33.0)).into_sensor();
        goals.push((world.add_collider(pitch, goal)?, 0));
        cars.push(add_car(&mut world, at(0.0, 0.75, 14.0))?);
        cars.push(add_car(&mut world, at(14.0, 0.75, 20.0))?);
    }
    let ball = world.add_body(BodyDef::new(BodyKind::Dynamic).at(KICK_OFF))?;
    let skin = ColliderDef::new(Shape::ball(1.0)?).with_surface(Surface::new(0.3, 0.9));
    world.add_collider(ball, skin.with_mass(Mass::Kg(30.0)))?;
    Ok(Engine::new(world, Football { cars, ball, goals }, Policy::Sealed, None)?)
}

/// The first player shoots and brakes, the keeper swerves away, and the other two weave about.
fn play(player: u8, frame: u32) -> Pad {
    match player {
        _ if frame < 10 => Pad::default(),
        0 => Pad { throttle: (frame < 160).into(), steering: 0 },
        2 => Pad { throttle: (frame < 100).into(), steering: 1 },
        _ => Pad { throttle: (frame < 200).into(), steering: (frame / 25 % 3) as i8 - 1 },
    }
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), SimulationError> {
    let mut offline = start()?;
    for frame in 0..FRAMES {
        offline.step(&[0, 1, 2, 3].map(|player| play(player, frame)))?;
    }
    let bad = Conditions::new(Duration::from_millis(60), Duration::from_millis(20), 0.1);
    let (settings, engine) = (rollback::Settings::new(4).with_frames(FRAMES), start()?);
    let mut testbed = Testbed::new(settings, Link::new(bad, 1), |_| engine.clone())?;
    assert!(testbed.run(4 * FRAMES, |player, frame| play(player.0, frame.0)));
    for (player, log) in testbed.logs() {
        let Engine { world, game, .. } = testbed.session(player).ok_or("it left")?.simulation();
        let score = [game.goals[0].1, game.goals[1].1];
        println!("{player}: {score:?}, after {} rollbacks", log.stats.rollbacks);
        assert!(log.stats.rollbacks > 0 && score == [1, 0]);
        assert_eq!(world.exact_hash(), offline.world.exact_hash());
    }
    Ok(())
}

#[test]
fn four_peers_agree_that_the_first_side_wins() {
    main().unwrap();
}
