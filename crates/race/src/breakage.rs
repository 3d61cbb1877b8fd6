//! Breaks the parts that have had enough, and keeps the world in line with what is left.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use physics_core::{BodyId, ColliderId, JointId, World};

use crate::assembly::Assembly;
use crate::fatigue::{Harm, Source};
use crate::puddles::Fate;
use crate::stage::Stage;
use crate::state::CarState;
use crate::{Break, BreakCause, Error};

/// Something in the world that breaking or firing takes away.
#[derive(Clone, Copy)]
pub(crate) enum Thing {
    Body(BodyId),
    Collider(ColliderId),
    Joint(JointId),
}

pub(crate) fn commit(stage: &mut Stage) -> Result<(), Error> {
    let Stage { setup, world, cars, ledgers, .. } = stage;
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

/// Removes what a car no longer has. Its mass follows, and its velocities stay.
pub(crate) fn take_away(world: &mut World, car: &Assembly, state: &CarState) -> Result<(), Error> {
    for (thing, is_left) in inventory(car, state) {
        match thing {
            _ if is_left || !thing.is_in(world) => {}
            Thing::Body(id) => world.set_body_enabled(id, false)?,
            Thing::Collider(id) => world.set_collider_enabled(id, false)?,
            Thing::Joint(id) => world.remove_joint(id)?,
        }
    }
    Ok(())
}

/// All that a car started with, and whether its state says that each is left.
pub(crate) fn inventory(car: &Assembly, state: &CarState) -> Vec<(Thing, bool)> {
    let is_racing = !state.is_retired(car);
    let mut things = vec![(Thing::Body(car.primary), is_racing)];
    for (index, (part, fitted)) in car.spec.parts().iter().zip(&car.parts).enumerate() {
        // A shot outlives its launcher, and its car.
        let flies = |piece| state.shot(part, piece).map(|shot| state.weapon.shots[shot].is_loose());
        let is_intact = state.has(index);
        for (piece, &(body, joint)) in fitted.pieces.iter().enumerate() {
            things.push((Thing::Joint(joint), is_intact && flies(Some(piece)).is_none()));
            things.push((Thing::Body(body), flies(Some(piece)).unwrap_or(is_intact && is_racing)));
        }
        let colliders = part.proxies.iter().zip(&fitted.colliders);
        things
            .extend(colliders.map(|(proxy, &id)| {
                (Thing::Collider(id), flies(proxy.piece).unwrap_or(is_intact))
            }));
    }
    for (shot, disc) in car.discs.iter().enumerate() {
        let is_spread = state
            .weapon
            .shots
            .get(shot)
            .is_some_and(|shot| matches!(shot.fate, Fate::Spread { .. }));
        things.extend(disc.map(|disc| (Thing::Body(disc.body), is_spread)));
    }
    things
}

impl Thing {
    pub(crate) fn is_in(self, world: &World) -> bool {
        match self {
            Self::Body(id) => world.body(id).is_ok_and(|body| body.is_enabled()),
            Self::Collider(id) => world.collider(id).is_ok_and(|collider| collider.is_enabled()),
            Self::Joint(id) => world.joint(id).is_ok(),
        }
    }
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Body(id) => id.fmt(f),
            Self::Collider(id) => id.fmt(f),
            Self::Joint(id) => id.fmt(f),
        }
    }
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
