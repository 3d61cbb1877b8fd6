//! A player that is a program.

mod driving;
mod fighting;
mod senses;

use crate::car::skills::quote;
use crate::input::{Input, Skill};
use crate::race::Race;
use crate::view::Car;
use senses::Senses;

/// A driver leaves its battery and its chip this far below their limits.
const HEADROOM_K: f32 = 15.0;

/// Plays a car: it boosts on straights, keeps its wheels down, and uses its weapon on a rival that
/// it can reach. It uses no skill that would overheat its battery or its chip.
///
/// Its input follows from the race's state alone, so it is the same on every peer, and there is
/// nothing of it to save or roll back.
///
/// ```
/// use race::{CarSpec, Driver, Race, RaceDef};
///
/// let track = track_collision::Fixture::Oval.track(Some(2))?;
/// let mut race = Race::new(RaceDef::new(track, vec![CarSpec::light(); 2]).with_laps(1))?;
/// while !race.is_over() {
///     // The car in slot 1 is left to itself.
///     race.step(&[Driver::default().input(&race, 0)])?;
/// }
/// assert_eq!(race.standings()[0].slot, 0);
/// # Ok::<(), race::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Driver {
    /// Shifts the moments at which it thinks, so that races differ. By default 0.
    pub seed: u32,
    /// Whether it uses its weapon. By default it does.
    pub fights: bool,
}

impl Default for Driver {
    fn default() -> Self {
        Self { seed: 0, fights: true }
    }
}

impl Driver {
    /// For every car's next step, by slot.
    pub fn inputs(&self, race: &Race) -> Vec<Input> {
        (0..race.cars().len()).map(|slot| self.input(race, slot)).collect()
    }

    /// For one car's next step. It is empty if the slot is, or the car is out of the race.
    pub fn input(&self, race: &Race, slot: usize) -> Input {
        let is_able = |car: &Car| {
            !race.is_over() && car.state.competes(car.assembly) && car.state.is_free(car.assembly)
        };
        let Some(car) = race.cars().nth(slot).filter(is_able) else { return Input::default() };
        let senses = Senses::new(race, car, slot, self.seed);
        let attack = (self.fights && fighting::has_target(&senses)).then_some(Skill::Weapon);
        let is_safe = |&skill: &Skill| {
            quote(car.assembly, car.state, skill).is_some_and(|quote| quote.headroom_k > HEADROOM_K)
        };
        let held = driving::holds(&senses).chain(attack).filter(is_safe);
        Input::skills(driving::presses(&senses).find(is_safe).into_iter().chain(held))
    }
}
