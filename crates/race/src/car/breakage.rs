//! Breaks the parts that have had enough, and credits who did it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::error::Error;
use crate::stage::{Harm, Source, Stage};
use crate::state::{Break, BreakCause, Site, take_away};

pub(crate) fn commit(stage: &mut Stage) -> Result<(), Error> {
    let Stage { setup, world, cars, ledgers, wreckage, .. } = stage;
    wreckage.sweep(cars, world.frame());
    for (slot, (car, ledger)) in setup.cars.iter().zip(&*ledgers).enumerate() {
        let mut has_changed = cars[slot].weapon.shots.iter().any(|shot| shot.fatigue >= 1.0);
        for (index, fitted) in car.parts.iter().enumerate() {
            let part = &mut cars[slot].parts[index];
            let cause = match part.broken {
                None if part.fatigue >= 1.0 => BreakCause::Fatigue,
                None if fitted.heat.is_too_hot(part.celsius) => BreakCause::Heat,
                _ => continue,
            };
            (part.broken, has_changed) = (Some(Break { frame: world.frame(), cause }), true);
            wreckage.sites.push(Site::new(slot, index, world.body(car.primary)?));
            if let Some(Source::Car(rival)) = culprit(&ledger.harm, index, cause)
                && rival != slot
            {
                cars[rival].destructions = cars[rival].destructions.saturating_add(1);
            }
        }
        if has_changed {
            take_away(world, car, &cars[slot])?;
        }
    }
    Ok(())
}

/// Who did a part the most harm in this frame. If it burnt, only those who heated it count.
fn culprit(harm: &[Harm], part: usize, cause: BreakCause) -> Option<Source> {
    let mut totals = BTreeMap::<Source, u64>::new();
    for harm in harm
        .iter()
        .filter(|harm| harm.part == part && (harm.fatigue == 0.0) == (cause == BreakCause::Heat))
    {
        let total = totals.entry(harm.source).or_default();
        *total = total.saturating_add((f64::from(harm.fatigue) * 1e9).round() as u64);
    }
    totals
        .into_iter()
        .min_by_key(|&(source, total)| (Reverse(total), source))
        .map(|(source, _)| source)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_total_gets_the_credit_and_a_tie_goes_to_the_lowest_slot() {
        let culprit = |harm: &[(Source, f32)], cause| {
            culprit(
                &Vec::from_iter(harm.iter().map(|&(source, fatigue)| Harm {
                    part: 0,
                    source,
                    fatigue,
                })),
                0,
                cause,
            )
        };
        let (one, two, track) = (Source::Car(1), Source::Car(2), Source::Track);
        assert_eq!(culprit(&[(one, 0.3), (two, 0.2), (two, 0.2)], BreakCause::Fatigue), Some(two));
        assert_eq!(
            culprit(&[(track, 0.5), (two, 0.5), (one, 0.5)], BreakCause::Fatigue),
            Some(one)
        );
        assert_eq!(culprit(&[(one, 0.3), (track, 0.4)], BreakCause::Fatigue), Some(track));
        assert_eq!(culprit(&[(one, 0.3)], BreakCause::Heat), None);
    }
}
