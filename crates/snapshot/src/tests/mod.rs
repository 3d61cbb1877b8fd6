//! These live inside the crate, as many of them forge a state and then repair its digests.

mod checks;
mod formats;
mod games;
mod hashes;
mod large;
#[cfg(feature = "rollback")]
mod simulation;

mod lossless;
mod mutation;
#[cfg(feature = "rapier")]
mod rapier;
mod saving;

use physics_core::*;

use crate::envelope::Contents;
use crate::foreign::Physics;
use crate::{Engine, Error, OpenLimits, Policy, Registry, native};

/// A score, and a list.
type Game = (u32, Vec<f32>);

fn floor(quads: [u32; 2]) -> Shape {
    let [along_x, along_z] = quads;
    let column = |x| {
        (0..=along_z)
            .map(move |z| Vec3::new(x as f32 / along_x as f32, 0.0, z as f32 / along_z as f32))
    };
    let vertices =
        (0..=along_x).flat_map(column).map(|unit| (unit - Vec3::new(0.5, 0.0, 0.5)) * 40.0);
    let (row, firsts) =
        (along_z + 1, (0..along_x).flat_map(|x| (0..along_z).map(move |z| x * (along_z + 1) + z)));
    Shape::mesh(
        vertices.collect(),
        firsts.flat_map(|a| [[a, a + 1, a + row + 1], [a, a + row + 1, a + row]]).collect(),
    )
    .unwrap()
}

fn add(world: &mut World, kind: BodyKind, position: [f32; 3], collider: ColliderDef) -> BodyId {
    let body = world.add_body(BodyDef::new(kind).at(position.into())).unwrap();
    world.add_collider(body, collider).unwrap();
    body
}

fn cube(size_m: f32) -> ColliderDef {
    ColliderDef::new(Shape::cuboid(Vec3::splat(size_m)).unwrap())
}

fn on_floor(quads: [u32; 2]) -> World {
    let mut world = World::new(Settings::default()).unwrap();
    add(&mut world, BodyKind::Fixed, [0.0; 3], ColliderDef::new(floor(quads)));
    world
}

/// Bodies and colliders 0 to 6: a floor, a cart, its round and its square wheel, a ball on an arm,
/// a pusher, and a sensor.
fn yard() -> World {
    let mut world = on_floor([2, 2]);
    let cart = add(&mut world, BodyKind::Dynamic, [0.0, 0.3, 0.0], cube(0.5));
    let wheels = [(WheelDef::round(0.3, 0.1), -0.4), (WheelDef::polygon(4, 0.4, 0.1), 0.4)];
    let [wheel, _] =
        wheels.map(|(def, x)| world.add_wheel(cart, def.unwrap().at(Vec3::X * x)).unwrap());
    world.set_motor(wheel.axle, Some(Motor::new(3.0, 50.0))).unwrap();
    let bob = add(
        &mut world,
        BodyKind::Dynamic,
        [0.0, 0.3, 0.8],
        ColliderDef::new(Shape::ball(0.2).unwrap()),
    );
    let arm = JointDef::new(
        JointKind::Revolute,
        (cart, Pose::IDENTITY),
        (bob, Pose::from_translation(Vec3::NEG_Z * 0.8)),
    );
    world.add_joint(arm.with_limits(-1.0, 1.0)).unwrap();
    let pusher = add(&mut world, BodyKind::Kinematic, [0.0, 0.3, -0.6], cube(0.5));
    world.set_velocity(pusher, Velocity::linear(Vec3::Z)).unwrap();
    add(&mut world, BodyKind::Fixed, [0.0, 0.0, 0.8], cube(0.5).into_sensor());
    world
}

