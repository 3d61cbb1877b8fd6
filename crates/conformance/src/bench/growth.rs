//! How a frame's cost grows with what is in the world.

use physics_core::{BodyDef, BodyKind, ColliderDef, Settings, Shape, Vec3, World};
use race::{MAX_CARS, Race, RaceDef};
use serde::Serialize;
use track_collision::{Fixture, Options};

use super::milliseconds;
use super::track::{add_terrain, triangles};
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
    /// Eight of them, and the same on [`Scene::LARGEST`].
    pub course_ms: [f32; 2],
    /// 100 and 1,000 boxes, which fall into stacks in a plain world.
    pub bodies_ms: [f32; 2],
}

impl Growth {
    /// Runs each race for a lap, or for `frames` if that is less.
    pub fn measure(frames: u32) -> Result<Self, Error> {
        let mut source = Fixture::Oval.source(Some(8))?;
        let (oval, wanted) = (source.import(&Options::default())?.track, 10 * triangles(&source));
        add_terrain(&mut source, wanted);
        let mut roomy = Options::default();
        roomy.limits.collider_triangles = wanted as u64;
        let hilly = source.import(&roomy)?.track;

        let race = |track, cars| Race::new(RaceDef::new(track, Fleet::Light.cars(cars)));
        let grids = (1..=MAX_CARS as u8).map(|cars| race(oval.clone(), cars));
        let (full, lap) = (race(oval.clone(), 8)?, Scene::LANES.frames.min(frames));
        let step = |race: &mut Race| Ok(race.step(&[]).map(drop)?);
        let plain = vec![boxes(100)?, boxes(1000)?];
        Ok(Self {
            cars_ms: by_turns(grids.collect::<Result<_, _>>()?, lap, step)?,
            triangles_ms: by_turns(vec![full.clone(), race(hilly, 8)?], lap, step)?,
            course_ms: by_turns(vec![full, Scene::LARGEST.start()?], lap, step)?,
            bodies_ms: by_turns(plain, PLAIN_FRAMES.min(frames), |world| {
                Ok(world.step().map(drop)?)
            })?,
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

/// Metre cubes over a floor. Each stack starts at a height of its own, so hits come all the time.
fn boxes(count: u16) -> Result<World, Error> {
    let mut world = World::new(Settings::default())?;
    let floor = world.add_body(BodyDef::new(BodyKind::Fixed).at(Vec3::NEG_Y * 0.5))?;
    world.add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(100.0, 1.0, 100.0))?))?;
    let cube = ColliderDef::new(Shape::cuboid(Vec3::ONE)?);
    for number in 0..count {
        let (stack, level) = (number / STACK_HEIGHT, f32::from(number % STACK_HEIGHT));
        let [x, z, drop] = [stack % 16, stack / 16, stack % 25].map(f32::from);
        let place = Vec3::new(2.0 * x, 0.5 + 1.1 * level + 0.1 * drop, 2.0 * z);
        let body = world.add_body(BodyDef::new(BodyKind::Dynamic).at(place))?;
        world.add_collider(body, cube.clone())?;
    }
    Ok(world)
}
