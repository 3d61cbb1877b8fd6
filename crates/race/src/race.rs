use std::sync::Arc;

use physics_core::{Frame, Pose, Settings, StateHash, StateHasher, Vec3, World};
use snapshot::{Engine, Policy, Registry};
use track_collision::{Route, Track};

use crate::assembly::Assembly;
use crate::rules::OwnParts;
use crate::setup::{Air, Owner, Setup};
use crate::stage::{Stage, Turn};
use crate::state::CarState;
use crate::touch::Attitudes;
use crate::{
    Break, BreakCause, Car, CarSpec, Error, Input, StepOutput, aero, breakage, drive, fatigue,
    grid, heat, magnetism, rolling, skills, touch, weapons, zones,
};

/// A car is 16 cm long.
const LENGTH_UNIT_M: f32 = 0.1;
/// A car without power that is slower than this will get no further.
const STOPPED_MPS: f32 = 0.05;

/// Describes a race for [`Race::new`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RaceDef {
    /// Where it is run.
    pub track: Track,
    /// One to eight, by *slot*: their place on the grid, from the left.
    pub cars: Vec<CarSpec>,
    /// From 1 to 10, by default 3.
    pub laps: u8,
    /// Whether skills and active weapons work. By default they do.
    pub allows_chips: bool,
    /// Holds the track's meshes, so that states need not. By default a new one, which clones of
    /// this definition share. With none, every state holds the whole track.
    pub registry: Option<Registry>,
}

impl RaceDef {
    /// A race of three laps.
    pub fn new(track: Track, cars: Vec<CarSpec>) -> Self {
        Self { track, cars, laps: 3, allows_chips: true, registry: Some(Registry::default()) }
    }

    /// Sets [`laps`](Self::laps).
    pub fn with_laps(self, laps: u8) -> Self {
        Self { laps, ..self }
    }
}

/// A race, advanced one frame at a time.
///
/// A clone shares the track, and continues bit for bit like the original.
#[derive(Debug, Clone)]
pub struct Race {
    pub(crate) setup: Arc<Setup>,
    /// Its game is each car's state, by slot.
    pub(crate) engine: Engine<Vec<CarState>>,
}

impl Race {
    /// Puts the cars on the grid, at frame 0.
    pub fn new(def: RaceDef) -> Result<Self, Error> {
        let RaceDef { track, cars: specs, laps, allows_chips, registry } = def;
        if !(1..=10).contains(&laps) {
            return Err(Error::LapCount(laps));
        }
        let route = track.route().ok_or(Error::NoRoute)?.clone();
        let poses = grid::poses(route.start(), specs.len())?;
        let mut world = World::new(Settings::default().with_length_unit(LENGTH_UNIT_M))?;
        track.add_to(&mut world)?;
        let (mut assemblies, mut cars, air) = (Vec::new(), Vec::new(), Air::STILL);
        for (spec, pose) in specs.into_iter().zip(poses) {
            let car = Assembly::new(&mut world, spec, track.materials(), pose)?;
            let state = CarState::new(&car.spec, world.body(car.primary)?.centre_of_mass(), air);
            breakage::take_away(&mut world, &car, &state)?;
            cars.push(state);
            assemblies.push(car);
        }
        let owners = Owner::list(&assemblies);
        let setup = Setup { track, route, laps, allows_chips, air, cars: assemblies, owners };
        let engine = Engine::new(world, cars, Policy::Sealed, registry.as_ref())?;
        Ok(Self { setup: Arc::new(setup), engine })
    }

