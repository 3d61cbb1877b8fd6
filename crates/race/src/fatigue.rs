//! Fatigue from hits, rubbing and tyre wear. It only grows, and a part breaks at 1.

use physics_core::{BodyKind, ColliderId};
use track_collision::Strength;

use crate::rolling::MIN_WEAR_SPEED_MPS;
use crate::setup::{Owner, Setup};
use crate::stage::Stage;
use crate::touch::Touch;
use crate::{Error, PartKind};

/// The depth over which a hit's energy is taken up.
const IMPACT_DEPTH_M: f32 = 0.001;
const MIN_AREA_M2: f32 = 1e-8;
/// A stress of this many times the ultimate strength breaks anything at once.
const BURST_FACTOR: f32 = 1.5;
/// The share of rubbing's energy that does damage, once it is at least this fast.
const SHEAR_SHARE: f32 = 0.1;
const MIN_SHEAR_SPEED_MPS: f32 = 0.1;
/// Slipping wears a tyre this many times as much as rolling.
const SLIP_WEAR_FACTOR: f32 = 4.0;
/// A tyre at its thermal limit wears this many times more.
const MAX_HOT_WEAR: f32 = 2.0;

/// Whose doing some damage is. Of two that did as much, the first in this order gets the credit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// By slot. Its shots and fluids count as its own.
    Car(usize),
    Track,
}

impl Source {
    pub(crate) fn of(setup: &Setup, collider: ColliderId) -> Self {
        setup.owner(collider).map_or(Self::Track, |owner| Self::Car(owner.slot))
    }

    /// The same for a sensor, which may be a puddle.
    pub(crate) fn of_zone(setup: &Setup, zone: ColliderId) -> Self {
        let spilt = setup
            .cars
            .iter()
            .position(|car| car.discs.iter().flatten().any(|disc| disc.collider == zone));
        spilt.map_or(Self::of(setup, zone), Self::Car)
    }
}

/// Fatigue that a part took in this frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Harm {
    pub(crate) part: usize,
    pub(crate) source: Source,
    pub(crate) fatigue: f32,
}

pub(crate) fn run(stage: &mut Stage, touches: &[Touch]) -> Result<(), Error> {
    for touch in touches {
        let (part, proxy) = (stage.setup.part(touch.owner), stage.setup.proxy(touch.owner));
        let Some(strength) = proxy.material.strength.filter(|strength| strength.ultimate_mpa > 0.0)
        else {
            continue;
        };
        let world = &*stage.world;
        let is_on_road = world.body(world.collider(touch.other)?.body())?.kind() == BodyKind::Fixed;

        let mut fatigue = 0.0;
        if !(part.is_wheel() && is_on_road) {
            let area_m2 = proxy.areas.contact_area_m2(touch.outward.as_dvec3().into()) as f32;
            fatigue += from_touch(touch, area_m2, strength);
        }
        if part.kind == PartKind::Tyre {
            let Owner { slot, part, .. } = touch.owner;
            let limit_celsius = stage.setup.cars[slot].parts[part].heat.limit_celsius;
            let heat = heat_share(
                stage.cars[slot].parts[part].celsius,
                stage.setup.air.celsius,
                limit_celsius,
            );
            let wear_j =
                touch.rolling_j + SLIP_WEAR_FACTOR * touch.slip_energy_j(MIN_WEAR_SPEED_MPS);
            fatigue += from_wear(wear_j, proxy.volume_m3 as f32, strength, heat);
        }
        inflict(stage, touch.owner, touch.source, fatigue);
    }
    Ok(())
}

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

/// From a hit and from rubbing, on something that shows this area to the contact.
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

fn from_wear(wear_j: f32, volume_m3: f32, strength: Strength, heat: f32) -> f32 {
    (1.0 + MAX_HOT_WEAR * heat * heat) * wear_j / (volume_m3 * strength.ultimate_mpa * 1e6)
}

/// How far a temperature is from the air's to a limit, from 0 to 1.
fn heat_share(celsius: f32, air_celsius: f32, limit_celsius: Option<f32>) -> f32 {
    match limit_celsius {
        None => 0.0,
        Some(limit) if air_celsius >= limit => 1.0,
        Some(limit) => ((celsius - air_celsius) / (limit - air_celsius)).clamp(0.0, 1.0),
    }
}

#[cfg(test)]
mod tests {
    use track_collision::MaterialTable;

    use super::*;

    fn strength(material: &str) -> Strength {
        MaterialTable::default().find(material).unwrap().1.strength.unwrap()
    }

    #[test]
    fn a_hit_of_45_megapascals_harms_abs_and_not_steel() {
        let [abs, steel] =
            ["abs", "steel"].map(|name| from_stress(0.5 * 0.2 * 3.0 * 3.0, 2e-5, strength(name)));
        assert!((abs - 0.9).abs() < 1e-6 && steel == 0.0);
    }

    #[test]
    fn a_hot_tyre_wears_by_its_worked_figure() {
        assert!((from_wear(150.0, 6e-6, strength("rubber"), 0.0) - 1.0).abs() < 1e-6);
        let heat = heat_share(85.0, 20.0, Some(150.0));
        assert!(
            (from_wear(SLIP_WEAR_FACTOR * 0.01, 6e-6, strength("rubber"), heat) - 0.0004).abs()
                < 1e-9
        );
    }
}
