//! Fatigue from hits and rubbing, for parts, shots and entities alike.

use physics_core::Vec3;
use shape_registry::Areas;
use track_collision::Strength;

use super::{Harm, Source, Stage, Touch};
use crate::setup::Owner;

/// The depth over which a hit's energy is taken up.
const IMPACT_DEPTH_M: f32 = 0.001;
const MIN_AREA_M2: f32 = 1e-8;
/// A stress of this many times the ultimate strength breaks anything at once.
const BURST_FACTOR: f32 = 1.5;
/// The share of rubbing's energy that does damage, once it is at least this fast.
const SHEAR_SHARE: f32 = 0.1;
const MIN_SHEAR_SPEED_MPS: f32 = 0.1;

/// Adds fatigue to a proxy's part, or to the shot that it is on.
pub(crate) fn inflict(stage: &mut Stage, owner: Owner, source: Source, fatigue: f32) {
    let (shot, state) = (stage.setup.shot(stage.cars, owner), &mut stage.cars[owner.slot]);
    let fatigue = fatigue * stage.setup.part(owner).frailty;
    let total = match shot {
        _ if fatigue.is_nan() || fatigue <= 0.0 => return,
        Some(shot) => &mut state.weapon.shots[shot].fatigue,
        None if state.has(owner.part) => {
            stage.ledgers[owner.slot].harm.push(Harm { part: owner.part, source, fatigue });
            &mut state.parts[owner.part].fatigue
        }
        None => return,
    };
    *total = (*total + fatigue).min(1.0);
}

/// The area that bears a touch: what the struck side shows to it, or less if the striker is sharper.
/// Each side has its areas, and the contact's normal in their axes.
pub(crate) fn bearing_m2(struck: (Areas, Vec3), striker: Option<(Areas, Vec3)>) -> f32 {
    let shown_m2 =
        |(areas, outward): (Areas, Vec3)| areas.contact_area_m2(outward.as_dvec3().into()) as f32;
    striker.map_or(f32::INFINITY, shown_m2).min(shown_m2(struck))
}

/// From a hit and from rubbing, over this area.
pub(crate) fn from_touch(touch: &Touch, area_m2: f32, strength: Strength) -> f32 {
    let shear_j = SHEAR_SHARE * touch.slip_energy_j(MIN_SHEAR_SPEED_MPS);
    from_stress(touch.impact_j, area_m2, strength) + from_stress(shear_j, area_m2, strength)
}

fn from_stress(energy_j: f32, area_m2: f32, strength: Strength) -> f32 {
    let stress_mpa = energy_j / (area_m2.max(MIN_AREA_M2) * IMPACT_DEPTH_M) / 1e6;
    // The most that a passive weapon resists still leaves more than 1 of a burst.
    let is_felt = stress_mpa > strength.yield_mpa.min(BURST_FACTOR * strength.ultimate_mpa);
    if is_felt { stress_mpa / strength.ultimate_mpa } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use track_collision::MaterialTable;

    use super::*;

    #[test]
    fn a_hit_of_45_megapascals_harms_abs_and_not_steel() {
        let [abs, steel] = ["abs", "steel"].map(|name| {
            from_stress(
                0.5 * 0.2 * 3.0 * 3.0,
                2e-5,
                MaterialTable::default().find(name).unwrap().1.strength.unwrap(),
            )
        });
        assert!((abs - 0.9).abs() < 1e-6 && steel == 0.0);
    }
}
