use std::sync::Arc;

use physics_core::{Frame, Pose, Settings, StateHash, StateHasher, Vec3, World};
use snapshot::{Engine, Policy, Registry};
use track_collision::{Route, Track};

use crate::assembly::Assembly;
use crate::battery::Battery;
use crate::car::CarState;
use crate::laps::Laps;
use crate::{Car, CarSpec, Error, Input, StepOutput, drive, grid, rolling, skills};

/// A car is 16 cm long.
const LENGTH_UNIT_M: f32 = 0.1;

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
    /// Holds the track's meshes, so that states need not. By default a new one, which clones of
    /// this definition share. With none, every state holds the whole track.
    pub registry: Option<Registry>,
}

impl RaceDef {
    /// A race of three laps.
    pub fn new(track: Track, cars: Vec<CarSpec>) -> Self {
        Self { track, cars, laps: 3, registry: Some(Registry::default()) }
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

/// All that stays the same from start to finish.
#[derive(Debug)]
pub(crate) struct Setup {
    track: Track,
    pub(crate) route: Route,
    pub(crate) laps: u8,
    pub(crate) cars: Vec<Assembly>,
}

impl Setup {
    fn car(&self, slot: usize) -> Result<&Assembly, Error> {
        self.cars.get(slot).ok_or(Error::UnknownCar { slot, cars: self.cars.len() })
    }
}

impl Race {
    /// Puts the cars on the grid, at frame 0.
    pub fn new(def: RaceDef) -> Result<Self, Error> {
        let RaceDef { track, cars: specs, laps, registry } = def;
        if !(1..=10).contains(&laps) {
            return Err(Error::LapCount(laps));
        }
        let route = track.route().ok_or(Error::NoRoute)?.clone();
        let poses = grid::poses(route.start(), specs.len())?;
        let mut world = World::new(Settings::default().with_length_unit(LENGTH_UNIT_M))?;
        track.add_to(&mut world)?;
        let (mut assemblies, mut cars) = (Vec::new(), Vec::new());
        for (spec, pose) in specs.into_iter().zip(poses) {
            let car = Assembly::new(&mut world, spec, track.materials(), pose)?;
            let centre = world.body(car.primary)?.centre_of_mass();
            cars.push(CarState { battery: Battery::full(&car.spec), laps: Laps::new(centre) });
            assemblies.push(car);
        }
        let engine = Engine::new(world, cars, Policy::Sealed, registry.as_ref())?;
        Ok(Self { setup: Arc::new(Setup { track, route, laps, cars: assemblies }), engine })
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
        for (car, state) in setup.cars.iter().zip(cars.iter_mut()) {
            state.battery.start_frame(&car.spec);
            drive::run(world, car, &mut state.battery)?;
        }
        for ((car, state), input) in setup.cars.iter().zip(cars.iter_mut()).zip(inputs) {
            skills::run(world, car, &mut state.battery, input)?;
        }
        let work = world.step()?;
        for (car, state) in setup.cars.iter().zip(cars.iter_mut()) {
            rolling::resist(world, car, setup.track.materials())?;
            let centre = world.body(car.primary)?.centre_of_mass();
            state.laps.advance(&setup.route, centre, world.frame(), setup.laps);
        }
        Ok(StepOutput {
            frame: world.frame(),
            laps: cars.iter().map(|car| car.laps.completed).collect(),
            work,
        })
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

    /// Takes a wheel off its axle, to roll on alone. The tyres are wheels 0 to 3, front left first,
    /// and the rollers follow.
    pub fn detach_wheel(&mut self, slot: usize, index: usize) -> Result<(), Error> {
        let wheel = self
            .setup
            .car(slot)?
            .wheels
            .get(index)
            .ok_or(Error::UnknownPart { what: "wheel", index })?;
        Ok(self.engine.world.remove_joint(wheel.ids.axle)?)
    }

    /// Takes away the mass and the shape of a part that is neither a wheel nor the chassis. Part 0
    /// is a reference car's shell.
    pub fn lose_part(&mut self, slot: usize, index: usize) -> Result<(), Error> {
        let parts = self.setup.car(slot)?.loose_parts(&self.engine.world);
        let &part = parts.get(index).ok_or(Error::UnknownPart { what: "part", index })?;
        Ok(self.engine.world.set_collider_enabled(part, false)?)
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

    /// Whether every car has completed its laps.
    pub fn is_over(&self) -> bool {
        self.cars().all(|car| car.finished_at().is_some())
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

pub(crate) fn hash(mut hasher: StateHasher, world: &World, cars: &[CarState]) -> StateHash {
    hasher.world(world);
    cars.iter().for_each(|car| car.hash(&mut hasher));
    hasher.finish().expect("a world holds only finite numbers")
}
