//! A race as a [`rollback::Simulation`]. Each player drives the car in the slot of its number.

use physics_core::Frame;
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

    fn label(inputs: &mut [Input], output: &StepOutput) {
        let from = Frame(output.frame.0.saturating_sub(1));
        inputs.iter_mut().for_each(|input| input.settled_in = Some(from));
    }

    fn is_over(&self) -> bool {
        Race::is_over(self)
    }

    /// Peers must agree on a registry too, or they could not load each other's states.
    fn version(&self) -> String {
        let registry = if self.setup.def.registry.is_some() { "a registry" } else { "no registry" };
        format!("{}; terms {}; {registry}", snapshot::engine_version(), self.terms_digest())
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
