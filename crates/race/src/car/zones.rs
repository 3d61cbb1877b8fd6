//! What fluids do to the cars that were in them during the last frame.

use std::collections::BTreeMap;

use physics_core::FRAME_S;
use track_collision::{Fluid, Scope};

use crate::error::Error;
use crate::setup::Owner;
use crate::stage::{Harm, Source, Stage, inflict};

/// Acid eats a part in as many seconds as this goes into its ultimate strength.
const ACID_MPA_PER_S: f32 = 2.5;

pub(crate) fn run(stage: &mut Stage) -> Result<(), Error> {
    let setup = stage.setup;
    // Each part counts once in each zone, by its weakest proxy there.
    let mut overlaps = BTreeMap::new();
    let strength_mpa = |owner: Owner| {
        setup
            .proxy(owner)
            .material
            .strength
            .map(|strength| strength.ultimate_mpa)
            .filter(|&mpa| mpa > 0.0)
            .unwrap_or(f32::INFINITY)
    };
    for touch in stage.world.sensor_touches() {
        let is_attached = |&owner: &Owner| setup.shot(stage.cars, owner).is_none();
        if let Some(owner) = setup.owner(touch.collider).filter(is_attached) {
            let weakest = overlaps.entry((touch.sensor, owner.slot, owner.part)).or_insert(owner);
            *weakest = if strength_mpa(owner) < strength_mpa(*weakest) { owner } else { *weakest };
        }
    }

    let mut speed_kept = vec![1.0_f32; stage.cars.len()];
    for ((zone, slot, part), owner) in overlaps {
        let Some(Scope::Fluid(fluid)) =
            setup.material(stage.world, zone).map(|material| material.scope)
        else {
            continue;
        };
        let (ledger, source) = (&mut stage.ledgers[slot], Source::of_zone(setup, zone));
        match fluid {
            Fluid::GripLoss { grip } => ledger.grip_loss = ledger.grip_loss.max(1.0 - grip),
            Fluid::Sticky { grip, velocity_decay_per_s } => {
                ledger.grip_loss = ledger.grip_loss.max(1.0 - grip);
                speed_kept[slot] = speed_kept[slot].min(kept_per_frame(velocity_decay_per_s));
            }
            Fluid::Heat { celsius_per_s } => {
                ledger.heat[part].power_w +=
                    setup.cars[slot].parts[part].heat.capacity_j_per_k * celsius_per_s;
                // It adds no fatigue, but has a claim if the part burns.
                ledger.harm.extend((celsius_per_s > 0.0).then_some(Harm {
                    part,
                    source,
                    fatigue: 0.0,
                }));
            }
            Fluid::Corrosive => inflict(stage, owner, source, acid_fatigue(strength_mpa(owner))),
            _ => {}
        }
    }
    for (car, kept) in setup.cars.iter().zip(speed_kept).filter(|&(_, kept)| kept < 1.0) {
        car.scale_velocities(stage.world, kept)?;
    }
    Ok(())
}

fn kept_per_frame(velocity_decay_per_s: f32) -> f32 {
    1.0 - (1.0 - velocity_decay_per_s) * FRAME_S
}

fn acid_fatigue(ultimate_mpa: f32) -> f32 {
    ACID_MPA_PER_S / ultimate_mpa * FRAME_S
}

#[cfg(test)]
mod tests {
    #[test]
    fn oil_leaves_its_worked_share_of_a_speed() {
        assert!((super::kept_per_frame(0.7) - 0.995).abs() < 1e-7);
    }

    #[test]
    fn abs_lasts_20_seconds_in_acid() {
        assert!((super::acid_fatigue(50.0) * 20.0 * 60.0 - 1.0).abs() < 1e-6);
    }
}
