//! How far a car has got.

use physics_core::{Frame, MAX_COORDINATE_M, StateHasher, Vec3};

use super::stamp;
use crate::setup::Goal;

/// A move of less than this is a nudge.
const NUDGE_UM: i64 = 100_000;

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

    /// Moves a car without its driving there: that passes no gate, and is no progress.
    fn teleport(&mut self, centre: Vec3, distance_um: i64) {
        (self.position_um, self.last_centre, self.is_armed) = (distance_um, centre, false);
    }

    /// The same for a caller. A nudge back over the start must not put a car at the end of its lap.
    pub(crate) fn place(&mut self, goal: &Goal, centre: Vec3) {
        let distance_um = goal.route.nearest(centre).distance_um;
        let near_um = goal.unwrapped_um(distance_um, self.position_um);
        let is_nudge = (near_um - self.position_um).abs() < NUDGE_UM;
        self.teleport(centre, if is_nudge { near_um } else { distance_um });
    }

    /// The same after a penalty, which must not turn the start of a lap into its end.
    pub(crate) fn respawn(&mut self, goal: &Goal, centre: Vec3, distance_um: i64) {
        self.teleport(centre, goal.unwrapped_um(distance_um, self.position_um).min(distance_um));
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
