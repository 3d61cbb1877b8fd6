//! What the systems of one frame work on. Nothing here outlives the frame.

use physics_core::{BodyId, MAX_SPEED_MPS, MAX_SPIN_RAD_S, Vec3, World};

use crate::assembly::Assembly;
use crate::entities::Wear;
use crate::fatigue::Harm;
use crate::game::Game;
use crate::heat::Inflow;
use crate::setup::Setup;
use crate::spec::MAX_PARTS;
use crate::state::CarState;
use crate::weather::Patches;
use crate::{Error, RoundEnd};

/// What one system tells a later one about a car.
#[derive(Default)]
pub(crate) struct Ledger {
    /// By part.
    pub(crate) heat: [Inflow; MAX_PARTS],
    /// The fatigue that its parts have taken, and who gave it.
    pub(crate) harm: Vec<Harm>,
    /// The share of its drive that fluids take away.
    pub(crate) grip_loss: f32,
    /// Of its weapon, if that is a magnet and has been paid for.
    pub(crate) magnet_strength_n: f32,
}

pub(crate) struct Stage<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) world: &'a mut World,
    /// By slot, as are the ledgers.
    pub(crate) cars: &'a mut [CarState],
    pub(crate) ledgers: Vec<Ledger>,
    pub(crate) entities: &'a mut [Wear],
    pub(crate) weather: &'a mut Patches,
    pub(crate) end: &'a mut Option<RoundEnd>,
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
        let Game { cars, entities, weather, end } = game;
        let ledgers = cars.iter().map(|_| Ledger::default()).collect();
        Self { setup, world, cars, ledgers, entities, weather, end }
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

/// Gives a dynamic body an impulse at its centre of mass, and an angular one. A legal car can be
/// strong enough to pass the world's limits on speed, so it is held just under them.
pub(crate) fn kick(
    world: &mut World,
    id: BodyId,
    linear_ns: Vec3,
    angular_nms: Vec3,
) -> Result<(), Error> {
    let body = world.body(id)?;
    let (velocity, mass_kg) = (body.velocity(), body.mass_kg());
    if mass_kg > 0.0 {
        let linear = share_within(velocity.linear_mps, linear_ns / mass_kg, MAX_SPEED_MPS);
        let angular =
            share_within(velocity.angular_rad_s, body.spin_from(angular_nms), MAX_SPIN_RAD_S);
        world.apply_impulse(id, linear_ns * linear)?;
        if angular_nms != Vec3::ZERO {
            world.apply_angular_impulse(id, angular_nms * angular)?;
        }
    }
    Ok(())
}

/// The same, with no angular impulse.
pub(crate) fn push(world: &mut World, id: BodyId, impulse_ns: Vec3) -> Result<(), Error> {
    kick(world, id, impulse_ns, Vec3::ZERO)
}

/// How much of a change can be added to a velocity, for it to stay just under a limit.
fn share_within(velocity: Vec3, change: Vec3, limit: f32) -> f32 {
    let room = 0.9999 * limit - velocity.length();
    if (velocity + change).length() <= 0.9999 * limit {
        1.0
    } else {
        (room / change.length()).clamp(0.0, 1.0)
    }
}
