//! The simulations that the lossless gates save and load.

use physics_core::{Body, BodyDef, BodyKind, Frame, Settings, StateHash, Vec3, WheelDef, World};
use race::{PartKind, Race, SavedRace};
use sha2::{Digest, Sha256};
use snapshot::{Engine, OpenLimits, OwnState, Policy, RapierRegistry, RapierState, Registry};
use track_collision::Fixture;

use crate::scene::fair::{self, Fair};
use crate::scene::loft::{self, Loft};
use crate::scene::yard::{self, Tally, Yard};
use crate::{Error, Scene};

/// The frames at which the script breaks a tyre, which removes a joint, and then a body.
const TYRE_BROKEN_AT: u32 = 20;
const BODY_BROKEN_AT: u32 = 50;

/// Which simulation.
#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Race(Scene),
    Open,
    Loft,
    Fair,
    Rapier,
}

/// One for each kind of world.
#[derive(Default)]
pub(super) struct Registries {
    ours: Registry,
    rapier: RapierRegistry,
}

impl Registries {
    pub(super) fn shape_count(&self) -> usize {
        self.ours.counts().shapes + self.rapier.counts().shapes
    }
}

/// A scripted simulation.
pub(super) enum Subject {
    /// Beside what the scene's script does, two parts are broken.
    Race(Race, Scene),
    /// Its game state counts the bodies that it has spawned.
    Open(Engine<u32>),
    Loft(Loft),
    Fair(Fair),
    Rapier(Box<Yard>),
}

pub(super) enum Saved {
    Race(SavedRace),
    Open(OwnState<u32>),
    Loft(OwnState<loft::Game>),
    Fair(OwnState<fair::Game>),
    Rapier(Box<RapierState<Tally>>),
}

impl Subject {
    pub(super) fn start(kind: Kind, registries: Option<&Registries>) -> Result<Self, Error> {
        let registry = registries.map(|all| &all.ours);
        match kind {
            Kind::Race(scene) => Ok(Self::Race(scene.start_in(registry.cloned())?, scene)),
            Kind::Open => Self::open(registry),
            Kind::Loft => Ok(Self::Loft(loft::start(registry)?)),
            Kind::Fair => Ok(Self::Fair(fair::start(registry)?)),
            Kind::Rapier => {
                Ok(Self::Rapier(yard::start(registries.map(|all| &all.rapier))?.into()))
            }
        }
    }

    /// Carts rain on the oval, and the oldest are taken away.
    fn open(registry: Option<&Registry>) -> Result<Self, Error> {
        let mut world = World::new(Settings::default().with_length_unit(0.1))?;
        Fixture::Oval.track(None)?.add_to(&mut world)?;
        Ok(Self::Open(Engine::new(world, 0, Policy::Open(OpenLimits::default()), registry)?))
    }

    pub(super) fn step(&mut self) -> Result<(), Error> {
        match self {
            Self::Race(race, scene) => step_race(race, *scene),
            Self::Open(engine) => step_open(engine),
            Self::Loft(engine) => loft::step(engine),
            Self::Fair(engine) => fair::step(engine),
            Self::Rapier(yard) => yard::step(yard),
        }
    }

    pub(super) fn frame(&self) -> Frame {
        match self {
            Self::Race(race, _) => race.frame(),
            Self::Open(Engine { world, .. })
            | Self::Loft(Engine { world, .. })
            | Self::Fair(Engine { world, .. }) => world.frame(),
            Self::Rapier(yard) => yard.world.frame(),
        }
    }

    pub(super) fn state_hash(&self) -> Result<StateHash, Error> {
        match self {
            Self::Race(race, _) => Ok(race.state_hash()),
            Self::Open(Engine { world, .. })
            | Self::Loft(Engine { world, .. })
            | Self::Fair(Engine { world, .. }) => Ok(world.state_hash()),
            Self::Rapier(yard) => Ok(yard.world.state_hash()?),
        }
    }

    /// Of the world, whether or not its shapes are registered: its inline form, or for Rapier's, its
    /// exact hash.
    pub(super) fn world_digest(&self) -> Result<StateHash, Error> {
        let inline =
            |world| Ok(StateHash(Sha256::digest(snapshot::world_to_inline(world)?).into()));
        match self {
            Self::Race(race, _) => inline(race.world()),
            Self::Open(Engine { world, .. })
            | Self::Loft(Engine { world, .. })
            | Self::Fair(Engine { world, .. }) => inline(world),
            Self::Rapier(yard) => Ok(yard.world.exact_hash()),
        }
    }

