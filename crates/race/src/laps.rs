//! Progress along the route, checkpoints, and the finish gate.
//!
//! Each is tested against the path of the centre of mass, so no speed can skip one.

use physics_core::{Frame, MAX_COORDINATE_M, StateHasher, Vec3};
use track_collision::{Route, RouteKind, RoutePlace, RoutePoint, Trigger};

use crate::game::stamp;

/// The gate's plane is this thick on each side, and this much wider than the road.
const GATE_TOLERANCE_M: f32 = 0.001;

/// What a car must drive to finish.
#[derive(Debug)]
pub(crate) struct Goal {
    pub(crate) route: Route,
    /// Each with how far along the route its middle is.
    checkpoints: Vec<(Trigger, i64)>,
    pub(crate) laps: u8,
}

impl Goal {
    /// Only a loop has more than one lap.
    pub(crate) fn new(route: &Route, checkpoints: &[Trigger], laps: u8) -> Self {
        let placed =
            |trigger: &Trigger| (trigger.clone(), route.nearest(trigger.centre()).distance_um);
        let laps = if route.kind() == RouteKind::Loop { laps } else { 1 };
        Self { route: route.clone(), checkpoints: checkpoints.iter().map(placed).collect(), laps }
    }

    /// Of the places in the laps before and after that look like `distance_um`, the nearest to
    /// `near_um`.
    fn unwrapped_um(&self, distance_um: i64, near_um: i64) -> i64 {
        let lap_um = if self.route.kind() == RouteKind::Loop { self.route.length_um() } else { 0 };
        let laps = [0, -lap_um, lap_um].map(|lap| distance_um + lap);
        laps.into_iter().min_by_key(|um| (um - near_um).abs()).unwrap_or(distance_um)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Laps {
    pub(crate) completed: u8,
    pub(crate) finished_at: Option<Frame>,
    /// How many are lit in this lap.
    pub(crate) checkpoints: u32,
    /// The furthest that the car has got in this lap, but never past an unlit checkpoint.
    pub(crate) progress_um: i64,
    /// Where it is in this lap. Negative if it has backed over the start.
    pub(crate) position_um: i64,
    pub(crate) last_centre: Vec3,
    /// The car has been behind the gate's plane since it last crossed it.
    pub(crate) is_armed: bool,
}

impl Laps {
    pub(crate) fn new(last_centre: Vec3) -> Self {
        Self {
            completed: 0,
            finished_at: None,
            checkpoints: 0,
            progress_um: 0,
            position_um: 0,
            last_centre,
            is_armed: false,
        }
    }

    /// Where on the route the car now is. It keeps to its own stretch, unless it has landed on another.
    pub(crate) fn locate(&self, route: &Route, centre: Vec3, is_on_a_surface: bool) -> RoutePlace {
        let from_um = match route.kind() {
            RouteKind::Loop => self.position_um.rem_euclid(route.length_um()),
            _ => self.position_um,
        };
        let place = route.follow(from_um, centre);
        if place.is_in_corridor() || !is_on_a_surface { place } else { route.nearest(centre) }
    }

    /// Follows a car to where it has driven.
    pub(crate) fn advance(&mut self, goal: &Goal, centre: Vec3, distance_um: i64, frame: Frame) {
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

    /// Moves a car without its driving there: that passes no gate, and is no progress.
    pub(crate) fn teleport(&mut self, centre: Vec3, distance_um: i64) {
        (self.position_um, self.last_centre, self.is_armed) = (distance_um, centre, false);
    }

    /// The same after a penalty, which must not turn the start of a lap into its end.
    pub(crate) fn respawn(&mut self, goal: &Goal, centre: Vec3, distance_um: i64) {
        self.teleport(centre, goal.unwrapped_um(distance_um, self.position_um).min(distance_um));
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

    /// Whether a car could be in this state.
    pub(crate) fn is_sound(&self, goal: &Goal, now: Frame) -> bool {
        let (lap_um, next) =
            (goal.route.length_um(), goal.checkpoints.get(self.checkpoints as usize..));
        self.completed <= goal.laps
            && self.finished_at.is_some() == (self.completed == goal.laps)
            && self.finished_at <= Some(now)
            && next.is_some()
            && (0..=lap_um).contains(&self.progress_um)
            && (-lap_um..=2 * lap_um).contains(&self.position_um)
            && self.last_centre.abs().max_element() <= 2.0 * MAX_COORDINATE_M
            && self.last_centre.is_finite()
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self {
            completed,
            finished_at,
            checkpoints,
            progress_um,
            position_um,
            last_centre,
            is_armed,
        } = *self;
        hasher.integer(completed.into()).integer(stamp(finished_at)).integer(is_armed.into());
        hasher.integer(progress_um as u64).integer(position_um as u64);
        hasher.integer(checkpoints.into()).vector(last_centre);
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
