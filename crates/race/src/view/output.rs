//! What a frame gives out, for sound and scores.

use std::sync::Arc;

use physics_core::{Frame, Pose, StepStats, Velocity};

use super::{Car, Collision, Party, Touching, View};
use crate::stage::Touch;
use crate::state::{FRAGMENT_FRAMES, PartState, Penalty, RoundEnd, Wear, WeatherPatch};

/// What a frame gives out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StepOutput {
    /// How many steps the race has now taken.
    pub frame: Frame,
    /// By slot.
    pub vehicles: Vec<VehicleState>,
    /// One for each pair of things that began to touch.
    pub collisions: Vec<Collision>,
    /// The slots of all the cars that have finished so far, in order of slot.
    pub finished: Vec<usize>,
    /// The course's entities, by index.
    pub entities: Vec<EntityState>,
    /// The wet or snowy ground, in order of id.
    pub patches: Vec<WeatherPatch>,
    /// The fluids that were fired and have landed, in order of slot and then of shot.
    pub puddles: Vec<Puddle>,
    /// When and why the race ended, if it has.
    pub end: Option<RoundEnd>,
    /// The parts and entities that broke in the last five seconds. Their fragments are only to be drawn.
    pub fragments: Vec<Fragments>,
    /// How much work the physics took.
    pub work: StepStats,
}

/// One car after a frame.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct VehicleState {
    /// Of its primary body.
    pub pose: Pose,
    /// Of its primary body.
    pub velocity: Velocity,
    /// By the part's index.
    pub parts: Vec<PartState>,
    /// Those of its weapon's links and projectiles that are left.
    pub weapon_nodes: Vec<WeaponNode>,
    /// What is left in its battery, from 0 to 100.
    pub charge_pct: f32,
    /// How many it has completed.
    pub laps: u8,
    /// How many of its rivals' parts it has broken.
    pub destructions: u32,
    /// What it is going through, if it is being put back.
    pub penalty: Option<Penalty>,
}

/// One entity after a frame.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct EntityState {
    /// Where it is, or where it broke.
    pub pose: Pose,
    /// From 0 to 1, where it breaks. It never falls.
    pub fatigue: f32,
    /// The first frame that it was missing from.
    pub broken_at: Option<Frame>,
}

/// A disc of fluid that a car fired.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Puddle {
    /// Of that car.
    pub slot: usize,
    /// Which of its projectiles it was.
    pub index: usize,
    /// Of its middle, with +Y out of the surface.
    pub pose: Pose,
    /// It is 2 mm deep.
    pub radius_m: f32,
}

/// A link or a projectile of a weapon.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct WeaponNode {
    /// As the car's file gives it.
    pub name: Arc<str>,
    /// In the car's frame, or in world space once it is fired.
    pub pose: Pose,
    /// Whether it has left the car.
    pub is_fired: bool,
}

/// What is left of a part or an entity that broke.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragments {
    /// What it was.
    pub owner: Party,
    /// When it broke.
    pub frame: Frame,
}

impl View<'_> {
    pub(crate) fn entities(self) -> impl ExactSizeIterator<Item = EntityState> {
        let all = self.setup.def.track.course().entities.iter().zip(&self.setup.scenery.entities);
        all.zip(&self.game.entities).map(move |((entity, placed), &Wear { fatigue, broken_at })| {
            let body = placed.as_ref().and_then(|placed| self.world.body(placed.body).ok());
            EntityState {
                pose: body.map_or_else(|| entity.pose_at(Frame(0)), |body| body.pose()),
                fatigue,
                broken_at,
            }
        })
    }

    /// Those that are still shown: each car's parts in order, and then the entities.
    pub(super) fn fragments(self) -> impl Iterator<Item = Fragments> {
        let parts = self.game.cars.iter().enumerate().flat_map(|(slot, car)| {
            car.parts.iter().enumerate().filter_map(move |(part, state)| {
                Some(Fragments { owner: Party::Car { slot, part }, frame: state.broken?.frame })
            })
        });
        let entities = self.game.entities.iter().enumerate().filter_map(|(index, wear)| {
            Some(Fragments { owner: Party::Entity(index), frame: wear.broken_at? })
        });
        let now = self.world.frame();
        parts.chain(entities).filter(move |shown| now.0 - shown.frame.0 < FRAGMENT_FRAMES)
    }

    pub(super) fn puddles(self) -> impl Iterator<Item = Puddle> {
        self.cars().enumerate().flat_map(|(slot, car)| puddles(slot, car))
    }

    pub(crate) fn output(
        self,
        before: &Touching,
        touches: &[Touch],
        work: StepStats,
    ) -> StepOutput {
        let finished =
            self.cars().enumerate().filter_map(|(slot, car)| car.finished_at().and(Some(slot)));
        StepOutput {
            frame: self.world.frame(),
            vehicles: self.cars().map(vehicle).collect(),
            collisions: self.collisions(before, touches),
            finished: finished.collect(),
            entities: self.entities().collect(),
            patches: self.game.weather.active.clone(),
            puddles: self.puddles().collect(),
            end: self.game.end,
            fragments: self.fragments().collect(),
            work,
        }
    }
}

fn vehicle(car: Car) -> VehicleState {
    VehicleState {
        pose: car.primary().pose(),
        velocity: car.primary().velocity(),
        parts: car.parts().into(),
        weapon_nodes: weapon_nodes(car),
        charge_pct: car.charge_pct(),
        laps: car.laps(),
        destructions: car.destructions(),
        penalty: car.penalty(),
    }
}

fn puddles(slot: usize, car: Car) -> impl Iterator<Item = Puddle> {
    car.assembly.discs.iter().enumerate().filter_map(move |(index, &disc)| {
        let body = car.world.body(disc?.body).ok().filter(|body| body.is_enabled())?;
        Some(Puddle { slot, index, pose: body.pose(), radius_m: disc?.radius_m })
    })
}

fn weapon_nodes(car: Car) -> Vec<WeaponNode> {
    let Some(weapon) = &car.spec().0.weapon else { return Vec::new() };
    let pieces =
        car.spec().parts()[weapon.part].pieces.iter().zip(&car.assembly.parts[weapon.part].pieces);
    let nodes = pieces.enumerate().filter_map(|(at, (piece, &(body, _)))| {
        let pose = car.world.body(body).ok().filter(|body| body.is_enabled())?.pose();
        let is_fired = at < car.shots_fired();
        let pose = if is_fired { pose } else { car.primary().pose().inv_mul(&pose) };
        Some(WeaponNode { name: Arc::clone(&piece.name), pose, is_fired })
    });
    nodes.collect()
}
