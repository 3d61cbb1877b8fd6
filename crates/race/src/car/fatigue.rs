//! Fatigue from hits, rubbing and tyre wear. It only grows, and a part breaks at 1.

use physics_core::{BodyKind, ColliderId};
use track_collision::Strength;

use crate::error::Error;
use crate::setup::Owner;
use crate::spec::PartKind;
use crate::stage::{MIN_WEAR_SPEED_MPS, Stage, Touch, bearing_m2, from_touch, inflict};

/// Slipping wears a tyre this many times as much as rolling.
const SLIP_WEAR_FACTOR: f32 = 4.0;
/// A tyre at its thermal limit wears this many times more.
const MAX_HOT_WEAR: f32 = 2.0;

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
            let outline =
                stage.setup.outline(touch.other).filter(|_| !is_slack_link(stage, touch.other));
            let striker = outline.map(|areas| (areas, touch.other_outward));
            fatigue +=
                from_touch(touch, bearing_m2((proxy.areas, touch.outward), striker), strength);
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

/// Whether a collider is on a weapon's link that has no power in this frame. Such a link pierces nothing, or a
/// crash that swung its point out would break a rival with a hundredth of a joule.
fn is_slack_link(stage: &Stage, collider: ColliderId) -> bool {
    stage.setup.owner(collider).is_some_and(|owner| {
        let weapon = stage.setup.cars[owner.slot].spec.0.weapon.as_ref();
        weapon.is_some_and(|weapon| weapon.part == owner.part && !weapon.actuators().is_empty())
            && stage.setup.proxy(owner).piece.is_some()
            && !stage.ledgers[owner.slot].drives_links
    })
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
    fn a_hot_tyre_wears_by_its_worked_figure() {
        assert!((from_wear(150.0, 6e-6, strength("rubber"), 0.0) - 1.0).abs() < 1e-6);
        let heat = heat_share(85.0, 20.0, Some(150.0));
        assert!(
            (from_wear(SLIP_WEAR_FACTOR * 0.01, 6e-6, strength("rubber"), heat) - 0.0004).abs()
                < 1e-9
        );
    }
}
