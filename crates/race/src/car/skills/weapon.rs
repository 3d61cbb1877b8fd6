//! Weapons. None has a damage of its own: shape, mass, material and speed decide.

use std::collections::BTreeSet;

use physics_core::FRAME_S;

use super::payment::Use;
use super::{actuator, launcher};
use crate::error::Error;
use crate::spec::{Weapon, WeaponKind};
use crate::stage::{Turn, push};

/// The recoil for each joule that a weapon is given, and what a push or a shot passes on.
const REACTION_NS_PER_J: f32 = 0.002;
const MAGNET_STRENGTH_N_PER_W: f32 = 0.03;

/// Works a car's weapon for one frame.
pub(super) fn work(skill: &mut Use) -> Result<(), Error> {
    let car = skill.turn.car;
    let Some(weapon) =
        car.spec.0.weapon.as_ref().filter(|weapon| skill.turn.state.has(weapon.part))
    else {
        return Ok(());
    };
    let energy_j = match &weapon.kind {
        WeaponKind::Passive => 0.0,
        WeaponKind::Magnet => {
            skill.turn.ledger.magnet_strength_n = skill.pay_w() * MAGNET_STRENGTH_N_PER_W;
            0.0
        }
        WeaponKind::Push => {
            let energy_j = skill.pay_w() * FRAME_S;
            shove(skill.turn, weapon, energy_j)?;
            energy_j
        }
        WeaponKind::Actuated(actuators) => {
            let power_w = skill.pay_w();
            skill.turn.ledger.drives_links = power_w > 0.0;
            actuator::drive(skill.turn, weapon, actuators, power_w)?;
            power_w * FRAME_S
        }
        WeaponKind::Launch(_) => launcher::fire(skill, weapon, REACTION_NS_PER_J)?,
    };
    skill.push_car(-weapon.axis * energy_j * REACTION_NS_PER_J)
}

/// Shares a push between the dynamic bodies that touched the weapon in the last frame.
fn shove(turn: &mut Turn, weapon: &Weapon, energy_j: f32) -> Result<(), Error> {
    let (own, mut targets) = (&turn.car.parts[weapon.part].colliders, BTreeSet::new());
    for contact in turn.world.contacts() {
        let [a, b] = contact.colliders;
        for (_, other) in
            [(a, b), (b, a)].into_iter().filter(|(collider, _)| own.contains(collider))
        {
            let body = turn.world.collider(other)?.body();
            targets.extend((turn.world.body(body)?.mass_kg() > 0.0).then_some(body));
        }
    }
    let share_ns = turn.world.body(turn.car.primary)?.pose().rotation
        * weapon.axis
        * energy_j
        * REACTION_NS_PER_J
        / targets.len() as f32;
    targets.into_iter().try_for_each(|target| push(turn.world, target, share_ns))
}
