//! Follows each car along the course, and decides when the round is over.

use std::fmt;

use physics_core::{Frame, StateHasher};
use serde::{Deserialize, Serialize};

use crate::game::stamp;
use crate::stage::{Stage, Turn};
use crate::state::CarState;
use crate::touch::Touch;
use crate::{Error, penalty};

/// A car that is slower than both of these is at rest.
const MOVING_MPS: f32 = 0.05;
const MOVING_RAD_S: f32 = 0.1;
/// Once no car is live, those that coast may rest for this long...
const SETTLED_FRAMES: u32 = 15;
/// ...or roll for this long, before the round ends.
const ENDGAME_FRAMES: u32 = 120;

/// When and why a race ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RoundEnd {
    /// Its last.
    pub frame: Frame,
    /// Why.
    pub reason: EndReason,
}

/// Why a race ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EndReason {
    /// Every car finished.
    Completed,
    /// Every car that did not finish has quit, retired, or lost its power and had time to coast.
    Eliminated,
    /// Its time ran out.
    TimeLimit,
}

impl fmt::Display for EndReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Completed => "completed",
            Self::Eliminated => "eliminated",
            Self::TimeLimit => "time limit",
        })
    }
}

/// When a car last did what the end of the round depends on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stamps {
    /// When it first finished, quit, lost its power or retired. Until then it is *live*.
    pub(crate) left_live_at: Option<Frame>,
    /// The last frame in which it moved, before it finished, quit or retired.
    pub(crate) moved_at: Option<Frame>,
}

impl Stamps {
    pub(crate) fn is_sound(self, has_left: bool, now: Frame) -> bool {
        self.left_live_at.max(self.moved_at) <= Some(now)
            && (has_left || self.left_live_at.is_none())
    }

    pub(crate) fn hash(self, hasher: &mut StateHasher) {
        hasher.integer(stamp(self.left_live_at)).integer(stamp(self.moved_at));
    }
}

/// Gives a car its checkpoints, laps and penalties.
pub(crate) fn follow(turn: &mut Turn, touches: &[Touch]) -> Result<(), Error> {
    let Turn { setup, world, slot, car, state, .. } = turn;
    if !turn.is_competing {
        return Ok(());
    }
    let is_attached = |touch: &&Touch| {
        touch.owner.slot == *slot
            && state.shot(setup.part(touch.owner), setup.proxy(touch.owner).piece).is_none()
    };
    let touches_track =
        touches.iter().filter(is_attached).any(|touch| setup.scenery.solid(touch.other).is_some());
    let is_on_a_surface = state.conduct.note_contact(touches_track);
    let path @ [_, centre] = [state.laps.last_centre, world.body(car.primary)?.centre_of_mass()];
    let place = state.laps.locate(&setup.goal.route, centre, is_on_a_surface);
    if state.conduct.is_lost() {
        state.laps.last_centre = centre;
    } else {
        state.laps.advance(&setup.goal, centre, place.distance_um, world.frame());
    }
    penalty::judge(turn, path, &place)
}

/// Stamps each car, and ends the round if it is over.
pub(crate) fn conclude(Stage { setup, world, cars, end, .. }: &mut Stage) -> Result<(), Error> {
    if end.is_some() {
        return Ok(());
    }
    let (frame, mut any_coasts) = (world.frame(), false);
    for (car, state) in setup.cars.iter().zip(&mut **cars) {
        let (competes, velocity) = (state.competes(car), world.body(car.primary)?.velocity());
        if !competes {
            state.conduct.penalty = None;
        } else if velocity.linear_mps.length() >= MOVING_MPS
            || velocity.angular_rad_s.length() >= MOVING_RAD_S
        {
            state.stamps.moved_at = Some(frame);
        }
        if !(competes && state.is_powered(car)) {
            state.stamps.left_live_at.get_or_insert(frame);
            any_coasts |= competes;
        }
    }
    let all_finished = cars.iter().all(|car| car.laps.finished_at.is_some());
    let reason = match () {
        _ if frame >= setup.last_frame => EndReason::TimeLimit,
        _ if all_finished => EndReason::Completed,
        _ if are_out(cars.iter().map(|car: &CarState| car.stamps), any_coasts, frame) => {
            EndReason::Eliminated
        }
        _ => return Ok(()),
    };
    **end = Some(RoundEnd { frame, reason });
    cars.iter_mut().for_each(|car| car.conduct.penalty = None);
    Ok(())
}

fn are_out(cars: impl Iterator<Item = Stamps>, any_coasts: bool, Frame(now): Frame) -> bool {
    let (mut start, mut moved) = (0, 0);
    for Stamps { left_live_at, moved_at } in cars {
        let Some(Frame(left)) = left_live_at else { return false };
        (start, moved) = (start.max(left), moved.max(moved_at.map_or(0, |frame| frame.0)));
    }
    !any_coasts
        || now - moved.max(start.saturating_sub(1)) >= SETTLED_FRAMES
        || now - start >= ENDGAME_FRAMES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_car_that_loses_its_motor_at_frame_1000_matches_its_worked_figures() {
        let end = |stops_at: u32| {
            (1000..).find(|&now| {
                let stamps = Stamps {
                    left_live_at: Some(Frame(1000)),
                    moved_at: Some(Frame(stops_at.min(now))),
                };
                are_out([stamps].into_iter(), true, Frame(now))
            })
        };
        assert_eq!([end(1040), end(u32::MAX), end(0)], [Some(1055), Some(1120), Some(1014)]);
    }
}
