//! A race: its set-up and its state, and the order in which the systems run.

mod forecast;
mod netplay;
mod saving;

use std::sync::Arc;

use physics_core::{Frame, Pose, StateHash, StateHasher, Vec3, World};
use snapshot::{Engine, Policy};
use track_collision::{Digest, PatchDef, Route, Track};

use crate::car::{aero, breakage, drive, fatigue, heat, magnetism, rolling, skills, zones};
use crate::course::{entities, laps, penalty, round, shots, weather};
use crate::error::Error;
use crate::input::Input;
use crate::limits::MAX_PATCHES;
use crate::setup::{RaceDef, Setup};
use crate::stage::{Attitudes, Rules, Stage, gather_touches};
use crate::state::{Break, BreakCause, Game, RoundEnd, Site, WeatherPatch, take_away};
use crate::view::{Car, EntityState, RenderFrame, Standing, StepOutput, View};

pub use forecast::Forecast;
pub use saving::SavedRace;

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
        let (setup, mut world) = Setup::new(def)?;
        let game = Game::new(&setup, &mut world)?;
        let engine = Engine::new(world, game, Policy::Sealed, setup.def.registry.as_ref())?;
        Ok(Self { setup: Arc::new(setup), engine })
    }

    /// Advances one frame. `inputs` is by slot, and cars past its end have none. After the race's
    /// [end](Self::end) the cars drive on, and score nothing.
    ///
    /// If the physics fails, the frame is left half done: load a saved state.
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, Error> {
        let _span = tracing::trace_span!("race", frame = self.frame().0).entered();
        let touching = self.view().touching();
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

        let mut touches = gather_touches(stage, &before)?;
        rolling::resist(stage, &mut touches)?;
        heat::run(stage, &touches)?;
        fatigue::run(stage, &touches)?;
        entities::wear(stage, &touches)?;
        stage.each_car(|turn| laps::follow(turn, &touches))?;
        stage.each_car(penalty::judge)?;
        shots::run(stage, &touches)?;
        breakage::commit(stage)?;
        round::conclude(stage)?;
        Ok(self.view().output(&touching, &touches, work))
    }

    /// Teleports a whole car, lifts any penalty, and sets it rolling. On error nothing changes.
    pub fn place_car(&mut self, slot: usize, pose: Pose, velocity_mps: Vec3) -> Result<(), Error> {
        let mut world = self.engine.world.clone();
        let car = self.setup.car(slot)?;
        car.place(&mut world, pose, velocity_mps)?;
        let centre = world.body(car.primary)?.centre_of_mass();
        let state = &mut self.engine.game.cars[slot];
        state.laps.place(&self.setup.goal, centre);
        state.conduct.lift(centre);
        self.engine.world = world;
        Ok(())
    }

    /// Breaks a part at once, by its index in the car's [`parts`](crate::CarSpec::parts). Nobody gets the
    /// credit, and one that is already broken stays as it is.
    pub fn break_part(&mut self, slot: usize, index: usize) -> Result<(), Error> {
        let (car, Engine { world, game: Game { cars, wreckage, .. }, .. }) =
            (self.setup.car(slot)?, &mut self.engine);
        let part = cars[slot].parts.get_mut(index);
        let part = part.ok_or(Error::UnknownPart { index, parts: car.parts.len() })?;
        if part.broken.is_none() {
            part.broken = Some(Break { frame: world.frame(), cause: BreakCause::Removed });
            wreckage.sites.push(Site::new(slot, index, world.body(car.primary)?));
        }
        take_away(world, car, &cars[slot])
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

    /// All that it takes to draw it as it is now.
    pub fn render_frame(&self) -> RenderFrame {
        self.view().render_frame()
    }

    /// The cars, by slot.
    pub fn cars(&self) -> impl ExactSizeIterator<Item = Car<'_>> {
        self.view().cars()
    }

    /// The cars in order: those that finished, by when; then those that race, those that broke down
    /// and those that quit, each by distance. Of equals, the lower slot comes first.
    ///
    /// From the race's [end](Self::end) on, this is its result and never changes.
    pub fn standings(&self) -> Vec<Standing> {
        self.view().standings()
    }

    /// The course's entities as they are now, by index.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = EntityState> {
        self.view().entities()
    }

    /// The wet or snowy ground as it is now, in order of id.
    pub fn patches(&self) -> &[WeatherPatch] {
        &self.engine.game.weather.active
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

    /// Of all that decides it, besides its state and its inputs: the track and its layout, the cars,
    /// their materials and the rules. Peers, saved states and recordings must all have the same.
    pub fn terms_digest(&self) -> Digest {
        self.setup.terms.digest()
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

    fn view(&self) -> View<'_> {
        View { setup: &self.setup, world: &self.engine.world, game: &self.engine.game }
    }
}
