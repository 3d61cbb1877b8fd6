use std::sync::Arc;

use physics_core::{Frame, Pose, Settings, StateHash, StateHasher, StepStats, Vec3, World};
use track_collision::{Route, Track};

use crate::assembly::Assembly;
use crate::battery::Battery;
use crate::car::CarState;
use crate::laps::Laps;
use crate::{Car, CarSpec, Error, Input, drive, grid, rolling, skills};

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
}

impl RaceDef {
    /// A race of three laps.
    pub fn new(track: Track, cars: Vec<CarSpec>) -> Self {
        Self { track, cars, laps: 3 }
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
    setup: Arc<Setup>,
    world: World,
    /// By slot.
    cars: Vec<CarState>,
}

/// All that stays the same from start to finish.
#[derive(Debug)]
struct Setup {
    track: Track,
    route: Route,
    laps: u8,
    cars: Vec<Assembly>,
}

impl Race {
    /// Puts the cars on the grid, at frame 0.
    pub fn new(def: RaceDef) -> Result<Self, Error> {
        let RaceDef { track, cars: specs, laps } = def;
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
        Ok(Self { setup: Arc::new(Setup { track, route, laps, cars: assemblies }), world, cars })
    }

    /// Advances one frame. `inputs` is by slot, and cars past its end have none.
    ///
    /// If the physics fails, the frame is left half done: [`restore`](Self::restore) a copy.
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepStats, Error> {
        let _span = tracing::trace_span!("race", frame = self.frame().0).entered();
        let Self { setup, world, cars } = self;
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
        let stats = world.step()?;
        for (car, state) in setup.cars.iter().zip(cars) {
            rolling::resist(world, car, setup.track.materials())?;
            let centre = world.body(car.primary)?.centre_of_mass();
            state.laps.advance(&setup.route, centre, world.frame(), setup.laps);
        }
        Ok(stats)
    }

    /// Teleports a whole car, and sets it rolling. On error nothing changes.
    pub fn place_car(&mut self, slot: usize, pose: Pose, velocity_mps: Vec3) -> Result<(), Error> {
        let car =
            self.setup.cars.get(slot).ok_or(Error::UnknownCar { slot, cars: self.cars.len() })?;
        let mut world = self.world.clone();
        car.place(&mut world, pose, velocity_mps)?;
        let centre = world.body(car.primary)?.centre_of_mass();
        self.cars[slot].laps.teleport(&self.setup.route, centre);
        self.world = world;
        Ok(())
    }

    /// Becomes equal to `copy`, reusing this race's memory.
    pub fn restore(&mut self, copy: &Self) {
        self.setup.clone_from(&copy.setup);
        self.world.restore(&copy.world);
        self.cars.clone_from(&copy.cars);
    }

    /// How many steps it has taken.
    pub fn frame(&self) -> Frame {
        self.world.frame()
    }

    /// The cars, by slot.
    pub fn cars(&self) -> impl ExactSizeIterator<Item = Car<'_>> {
        let cars = self.setup.cars.iter().zip(&self.cars);
        cars.map(|(assembly, state)| Car { world: &self.world, assembly, state })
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
        &self.world
    }

    /// The [exact](StateHasher::exact) hash of the world and the cars.
    pub fn exact_hash(&self) -> StateHash {
        self.hash(StateHasher::exact())
    }

    /// The [quantised](StateHasher::quantised) hash of the world and the cars.
    pub fn state_hash(&self) -> StateHash {
        self.hash(StateHasher::quantised())
    }

    fn hash(&self, mut hasher: StateHasher) -> StateHash {
        hasher.world(&self.world);
        self.cars.iter().for_each(|car| car.hash(&mut hasher));
        hasher.finish().expect("a world holds only finite numbers")
    }
}
