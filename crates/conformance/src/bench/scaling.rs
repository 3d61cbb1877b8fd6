//! Pairs of plain worlds that differ in something which should cost little, or no more than its size.

use std::hint::black_box;

use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, MAX_COORDINATE_M, Pose, Settings, Shape, Suspension,
    Vec3, Velocity, World,
};
use serde::Serialize;

use super::{COPIES, by_turns};
use crate::Error;
use crate::scene::fair::add_car;

const TURNS: u32 = 30;
/// What may sleep is asleep by then, and what falls off the world has stopped.
const SETTLING_FRAMES: u32 = 45;

/// The times of one piece of work, in two worlds that take turns.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scaling {
    /// What the ratio of the second to the first is.
    pub check: &'static str,
    /// The mean in each.
    pub times_ms: [f32; 2],
    /// The most that this ratio may be.
    pub limit: f32,
}

impl Scaling {
    /// Measures them all.
    pub fn measure_all() -> Result<Vec<Self>, Error> {
        let mut all = Vec::new();
        let mut note = |check, limit, times_ms| all.push(Self { check, times_ms, limit });
        let pair = [yard(50, BodyKind::Dynamic, 0)?, yard(50, BodyKind::Dynamic, 9950)?];
        note("step, 50 awake of 10,000 ÷ alone", 2.0, steps(pair.clone(), 10)?);
        let [saves, loads] = copies(pair)?;
        note("save, 50 awake of 10,000 ÷ alone", 2.0, saves);
        note("load, 50 awake of 10,000 ÷ alone", 2.0, loads);
        note(
            "step, 500 awake ÷ 50",
            12.0,
            steps([yard(50, BodyKind::Dynamic, 9950)?, yard(500, BodyKind::Dynamic, 9500)?], 10)?,
        );
        note(
            "step, a box among 100,000 fixed ÷ none",
            1.5,
            steps([yard(1, BodyKind::Fixed, 0)?, yard(1, BodyKind::Fixed, 100_000)?], 100)?,
        );
        let sprung = Suspension::new(0.25, 35e3, 3e3);
        note(
            "step, cars with suspension ÷ without",
            1.5,
            steps([cars(None)?, cars(Some(sprung))?], 10)?,
        );
        note("step, cubes 1 cm apart ÷ 10 cm", 2.0, steps([block(0.1)?, block(0.01)?], 1)?);
        note(
            "step, boxes off the world ÷ in flight",
            1.0,
            steps([falling(MAX_COORDINATE_M)?, falling(100.0)?], 1)?,
        );
        note(
            "adding 10,000 colliders ÷ 1,000",
            15.0,
            by_turns(vec![1000, 10_000], 3, |count| add_colliders(*count))?,
        );
        let crowds =
            vec![yard(500, BodyKind::Dynamic, 1500)?, yard(5000, BodyKind::Dynamic, 15_000)?];
        note(
            "removing 20,000 bodies ÷ 2,000",
            15.0,
            by_turns(crowds, 3, |world| remove_all(world.clone()))?,
        );
        note("a move and a ray by turns ÷ apart", 2.0, moves_and_rays()?);
        Ok(all)
    }
}

fn on_grid(number: u32) -> Vec3 {
    Vec3::new((number % 316) as f32, 0.0, (number / 316) as f32) * 2.0
}

fn add_cubes(world: &mut World, bodies: impl Iterator<Item = BodyDef>) -> Result<(), Error> {
    let cube = ColliderDef::new(Shape::cuboid(Vec3::ONE)?);
    for def in bodies {
        let body = world.add_body(def)?;
        world.add_collider(body, cube.clone())?;
    }
    Ok(())
}

fn restless(position: Vec3) -> BodyDef {
    let mut def = BodyDef::new(BodyKind::Dynamic).at(position);
    def.may_sleep = false;
    def
}

fn settled(mut world: World) -> Result<World, Error> {
    (0..SETTLING_FRAMES).try_for_each(|_| world.step().map(drop))?;
    Ok(world)
}

/// Cubes on a floor: some that stay awake, spread evenly among others of this kind.
fn yard(awake: u32, kind: BodyKind, others: u32) -> Result<World, Error> {
    let mut world = World::new(Settings::default())?;
    let floor = world.add_body(BodyDef::new(BodyKind::Fixed).at(Vec3::NEG_Y))?;
    world.add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(1500.0, 1.0, 1500.0))?))?;
    let period = (awake + others) / awake;
    let def = |number: u32| {
        if number.is_multiple_of(period) {
            restless(on_grid(number))
        } else {
            BodyDef::new(kind).at(on_grid(number))
        }
    };
    add_cubes(&mut world, (0..awake + others).map(def))?;
    settled(world)
}

