//! Launchers. Every projectile is a body from the start, so firing only removes its hold joint.

use physics_core::Frame;

use super::action_ns;
use crate::Error;
use crate::puddles::Fate;
use crate::skills::{Price, Use};
use crate::spec::Weapon;
use crate::stage::{Turn, push};

/// A quarter of a second.
pub(super) const INTERVAL_FRAMES: u32 = 15;
const PRICE: Price =
    Price { effect_frames: INTERVAL_FRAMES as u64, cost_frames: INTERVAL_FRAMES as u64 };
/// How far past its exit plane the whole of a projectile must be, to have left the launcher.
const EXIT_CLEARANCE_M: f32 = 0.001;

/// A projectile that has been fired.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shot {
    /// It has left the launcher, and from now on can hit it.
    pub(crate) is_clear: bool,
    /// At 1 it is gone.
    pub(crate) fatigue: f32,
    pub(crate) fate: Fate,
}

impl Shot {
    /// Whether it is still a body in the world.
    pub(crate) fn is_loose(&self) -> bool {
        self.fatigue < 1.0 && self.fate == Fate::Loose
    }
}

/// Fires the next projectile if one is ready. Returns the energy that it was given.
pub(super) fn fire(skill: &mut Use, weapon: &Weapon) -> Result<f32, Error> {
    let Turn { world, car, state, .. } = &*skill.turn;
    let (now, next) = (world.frame(), car.parts[weapon.part].pieces.get(state.weapon.shots.len()));
    let Some(&(body, hold)) = next.filter(|_| now >= state.weapon.ready_at) else { return Ok(0.0) };
    let energy_j = skill.pay_j(PRICE);
    if energy_j > 0.0 {
        let impulse_ns = action_ns(skill.turn, weapon, energy_j)?;
        let Turn { world, state, .. } = skill.turn;
        world.remove_joint(hold)?;
        push(world, body, impulse_ns)?;
        state.weapon.shots.push(Shot { is_clear: false, fatigue: 0.0, fate: Fate::Loose });
        state.weapon.ready_at = Frame(now.0.saturating_add(INTERVAL_FRAMES));
    }
    Ok(energy_j)
}

/// Notes the shots that have left their launcher.
pub(crate) fn clear_shots(turn: &mut Turn) -> Result<(), Error> {
    let Turn { world, car, state, .. } = turn;
    let Some(weapon) = &car.spec.0.weapon else { return Ok(()) };
    let proxies =
        car.spec.parts()[weapon.part].proxies.iter().zip(&car.parts[weapon.part].colliders);
    for (proxy, &collider) in proxies {
        let Some((at, shot)) =
            proxy.piece.and_then(|at| Some((at, state.weapon.shots.get_mut(at)?)))
        else {
            continue;
        };
        if !shot.is_clear {
            let on_car = world.body(car.primary)?.pose().inv_mul(&world.collider_pose(collider)?);
            shot.is_clear =
                -proxy.reach_m(on_car, -weapon.axis) >= weapon.exits_m()[at] + EXIT_CLEARANCE_M;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::battery::Battery;

    #[test]
    fn a_budget_of_180_watts_matches_its_worked_figures() {
        let mut battery = Battery { remaining_q: 3_000_000, available_mw: 600_000 };
        let (energy_j, _) = super::PRICE.charge_j(&mut battery, 30);
        assert_eq!((energy_j, battery.remaining_q), (45.0, 300_000));
        assert!((energy_j * super::super::REACTION_NS_PER_J - 0.09).abs() < 1e-7);
    }
}
