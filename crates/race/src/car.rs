use physics_core::{Body, BodyId, Frame, StateHasher, Wheel, World};
use serde::{Deserialize, Serialize};

use crate::CarSpec;
use crate::assembly::Assembly;
use crate::battery::Battery;
use crate::laps::Laps;

/// What changes about a car, outside the physics world.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CarState {
    pub(crate) battery: Battery,
    pub(crate) laps: Laps,
}

impl CarState {
    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        hasher.integer(self.battery.remaining_q);
        self.laps.hash(hasher);
    }
}

/// One car of a [`Race`](crate::Race), as it is now.
#[derive(Debug, Clone, Copy)]
pub struct Car<'a> {
    pub(crate) world: &'a World,
    pub(crate) assembly: &'a Assembly,
    pub(crate) state: &'a CarState,
}

impl<'a> Car<'a> {
    /// Its design.
    pub fn spec(&self) -> &'a CarSpec {
        &self.assembly.spec
    }

    /// Its main body, which has its pose and velocity. −Z is forward and +Y up.
    pub fn primary(&self) -> &'a Body {
        self.world.body(self.assembly.primary).expect("a race never removes a car's primary body")
    }

    /// The main body, and then each tyre's and roller's.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<'a> {
        self.assembly.bodies()
    }

    /// The driven wheels.
    pub fn tyres(&self) -> impl Iterator<Item = Wheel> + use<'a> {
        self.assembly.tyres().map(|tyre| tyre.ids)
    }

    /// With its wheels.
    pub fn mass_kg(&self) -> f32 {
        self.assembly.mass_kg
    }

    /// Of the main body's centre of mass, in any direction.
    pub fn speed_mps(&self) -> f32 {
        self.primary().velocity().linear_mps.length()
    }

    /// What is left in its battery, from 0 to 100.
    pub fn charge_pct(&self) -> f32 {
        self.state.battery.charge_pct(self.spec())
    }

    /// How many laps it has completed.
    pub fn laps(&self) -> u8 {
        self.state.laps.completed
    }

    /// The furthest that it has got along the route in this lap.
    pub fn progress_m(&self) -> f64 {
        self.state.laps.progress_um as f64 / 1e6
    }

    /// When it completed its last lap. It drives on afterwards.
    pub fn finished_at(&self) -> Option<Frame> {
        self.state.laps.finished_at
    }
}
