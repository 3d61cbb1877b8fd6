//! Skills. They bypass the motor, and pay after the drive, from the same store.

use physics_core::{Damping, FRAME_S, Vec3};

use crate::battery::Battery;
use crate::stage::{Turn, push};
use crate::{Error, Input, InputEvent, Skill, weapons};

/// A battery's quanta in a joule.
const QUANTA_PER_J: f32 = 60_000.0;
const KICK_NS_PER_J: f32 = 0.000_65;
const SWERVE_NS_PER_J: f32 = 0.000_8;
const STABILIZE_DAMPING_PER_J_S: f32 = 0.5;
/// The shares of a skill's cost that heat the battery and the chip.
const BATTERY_WASTE: f32 = 0.02;
const CHIP_WASTE: f32 = 0.001;

/// One use gives this many frames of a skill's power at once, and costs as much as `cost_frames`.
#[derive(Clone, Copy)]
pub(crate) struct Price {
    pub(crate) effect_frames: u64,
    pub(crate) cost_frames: u64,
}

impl Price {
    pub(crate) const HELD: Self = Self { effect_frames: 1, cost_frames: 1 };
    const KICK: Self = Self { effect_frames: 60, cost_frames: 3600 };
    const BRAKE: Self = Self { effect_frames: 60, cost_frames: 1800 };

    /// Returns the energy and the cost of one use. A battery that pays a part gets that part.
    pub(crate) fn charge_j(self, battery: &mut Battery, allocation_pct: u8) -> (f32, f32) {
        let budget_mw = battery.available_mw * u64::from(allocation_pct) / 100;
        let granted_q = battery.draw(budget_mw * self.cost_frames);
        let energy_q = (granted_q * self.effect_frames) as f32 / self.cost_frames as f32;
        (energy_q / QUANTA_PER_J, granted_q as f32 / QUANTA_PER_J)
    }
}

/// One use of a skill that the car's chip has.
pub(crate) struct Use<'a, 'b> {
    pub(crate) turn: &'a mut Turn<'b>,
    allocation_pct: u8,
}

impl Use<'_, '_> {
    /// Pays, and returns the energy bought. The waste heat comes later in the frame, so the use
    /// that overheats a chip still takes full effect.
    pub(crate) fn pay_j(&mut self, price: Price) -> f32 {
        let Turn { car, state, ledger, .. } = self.turn;
        let (energy_j, cost_j) = price.charge_j(&mut state.battery, self.allocation_pct);
        let roles = car.spec.0.roles;
        ledger.heat[roles.battery].energy_j += BATTERY_WASTE * cost_j;
        roles.chip.inspect(|&chip| ledger.heat[chip].energy_j += CHIP_WASTE * cost_j);
        energy_j
    }

    /// Pays for one frame, and returns the power bought.
    pub(crate) fn pay_w(&mut self) -> f32 {
        self.pay_j(Price::HELD) / FRAME_S
    }

    /// Pushes the car at its centre of mass, in its own axes.
    pub(crate) fn push_car(&mut self, impulse_ns: Vec3) -> Result<(), Error> {
        let Turn { world, car, .. } = self.turn;
        push(world, car.primary, world.body(car.primary)?.pose().rotation * impulse_ns)
    }

    fn apply(mut self, skill: Skill) -> Result<(), Error> {
        let (price, impulse_ns_per_j) = match skill {
            Skill::Boost => (Price::KICK, Vec3::NEG_Z * KICK_NS_PER_J),
            Skill::Brake => (Price::BRAKE, Vec3::Z * KICK_NS_PER_J),
            Skill::Jump => (Price::KICK, Vec3::Y * KICK_NS_PER_J),
            Skill::Slam => (Price::KICK, Vec3::NEG_Y * KICK_NS_PER_J),
            Skill::SwerveLeft => (Price::HELD, Vec3::NEG_X * SWERVE_NS_PER_J),
            Skill::SwerveRight => (Price::HELD, Vec3::X * SWERVE_NS_PER_J),
            Skill::Stabilize => {
                let angular_per_s = self.pay_j(Price::HELD) * STABILIZE_DAMPING_PER_J_S;
                return damp(self.turn, angular_per_s);
            }
            Skill::Weapon => return weapons::work(&mut self),
        };
        let energy_j = self.pay_j(price);
        self.push_car(impulse_ns_per_j * energy_j)
    }
}

/// Acts on a player's events in order, and uses each skill at most once.
pub(crate) fn run(turn: &mut Turn, input: Option<&Input>) -> Result<(), Error> {
    damp(turn, 0.0)?;
    let has_chip = turn.car.spec.0.roles.chip.is_some_and(|chip| turn.state.has(chip));
    let is_able = turn.setup.def.allows_chips && has_chip && turn.state.is_free(turn.car);
    let mut used = Vec::new();
    for event in input.iter().flat_map(|input| &input.events) {
        match *event {
            InputEvent::Leave => _ = turn.state.left_at.get_or_insert(turn.world.frame()),
            InputEvent::Skill(skill)
                if is_able && turn.state.left_at.is_none() && !used.contains(&skill) =>
            {
                used.push(skill);
                if let Some(allocation_pct) = turn.car.spec.allocation_pct(skill) {
                    Use { turn, allocation_pct }.apply(skill)?;
                }
            }
            InputEvent::Skill(_) => {}
        }
    }
    Ok(())
}

fn damp(turn: &mut Turn, angular_per_s: f32) -> Result<(), Error> {
    Ok(turn.world.set_damping(turn.car.primary, Damping { linear_per_s: 0.0, angular_per_s })?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CarSpec;

    #[test]
    fn the_light_cars_first_boost_matches_its_worked_figures() {
        let full = Battery::full(&CarSpec::light());
        let mut battery = full;
        let (energy_j, cost_j) = Price::KICK.charge_j(&mut battery, 50);

        assert!((energy_j - 300.0).abs() < 1e-3 && (cost_j - 18_000.0).abs() < 0.01);
        assert!((KICK_NS_PER_J * energy_j - 0.195).abs() < 1e-6);
        assert_eq!(full.remaining_q - battery.remaining_q, 1_080_000_000);
    }

    #[test]
    fn a_quarter_of_the_price_buys_a_quarter_of_the_energy() {
        let mut battery = Battery { remaining_q: 270_000_000, available_mw: 600_000 };
        assert!((Price::KICK.charge_j(&mut battery, 50).0 - 75.0).abs() < 1e-3);
        assert_eq!(Price::KICK.charge_j(&mut battery, 50).0, 0.0);
    }
}
