//! A game on plain Rapier, between two peers on a lossy link. One of them restarts half way.
//!
//! Each player drives a ray-cast vehicle on a cut track, and drops crates, which fall asleep. A
//! multibody chain hangs over the road.

use std::time::Duration;

use physics_core::rapier3d::control::{DynamicRayCastVehicleController as Vehicle, WheelTuning};
use physics_core::rapier3d::prelude::*;
use physics_core::{FRAME_S, RapierSettings, RapierWorld};
use rollback::{
    Conditions, Difference, Digest, Event, Link, PeerId, Settings, Simulation, SimulationError,
    Testbed,
};
use serde::{Deserialize, Serialize};
use snapshot::{OpenLimits, Policy, RapierEngine, RapierRegistry, RapierState};
use track_collision::{Fixture, Layout, Options};

const PLAYERS: u8 = 2;
const FRAMES: u32 = 480;

#[derive(Default, Serialize, Deserialize)]
struct Controls {
    throttle: i8,
    drops_a_crate: bool,
}

/// The controllers affect later frames, so they are the game's state.
struct Game(RapierEngine<Vec<Vehicle>>);

impl Game {
    fn new() -> Result<Self, SimulationError> {
        let mut world = RapierWorld::new(RapierSettings::default().with_length_unit(0.1))?;
        let options = Options::default().with_layout(Layout::PerPiece);
        Fixture::Oval.source(None)?.import(&options)?.track.add_to_rapier(&mut world);
        let cars = [3.7, 4.3].map(|x| add_car(&mut world, Vector::new(x, 0.08, 9.0))).into();
        hang_chain(&mut world, Vector::new(4.0, 0.7, 7.0));
        let (policy, registry) = (Policy::Open(OpenLimits::default()), RapierRegistry::default());
        Ok(Self(RapierEngine::new(world, cars, policy, Some(&registry))?))
    }
}

fn add_car(world: &mut RapierWorld, place: Vector) -> Vehicle {
    let body = RigidBodyBuilder::dynamic().translation(place).can_sleep(false);
    let mut car =
        Vehicle::new(world.insert(body, ColliderBuilder::cuboid(0.06, 0.02, 0.12).mass(1.0)).0);
    let tuning = WheelTuning {
        suspension_stiffness: 200.0,
        suspension_compression: 8.0,
        suspension_damping: 8.0,
        ..WheelTuning::default()
    };
    for [x, z] in [[-0.06, -0.1], [0.06, -0.1], [-0.06, 0.1], [0.06, 0.1]] {
        car.add_wheel(Vector::new(x, 0.0, z), Vector::NEG_Y, Vector::X, 0.04, 0.02, &tuning);
    }
    car
}

fn hang_chain(world: &mut RapierWorld, hook: Vector) {
    let mut last = world.insert_body(RigidBodyBuilder::fixed().translation(hook));
    for _ in 0..3 {
        let (link, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.04));
        world.insert_multibody_joint(
            last,
            link,
            RevoluteJointBuilder::new(Vector::Z).local_anchor2(Vector::X * 0.15),
        );
        last = link;
    }
}

impl Simulation for Game {
    type Input = Controls;
    type State = RapierState<Vec<Vehicle>>;
    type Output = ();

    fn step(&mut self, inputs: &[Controls]) -> Result<(), SimulationError> {
        let RapierEngine { world, game: cars, .. } = &mut self.0;
        for (car, controls) in cars.iter_mut().zip(inputs) {
            if controls.drops_a_crate {
                let behind = world.bodies[car.chassis].position() * Vector::new(0.0, 0.1, 0.3);
                world.insert(
                    RigidBodyBuilder::dynamic().translation(behind),
                    ColliderBuilder::cuboid(0.04, 0.04, 0.04),
                );
            }
            car.wheels_mut()
                .iter_mut()
                .for_each(|wheel| wheel.engine_force = 0.02 * f32::from(controls.throttle));
            let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut **world;
            let filter = QueryFilter::default().exclude_rigid_body(car.chassis);
            let queries = broad_phase.as_query_pipeline_mut(
                narrow_phase.query_dispatcher(),
                bodies,
                colliders,
                filter,
            );
            car.update_vehicle(FRAME_S, queries);
        }
        Ok(world.step()?)
    }

    fn save(&self) -> Self::State {
        self.0.save_state()
    }

    fn load(&mut self, state: &Self::State) -> Result<(), SimulationError> {
        Ok(self.0.load_own_state(state)?)
    }

    fn encode(&self, state: &Self::State) -> Result<Vec<u8>, SimulationError> {
        Ok(state.to_bytes()?)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        Ok(self.0.load_trusted_state(bytes)?)
    }

    fn hash(&self, state: &Self::State) -> Result<Digest, SimulationError> {
        Ok(Digest::of(&state.world().exact_hash().0))
    }

    /// The throttle is held, but a crate is not dropped again.
    fn predict(last: Controls) -> Controls {
        Controls { drops_a_crate: false, ..last }
    }

    fn version(&self) -> String {
        snapshot::rapier_engine_version()
    }

    fn explain(&self, ours: &[u8], theirs: &[u8]) -> Vec<Difference> {
        let found = snapshot::diff(ours, theirs).unwrap_or_default().into_iter();
        found.map(|one| Difference::new(one.subject.to_string(), one.field, one.values)).collect()
    }
}

/// Plays a match, and returns each peer's last world.
fn play() -> Result<Vec<RapierWorld>, SimulationError> {
    let link =
        Link::new(Conditions::new(Duration::from_millis(50), Duration::from_millis(10), 0.1), 1);
    let mut games = vec![Game::new()?, Game::new()?];
    let mut testbed =
        Testbed::new(Settings::new(PLAYERS).with_frames(FRAMES), link, |_| games.remove(0))?;
    let script = |player: PeerId, frame: rollback::Frame| Controls {
        throttle: 2 + player.0 as i8 + (frame.0 / 50 % 2) as i8,
        drops_a_crate: frame.0 % 90 == 30 + u32::from(player.0),
    };
    testbed.run(FRAMES / 2, script);
    testbed.start(PeerId(1), Game::new()?)?;
    testbed.run(10 * FRAMES, script);
    let worlds = testbed.logs().map(|(peer, log)| {
        log.outcome.clone().ok_or("the match did not end")??;
        if let Some(report) = log.events.iter().find(|event| matches!(event, Event::Report(_))) {
            return Err(format!("{report:?}").into());
        }
        Ok(testbed.session(peer).ok_or("a peer is gone")?.simulation().0.world.clone())
    });
    worlds.collect()
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), SimulationError> {
    let worlds = play()?;
    for (peer, world) in worlds.iter().enumerate() {
        let asleep =
            world.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.is_sleeping()).count();
        println!(
            "peer {peer}: frame {}, {} bodies, {asleep} asleep, {}",
            world.frame(),
            world.bodies.len(),
            world.exact_hash()
        );
    }
    if worlds[0].exact_hash() != worlds[1].exact_hash() {
        return Err("the peers disagree".into());
    }
    Ok(())
}

#[test]
fn both_peers_end_with_the_same_world() {
    let [first, second] = &play().unwrap()[..] else { panic!("two peers play") };
    assert_eq!((first.frame().0, first.exact_hash()), (FRAMES, second.exact_hash()));
    let bodies = || first.bodies.iter().map(|(_, body)| body).filter(|body| body.is_dynamic());
    assert!(bodies().count() > 10 && bodies().any(RigidBody::is_sleeping));
    assert!(bodies().take(2).all(|car| car.translation().z < 8.0 && car.translation().y > 0.0));
}
