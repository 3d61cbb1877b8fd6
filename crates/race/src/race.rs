use std::sync::Arc;

use physics_core::{FRAMES_PER_SECOND, Frame, Pose, Settings, StateHash, StateHasher, Vec3, World};
use snapshot::{Engine, Policy, Registry};
use track_collision::{PatchDef, Route, Track};

use crate::assembly::Assembly;
use crate::entities::Wear;
use crate::game::Game;
use crate::laps::Goal;
use crate::rules::Rules;
use crate::scenery::Scenery;
use crate::setup::{Air, Owner, Setup};
use crate::stage::Stage;
use crate::state::CarState;
use crate::touch::Attitudes;
use crate::weather::{Patches, Seed};
use crate::{
    Break, BreakCause, Car, CarSpec, Error, Input, MAX_PATCHES, RoundEnd, StepOutput, WeatherPatch,
    aero, breakage, drive, entities, fatigue, grid, heat, magnetism, penalty, puddles, rolling,
    round, skills, touch, weapons, weather, zones,
};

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
    /// From 1 to 10, by default 3. A route that is no loop has one, whatever this says.
    pub laps: u8,
    /// From 60 to 1,800, by default 600.
    pub time_limit_s: u32,
    /// With the round's index and the track, it decides where rain and snow fall. By default empty.
    pub match_id: String,
    /// Which race of the match this is. By default 0.
    pub round_index: u32,
    /// Whether skills and active weapons work. By default they do.
    pub allows_chips: bool,
    /// Holds the track's meshes, so that states need not. By default a new one, which clones of
    /// this definition share. With none, every state holds the whole track.
    pub registry: Option<Registry>,
}

impl RaceDef {
    /// A race of three laps.
    pub fn new(track: Track, cars: Vec<CarSpec>) -> Self {
        Self {
            track,
            cars,
            laps: 3,
            time_limit_s: 600,
            match_id: String::new(),
            round_index: 0,
            allows_chips: true,
            registry: Some(Registry::default()),
        }
    }

    /// Sets [`laps`](Self::laps).
    pub fn with_laps(self, laps: u8) -> Self {
        Self { laps, ..self }
    }

    fn check(&self) -> Result<(), Error> {
        match self {
            Self { laps: 1..=10, time_limit_s: 60..=1800, .. } => Ok(()),
            Self { laps: 1..=10, .. } => Err(Error::TimeLimit(self.time_limit_s)),
            _ => Err(Error::LapCount(self.laps)),
        }
    }
}

/// A race, advanced one frame at a time.
///
/// A clone shares the track, and continues bit for bit like the original.
#[derive(Debug, Clone)]
pub struct Race {
    pub(crate) setup: Arc<Setup>,
    pub(crate) engine: Engine<Game>,
}

impl Race {
    /// Puts the cars on the grid, at frame 0.
    pub fn new(def: RaceDef) -> Result<Self, Error> {
        let _span = tracing::debug_span!("new_race", cars = def.cars.len()).entered();
        def.check()?;
        let (track, course) = (&def.track, def.track.course());
        let route = track.route().ok_or(Error::NoRoute)?;
        let gravity_mps2 = course.gravity.down() * course.gravity.strength_mps2;
        let mut world = World::new(
            Settings::default().with_length_unit(LENGTH_UNIT_M).with_gravity(gravity_mps2),
        )?;
        let scenery = Scenery::add(&mut world, track)?;

        let air =
            Air { celsius: course.weather.temperature_c, wind_mps: course.wind.velocity_mps() };
        let (mut assemblies, mut cars) = (Vec::new(), Vec::new());
        for (spec, pose) in def.cars.iter().zip(grid::poses(route.start(), def.cars.len())?) {
            let car = Assembly::new(&mut world, spec.clone(), track.materials(), pose)?;
            let state = CarState::new(spec, world.body(car.primary)?.centre_of_mass(), air);
            breakage::take_away(&mut world, &car, &state)?;
            cars.push(state);
            assemblies.push(car);
        }
        let setup = Setup {
            def: def.clone(),
            scenery,
            goal: Goal::new(route, &course.checkpoints, def.laps),
            last_frame: Frame(def.time_limit_s * FRAMES_PER_SECOND),

            seed: Seed::new(
                &def.match_id,
                def.round_index,
                &track.manifest().id().digest.to_string(),
            ),
            air,
            owners: Owner::list(&assemblies),
            cars: assemblies,
            filters: world.colliders().map(|(_, collider)| collider.def().filter).collect(),
        };
        let (entities, weather) =
            (vec![Wear::default(); course.entities.len()], Patches::new(course.weather.patches));
        let game = Game { cars, entities, weather, end: None };
        let engine = Engine::new(world, game, Policy::Sealed, def.registry.as_ref())?;
        Ok(Self { setup: Arc::new(setup), engine })
    }

