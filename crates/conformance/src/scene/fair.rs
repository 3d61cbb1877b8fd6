//! A scripted game of what games other than the race need: a sprung car on a height field, a character, a
//! ragdoll, ropes, servos, locks and a decomposed mesh. It runs at 50 frames a second.

use std::sync::OnceLock;

use physics_core::*;
use serde::{Deserialize, Serialize};
use snapshot::{Engine, OpenLimits, Policy, Registry};

use super::ragdoll;
use crate::Error;

/// The script repeats after this many frames.
const PERIOD: u32 = 100;
const HILLS_SIDE: u16 = 25;

/// The things that the script acts on, and what has happened so far.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Game {
    axles: Vec<JointId>,
    pub(crate) car: BodyId,
    pub(crate) walker: BodyId,
    rise_mps: f32,
    servo: JointId,
    trough: BodyId,
    /// The sum of what its queries have found.
    pub(crate) seen_m: f32,
    pub(crate) contacts_ended: u32,
    pub(crate) sensors_left: u32,
    pub(crate) joints_broken: u32,
}

pub(crate) type Fair = Engine<Game>;

fn block(size_m: [f32; 3]) -> Result<ColliderDef, Error> {
    Ok(ColliderDef::new(Shape::cuboid(size_m.into())?))
}

fn add(world: &mut World, def: BodyDef, collider: ColliderDef) -> Result<BodyId, Error> {
    let body = world.add_body(def)?;
    world.add_collider(body, collider)?;
    Ok(body)
}

fn dynamic(place: [f32; 3]) -> BodyDef {
    BodyDef::new(BodyKind::Dynamic).at(place.into())
}

/// A saloon that drives off at once. Returns its body and its axles.
pub(crate) fn add_car(
    world: &mut World,
    place: [f32; 3],
    suspension: Option<Suspension>,
) -> Result<(BodyId, Vec<JointId>), Error> {
    let def = dynamic(place).with_mass(BodyMass::new(1120.0).at(Vec3::NEG_Y * 0.2));
    let (car, mut axles) = (add(world, def, block([1.6, 0.5, 4.0])?)?, Vec::new());
    for [x, z] in [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]] {
        let mut wheel = WheelDef::round(0.35, 0.2)?.at(Vec3::new(x, -0.4, z));
        wheel.collider =
            wheel.collider.with_mass(Mass::Kg(20.0)).with_surface(Surface::new(1.5, 0.0));
        (wheel.suspension, wheel.max_steer_rad) = (suspension, if z < 0.0 { 0.5 } else { 0.0 });
        let axle = world.add_wheel(car, wheel)?.axle;
        world.set_motor(axle, Some(Motor::new(-15.0, 300.0)))?;
        axles.push(axle);
    }
    Ok((car, axles))
}

/// The hulls of a mesh with a V for its section. Decomposing it takes longer than the whole game.
fn trough() -> Result<Vec<ColliderDef>, Error> {
    static PARTS: OnceLock<Result<Vec<ColliderDef>, physics_core::Error>> = OnceLock::new();
    let section = [[0.0, 0.0], [0.6, 0.6], [0.4, 0.6], [0.0, 0.2], [-0.4, 0.6], [-0.6, 0.6]];
    let vertices = [-0.3, 0.3].into_iter().flat_map(|z| section.map(|[x, y]| Vec3::new(x, y, z)));
    let sides =
        (0..6).flat_map(|a| [[a, (a + 1) % 6, (a + 1) % 6 + 6], [a, (a + 1) % 6 + 6, a + 6]]);
    let ends = [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5]]
        .into_iter()
        .flat_map(|[a, b, c]| [[c, b, a], [a + 6, b + 6, c + 6]]);
    let mesh = ColliderDef::new(Shape::mesh(vertices.collect(), sides.chain(ends).collect())?);
    Ok(PARTS.get_or_init(|| mesh.decomposed()).clone()?)
}

