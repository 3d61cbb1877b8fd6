//! When a weapon is worth its recoil.

use super::senses::Senses;
use crate::spec::WeaponKind;
use crate::view::Car;

/// A shot is fired at a rival within this range, if it would pass this near its middle.
const SHOT_RANGE_M: f32 = 1.5;
const SHOT_MISS_M: f32 = 0.05;
/// A fluid is spilt for a rival that follows within this.
const SPILL_RANGE_M: f32 = 3.0;
/// A magnet is too weak beyond this.
const MAGNET_RANGE_M: f32 = 0.5;
/// From the middle of a car to its nose, or its tail.
const HALF_CAR_M: f32 = 0.09;
/// A rotor is started this long before a rival comes within reach.
const WIND_UP_S: f32 = 0.15;
/// No rival is within reach, or soon will be, beyond this.
const MELEE_RANGE_M: f32 = 1.0;

pub(super) fn has_target(senses: &Senses) -> bool {
    let (car, spec) = (senses.car, senses.car.spec());
    let Some(weapon) = spec.0.weapon.as_ref().filter(|weapon| car.state.has(weapon.part)) else {
        return false;
    };
    let axis = senses.rotation * weapon.axis;
    let live = |range_m| senses.rivals(range_m).filter(|rival| rival.car.penalty().is_none());
    match weapon.kind {
        WeaponKind::Passive => false,
        WeaponKind::Push => live(2.2 * HALF_CAR_M).any(|rival| rival.is_along(axis, HALF_CAR_M)),
        // It pulls its own car too, so only steel that is ahead helps.
        WeaponKind::Magnet => live(MAGNET_RANGE_M)
            .any(|rival| rival.offset.dot(senses.forward()) > 0.0 && has_steel(rival.car)),
        WeaponKind::Actuated(_) => live(MELEE_RANGE_M).any(|rival| {
            let soon = rival.offset + rival.relative_mps * WIND_UP_S;
            rival.offset.length().min(soon.length()) < car.assembly.reach_m + HALF_CAR_M
        }),
        WeaponKind::Launch(_) => match spec.projectiles().nth(car.shots_fired()) {
            Some(next) if next.is_solid() => {
                live(SHOT_RANGE_M).any(|rival| rival.is_along(axis, SHOT_MISS_M))
            }
            Some(_) => {
                live(SPILL_RANGE_M).any(|rival| rival.offset.dot(senses.forward()) < -HALF_CAR_M)
            }
            None => false,
        },
    }
}

fn has_steel(car: Car) -> bool {
    let mut left =
        car.spec().parts().iter().zip(car.parts()).filter(|(_, state)| state.broken.is_none());
    left.any(|(part, _)| part.proxies.iter().any(|proxy| proxy.material.susceptibility > 0.0))
}