    /// Advances one frame. `inputs` is by slot, and cars past its end have none. After the race's
    /// [end](Self::end) the cars drive on, and score nothing.
    ///
    /// If the physics fails, the frame is left half done: load a saved state.
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, Error> {
        let _span = tracing::trace_span!("race", frame = self.frame().0).entered();
        let Self { setup, engine: Engine { world, game, .. } } = self;
        if inputs.len() > game.cars.len() {
            return Err(Error::UnknownCar { slot: inputs.len() - 1, cars: game.cars.len() });
        }
        let stage = &mut Stage::new(setup, world, game);

        entities::advance(stage)?;
        weather::advance(stage)?;
        zones::run(stage)?;
        stage.each_car(drive::run)?;
        stage.each_car(|turn| skills::run(turn, inputs.get(turn.slot)))?;
        magnetism::run(stage)?;
        stage.each_car(aero::run)?;
        stage.each_car(penalty::restrain)?;

        let before = Attitudes::of(stage.world);
        let work =
            stage.world.step_with(&Rules { setup, cars: stage.cars, weather: stage.weather })?;

        let mut touches = touch::gather(stage, &before)?;
        rolling::resist(stage, &mut touches)?;
        heat::run(stage, &touches)?;
        fatigue::run(stage, &touches)?;
        entities::wear(stage, &touches)?;
        stage.each_car(|turn| round::follow(turn, &touches))?;
        stage.each_car(weapons::clear_shots)?;
        puddles::run(stage, &touches)?;
        breakage::commit(stage)?;
        round::conclude(stage)?;
        Ok(self.output(work))
    }

    /// Teleports a whole car, lifts any penalty, and sets it rolling. On error nothing changes.
    pub fn place_car(&mut self, slot: usize, pose: Pose, velocity_mps: Vec3) -> Result<(), Error> {
        let mut world = self.engine.world.clone();
        let car = self.setup.car(slot)?;
        car.place(&mut world, pose, velocity_mps)?;
        let centre = world.body(car.primary)?.centre_of_mass();
        let state = &mut self.engine.game.cars[slot];
        state.laps.teleport(centre, self.setup.goal.route.nearest(centre).distance_um);
        state.conduct.lift();
        self.engine.world = world;
        Ok(())
    }

    /// Breaks a part at once, by its index in the car's [`parts`](CarSpec::parts). Nobody gets the
    /// credit, and one that is already broken stays as it is.
    pub fn break_part(&mut self, slot: usize, index: usize) -> Result<(), Error> {
        let (car, Engine { world, game: Game { cars, .. }, .. }) =
            (self.setup.car(slot)?, &mut self.engine);
        let part = cars[slot].parts.get_mut(index);
        let part = part.ok_or(Error::UnknownPart { index, parts: car.parts.len() })?;
        part.broken.get_or_insert(Break { frame: world.frame(), cause: BreakCause::Removed });
        breakage::take_away(world, car, &cars[slot])
    }

    /// Lays a patch of wet or snowy ground, whatever the weather. `normal` must be of unit length.
    pub fn add_patch(&mut self, position: Vec3, normal: Vec3, def: PatchDef) -> Result<(), Error> {
        let (born_at, weather) = (self.frame(), &mut self.engine.game.weather);
        def.check().map_err(Error::Patch)?;
        if !(WeatherPatch { id: 0, position, normal, born_at, def }).is_placed_soundly() {
            return Err(Error::PatchPlace);
        } else if weather.active.len() >= MAX_PATCHES {
            return Err(Error::TooManyPatches);
        }
        weather.add(Some((position, normal)), born_at, def);
        Ok(())
    }

    /// How many steps it has taken.
    pub fn frame(&self) -> Frame {
        self.engine.world.frame()
    }

    /// The cars, by slot.
    pub fn cars(&self) -> impl ExactSizeIterator<Item = Car<'_>> {
        let cars = self.setup.cars.iter().zip(&self.engine.game.cars);
        cars.map(|(assembly, state)| Car { world: &self.engine.world, assembly, state })
    }

    /// When and why it ended, if it has.
    pub fn end(&self) -> Option<RoundEnd> {
        self.engine.game.end
    }

    /// Whether it has an [end](Self::end).
    pub fn is_over(&self) -> bool {
        self.end().is_some()
    }

    /// Where it is run.
    pub fn track(&self) -> &Track {
        &self.setup.def.track
    }

    /// Its track's route.
    pub fn route(&self) -> &Route {
        &self.setup.goal.route
    }

    /// The physics, for poses, contacts and queries.
    pub fn world(&self) -> &World {
        &self.engine.world
    }

    /// The [exact](StateHasher::exact) hash of all its state.
    pub fn exact_hash(&self) -> StateHash {
        self.engine.game.hash(StateHasher::exact(), self.world())
    }

    /// The exact hash of each part of its state, by name, to tell where two races differ: the
    /// bodies' motion, the whole world, the cars, and the course.
    pub fn part_hashes(&self) -> Vec<(&'static str, StateHash)> {
        self.engine.game.part_hashes(self.world())
    }

    /// The [quantised](StateHasher::quantised) hash of all its state.
    pub fn state_hash(&self) -> StateHash {
        self.engine.game.hash(StateHasher::quantised(), self.world())
    }
}