    /// What the run must have covered at least once, for its gates to mean anything.
    pub(super) fn premises(&self) -> Result<Vec<(&'static str, usize)>, Error> {
        let world = match self {
            Self::Race(race, _) => race.world(),
            Self::Open(engine) => &engine.world,
            Self::Loft(Loft { game, .. }) => {
                return Ok(vec![
                    ("bodies put to sleep", game.slept as usize),
                    ("bodies woken", game.woken as usize),
                ]);
            }
            Self::Fair(Fair { game, .. }) => {
                let names = ["contacts ended", "sensors left", "joints removed"];
                let counts = [game.contacts_ended, game.sensors_left, game.joints_broken];
                return Ok(names.into_iter().zip(counts.map(|count| count as usize)).collect());
            }
            Self::Rapier(yard) => {
                let Tally { spawned, removed, slept, woken, joints_broken, .. } = yard.game;
                let names = [
                    "bodies spawned",
                    "bodies removed",
                    "bodies put to sleep",
                    "bodies woken",
                    "joints removed",
                ];
                return Ok(names
                    .into_iter()
                    .zip([spawned, removed, slept, woken, joints_broken].map(|n| n as usize))
                    .collect());
            }
        };
        let is_wheel =
            |body: &Body| body.kind() == BodyKind::Dynamic && body.colliders().len() == 1;
        let wheels = world.bodies().filter(|(_, body)| is_wheel(body));
        let loose =
            wheels.filter(|&(id, _)| world.joints().all(|(_, joint)| joint.bodies[1] != id));
        Ok(vec![
            ("joints removed", loose.count()),
            (
                "colliders disabled",
                world.colliders().filter(|(_, collider)| !collider.is_enabled()).count(),
            ),
            (
                "inline size ÷ twice the referenced",
                snapshot::world_to_inline(world)?.len() / (2 * self.to_bytes()?.len()),
            ),
        ])
    }

    pub(super) fn save(&self) -> Saved {
        match self {
            Self::Race(race, _) => Saved::Race(race.save_state()),
            Self::Open(engine) => Saved::Open(engine.save_state()),
            Self::Loft(engine) => Saved::Loft(engine.save_state()),
            Self::Fair(engine) => Saved::Fair(engine.save_state()),
            Self::Rapier(yard) => Saved::Rapier(yard.save_state().into()),
        }
    }

    pub(super) fn load_own(&mut self, saved: &Saved) -> Result<(), Error> {
        match (self, saved) {
            (Self::Race(race, _), Saved::Race(saved)) => Ok(race.load_own_state(saved)?),
            (Self::Open(engine), Saved::Open(saved)) => Ok(engine.load_own_state(saved)?),
            (Self::Loft(engine), Saved::Loft(saved)) => Ok(engine.load_own_state(saved)?),
            (Self::Fair(engine), Saved::Fair(saved)) => Ok(engine.load_own_state(saved)?),
            (Self::Rapier(yard), Saved::Rapier(saved)) => Ok(yard.load_own_state(saved)?),
            _ => Err(snapshot::Error::NotOwn.into()),
        }
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        match self {
            Self::Race(race, _) => Ok(race.to_bytes()?),
            Self::Open(engine) => Ok(engine.to_bytes()?),
            Self::Loft(engine) => Ok(engine.to_bytes()?),
            Self::Fair(engine) => Ok(engine.to_bytes()?),
            Self::Rapier(yard) => Ok(yard.to_bytes()?),
        }
    }

    pub(super) fn load(&mut self, bytes: &[u8]) -> Result<(), Error> {
        match self {
            Self::Race(race, _) => Ok(race.load_state(bytes)?),
            Self::Open(engine) => Ok(engine.load_state(bytes)?),
            Self::Loft(engine) => Ok(engine.load_state(bytes)?),
            Self::Fair(engine) => Ok(engine.load_state(bytes)?),
            Self::Rapier(yard) => Ok(yard.load_trusted_state(bytes)?),
        }
    }
}

fn step_race(race: &mut Race, scene: Scene) -> Result<(), Error> {
    let frame = race.frame().0;
    for (at, slot, kind) in
        [(TYRE_BROKEN_AT, 2, PartKind::Tyre), (BODY_BROKEN_AT, 5, PartKind::Body)]
    {
        let part = race
            .cars()
            .nth(slot)
            .and_then(|car| car.spec().parts().iter().rposition(|part| part.kind() == kind));
        part.filter(|_| frame == at).map_or(Ok(()), |part| race.break_part(slot, part))?;
    }
    Ok(race.step(&scene.inputs(race)).map(drop)?)
}

fn step_open(Engine { world, game: spawned, .. }: &mut Engine<u32>) -> Result<(), Error> {
    let frame = world.frame().0;
    if frame.is_multiple_of(10) {
        *spawned += 1;
        let place = Vec3::new(
            4.0 + 0.013 * (*spawned % 5) as f32,
            0.3,
            8.0 + 0.021 * (*spawned % 3) as f32,
        );
        let cart = world.add_body(BodyDef::new(BodyKind::Dynamic).at(place))?;
        world.add_collider(cart, WheelDef::polygon(5, 0.03, 0.04)?.collider)?;
        let spare = world.add_collider(cart, WheelDef::round(0.01, 0.06)?.collider)?;
        world.set_collider_enabled(spare, false)?;
        let wheel = world.add_wheel(cart, WheelDef::round(0.02, 0.01)?.at(Vec3::X * 0.04))?;
        if spawned.is_multiple_of(3) {
            world.remove_joint(wheel.axle)?;
        }
    }
    let oldest = world.bodies().nth(1).filter(|_| world.bodies().len() > 16).map(|(id, _)| id);
    oldest.map_or(Ok(()), |id| world.remove_body(id))?;
    Ok(world.step().map(drop)?)
}
