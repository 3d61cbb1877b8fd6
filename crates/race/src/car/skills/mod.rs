//! Skills, of which working a weapon is one.

mod actuator;
mod launcher;
mod payment;
mod weapon;

use physics_core::{Damping, Vec3};

use crate::error::Error;
use crate::input::{Input, InputEvent, Skill};
use crate::stage::Turn;
use payment::Use;

pub(crate) use payment::quote;

const KICK_NS_PER_J: f32 = 0.000_65;
const SWERVE_NS_PER_J: f32 = 0.000_8;
const STABILIZE_DAMPING_PER_J_S: f32 = 0.5;

impl Use<'_, '_> {
    fn apply(mut self) -> Result<(), Error> {
        let impulse_ns_per_j = match self.skill {
            Skill::Boost => Vec3::NEG_Z * KICK_NS_PER_J,
            Skill::Brake => Vec3::Z * KICK_NS_PER_J,
            Skill::Jump => Vec3::Y * KICK_NS_PER_J,
            Skill::Slam => Vec3::NEG_Y * KICK_NS_PER_J,
            Skill::SwerveLeft => Vec3::NEG_X * SWERVE_NS_PER_J,
            Skill::SwerveRight => Vec3::X * SWERVE_NS_PER_J,
            Skill::Stabilize => {
                let angular_per_s = self.pay_j() * STABILIZE_DAMPING_PER_J_S;
                return damp(self.turn, angular_per_s);
            }
            Skill::Weapon => return weapon::work(&mut self),
        };
        let energy_j = self.pay_j();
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
                    Use { turn, skill, allocation_pct }.apply()?;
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
