//! Skills. They bypass the motor, and push the primary body at its centre of mass.

use physics_core::{Vec3, World};

use crate::assembly::Assembly;
use crate::battery::Battery;
use crate::{Error, Input, InputEvent, Skill};

/// The impulse from each joule of a one-shot skill.
const KICK_NS_PER_J: f32 = 0.000_65;
/// The impulse from each joule of a swerve.
const SWERVE_NS_PER_J: f32 = 0.000_8;
const QUANTA_PER_J: f32 = 60_000.0;

/// What a skill does with its share of the battery's output.
struct Rule {
    /// It gives this many frames of that power at once, and costs as much as `cost_frames`.
    effect_frames: u64,
    cost_frames: u64,
    /// In the car's frame.
    impulse_ns_per_j: Vec3,
}

impl Rule {
    fn of(skill: Skill) -> Self {
        let (effect_frames, cost_frames, impulse_ns_per_j) = match skill {
            Skill::Boost => (60, 3600, Vec3::NEG_Z * KICK_NS_PER_J),
            Skill::Brake => (60, 1800, Vec3::Z * KICK_NS_PER_J),
            Skill::Jump => (60, 3600, Vec3::Y * KICK_NS_PER_J),
            Skill::Slam => (60, 3600, Vec3::NEG_Y * KICK_NS_PER_J),
            Skill::SwerveLeft => (1, 1, Vec3::NEG_X * SWERVE_NS_PER_J),
            Skill::SwerveRight => (1, 1, Vec3::X * SWERVE_NS_PER_J),
        };
        Self { effect_frames, cost_frames, impulse_ns_per_j }
    }

    /// Pays for one use, and returns its energy. A battery that pays a part gets that part.
    fn pay(&self, battery: &mut Battery, allocation_pct: u8) -> f32 {
        let budget_mw = battery.available_mw * u64::from(allocation_pct) / 100;
        let granted_q = battery.draw(budget_mw * self.cost_frames);
        (granted_q * self.effect_frames) as f32 / self.cost_frames as f32 / QUANTA_PER_J
    }
}

/// Uses a player's skills in order, each at most once.
pub(crate) fn run(
    world: &mut World,
    car: &Assembly,
    battery: &mut Battery,
    input: &Input,
) -> Result<(), Error> {
    let mut used = Vec::new();
    for &InputEvent::Skill(skill) in &input.events {
        let Some(allocation_pct) = car.spec.allocation_pct(skill) else { continue };
        if !used.contains(&skill) {
            used.push(skill);
            let rule = Rule::of(skill);
            let impulse_ns = rule.impulse_ns_per_j * rule.pay(battery, allocation_pct);
            world.apply_impulse(
                car.primary,
                world.body(car.primary)?.pose().rotation * impulse_ns,
            )?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CarSpec;

    #[test]
    fn the_light_cars_first_boost_matches_its_worked_figures() {
        let full = Battery::full(&CarSpec::light());
        let (mut battery, boost) = (full, Rule::of(Skill::Boost));
        let energy_j = boost.pay(&mut battery, 50);

        assert!((energy_j - 300.0).abs() < 1e-3);
        assert!((boost.impulse_ns_per_j * energy_j).distance(Vec3::NEG_Z * 0.195) < 1e-6);
        assert_eq!(full.remaining_q - battery.remaining_q, 1_080_000_000);
    }

    #[test]
    fn a_quarter_of_the_price_buys_a_quarter_of_the_energy() {
        let mut battery = Battery { remaining_q: 270_000_000, available_mw: 600_000 };
        assert!((Rule::of(Skill::Boost).pay(&mut battery, 50) - 75.0).abs() < 1e-3);
        assert_eq!(Rule::of(Skill::Boost).pay(&mut battery, 50), 0.0);
    }
}
