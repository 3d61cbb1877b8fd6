//! Whether a race could have come to a state that arrives as bytes.

use physics_core::{BodyKind, Frame, World};

use crate::assembly::{Assembly, Fitted};
use crate::breakage::inventory;
use crate::heat::RANGE_CELSIUS;
use crate::setup::Setup;
use crate::state::CarState;
use crate::{BreakCause, PartState};

impl Setup {
    pub(crate) fn check(&self, world: &World, cars: &[CarState]) -> Result<(), String> {
        if cars.len() != self.cars.len() {
            return Err(format!("it has {} cars, not {}", cars.len(), self.cars.len()));
        }
        for (id, collider) in world.colliders() {
            let is_on_track = world
                .body(collider.body())
                .is_ok_and(|body| body.kind() == BodyKind::Fixed && body.is_enabled());
            if self.owner(id).is_none() && !(is_on_track && collider.is_enabled()) {
                return Err(format!("the track's {id} is disabled"));
            }
        }
        let broken = cars.iter().flat_map(|car| &car.parts).filter(|part| part.broken.is_some());
        if cars.iter().map(|car| usize::from(car.destructions)).sum::<usize>() > broken.count() {
            return Err("the cars are credited with more parts than have broken".into());
        }
        let mut checked = self
            .cars
            .iter()
            .zip(cars)
            .map(|(car, state)| self.check_car(world, car, state))
            .enumerate();
        checked.try_for_each(|(slot, result)| result.map_err(|fault| format!("car {slot} {fault}")))
    }

    fn check_car(&self, world: &World, car: &Assembly, state: &CarState) -> Result<(), String> {
        let now = world.frame();
        let rules = [
            (state.parts.len() == car.parts.len(), "has another number of parts"),
            (state.battery.is_sound(&car.spec), "has more charge than its battery holds"),
            (
                state.laps.is_sound(&self.route, self.laps, now),
                "has progress that no car could make",
            ),
            (
                state.weapon.is_sound(&car.spec, now),
                "has ammunition or a swing that its weapon could not",
            ),
            (state.left_at < Some(now), "has a player who left in the future"),
        ];
        if let Some((_, fault)) = rules.into_iter().find(|(holds, _)| !holds) {
            return Err(fault.into());
        }
        let mut parts = car.spec.parts().iter().zip(&car.parts).zip(&state.parts);
        if let Some(((part, _), _)) =
            parts.find(|((_, fitted), state)| !is_sound(state, fitted, now))
        {
            return Err(format!(
                "has fatigue, heat and breakage that disagree, in part {:?}",
                part.name()
            ));
        }
        match inventory(car, state)
            .into_iter()
            .find(|(thing, is_left)| thing.is_in(world) != *is_left)
        {
            Some((thing, true)) => {
                Err(format!("lacks {thing}, which was neither broken nor fired"))
            }
            Some((thing, false)) => Err(format!("still has {thing}, which was broken or fired")),
            None => Ok(()),
        }
    }
}

fn is_sound(part: &PartState, fitted: &Fitted, now: Frame) -> bool {
    let (is_worn_out, is_too_hot) = (part.fatigue >= 1.0, fitted.heat.is_too_hot(part.celsius));
    let agrees = match part.broken.map(|broken| broken.cause) {
        Some(BreakCause::Fatigue) => is_worn_out,
        Some(BreakCause::Heat) => is_too_hot && !is_worn_out,
        // A part can start above its limit, and breaks in the first frame.
        Some(BreakCause::Removed) | None => !is_worn_out && (!is_too_hot || now == Frame(0)),
    };
    agrees
        && (0.0..=1.0).contains(&part.fatigue)
        && RANGE_CELSIUS.contains(&part.celsius)
        && part.broken.is_none_or(|broken| broken.frame <= now)
}
