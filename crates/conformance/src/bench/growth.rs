//! How a frame's cost grows with what is in the world.

use race::{MAX_CARS, Race, RaceDef};
use serde::Serialize;
use track_collision::{Fixture, Options};

use super::by_turns;
use super::ordinary::falling_stacks_ms;
use super::track::{add_terrain, refine_road, triangles};
use super::wheels::light_on_hulls;
use crate::{Error, Fleet, Scene};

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
        let ([few_ms, stock_few_ms], [many_ms, stock_many_ms]) =
            (falling_stacks_ms(100, frames)?, falling_stacks_ms(1000, frames)?);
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
