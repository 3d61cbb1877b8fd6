//! All that stays the same from the start of a race to its finish.

use physics_core::{ColliderId, CollisionFilter, Frame, Vec3, World};
use track_collision::Material;

use crate::assembly::Assembly;
use crate::laps::Goal;
use crate::scenery::Scenery;
use crate::spec::{Part, Proxy};
use crate::weather::Seed;
use crate::{Error, RaceDef};

#[derive(Debug)]
pub(crate) struct Setup {
    pub(crate) def: RaceDef,
    pub(crate) scenery: Scenery,
    pub(crate) goal: Goal,
    /// Where the time limit falls.
    pub(crate) last_frame: Frame,
    pub(crate) seed: Seed,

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

    pub(crate) fn material(&self, world: &World, collider: ColliderId) -> Option<&Material> {
        match self.owner(collider) {
            Some(owner) => Some(&self.proxy(owner).material),
            None => self.def.track.materials().of(world.collider(collider).ok()?),
        }
    }
}
