//! What the systems of one frame work on. Nothing here outlives the frame.

mod kick;
mod ledger;
mod rules;
mod stress;
mod touch;

use physics_core::World;

use crate::error::Error;
use crate::setup::{Assembly, Setup};
use crate::state::{CarState, Game, Patches, RoundEnd, Wear, Wreckage};

pub(crate) use kick::{kick, push};
pub(crate) use ledger::{Harm, Inflow, Ledger, Source, Stride};
pub(crate) use rules::Rules;
pub(crate) use stress::{bearing_m2, from_touch, inflict};
pub(crate) use touch::{Attitudes, MIN_WEAR_SPEED_MPS, Touch, gather_touches};

pub(crate) struct Stage<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) world: &'a mut World,
    /// By slot, as are the ledgers.
    pub(crate) cars: &'a mut [CarState],
    pub(crate) ledgers: Vec<Ledger>,
    pub(crate) entities: &'a mut [Wear],
    pub(crate) weather: &'a mut Patches,
    pub(crate) end: &'a mut Option<RoundEnd>,
    pub(crate) wreckage: &'a mut Wreckage,
}

/// The stage, from one car's side.
pub(crate) struct Turn<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) world: &'a mut World,
    pub(crate) slot: usize,
    pub(crate) car: &'a Assembly,
    pub(crate) state: &'a mut CarState,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) weather: &'a Patches,
    /// It can still score, and be given a penalty.
    pub(crate) is_competing: bool,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(setup: &'a Setup, world: &'a mut World, game: &'a mut Game) -> Self {
        let Game { cars, entities, weather, end, wreckage, terms: _ } = game;
        let ledgers = cars.iter().map(|_| Ledger::default()).collect();
        Self { setup, world, cars, ledgers, entities, weather, end, wreckage }
    }

    /// Runs a system for each car that has not retired, in order of slot.
    pub(crate) fn each_car(
        &mut self,
        mut system: impl FnMut(&mut Turn) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Self { setup, world, cars, ledgers, weather, end, .. } = self;
        for (slot, ((car, state), ledger)) in
            setup.cars.iter().zip(cars.iter_mut()).zip(ledgers).enumerate()
        {
            if !state.is_retired(car) {
                let is_competing = end.is_none() && state.competes(car);
                system(&mut Turn {
                    setup,
                    world,
                    slot,
                    car,
                    state,
                    ledger,
                    weather,
                    is_competing,
                })?;
            }
        }
        Ok(())
    }
}