/// 500 cubes that float this far apart.
fn block(gap_m: f32) -> Result<World, Error> {
    let mut world = World::new(Settings::default().with_gravity(Vec3::ZERO))?;
    let cell = |number: u16| Vec3::from([number % 8, number / 8 % 8, number / 64].map(f32::from));
    add_cubes(&mut world, (0..500).map(|number| restless(cell(number) * (1.0 + gap_m))))?;
    settled(world)
}

/// 200 cubes that started to fall from this far above the bottom of the world.
fn falling(height_m: f32) -> Result<World, Error> {
    let mut world = World::new(Settings::default())?;
    let def = |number| {
        restless(on_grid(number).with_y(height_m - MAX_COORDINATE_M))
            .with_velocity(Velocity::linear(Vec3::NEG_Y * 900.0))
    };
    add_cubes(&mut world, (0..200).map(def))?;
    settled(world)
}

/// The time of one step, where a turn has this many.
fn steps(worlds: [World; 2], frames: u16) -> Result<[f32; 2], Error> {
    let turns_ms = by_turns(worlds.into(), TURNS, |world| {
        (0..frames).try_for_each(|_| Ok(world.step().map(drop)?))
    })?;
    Ok(turns_ms.map(|ms| ms / f32::from(frames)))
}

/// The times of a save, and of a load. The two worlds of each are a frame apart.
fn copies(worlds: [World; 2]) -> Result<[[f32; 2]; 2], Error> {
    let time = |is_load: bool| {
        let pairs = worlds.iter().map(|world| {
            let mut later = world.clone();
            later.step().map(|_| [world.clone(), later])
        });
        let turns_ms = by_turns(pairs.collect::<Result<_, _>>()?, TURNS, |[earlier, later]| {
            let (to, from) = if is_load { (later, &*earlier) } else { (earlier, &*later) };
            (0..COPIES).for_each(|_| black_box(&mut *to).restore(from));
            Ok(())
        })?;
        Ok::<_, Error>(turns_ms.map(|ms| ms / COPIES as f32))
    };
    Ok([time(false)?, time(true)?])
}

fn add_colliders(count: u32) -> Result<(), Error> {
    let (mut world, bead) = (World::new(Settings::default())?, ColliderDef::new(Shape::ball(0.1)?));
    let body = world.add_body(BodyDef::new(BodyKind::Dynamic))?;
    Ok((0..count).try_for_each(|number| {
        world.add_collider(body, bead.clone().at(on_grid(number))).map(drop)
    })?)
}

fn ids(world: &World) -> Vec<BodyId> {
    world.bodies().skip(1).map(|(id, _)| id).collect()
}

fn remove_all(mut world: World) -> Result<(), Error> {
    Ok(ids(&world).into_iter().try_for_each(|id| world.remove_body(id))?)
}

/// Each of 300 bodies is moved, and a ray is cast at it: after all the moves, or after its own.
fn moves_and_rays() -> Result<[f32; 2], Error> {
    let world = yard(300, BodyKind::Dynamic, 0)?;
    let bodies = ids(&world);
    by_turns(vec![(world.clone(), bodies.len()), (world, 1)], TURNS, |(world, run)| {
        for ids in bodies.chunks(*run) {
            for &id in ids {
                let place = world.body(id)?.pose().translation + Vec3::Z;
                world.set_pose(id, Pose::from_translation(place))?;
            }
            for &id in ids {
                let place = world.body(id)?.pose().translation;
                black_box(world.cast_ray(place + Vec3::Y, place, |_, _| true)?);
            }
        }
        Ok(())
    })
}

/// Eight saloons, which drive in circles on level ground.
fn cars(suspension: Option<Suspension>) -> Result<World, Error> {
    let mut world = World::new(Settings::default())?;
    let ground = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    world.add_collider(ground, ColliderDef::new(Shape::height_field(&[0.0; 81 * 81], 81, 4.0)?))?;
    for number in 0..8_u8 {
        let (_, axles) =
            add_car(&mut world, [30.0 * f32::from(number) - 100.0, 0.75, 0.0], suspension)?;
        axles.into_iter().try_for_each(|axle| world.set_steering(axle, 0.3))?;
    }
    Ok(world)
}