pub(crate) fn start(registry: Option<&Registry>) -> Result<Fair, Error> {
    let mut world = World::new(Settings::default().with_frame_rate(50))?;
    let heights = (0..HILLS_SIDE * HILLS_SIDE).map(|at| 0.05 * libm::sinf(f32::from(at)) - 0.05);
    let hills = Shape::height_field(&Vec::from_iter(heights), HILLS_SIDE.into(), 3.0)?;
    let ground = add(&mut world, BodyDef::new(BodyKind::Fixed), ColliderDef::new(hills))?;
    let (car, axles) =
        add_car(&mut world, [26.0, 1.2, 0.0], Some(Suspension::new(0.25, 35e3, 3e3)))?;
    // This wheel is solved as a body on a joint.
    let lopsided = BodyMass::new(20.0).with_moments(Vec3::new(1.2, 0.5, 0.8));
    world.set_mass(world.joint(axles[3])?.bodies[1], Some(lopsided))?;

    // The walker's way leads through a gate, up a step and onto a turntable, where a crate stands.
    let person = ColliderDef::new(Shape::capsule(0.3, 1.2)?);
    let walker = add(
        &mut world,
        BodyDef::new(BodyKind::Kinematic).at(Vec3::new(-3.5, 1.2, 0.0)).with_user_data(7),
        person,
    )?;
    world.add_collider(
        ground,
        block([0.1, 2.0, 2.0])?.at(Vec3::new(-3.0, 1.0, 0.0)).into_sensor(),
    )?;
    world.add_collider(ground, block([1.0, 0.3, 2.0])?.at(Vec3::NEG_X * 2.0))?;
    let turning = BodyDef::new(BodyKind::Kinematic).with_velocity(Velocity::angular(Vec3::Y * 0.3));
    add(&mut world, turning, ColliderDef::new(Shape::cylinder(1.5, 0.7)?))?;
    add(
        &mut world,
        dynamic([-0.3, 0.75, 0.0]).with_locks(Locks::UPRIGHT),
        block([0.8; 3])?.with_mass(Mass::Kg(20.0)),
    )?;

    let (mut limbs, mut sockets, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
    ragdoll::add(
        Pose::from_parts(Vec3::new(0.0, 0.3, -8.0), Quat::from_rotation_x(0.3)),
        &mut limbs,
        &mut sockets,
    )?;
    for (shape, pose) in limbs {
        bodies.push(add(
            &mut world,
            BodyDef::new(BodyKind::Dynamic).with_pose(pose).with_group(1),
            ColliderDef::new(shape),
        )?);
    }
    sockets.iter().try_for_each(|socket| world.add_joint(socket.def(&bodies)).map(drop))?;

    // A servo swings an arm with a weight on a rod. Another weight falls on a rope that cannot stop it.
    let pivot = Vec3::new(0.0, 4.0, 8.0);
    let arm = add(&mut world, dynamic([0.0, 4.0, 9.0]), block([0.1, 0.1, 2.0])?)?;
    let hinge = JointDef::new(
        JointKind::Revolute,
        (ground, Pose::from_translation(pivot)),
        (arm, Pose::from_translation(Vec3::NEG_Z)),
    );
    let servo = world.add_joint(hinge.with_friction(2.0))?;
    let bob = add(&mut world, dynamic([0.0, 3.0, 10.0]), block([0.2; 3])?)?;
    world.add_joint(JointDef::rod((arm, Vec3::Z), (bob, Vec3::ZERO), 1.0))?;
    let puck =
        add(&mut world, dynamic([1.0, 4.0, 8.0]).with_locks(Locks::PLANE_XY), block([0.3; 3])?)?;
    let rope = JointDef::rope((ground, pivot), (puck, Vec3::ZERO), 2.0);
    world.add_joint(rope.with_strength(Strength::new(1000.0, f32::INFINITY)))?;

    let parts = trough()?;
    let trough = world.add_body(dynamic([-8.0, 1.0, 8.0]))?;
    parts.into_iter().try_for_each(|part| world.add_collider(trough, part).map(drop))?;
    let (rise_mps, seen_m, contacts_ended, sensors_left, joints_broken) = Default::default();
    let game = Game {
        axles,
        car,
        walker,
        rise_mps,
        servo,
        trough,
        seen_m,
        contacts_ended,
        sensors_left,
        joints_broken,
    };
    Ok(Engine::new(world, game, Policy::Open(OpenLimits::default()), registry)?)
}

pub(crate) fn step(Fair { world, game, .. }: &mut Fair) -> Result<(), Error> {
    let (round, frame) = (world.frame().0 / PERIOD, world.frame().0 % PERIOD);
    let way = if round % 2 == 0 { 1.0 } else { -1.0 };
    game.axles.iter().try_for_each(|&axle| world.set_steering(axle, 0.3 + 0.002 * frame as f32))?;
    world.set_spring(
        game.servo,
        Some(Spring::new(2e4, 2e3).towards(-0.4 * way).with_max_effort(800.0)),
    )?;
    if let 25 | 45 = frame {
        world
            .set_kind(game.trough, if frame == 25 { BodyKind::Fixed } else { BodyKind::Dynamic })?;
    }
    game.rise_mps += world.settings().gravity_mps2.y * world.settings().frame_s();
    let moved = world.move_character(
        game.walker,
        &Character::default(),
        Vec3::new(2.0 * way, game.rise_mps, 0.0),
    )?;
    if moved.footing.is_some() {
        game.rise_mps = if frame == 90 { 3.0 } else { 0.0 };
    }
    world.step()?;

    for event in world.events() {
        game.contacts_ended += u32::from(matches!(event, WorldEvent::ContactEnded(_)));
        game.sensors_left += u32::from(matches!(event, WorldEvent::SensorLeft(_)));
        game.joints_broken += u32::from(matches!(event, WorldEvent::JointBroken(_)));
    }
    let eye = moved.pose.translation + Vec3::Y * 2.0;
    let hits = world.cast_ray_all(eye, eye.with_y(-9.0), |_, _| true)?;
    let nearest = world.nearest_point(eye, 20.0, |_, other| other.body() == game.trough)?;
    let lines = world.debug_lines(|source| source == LineSource::Joint(game.servo));
    let seen = hits.iter().map(|hit| hit.point.y).chain(nearest.map(|found| found.distance_m));
    game.seen_m += seen.chain(lines.iter().map(|line| line.to.y)).sum::<f32>();
    Ok(())
}
