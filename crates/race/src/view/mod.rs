//! What a caller reads of a race. Nothing here changes one.

mod car;
mod collisions;
mod interpolation;
mod output;
mod placement;
mod render;
mod standings;

use physics_core::World;

use crate::setup::Setup;
use crate::state::Game;

pub use car::Car;
pub(crate) use collisions::Touching;
pub use collisions::{Collision, Party};
pub use output::{EntityState, Fragments, Puddle, StepOutput, VehicleState, WeaponNode};
pub use placement::Placement;
pub use render::{
    CarFrame, EntityFrame, FragmentsFrame, NodeFrame, PartFrame, PuddleFrame, RenderFrame,
};
pub use standings::{CarStatus, Standing};

/// One state of a race.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) world: &'a World,
    pub(crate) game: &'a Game,
}

impl<'a> View<'a> {
    pub(crate) fn cars(self) -> impl ExactSizeIterator<Item = Car<'a>> {
        let cars = self.setup.cars.iter().zip(&self.game.cars);
        cars.map(move |(assembly, state)| Car { world: self.world, assembly, state })
    }
}
