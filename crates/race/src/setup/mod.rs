//! All that stays the same from the start of a race to its finish.

mod admissions;
mod assembly;
mod def;
mod disc;
mod goal;
mod grid;
mod receipt;
mod scenery;
mod sky;
mod terms;

use physics_core::{ColliderId, CollisionFilter, FRAMES_PER_SECOND, Frame, Vec3, World};
use shape_registry::Areas;
use track_collision::{Entity, Material, PlacedEntity};

use crate::error::Error;
use crate::spec::{Part, Proxy};

pub use admissions::Admissions;
pub(crate) use assembly::{Assembly, Fitted};
pub use def::RaceDef;
pub(crate) use disc::Disc;
pub(crate) use goal::Goal;
pub(crate) use grid::LIFT_M;
pub use receipt::{Receipt, Receipts};
pub(crate) use scenery::{Scenery, Solid};
pub(crate) use sky::Sky;
pub(crate) use terms::Terms;

#[derive(Debug)]
pub(crate) struct Setup {
    pub(crate) def: RaceDef,
    pub(crate) terms: Terms,
    pub(crate) scenery: Scenery,
    pub(crate) goal: Goal,
    /// Where the time limit falls.
    pub(crate) last_frame: Frame,
    pub(crate) sky: Sky,
    pub(crate) air: Air,
    pub(crate) cars: Vec<Assembly>,
    /// Of every car's colliders, in order of id.
    pub(crate) owners: Vec<(ColliderId, Owner)>,
    /// Of every collider, in order of id.
    pub(crate) filters: Vec<CollisionFilter>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Air {
    /// Every surface stays at this temperature too.
    pub(crate) celsius: f32,
    pub(crate) wind_mps: Vec3,
}

/// Names one proxy of one car.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    pub(crate) slot: usize,
    pub(crate) part: usize,
    pub(crate) proxy: usize,
}

impl Owner {
    /// Cars are built in order of slot, part and proxy, and so that is the order of their ids.
    pub(crate) fn list(cars: &[Assembly]) -> Vec<(ColliderId, Self)> {
        let mut owners = Vec::new();
        for (slot, car) in cars.iter().enumerate() {
            for (part, fitted) in car.parts.iter().enumerate() {
                let colliders = fitted.colliders.iter().enumerate();
                owners.extend(colliders.map(|(proxy, &id)| (id, Self { slot, part, proxy })));
            }
        }
        owners
    }
}

impl Setup {
    /// Builds a race's world, with the cars on the grid.
    pub(crate) fn new(def: RaceDef) -> Result<(Self, World), Error> {
        def.check()?;
        let (track, course) = (&def.track, def.track.course());
        let route = track.route().ok_or(Error::NoRoute)?;
        let (scenery, mut world) = Scenery::new(track)?;
        let starts = def.cars.iter().zip(grid::poses(route, def.cars.len())?);
        let cars = starts
            .map(|(spec, pose)| Assembly::new(&mut world, spec.clone(), track.materials(), pose));
        let cars = cars.collect::<Result<Vec<_>, _>>()?;
        let goal = Goal::new(route, &course.checkpoints, def.laps);
        let terms = Terms::new(&def, &goal);
        def.receipts.iter().try_for_each(|receipts| receipts.check(&terms))?;
        let setup = Self {
            terms,
            scenery,
            goal,
            last_frame: Frame(def.time_limit_s * FRAMES_PER_SECOND),
            sky: Sky::new(track, &def.match_id, def.round_index),
            air: Air {
                celsius: course.weather.temperature_c,
                wind_mps: course.wind.velocity_mps(),
            },
            owners: Owner::list(&cars),
            cars,
            filters: world.colliders().map(|(_, collider)| collider.def().filter).collect(),
            def,
        };
        Ok((setup, world))
    }

    /// The entities that have a body, each with its index.
    pub(crate) fn entities(&self) -> impl Iterator<Item = (usize, &Entity, &PlacedEntity)> {
        let all = self.def.track.course().entities.iter().zip(&self.scenery.entities).enumerate();
        all.filter_map(|(index, (entity, placed))| Some((index, entity, placed.as_ref()?)))
    }

    pub(crate) fn car(&self, slot: usize) -> Result<&Assembly, Error> {
        self.cars.get(slot).ok_or(Error::UnknownCar { slot, cars: self.cars.len() })
    }

    /// None for the scenery's, and for a puddle.
    pub(crate) fn owner(&self, collider: ColliderId) -> Option<Owner> {
        // Most contacts are with the scenery, whose ids come before any car's.
        self.owners.first().filter(|&&(first, _)| first <= collider)?;
        let at = self.owners.binary_search_by_key(&collider, |&(id, _)| id).ok()?;
        Some(self.owners[at].1)
    }

    pub(crate) fn part(&self, owner: Owner) -> &Part {
        &self.cars[owner.slot].spec.parts()[owner.part]
    }

    pub(crate) fn proxy(&self, owner: Owner) -> &Proxy {
        &self.part(owner).proxies[owner.proxy]
    }

    /// The areas that a collider shows to what it strikes. The track has none.
    pub(crate) fn outline(&self, collider: ColliderId) -> Option<Areas> {
        match self.owner(collider) {
            Some(owner) => Some(self.proxy(owner).outline),
            None => self.scenery.solid(collider)?.outline,
        }
    }

    pub(crate) fn material(&self, world: &World, collider: ColliderId) -> Option<&Material> {
        match self.owner(collider) {
            Some(owner) => Some(&self.proxy(owner).material),
            None => self.def.track.materials().of(world.collider(collider).ok()?),
        }
    }
}
