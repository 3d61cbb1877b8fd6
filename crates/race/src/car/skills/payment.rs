//! What a skill costs. It bypasses the motor, and pays after the drive, from the same store.

use physics_core::{FRAME_S, Vec3};

use crate::error::Error;
use crate::input::Skill;
use crate::setup::Assembly;
use crate::spec::CarSpec;
use crate::stage::{Turn, push};
use crate::state::{Battery, CarState, RELOAD_FRAMES};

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
    const HELD: Self = Self { effect_frames: 1, cost_frames: 1 };
    /// A launcher's shot is paid for with the frames that it takes to reload.
    const SHOT: Self =
        Self { effect_frames: RELOAD_FRAMES as u64, cost_frames: RELOAD_FRAMES as u64 };
    const KICK: Self = Self { effect_frames: 60, cost_frames: 3600 };
    const BRAKE: Self = Self { effect_frames: 60, cost_frames: 1800 };

    pub(super) fn of(skill: Skill, spec: &CarSpec) -> Self {
        let launches = spec.0.weapon.as_ref().is_some_and(|weapon| !weapon.exits_m().is_empty());
        match skill {
            Skill::Boost | Skill::Jump | Skill::Slam => Self::KICK,
            Skill::Brake => Self::BRAKE,
            Skill::Weapon if launches => Self::SHOT,
            Skill::SwerveLeft | Skill::SwerveRight | Skill::Stabilize | Skill::Weapon => Self::HELD,
        }
    }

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
    pub(super) skill: Skill,
    pub(super) allocation_pct: u8,
}

impl Use<'_, '_> {
    /// Pays, and returns the energy bought. The waste heat comes later in the frame, so the use
    /// that overheats a chip still takes full effect.
    pub(super) fn pay_j(&mut self) -> f32 {
        let Turn { car, state, ledger, .. } = self.turn;
        let (energy_j, cost_j) =
            Price::of(self.skill, &car.spec).charge_j(&mut state.battery, self.allocation_pct);
        waste_j(&car.spec, cost_j).for_each(|(part, heat_j)| ledger.heat[part].energy_j += heat_j);
        energy_j
    }

    /// Pays for one frame, and returns the power bought.
    pub(super) fn pay_w(&mut self) -> f32 {
        self.pay_j() / FRAME_S
    }

    /// Pushes the car at its centre of mass, in its own axes.
    pub(super) fn push_car(&mut self, impulse_ns: Vec3) -> Result<(), Error> {
        let Turn { world, car, .. } = self.turn;
        push(world, car.primary, world.body(car.primary)?.pose().rotation * impulse_ns)
    }
}

/// The parts that a skill of this cost heats, and by how much.
fn waste_j(spec: &CarSpec, cost_j: f32) -> impl Iterator<Item = (usize, f32)> {
    let roles = spec.0.roles;
    [(roles.battery, BATTERY_WASTE * cost_j)]
        .into_iter()
        .chain(roles.chip.map(|chip| (chip, CHIP_WASTE * cost_j)))
}

/// What one use of a skill would do to a car.
pub(crate) struct Quote {
    /// The battery after it, as the next frame would find it.
    pub(crate) battery: Battery,
    /// How far the battery or the chip would then be from its thermal limit.
    pub(crate) headroom_k: f32,
}

/// None if the car's chip lacks the skill.
pub(crate) fn quote(car: &Assembly, state: &CarState, skill: Skill) -> Option<Quote> {
    let mut battery = state.battery;
    battery.start_frame(&car.spec);
    let (_, cost_j) =
        Price::of(skill, &car.spec).charge_j(&mut battery, car.spec.allocation_pct(skill)?);
    battery.start_frame(&car.spec);
    let headrooms_k = waste_j(&car.spec, cost_j).filter_map(|(part, heat_j)| {
        let heat = car.parts[part].heat;
        Some(heat.limit_celsius? - state.parts[part].celsius - heat_j / heat.capacity_j_per_k)
    });
    Some(Quote { battery, headroom_k: headrooms_k.fold(f32::INFINITY, f32::min) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_light_cars_first_boost_matches_its_worked_figures() {
        let full = Battery::full(&CarSpec::light());
        let mut battery = full;
        let (energy_j, cost_j) = Price::KICK.charge_j(&mut battery, 50);

        assert!((energy_j - 300.0).abs() < 1e-3 && (cost_j - 18_000.0).abs() < 0.01);
        assert!((super::super::KICK_NS_PER_J * energy_j - 0.195).abs() < 1e-6);
        assert_eq!(full.remaining_q - battery.remaining_q, 1_080_000_000);
    }

    #[test]
    fn a_quarter_of_the_price_buys_a_quarter_of_the_energy() {
        let mut battery = Battery { remaining_q: 270_000_000, available_mw: 600_000 };
        assert!((Price::KICK.charge_j(&mut battery, 50).0 - 75.0).abs() < 1e-3);
        assert_eq!(Price::KICK.charge_j(&mut battery, 50).0, 0.0);
    }

    #[test]
    fn a_shot_on_a_budget_of_180_watts_matches_its_worked_figures() {
        let mut battery = Battery { remaining_q: 3_000_000, available_mw: 600_000 };
        assert_eq!(
            (Price::SHOT.charge_j(&mut battery, 30).0, battery.remaining_q),
            (45.0, 300_000)
        );
    }
}
