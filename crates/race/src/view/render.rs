//! All that it takes to draw one frame.

use std::sync::Arc;

use physics_core::{Frame, Pose, Vec3};
use serde::{Deserialize, Serialize};

use super::{Car, Fragments, Party, Placement, Puddle, Standing, View};
use crate::state::{Fate, PartState, Penalty, RoundEnd, Site, WeatherPatch};

/// A race at one moment, for drawing. It is plain data, so a spectator who has the meshes can be sent
/// it and need not simulate.
///
/// Its size depends on the cars and the track, and never on how long the race has run.
///
/// ```
/// use race::{CarSpec, Race, RaceDef};
///
/// let track = track_collision::Fixture::Oval.track(None)?;
/// let mut race = Race::new(RaceDef::new(track, vec![CarSpec::light()]))?;
/// let before = race.render_frame();
/// race.step(&[])?;
///
/// // A display of 120 Hz draws half-way between two frames.
/// let drawn = before.interpolate(&race.render_frame(), 0.5);
/// let tyre = drawn.cars[0].parts[6].placement.ok_or("it has broken")?;
/// assert!(tyre.pose.translation.y < before.cars[0].parts[6].placement.unwrap().pose.translation.y);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RenderFrame {
    /// How many steps the race has taken.
    pub frame: Frame,
    /// By slot.
    pub cars: Vec<CarFrame>,
    /// The course's entities, by index.
    pub entities: Vec<EntityFrame>,
    /// In order of slot, and then of shot.
    pub puddles: Vec<PuddleFrame>,
    /// The wet or snowy ground, in order of id.
    pub patches: Vec<WeatherPatch>,
    /// Of the parts and entities that broke in the last five seconds.
    pub fragments: Vec<FragmentsFrame>,
    /// When and why the race ended, if it has.
    pub end: Option<RoundEnd>,
}

/// One car in a [`RenderFrame`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CarFrame {
    /// Of its chassis, or where that broke. −Z is forward and +Y up.
    pub placement: Placement,
    /// By the part's index.
    pub parts: Vec<PartFrame>,
    /// Its weapon's links or projectiles, in the order of its file. A projectile that has been
    /// fired is a *shot*.
    pub weapon_nodes: Vec<NodeFrame>,
    /// What is left in its battery, from 0 to 100.
    pub charge_pct: f32,
    /// Its place and its laps.
    pub standing: Standing,
    /// How many of its rivals' parts it has broken.
    pub destructions: u32,
    /// What it is going through, if it is being put back. Fade it by the phase.
    pub penalty: Option<Penalty>,
}

/// One part of a [`CarFrame`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartFrame {
    /// Of the part's own frame, in which its mesh and its [shapes](crate::Part::shapes) are given.
    /// None once it has broken, or its car has retired.
    pub placement: Option<Placement>,
    /// Its fatigue and its heat.
    pub state: PartState,
}

/// A link or a projectile of a weapon, in a [`CarFrame`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeFrame {
    /// As the car's file gives it.
    pub name: Arc<str>,
    /// Of the weapon's own frame, as this node has carried it: it takes the node's vertices from
    /// where the weapon's mesh has them. None once it is gone.
    pub placement: Option<Placement>,
    /// Whether it has left the car.
    pub is_fired: bool,
}

/// One entity in a [`RenderFrame`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntityFrame {
    /// Of the entity's own frame, in which its props are given. None once it has broken.
    pub placement: Option<Placement>,
    /// From 0 to 1, where it breaks.
    pub fatigue: f32,
}

/// A disc of fluid that a car fired, in a [`RenderFrame`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PuddleFrame {
    /// Of that car.
    pub slot: usize,
    /// Which of its projectiles it was.
    pub index: usize,
    /// Of its middle, with +Y out of the surface.
    pub placement: Placement,
    /// It is 2 mm deep.
    pub radius_m: f32,
}

/// What is left of a part or an entity, in a [`RenderFrame`]. Fragments have no bodies: draw them
/// flying from here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentsFrame {
    /// What it was.
    pub owner: Party,
    /// When it broke.
    pub frame: Frame,
    /// Of its mesh then, with the velocity of its car, or of the entity.
    pub placement: Placement,
}