    /// Advances one frame. `inputs` is by slot, and cars past its end have none.
    ///
    /// If the physics fails, the frame is left half done: load a saved state.
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, Error> {
        let _span = tracing::trace_span!("race", frame = self.frame().0).entered();
        let Self { setup, engine: Engine { world, game: cars, .. } } = self;
        if inputs.len() > cars.len() {
            return Err(Error::UnknownCar { slot: inputs.len() - 1, cars: cars.len() });
        }
        let stage = &mut Stage::new(setup, world, cars);

        zones::run(stage)?;
        stage.each_car(drive::run)?;
        stage.each_car(|turn| skills::run(turn, inputs.get(turn.slot)))?;
        magnetism::run(stage)?;
        stage.each_car(aero::run)?;

        let before = Attitudes::of(stage.world);
        let work = stage.world.step_with(&OwnParts { setup, cars: stage.cars })?;

        let mut touches = touch::gather(stage, &before)?;
        rolling::resist(stage, &mut touches)?;
        heat::run(stage, &touches)?;
        fatigue::run(stage, &touches)?;
        stage.each_car(count_laps)?;
        stage.each_car(weapons::clear_shots)?;
        breakage::commit(stage)?;
        Ok(self.output(work))
    }

    /// Teleports a whole car, and sets it rolling. On error nothing changes.
    pub fn place_car(&mut self, slot: usize, pose: Pose, velocity_mps: Vec3) -> Result<(), Error> {
        let mut world = self.engine.world.clone();
        let car = self.setup.car(slot)?;
        car.place(&mut world, pose, velocity_mps)?;
        let centre = world.body(car.primary)?.centre_of_mass();
        self.engine.game[slot].laps.teleport(&self.setup.route, centre);
        self.engine.world = world;
        Ok(())
    }

    /// Breaks a part at once, by its index in the car's [`parts`](CarSpec::parts). Nobody gets the
    /// credit, and one that is already broken stays as it is.
    pub fn break_part(&mut self, slot: usize, index: usize) -> Result<(), Error> {
        let (car, Engine { world, game: cars, .. }) = (self.setup.car(slot)?, &mut self.engine);
        let part = cars[slot].parts.get_mut(index);
        let part = part.ok_or(Error::UnknownPart { index, parts: car.parts.len() })?;
        part.broken.get_or_insert(Break { frame: world.frame(), cause: BreakCause::Removed });
        breakage::take_away(world, car, &cars[slot])
    }

    /// How many steps it has taken.
    pub fn frame(&self) -> Frame {
        self.engine.world.frame()
    }

    /// The cars, by slot.
    pub fn cars(&self) -> impl ExactSizeIterator<Item = Car<'_>> {
        let cars = self.setup.cars.iter().zip(&self.engine.game);
        cars.map(|(assembly, state)| Car { world: &self.engine.world, assembly, state })
    }

    /// Whether every car has completed its laps, retired, or come to a stop without power.
    pub fn is_over(&self) -> bool {
        let is_out =
            |car: &Car| car.is_retired() || (!car.is_powered() && car.speed_mps() < STOPPED_MPS);
        self.cars().all(|car| car.finished_at().is_some() || is_out(&car))
    }

    /// Where it is run.
    pub fn track(&self) -> &Track {
        &self.setup.track
    }

    /// Its track's route.
    pub fn route(&self) -> &Route {
        &self.setup.route
    }

    /// The physics, for poses, contacts and queries.
    pub fn world(&self) -> &World {
        &self.engine.world
    }

    /// The [exact](StateHasher::exact) hash of the world and the cars.
    pub fn exact_hash(&self) -> StateHash {
        hash(StateHasher::exact(), self.world(), &self.engine.game)
    }

    /// The [quantised](StateHasher::quantised) hash of the world and the cars.
    pub fn state_hash(&self) -> StateHash {
        hash(StateHasher::quantised(), self.world(), &self.engine.game)
    }
}

fn count_laps(Turn { setup, world, car, state, .. }: &mut Turn) -> Result<(), Error> {
    let centre = world.body(car.primary)?.centre_of_mass();
    state.laps.advance(&setup.route, centre, world.frame(), setup.laps);
    Ok(())
}

pub(crate) fn hash(mut hasher: StateHasher, world: &World, cars: &[CarState]) -> StateHash {
    hasher.world(world);
    cars.iter().for_each(|car| car.hash(&mut hasher));
    hasher.finish().expect("a world holds only finite numbers")
}
