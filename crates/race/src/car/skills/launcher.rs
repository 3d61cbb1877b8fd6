//! Launchers. Every projectile is a body from the start, so firing only removes its hold joint.

use physics_core::Frame;

use super::payment::Use;
use crate::error::Error;
use crate::spec::Weapon;
use crate::stage::{Turn, push};
use crate::state::{Fate, RELOAD_FRAMES, Shot};

/// Fires the next projectile if one is ready. Returns the energy that it was given.
pub(super) fn fire(skill: &mut Use, weapon: &Weapon, ns_per_j: f32) -> Result<f32, Error> {
    let Turn { world, car, state, .. } = &*skill.turn;
    let (now, next) = (world.frame(), car.parts[weapon.part].pieces.get(state.weapon.shots.len()));
    let Some(&(body, hold)) = next.filter(|_| now >= state.weapon.ready_at) else { return Ok(0.0) };
    let energy_j = skill.pay_j();
    if energy_j > 0.0 {
        let Turn { world, car, state, .. } = skill.turn;
        let impulse_ns =
            world.body(car.primary)?.pose().rotation * weapon.axis * energy_j * ns_per_j;
        world.remove_joint(hold)?;
        push(world, body, impulse_ns)?;
        state.weapon.shots.push(Shot { is_clear: false, fatigue: 0.0, fate: Fate::Loose });
        state.weapon.ready_at = Frame(now.0.saturating_add(RELOAD_FRAMES));
    }
    Ok(energy_j)
}
