//! A scripted game of ordinary bodies, which fall asleep and are woken in every way.

use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, JointDef, JointKind, Pose, Quat, Settings, Shape, Vec3,
    Velocity, WheelDef, World,
};
use serde::{Deserialize, Serialize};
use snapshot::{Engine, OpenLimits, Policy, Registry};

use crate::Error;

/// The script repeats after this many frames. Each of its acts finds its bodies asleep.
const PERIOD: u32 = 150;

/// The bodies that the script acts on, and what has happened so far.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Game {
    shelf: BodyId,
    lift: BodyId,
    lamp: BodyId,
    shot: Option<BodyId>,
    pub(crate) slept: u32,
    pub(crate) woken: u32,
}

pub(crate) type Loft = Engine<Game>;

fn add(
    world: &mut World,
    kind: BodyKind,
    place: [f32; 3],
    collider: ColliderDef,
) -> Result<BodyId, Error> {
    let body = world.add_body(BodyDef::new(kind).at(place.into()))?;
    world.add_collider(body, collider)?;
    Ok(body)
}

pub(crate) fn start(registry: Option<&Registry>) -> Result<Loft, Error> {
    let mut world = World::new(Settings::default())?;
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| Vec3::new(x, 0.0, z) * 99.0);
    let floor = ColliderDef::new(Shape::mesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]])?);
    let (cube, board) = (
        ColliderDef::new(Shape::cuboid(Vec3::ONE)?),
        ColliderDef::new(Shape::cuboid(Vec3::new(3.0, 0.5, 3.0))?),
    );
    add(&mut world, BodyKind::Fixed, [0.0; 3], floor)?;
    add(
        &mut world,
        BodyKind::Fixed,
        [1.0, 1.0, 0.0],
        ColliderDef::new(Shape::ball(2.0)?).into_sensor(),
    )?;
    // A pyramid that is large enough to have all the solver's lanes.
    for (level, along) in
        (0..6_u8).flat_map(|level| (0..6 - level).map(move |along| (level, along)))
    {
        let [level, along] = [level, along].map(f32::from);
        add(
            &mut world,
            BodyKind::Dynamic,
            [1.1 * (along + level / 2.0), 0.5 + level, 0.0],
            cube.clone(),
        )?;
    }
    let shelf = add(&mut world, BodyKind::Fixed, [-9.0, 0.5, 0.0], board.clone())?;
    let lift = add(&mut world, BodyKind::Kinematic, [-9.0, 0.5, 9.0], board)?;
    let prism = WheelDef::polygon(7, 0.5, 0.6)?
        .collider
        .with_pose(Pose::from_rotation(Quat::from_rotation_z(90f32.to_radians())));
    for z in [0.0, 9.0] {
        add(
            &mut world,
            BodyKind::Dynamic,
            [-9.0, 1.05, z],
            ColliderDef::new(Shape::cylinder(0.6, 0.6)?),
        )?;
        add(&mut world, BodyKind::Dynamic, [-9.1, 1.65, z], prism.clone())?;
    }
    let lamp = add(
        &mut world,
        BodyKind::Dynamic,
        [-9.0, 6.0, -9.0],
        ColliderDef::new(Shape::capsule(0.3, 0.5)?),
    )?;
    let (hook, cord) =
        (Pose::from_translation(Vec3::new(0.0, 7.5, -9.0)), Pose::from_translation(Vec3::Y * 2.0));
    let ceiling = add(
        &mut world,
        BodyKind::Fixed,
        [-9.0, 0.5, 0.0],
        ColliderDef::new(Shape::ball(0.1)?).with_pose(hook),
    )?;
    world.add_joint(JointDef::new(JointKind::Spherical, (ceiling, hook), (lamp, cord)))?;
    let game = Game { shelf, lift, lamp, shot: None, slept: 0, woken: 0 };
    Ok(Engine::new(world, game, Policy::Open(OpenLimits::default()), registry)?)
}

pub(crate) fn step(Loft { world, game, .. }: &mut Loft) -> Result<(), Error> {
    let asleep = |world: &World| {
        Vec::from_iter(world.bodies().filter(|(_, body)| body.is_asleep()).map(|(id, _)| id))
    };
    let before = asleep(world);
    world.step()?;
    // After the step, so that a state is saved between a waking edit and the next step.
    let (round, frame) = (world.frame().0 / PERIOD, world.frame().0 % PERIOD);
    let height = |base_m: f32| Vec3::new(-9.0, base_m - 0.1 * (round % 2) as f32, 0.0);
    match frame {
        50 => {
            game.shot.map_or(Ok(()), |shot| world.remove_body(shot))?;
            let shot = add(
                world,
                BodyKind::Dynamic,
                [2.9, 5.5 - round as f32, -3.0],
                ColliderDef::new(Shape::ball(0.3)?),
            )?;
            world.set_velocity(shot, Velocity::linear(Vec3::Z * (12.0 + 30.0 * round as f32)))?;
            game.shot = Some(shot);
        }
        55 => world.set_target(game.lift, Pose::from_translation(height(0.52).with_z(9.0)))?,
        60 => world.set_pose(game.shelf, Pose::from_translation(height(0.45)))?,
        65 => world.apply_impulse(game.lamp, Vec3::Y)?,
        _ => {}
    }
    let after = asleep(world);
    game.slept += after.iter().filter(|id| !before.contains(id)).count() as u32;
    game.woken += before.iter().filter(|id| !after.contains(id)).count() as u32;
    Ok(())
}