/// The yard, and then bodies 7 to 10 and joints 3 to 5: a locked cart of a given mass, its sprung wheel, a lamp
/// on a restrained socket, and a stone on a rope.
fn rigged_yard() -> World {
    let mut world = yard();
    let mass = BodyMass::new(90.0).at(Vec3::Y * 0.1).with_moments(Vec3::new(3.0, 4.0, 5.0));
    let def = BodyDef::new(BodyKind::Dynamic).at(Vec3::new(5.0, 0.3, 0.0)).with_mass(mass);
    let cart =
        world.add_body(def.with_locks(Locks::PLANE_XY).with_group(3).with_user_data(9)).unwrap();
    let sprung =
        WheelDef::round(0.3, 0.1).unwrap().with_suspension(Suspension::new(0.2, 9e3, 400.0));
    let wheel = world.add_wheel(cart, sprung.with_steering(0.5)).unwrap();
    world.set_steering(wheel.axle, 0.2).unwrap();
    let [lamp, stone] = [[5.0, 1.3, 0.0], [7.0, 0.44, 0.0]]
        .map(|at| add(&mut world, BodyKind::Dynamic, at, cube(0.2)));
    let socket = JointDef::new(
        JointKind::Spherical,
        (cart, Pose::from_translation(Vec3::Y)),
        (lamp, Pose::IDENTITY),
    );
    let socket = socket.with_swing_limit(0.5).with_limits(-0.2, 0.2).with_friction(0.1);
    world.add_joint(socket.with_spring(Spring::new(50.0, 2.0).with_max_effort(9.0))).unwrap();
    world
        .add_joint(
            JointDef::rope((lamp, Vec3::ZERO), (stone, Vec3::ZERO), 3.0)
                .with_strength(Strength::new(1e4, 1e4)),
        )
        .unwrap();
    world
}

/// Eight frames in, with the events of a stone that has just been put on the floor.
fn busy_rigged_yard(policy: Policy) -> Engine<Game> {
    let mut engine = engine(rigged_yard(), policy);
    run(&mut engine, 7);
    let (stone, _) = engine.world.bodies().last().unwrap();
    engine.world.set_pose(stone, Pose::from_translation(Vec3::new(7.0, 0.1, 0.0))).unwrap();
    run(&mut engine, 1);
    engine
}

fn engine(world: World, policy: Policy) -> Engine<Game> {
    Engine::new(world, (7, vec![0.5]), policy, Some(&Registry::default())).unwrap()
}

fn run(engine: &mut Engine<Game>, frames: u32) {
    for _ in 0..frames {
        engine.world.step().unwrap();
        engine.game.0 += 1;
    }
}

/// The yard, twelve frames in.
fn busy_yard(policy: Policy) -> Engine<Game> {
    let mut engine = engine(yard(), policy);
    run(&mut engine, 12);
    engine
}

fn open() -> Policy {
    Policy::Open(OpenLimits::default())
}

/// Points on a sphere, so that each is a corner. Each `turn` gives others.
fn sphere_points(count: u16, turn: f32) -> Vec<Vec3> {
    let point = |at: u16| {
        let y = 1.0 - (2.0 * f32::from(at) + 1.0) / f32::from(count);
        Quat::from_rotation_y(turn + 2.4 * f32::from(at)) * Vec3::new((1.0 - y * y).sqrt(), y, 0.0)
    };
    (0..count).map(|at| point(at) * 0.4).collect()
}

fn hull(count: u16, turn: f32) -> ColliderDef {
    ColliderDef::new(Shape::hull(sphere_points(count, turn)).unwrap())
}

/// An engine's state with an edit, and with its hash and digest made to agree. It fails if the edit
/// leaves nothing that can be packed.
fn try_forge(engine: &Engine<Game>, edit: impl FnOnce(&mut Contents)) -> Result<Vec<u8>, Error> {
    let mut contents = <Contents>::from_bytes(&engine.to_bytes().unwrap()).unwrap();
    let honest = contents.native.clone();
    edit(&mut contents);
    let world = engine.origin.world_of(&contents, Physics::Same);
    if let Some(world) = world.ok().filter(|_| contents.native != honest) {
        (contents.frame, contents.runtime_hash) = (world.frame(), world.exact_hash());
    }
    contents.to_bytes()
}

fn forge(engine: &Engine<Game>, edit: impl FnOnce(&mut Contents)) -> Vec<u8> {
    try_forge(engine, edit).unwrap()
}

/// Every number and flag in a tree.
fn numbers(value: &mut serde_cbor::Value) -> Vec<&mut serde_cbor::Value> {
    use serde_cbor::Value::{Array, Bool, Float, Integer, Map};
    match value {
        Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Map(fields) => fields.values_mut().flat_map(numbers).collect(),
        Bool(_) | Integer(_) | Float(_) => vec![value],
        _ => Vec::new(),
    }
}
