//! Progress round the route, and the finish gate.
//!
//! The gate is tested against the path of the centre of mass, so no speed can skip it.

use physics_core::{Frame, StateHasher, Vec3};
use serde::{Deserialize, Serialize};
use track_collision::{Route, RoutePlace};

/// The gate's plane is this thick on each side, and this much wider than the road.
const GATE_TOLERANCE_M: f32 = 0.001;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Laps {
    pub(crate) completed: u8,
    pub(crate) finished_at: Option<Frame>,
    /// The furthest that the car has got in this lap.
    pub(crate) progress_um: i64,
    /// Where it is in this lap. Negative if it has backed over the start.
    position_um: i64,
    place: RoutePlace,
    last_centre: Vec3,
    /// The car has been behind the gate's plane since it last crossed it.
    is_armed: bool,
}

impl Laps {
    pub(crate) fn new(centre: Vec3) -> Self {
        Self {
            completed: 0,
            finished_at: None,
            progress_um: 0,
            position_um: 0,
            place: RoutePlace::default(),
            last_centre: centre,
            is_armed: false,
        }
    }

    /// Follows a car to where it has driven. After the last lap nothing changes.
    pub(crate) fn advance(&mut self, route: &Route, centre: Vec3, frame: Frame, lap_count: u8) {
        if self.finished_at.is_some() {
            return;
        }
        let lap_um = route.length_um();
        self.place = route.follow(self.place, centre);
        let laps = [-lap_um, 0, lap_um].map(|lap| self.place.distance_um + lap);
        let nearest = laps.into_iter().min_by_key(|um| (um - self.position_um).abs());
        self.position_um = nearest.unwrap_or(self.position_um);
        self.progress_um = self.progress_um.max(self.position_um.min(lap_um));

        // Half a lap is asked for, so that rolling off the grid does not score.
        if self.passes_gate(route, centre) && 2 * self.position_um >= lap_um {
            self.completed += 1;
            self.position_um -= lap_um;
            self.progress_um = 0;
            self.finished_at = (self.completed >= lap_count).then_some(frame);
        }
        self.last_centre = centre;
    }

    /// Moves a car without its driving there: that passes no gate, and is no progress.
    pub(crate) fn teleport(&mut self, route: &Route, centre: Vec3) {
        self.place = route.nearest(centre);
        (self.position_um, self.last_centre, self.is_armed) =
            (self.place.distance_um, centre, false);
    }

    fn passes_gate(&mut self, route: &Route, centre: Vec3) -> bool {
        let gate = route.start();
        let [before, now] =
            [self.last_centre, centre].map(|at| (at - gate.position).dot(gate.forward));
        self.is_armed |= now < -GATE_TOLERANCE_M;
        if !(self.is_armed && before <= GATE_TOLERANCE_M && GATE_TOLERANCE_M < now) {
            return false;
        }
        self.is_armed = false;
        let hit = self.last_centre.lerp(centre, (before / (before - now)).clamp(0.0, 1.0));
        (hit - gate.position).dot(gate.right()).abs() <= gate.width_m / 2.0 + GATE_TOLERANCE_M
    }

    /// Whether a car could be in this state.
    pub(crate) fn is_sound(&self, route: &Route, lap_count: u8, now: Frame) -> bool {
        let lap_um = route.length_um();
        self.completed <= lap_count
            && self.finished_at.is_some() == (self.completed == lap_count)
            && self.finished_at <= Some(now)
            && (0..=lap_um).contains(&self.progress_um)
            && (-2 * lap_um..=2 * lap_um).contains(&self.position_um)
            && (self.place.segment as usize) < route.points().len()
            && self.last_centre.is_finite()
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self { completed, finished_at, progress_um, position_um, place, last_centre, is_armed } =
            *self;
        let finish = finished_at.map_or(0, |frame| u64::from(frame.0) + 1);
        hasher.integer(completed.into()).integer(finish).integer(is_armed.into());
        hasher.integer(progress_um as u64).integer(position_um as u64);
        hasher.integer(place.segment.into()).vector(last_centre);
    }
}

#[cfg(test)]
mod tests {
    use track_collision::Fixture;

    use super::*;

    /// Drives round the oval to just short of the gate, then follows a path given as metres right
    /// of the gate's middle and past its plane. Returns the laps counted.
    fn laps_after(share_of_lap: f32, path: &[[f32; 2]]) -> u8 {
        let track = Fixture::Oval.track(None).unwrap();
        let (route, gate) = (track.route().unwrap(), *track.route().unwrap().start());
        let driven = &route.points()[..(route.points().len() as f32 * share_of_lap) as usize];
        let there_and_back =
            driven.iter().chain(driven.iter().rev().filter(|_| share_of_lap < 1.0));
        let path = path
            .iter()
            .map(|&[right, past]| gate.position + gate.right() * right + gate.forward * past);
        let mut laps = Laps::new(gate.position);
        for centre in there_and_back.map(|point| point.position).chain(path) {
            laps.advance(route, centre, Frame(1), 3);
        }
        laps.completed
    }

    #[test]
    fn the_gate_is_as_wide_as_the_road() {
        assert_eq!(laps_after(1.0, &[[1.0, -0.05], [1.0, 0.05]]), 1);
        assert_eq!(laps_after(1.0, &[[1.01, -0.05], [1.01, 0.05]]), 0);
    }

    #[test]
    fn rocking_over_the_line_scores_once() {
        assert_eq!(
            laps_after(1.0, &[[0.0, 0.05], [0.0, -0.05], [0.0, 0.05], [0.0, -0.05], [0.0, 0.05]]),
            1
        );
    }

    #[test]
    fn turning_back_scores_nothing() {
        assert_eq!(laps_after(0.7, &[[0.0, -0.05], [0.0, 0.05]]), 0);
    }
}
