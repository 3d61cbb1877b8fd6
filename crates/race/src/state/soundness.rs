//! Whether a race could have come to a state that arrives as bytes.

use physics_core::{BodyKind, Frame, World};

use super::inventory::inventory;
use super::{BreakCause, CarState, EndReason, Game, PartState, RoundEnd};
use crate::setup::{Assembly, Fitted, Setup};
use crate::spec::RANGE_CELSIUS;

impl Setup {
    pub(crate) fn check(&self, world: &World, game: &Game) -> Result<(), String> {
        let ours = self.terms.digest();
        if let Some(theirs) = game.terms.filter(|&theirs| theirs != ours) {
            return Err(format!(
                "it is of a race with another track, cars, materials or rules: its terms are {theirs}, and not {ours}"
            ));
        }
        let mut colliders = world.colliders().zip(&self.filters);
        if let Some(((id, _), _)) = colliders.find(|((_, one), own)| one.def().filter != **own) {
            return Err(format!("{id} has another filter"));
        }
        self.check_course(world, game)?;
        self.check_cars(world, &game.cars)?;
        if !game.wreckage.is_sound(&game.cars) {
            return Err("it has fragments that no part could leave".into());
        }
        let (now, all_finished) =
            (world.frame(), game.cars.iter().all(|car| car.laps.finished_at.is_some()));
        let is_sound = game.end.map_or(
            now < self.last_frame && !all_finished,
            |RoundEnd { frame, reason }| {
                frame <= now.min(self.last_frame)
                    && match reason {
                        EndReason::TimeLimit => frame == self.last_frame,
                        EndReason::Completed => all_finished,
                        EndReason::Eliminated => {
                            game.cars.iter().all(|car| car.stamps.left_live_at.is_some())
                        }
                    }
            },
        );
        is_sound.then_some(()).ok_or_else(|| "its end disagrees with its cars and its clock".into())
    }

    fn check_course(
        &self,
        world: &World,
        Game { entities, weather, .. }: &Game,
    ) -> Result<(), String> {
        let course = self.def.track.course();
        if entities.len() != course.entities.len() {
            return Err(format!(
                "it has {} entities, not {}",
                entities.len(),
                course.entities.len()
            ));
        }
        for ((wear, entity), placed) in
            entities.iter().zip(&course.entities).zip(&self.scenery.entities)
        {
            if !wear.is_sound(entity, placed.as_ref(), world) {
                return Err(format!(
                    "entity {:?} has fatigue, breakage or a pose that it could not",
                    entity.name
                ));
            }
        }
        for (id, collider) in world.colliders().filter(|&(id, _)| self.owner(id).is_none()) {
            let is_entity = self.entities().any(|(_, _, placed)| placed.body == collider.body());
            let is_gone = world
                .body(collider.body())
                .is_ok_and(|body| body.kind() == BodyKind::Fixed && !body.is_enabled());
            if !collider.is_enabled() || (is_gone && !is_entity) {
                return Err(format!("the track's {id} is disabled"));
            }
        }
        let is_sound = weather.is_sound(course.weather.patches, world.frame());
        is_sound
            .then_some(())
            .ok_or_else(|| "it has patches that its weather could not leave".into())
    }

    fn check_cars(&self, world: &World, cars: &[CarState]) -> Result<(), String> {
        if cars.len() != self.cars.len() {
            return Err(format!("it has {} cars, not {}", cars.len(), self.cars.len()));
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
        if state.parts.len() != car.parts.len() {
            return Err("has another number of parts".into());
        }
        let mut shots = state.weapon.shots.iter().zip(&car.discs);
        let rules = [
            (state.battery.is_sound(&car.spec), "has more charge than its battery holds"),
            (state.laps.is_sound(&self.goal, now), "has progress that no car could make"),
            (
                state.weapon.is_sound(&car.spec, now),
                "has ammunition or a swing that its weapon could not",
            ),
            (
                shots.all(|(shot, &disc)| shot.fate.is_sound(self, world, disc)),
                "has a puddle that its shot could not leave",
            ),
            (state.conduct.is_sound(self), "has a penalty that the course could not give"),
            (
                state.stamps.is_sound(!(state.competes(car) && state.is_powered(car)), now),
                "has left the race for no reason, or in the future",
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
