//! Puts a car back on the course.

use physics_core::{Pose, Vec3};
use track_collision::RouteKind;

use super::spot::{self, Origin};
use crate::error::Error;
use crate::setup::{Goal, LIFT_M};
use crate::stage::Turn;
use crate::state::{Conduct, Headway, Penalty};

/// A car waits this long for another to leave its respawn point, and is then put down near it.
const WAIT_FRAMES: u8 = 60;
/// Trouble within this of the last is the same trouble.
const SAME_TROUBLE_UM: i64 = 4_000_000;

/// Returns whether it did, which it does not while it waits for its respawn point.
pub(super) fn teleport(turn: &mut Turn, penalty: Penalty) -> Result<bool, Error> {
    let destination = if penalty.cause.is_loss() {
        respawn_point(turn, penalty)?
    } else {
        Some(near_trouble(turn)?)
    };
    let Turn { setup, world, car, state, .. } = turn;
    let Some((pose, distance_um)) = destination else {
        state.conduct.headway.frames += 1;
        return Ok(false);
    };
    car.place(world, pose, Vec3::ZERO)?;
    let centre = world.body(car.primary)?.centre_of_mass();
    state.laps.respawn(&setup.goal, centre, distance_um);
    state.conduct.lift(centre);
    let place = setup.goal.route.follow(distance_um, centre);
    if place.is_in_corridor() {
        (state.conduct.legal_centre, state.conduct.legal_um) = (centre, place.distance_um);
    }
    Ok(true)
}

/// Forgets a car's trouble once it has driven well past it.
pub(super) fn leave_trouble(goal: &Goal, headway: &mut Headway, distance_um: i64) {
    let is_past = |um: i64| distance_um - goal.unwrapped_um(um, distance_um) >= SAME_TROUBLE_UM;
    if headway.trouble_um.is_some_and(is_past) {
        (headway.trouble_um, headway.retries) = (None, 0);
    }
}

/// The pose for a car that was lost, and how far along the route that is. None while it waits.
fn respawn_point(turn: &Turn, penalty: Penalty) -> Result<Option<(Pose, i64)>, Error> {
    let Turn { setup, state, .. } = turn;
    let (route, points) = (&setup.goal.route, &setup.def.track.course().respawn_points);
    let (pose, distance_um) = match penalty.respawn_point.map(|at| &points[at as usize]) {
        Some(point) => (point.pose(), route.nearest(point.position).distance_um),
        None => (route.start().pose(), 0),
    };
    let lifted = pose * Pose::from_translation(Vec3::Y * LIFT_M);
    let is_taken_at = |pose| spot::is_blocked(turn, pose, |id| spot::is_of_rival(turn, id));
    let is_taken = is_taken_at(lifted)? || is_taken_at(pose)?;
    if is_taken && state.conduct.headway.frames < WAIT_FRAMES {
        return Ok(None);
    }
    // The middle of a road may be a wall between two lanes.
    let is_walled = spot::is_blocked(turn, lifted, |id| setup.scenery.solid(id).is_some())?;
    if !is_taken && !is_walled {
        return Ok(Some((lifted, distance_um)));
    }
    let origin = Origin { centre: lifted.translation, distance_um, retries: 0 };
    spot::near(turn, origin).map(Some)
}

/// The same for a car that is still about, which goes back to where it last drove on the route.
fn near_trouble(turn: &mut Turn) -> Result<(Pose, i64), Error> {
    let Turn { setup, world, car, state, .. } = turn;
    let Conduct { legal_centre, legal_um, headway, .. } = &mut state.conduct;
    let (centre, distance_um) = match setup.goal.route.kind() {
        RouteKind::Open => {
            let centre = world.body(car.primary)?.centre_of_mass();
            (centre, setup.goal.route.nearest(centre).distance_um)
        }
        _ => (*legal_centre, *legal_um),
    };
    let is_same =
        |um: i64| (setup.goal.unwrapped_um(um, distance_um) - distance_um).abs() < SAME_TROUBLE_UM;
    let is_again = headway.trouble_um.replace(distance_um).is_some_and(is_same);
    headway.retries = if is_again { headway.retries.wrapping_add(1) } else { 0 };
    let origin = Origin { centre, distance_um, retries: headway.retries };
    spot::near(turn, origin)
}