impl View<'_> {
    pub(crate) fn render_frame(self) -> RenderFrame {
        let mut standings = self.standings();
        standings.sort_unstable_by_key(|standing| standing.slot);
        let entities = self.entities().enumerate().map(|(index, entity)| EntityFrame {
            placement: entity
                .broken_at
                .is_none()
                .then(|| self.entity_placement(index, entity.pose)),
            fatigue: entity.fatigue,
        });
        RenderFrame {
            frame: self.world.frame(),
            cars: self
                .cars()
                .zip(standings)
                .map(|(car, standing)| car_frame(car, standing))
                .collect(),
            entities: entities.collect(),
            puddles: self.puddles().map(|puddle| self.puddle_frame(puddle)).collect(),
            patches: self.game.weather.active.clone(),
            fragments: self.fragments().filter_map(|shown| self.fragments_frame(shown)).collect(),
            end: self.game.end,
        }
    }

    /// Of something that has this pose in the world, and moves with an entity.
    fn entity_placement(self, index: usize, pose: Pose) -> Placement {
        let placed = self.setup.scenery.entities[index].as_ref();
        match placed.and_then(|placed| self.world.body(placed.body).ok()) {
            Some(body) => Placement { pose, ..Placement::on(body, body.pose().inv_mul(&pose)) },
            None => Placement::drifting(pose, Vec3::ZERO),
        }
    }

    fn puddle_frame(self, Puddle { slot, index, pose, radius_m }: Puddle) -> PuddleFrame {
        let placement = match self.game.cars[slot].weapon.shots[index].fate {
            Fate::Spread { entity: Some(entity), .. } => {
                self.entity_placement(entity as usize, pose)
            }
            _ => Placement::drifting(pose, Vec3::ZERO),
        };
        PuddleFrame { slot, index, placement, radius_m }
    }

    fn fragments_frame(self, Fragments { owner, frame }: Fragments) -> Option<FragmentsFrame> {
        let placement = match owner {
            Party::Car { slot, part } => {
                // A part that was never there has no site, and nor has one in a state of version 1.
                let car = self.cars().nth(slot)?;
                let site = self.game.wreckage.site(slot, part).copied();
                let site = site.unwrap_or_else(|| Site::new(slot, part, car.primary()));
                let pose = Pose::from_parts(site.position, site.rotation)
                    * car.spec().parts()[part].origin;
                Placement::drifting(pose, site.velocity_mps)
            }
            Party::Entity(index) => self.entity_placement(index, self.entities().nth(index)?.pose),
            Party::Track(_) | Party::Shot { .. } => return None,
        };
        Some(FragmentsFrame { owner, frame, placement })
    }
}

fn car_frame(car: Car, standing: Standing) -> CarFrame {
    let piece = |part: usize, piece: usize| {
        let body = car.world.body(car.assembly.parts[part].pieces[piece].0).ok();
        let mesh = car.spec().parts()[part].pieces[piece].mesh;
        body.filter(|body| body.is_enabled()).map(|body| Placement::on(body, mesh))
    };
    let parts =
        car.spec().parts().iter().zip(car.parts()).enumerate().map(|(index, (part, &state))| {
            let placement = match part.is_wheel() {
                true => piece(index, 0),
                false if state.broken.is_some() || car.is_retired() => None,
                false => Some(Placement::on(car.primary(), part.origin)),
            };
            PartFrame { placement, state }
        });
    let nodes = car.spec().0.weapon.iter().flat_map(|weapon| {
        car.spec().parts()[weapon.part].pieces.iter().enumerate().map(|(at, node)| NodeFrame {
            name: Arc::clone(&node.name),
            placement: piece(weapon.part, at),
            is_fired: at < car.shots_fired(),
        })
    });
    CarFrame {
        placement: match car.is_retired() {
            true => Placement::drifting(car.primary().pose(), Vec3::ZERO),
            false => Placement::on(car.primary(), Pose::IDENTITY),
        },
        parts: parts.collect(),
        weapon_nodes: nodes.collect(),
        charge_pct: car.charge_pct(),
        standing,
        destructions: car.destructions(),
        penalty: car.penalty(),
    }
}
