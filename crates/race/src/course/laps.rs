//! Progress along the route, checkpoints, and the finish gate.
//!
//! Each is tested against the path of the centre of mass, so no speed can skip one.

use physics_core::{Frame, Vec3};
use track_collision::{Route, RouteKind, RoutePlace, RoutePoint};

use crate::error::Error;
use crate::setup::Goal;
use crate::stage::{Stride, Touch, Turn};
use crate::state::Laps;

/// The gate's plane is this thick on each side, and this much wider than the road.
const GATE_TOLERANCE_M: f32 = 0.001;

/// Gives a car its checkpoints and laps, and notes its stride.
pub(crate) fn follow(turn: &mut Turn, touches: &[Touch]) -> Result<(), Error> {
    let Turn { setup, world, slot, car, state, ledger, .. } = turn;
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
    let [from, centre] = [state.laps.last_centre, world.body(car.primary)?.centre_of_mass()];
    let place = state.laps.locate(&setup.goal.route, centre, is_on_a_surface);
    if state.conduct.is_lost() {
        state.laps.last_centre = centre;
    } else {
        state.laps.advance(&setup.goal, centre, place.distance_um, world.frame());
    }
    ledger.stride = Some(Stride { from, to: centre, place });
    Ok(())
}

impl Laps {
    /// Where on the route the car now is. It keeps to its own stretch, unless it has landed on another.
    fn locate(&self, route: &Route, centre: Vec3, is_on_a_surface: bool) -> RoutePlace {
        let from_um = match route.kind() {
            RouteKind::Loop => self.position_um.rem_euclid(route.length_um()),
            _ => self.position_um,
        };
        let place = route.follow(from_um, centre);
        if place.is_in_corridor() || !is_on_a_surface { place } else { route.nearest(centre) }
    }

    /// Follows a car to where it has driven.
    fn advance(&mut self, goal: &Goal, centre: Vec3, distance_um: i64, frame: Frame) {
        let (route, mut from) = (&goal.route, self.last_centre);
        let next = |laps: &Self| goal.checkpoints.get(laps.checkpoints as usize);
        while let Some(share) = next(self).and_then(|(trigger, _)| trigger.entry(from, centre)) {
            (from, self.checkpoints) = (from.lerp(centre, share), self.checkpoints + 1);
        }
        self.position_um = goal.unwrapped_um(distance_um, self.position_um);
        let cap_um = next(self).map_or(route.length_um(), |&(_, distance_um)| distance_um);
        self.progress_um = self.progress_um.max(self.position_um.min(cap_um));

        // A loop asks for half a lap, so that rolling off the grid does not score.
        let is_far_enough =
            route.kind() != RouteKind::Loop || 2 * self.position_um >= route.length_um();
        if self.passes_gate(route.finish(), centre) && is_far_enough && next(self).is_none() {
            self.completed += 1;
            (self.checkpoints, self.progress_um) = (0, 0);
            self.position_um = goal.unwrapped_um(distance_um, 0);
            self.finished_at = (self.completed >= goal.laps).then_some(frame);
        }
        self.last_centre = centre;
    }

    fn passes_gate(&mut self, gate: &RoutePoint, centre: Vec3) -> bool {
        let [before, now] =
            [self.last_centre, centre].map(|at| (at - gate.position).dot(gate.forward));
        self.is_armed |= before.min(now) < -GATE_TOLERANCE_M;
        if !(self.is_armed && before <= GATE_TOLERANCE_M && GATE_TOLERANCE_M < now) {
            return false;
        }
        self.is_armed = false;
        let hit = self.last_centre.lerp(centre, (before / (before - now)).clamp(0.0, 1.0));
        (hit - gate.position).dot(gate.right()).abs() <= gate.width_m / 2.0 + GATE_TOLERANCE_M
    }
}

#[cfg(test)]
mod tests {
    use track_collision::Fixture;

    use super::*;

    /// Drives a share of the oval, and back again if that is not all of it. Then follows a path given as metres right
    /// of the gate's middle and past its plane.
    fn after(share_of_lap: f32, path: &[[f32; 2]]) -> (Laps, Goal) {
        let track = Fixture::Oval.track(None).unwrap();
        let (route, gate) = (track.route().unwrap(), *track.route().unwrap().finish());
        let driven = &route.points()[..(route.points().len() as f32 * share_of_lap) as usize - 1];
        let there_and_back =
            driven.iter().chain(driven.iter().rev().filter(|_| share_of_lap < 1.0));
        let path = path
            .iter()
            .map(|&[right, past]| gate.position + gate.right() * right + gate.forward * past);
        let (mut laps, goal) = (Laps::new(gate.position), Goal::new(route, &[], 3));
        for centre in there_and_back.map(|point| point.position).chain(path) {
            laps.advance(&goal, centre, laps.locate(route, centre, true).distance_um, Frame(1));
        }
        (laps, goal)
    }

    #[test]
    fn a_gate_of_one_and_a_half_metres_matches_its_worked_figures() {
        let gate = RoutePoint::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y, 1.5);
        let passes =
            |x| Laps::new(Vec3::new(x, 0.0, 0.05)).passes_gate(&gate, Vec3::new(x, 0.0, -0.05));
        assert!(passes(0.75) && passes(-0.75) && !passes(0.76));
    }

    #[test]
    fn rocking_over_the_line_scores_once() {
        let path = [[0.0, 0.05], [0.0, -0.05], [0.0, 0.05], [0.0, -0.05], [0.0, 0.05]];
        assert_eq!(after(1.0, &path).0.completed, 1);
    }

    #[test]
    fn turning_back_scores_nothing() {
        assert_eq!(after(0.7, &[[0.0, -0.05], [0.0, 0.05]]).0.completed, 0);
    }

    #[test]
    fn a_respawn_behind_the_start_gains_no_lap() {
        let (mut laps, goal) = after(0.1, &[]);
        laps.respawn(&goal, Vec3::ZERO, goal.route.length_um() - 1000);
        assert_eq!(laps.position_um, -1000);
    }
}
