//! Decides when the round is over.

use physics_core::Frame;

use crate::error::Error;
use crate::stage::Stage;
use crate::state::{CarState, EndReason, RoundEnd, Stamps};

/// A car that is slower than both of these is at rest.
const MOVING_MPS: f32 = 0.05;
const MOVING_RAD_S: f32 = 0.1;
/// Once no car is live, those that coast may rest for this long...
const SETTLED_FRAMES: u32 = 15;
/// ...or roll for this long, before the round ends.
const ENDGAME_FRAMES: u32 = 120;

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
