//! What a skill costs. It bypasses the motor, and pays after the drive, from the same store.

use physics_core::{FRAME_S, Vec3};

use crate::error::Error;
use crate::stage::{Turn, push};
use crate::state::Battery;

/// A battery's quanta in a joule.
const QUANTA_PER_J: f32 = 60_000.0;
/// The shares of a skill's cost that heat the battery and the chip.
const BATTERY_WASTE: f32 = 0.02;
const CHIP_WASTE: f32 = 0.001;

/// One use gives this many frames of a skill's power at once, and costs as much as `cost_frames`.
#[derive(Clone, Copy)]
pub(super) struct Price {
    pub(super) effect_frames: u64,
    pub(super) cost_frames: u64,
}

impl Price {
    pub(super) const HELD: Self = Self { effect_frames: 1, cost_frames: 1 };
    pub(super) const KICK: Self = Self { effect_frames: 60, cost_frames: 3600 };
    pub(super) const BRAKE: Self = Self { effect_frames: 60, cost_frames: 1800 };

    /// Returns the energy and the cost of one use. A battery that pays a part gets that part.
    pub(super) fn charge_j(self, battery: &mut Battery, allocation_pct: u8) -> (f32, f32) {
        let budget_mw = battery.available_mw * u64::from(allocation_pct) / 100;
        let granted_q = battery.draw(budget_mw * self.cost_frames);
        let energy_q = (granted_q * self.effect_frames) as f32 / self.cost_frames as f32;
        (energy_q / QUANTA_PER_J, granted_q as f32 / QUANTA_PER_J)
    }
}

/// One use of a skill that the car's chip has.
pub(super) struct Use<'a, 'b> {
    pub(super) turn: &'a mut Turn<'b>,
    pub(super) allocation_pct: u8,
}

impl Use<'_, '_> {
    /// Pays, and returns the energy bought. The waste heat comes later in the frame, so the use
    /// that overheats a chip still takes full effect.
    pub(super) fn pay_j(&mut self, price: Price) -> f32 {
        let Turn { car, state, ledger, .. } = self.turn;
        let (energy_j, cost_j) = price.charge_j(&mut state.battery, self.allocation_pct);
        let roles = car.spec.0.roles;
        ledger.heat[roles.battery].energy_j += BATTERY_WASTE * cost_j;
        roles.chip.inspect(|&chip| ledger.heat[chip].energy_j += CHIP_WASTE * cost_j);
        energy_j
    }

    /// Pays for one frame, and returns the power bought.
    pub(super) fn pay_w(&mut self) -> f32 {
        self.pay_j(Price::HELD) / FRAME_S
    }

    /// Pushes the car at its centre of mass, in its own axes.
    pub(super) fn push_car(&mut self, impulse_ns: Vec3) -> Result<(), Error> {
        let Turn { world, car, .. } = self.turn;
        push(world, car.primary, world.body(car.primary)?.pose().rotation * impulse_ns)
    }
}
