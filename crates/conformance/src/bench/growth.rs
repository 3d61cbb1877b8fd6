//! How a frame's cost grows with what is in the world.

use physics_core::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use physics_core::{BodyDef, BodyKind, ColliderDef, Settings, Shape, Vec3, World};
use race::{MAX_CARS, Race, RaceDef};
use serde::Serialize;
use track_collision::{Fixture, Options};

use super::milliseconds;
use super::track::{add_terrain, refine_road, triangles};
use super::wheels::light_on_hulls;
use crate::{Error, Fleet, Scene};

/// The plain worlds have landed and settled well within this many frames.
const PLAIN_FRAMES: u32 = 120;
const STACK_HEIGHT: u16 = 4;

/// Mean times for a frame, in milliseconds. The worlds of one list take turns, frame by frame.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// One to eight light cars, in lanes on the oval.
    pub cars_ms: [f32; MAX_CARS],
    /// Eight of them, and the same with ten times the triangles: the rest are hills under the track.
    pub triangles_ms: [f32; 2],
    /// Eight of them, and the same with ten times the triangles, by cutting the road itself finer.
    pub road_triangles_ms: [f32; 2],
    /// Eight of them, and the same on [`Scene::LARGEST`].
    pub course_ms: [f32; 2],
    /// Eight of them, and the same on tyres and rollers that are 13-sided hulls.
    pub hulls_ms: [f32; 2],
    /// 100 and 1,000 boxes, which fall into stacks in a plain world.
    pub bodies_ms: [f32; 2],
    /// The same boxes in bare Rapier, at its defaults.
    pub stock_bodies_ms: [f32; 2],
}

impl Growth {
    /// Runs each race for a lap, or for `frames` if that is less.
    pub fn measure(frames: u32) -> Result<Self, Error> {
        let mut source = Fixture::Oval.source(Some(8))?;
        let (oval, wanted) = (source.import(&Options::default())?.track, 10 * triangles(&source));
        let mut finer = source.clone();
        refine_road(&mut finer, wanted);
        add_terrain(&mut source, wanted);
        let mut roomy = Options::default();
        roomy.limits.collider_triangles = 2 * wanted as u64;
        let (hilly, finer) = (source.import(&roomy)?.track, finer.import(&roomy)?.track);

        let race = |track, cars| Race::new(RaceDef::new(track, Fleet::Light.cars(cars)));
        let grids = (1..=MAX_CARS as u8).map(|cars| race(oval.clone(), cars));
        let (full, lap) = (race(oval.clone(), 8)?, Scene::LANES.frames.min(frames));
        let on_hulls = Race::new(RaceDef::new(oval.clone(), vec![light_on_hulls(); MAX_CARS]))?;
        let step = |race: &mut Race| Ok(race.step(&[]).map(drop)?);
        let plain =
            vec![Boxes::ours(100)?, Boxes::stock(100), Boxes::ours(1000)?, Boxes::stock(1000)];
        let [few_ms, stock_few_ms, many_ms, stock_many_ms] =
            by_turns(plain, PLAIN_FRAMES.min(frames), Boxes::step)?;
        Ok(Self {
            cars_ms: by_turns(grids.collect::<Result<_, _>>()?, lap, step)?,
            triangles_ms: by_turns(vec![full.clone(), race(hilly, 8)?], lap, step)?,
            road_triangles_ms: by_turns(vec![full.clone(), race(finer, 8)?], lap, step)?,
            hulls_ms: by_turns(vec![full.clone(), on_hulls], lap, step)?,
            course_ms: by_turns(vec![full, Scene::LARGEST.start()?], lap, step)?,
            bodies_ms: [few_ms, many_ms],
            stock_bodies_ms: [stock_few_ms, stock_many_ms],
        })
    }
}

fn by_turns<T, const N: usize>(
    mut worlds: Vec<T>,
    frames: u32,
    step: impl Fn(&mut T) -> Result<(), Error>,
) -> Result<[f32; N], Error> {
    let mut means_ms = [0.0; N];
    for _ in 0..frames {
        for (world, mean_ms) in worlds.iter_mut().zip(&mut means_ms) {
            *mean_ms += milliseconds(|| step(world))? / frames as f32;
        }
    }
    Ok(means_ms)
}

/// Metre cubes over a floor.
enum Boxes {
    Ours(Box<World>),
    Stock(Box<PhysicsWorld>),
}

impl Boxes {
    /// Each stack starts at a height of its own, so impacts come all the time.
    fn places(count: u16) -> impl Iterator<Item = Vec3> {
        (0..count).map(|number| {
            let (stack, level) = (number / STACK_HEIGHT, f32::from(number % STACK_HEIGHT));
            let [x, z, drop] = [stack % 16, stack / 16, stack % 25].map(f32::from);
            Vec3::new(2.0 * x, 0.5 + 1.1 * level + 0.1 * drop, 2.0 * z)
        })
    }

    fn ours(count: u16) -> Result<Self, Error> {
        let mut world = World::new(Settings::default())?;
        let floor = world.add_body(BodyDef::new(BodyKind::Fixed).at(Vec3::NEG_Y * 0.5))?;
        world
            .add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(100.0, 1.0, 100.0))?))?;
        let cube = ColliderDef::new(Shape::cuboid(Vec3::ONE)?);
        for place in Self::places(count) {
            let body = world.add_body(BodyDef::new(BodyKind::Dynamic).at(place))?;
            world.add_collider(body, cube.clone())?;
        }
        Ok(Self::Ours(world.into()))
    }

    fn stock(count: u16) -> Self {
        let mut world = PhysicsWorld::default();
        world.insert_collider(
            ColliderBuilder::cuboid(50.0, 0.5, 50.0).translation(Vec3::NEG_Y * 0.5),
            None,
        );
        for place in Self::places(count) {
            world.insert(
                RigidBodyBuilder::dynamic().translation(place),
                ColliderBuilder::cuboid(0.5, 0.5, 0.5),
            );
        }
        Self::Stock(world.into())
    }

    fn step(&mut self) -> Result<(), Error> {
        match self {
            Self::Ours(world) => _ = world.step()?,
            Self::Stock(world) => world.step(),
        }
        Ok(())
    }
}
