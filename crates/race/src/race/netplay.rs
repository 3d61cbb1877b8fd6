//! A race as a [`rollback::Simulation`]. Each player drives the car in the slot of its number.

use rollback::{Difference, Digest, Simulation, SimulationError};
use snapshot::Subject;

use super::{Race, SavedRace};
use crate::input::{Input, InputEvent};
use crate::view::StepOutput;

impl Simulation for Race {
    type Input = Input;
    type State = SavedRace;
    type Output = StepOutput;

    fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, SimulationError> {
        Ok(Race::step(self, inputs)?)
    }

    fn save(&self) -> SavedRace {
        self.save_state()
    }

    fn save_into(&self, state: &mut SavedRace) {
        Race::save_into(self, state);
    }

    fn load(&mut self, state: &SavedRace) -> Result<(), SimulationError> {
        Ok(self.load_own_state(state)?)
    }

    fn encode(&self, state: &SavedRace) -> Result<Vec<u8>, SimulationError> {
        Ok(state.to_bytes()?)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        Ok(self.load_state(bytes)?)
    }

    fn hash(&self, state: &SavedRace) -> Result<Digest, SimulationError> {
        Ok(Digest(state.exact_hash().0))
    }

    /// Held skills go on, and a press is not repeated.
    fn predict(mut last: Input) -> Input {
        last.events.retain(|event| matches!(event, InputEvent::Skill(skill) if skill.is_held()));
        last
    }

    fn is_over(&self) -> bool {
        Race::is_over(self)
    }

    /// All that decides a race, and is not in its state.
    fn version(&self) -> String {
        let cars = Vec::from_iter(self.cars().map(|car| car.spec().id().digest.0));
        let (cars, track) =
            (Digest::of(cars.as_flattened()), self.track().manifest().id().digest.to_string());
        let (engine, laps) = (snapshot::engine_version(), self.setup.goal.laps);
        let (frames, seed) = (self.setup.last_frame, self.setup.sky.seed.0);
        let chips = if self.setup.def.allows_chips { "chips" } else { "no chips" };
        format!(
            "{engine}; track {track:.16}; cars {cars:.16}; {laps} laps; {frames} frames; seed {seed}; {chips}"
        )
    }

    fn explain(&self, ours: &[u8], theirs: &[u8]) -> Vec<Difference> {
        let differences = snapshot::diff(ours, theirs).unwrap_or_default().into_iter();
        differences
            .map(|found| Difference::new(self.name(found.subject), found.field, found.values))
            .collect()
    }
}

impl Race {
    fn name(&self, subject: Subject) -> String {
        let name = subject.to_string();
        let car = self.cars().position(|car| car.bodies().any(|body| body.to_string() == name));
        let entity = self.setup.entities().find(|(_, _, placed)| placed.body.to_string() == name);
        match (car, entity) {
            (Some(slot), _) => format!("{name} (car {slot})"),
            (_, Some((_, entity, _))) => format!("{name} (entity {:?})", entity.name),
            _ => name,
        }
    }
}
