use physics_core::{Body, BodyId, ColliderId, Frame, Wheel, World};

use crate::setup::Assembly;
use crate::spec::CarSpec;
use crate::state::{CarState, PartState, Penalty};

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

    /// The main body, and then those of its wheels, links and projectiles, also if they are gone.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<'a> {
        self.assembly.bodies()
    }

    /// Those of the part with this index, also if it is gone. None if there is no such part.
    pub fn colliders(&self, part: usize) -> &'a [ColliderId] {
        self.assembly.parts.get(part).map_or(&[], |part| &part.colliders)
    }

    /// The driven wheels.
    pub fn tyres(&self) -> impl Iterator<Item = Wheel> + use<'a> {
        self.assembly.tyres().filter_map(|(_, tyre)| Some(tyre.wheel?.0))
    }

    /// Of all that is still on it.
    pub fn mass_kg(&self) -> f32 {
        self.assembly.mass_kg(self.world)
    }

    /// By the part's index in its [`spec`](Self::spec).
    pub fn parts(&self) -> &'a [PartState] {
        &self.state.parts
    }

    /// How many projectiles it has fired.
    pub fn shots_fired(&self) -> usize {
        self.state.weapon.shots.len()
    }

    /// How many of its rivals' parts it has broken.
    pub fn destructions(&self) -> u32 {
        self.state.destructions.into()
    }

    /// Whether it has its chassis, motor and battery. If not, it has no drive and no skills.
    pub fn is_powered(&self) -> bool {
        self.state.is_powered(self.assembly)
    }

    /// Whether its chassis has broken, which takes it out of the simulation.
    pub fn is_retired(&self) -> bool {
        self.state.is_retired(self.assembly)
    }

    /// When its player left.
    pub fn left_at(&self) -> Option<Frame> {
        self.state.left_at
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

    /// How many checkpoints it has passed in this lap.
    pub fn checkpoints(&self) -> usize {
        self.state.laps.checkpoints as usize
    }

    /// What it is going through, if it is being put back.
    pub fn penalty(&self) -> Option<Penalty> {
        self.state.conduct.penalty
    }

    /// The furthest that it has got along the route in this lap, but never past its next checkpoint.
    pub fn progress_m(&self) -> f64 {
        self.state.laps.progress_um as f64 / 1e6
    }

    /// When it completed its last lap. It drives on afterwards.
    pub fn finished_at(&self) -> Option<Frame> {
        self.state.laps.finished_at
    }
}
