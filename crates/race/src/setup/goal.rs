//! What a car must drive to finish.

use track_collision::{Route, RouteKind, Trigger};

#[derive(Debug)]
pub(crate) struct Goal {
    pub(crate) route: Route,
    /// Each with how far along the route its middle is.
    pub(crate) checkpoints: Vec<(Trigger, i64)>,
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
    pub(crate) fn unwrapped_um(&self, distance_um: i64, near_um: i64) -> i64 {
        let lap_um = if self.route.kind() == RouteKind::Loop { self.route.length_um() } else { 0 };
        let laps = [0, -lap_um, lap_um].map(|lap| distance_um + lap);
        laps.into_iter().min_by_key(|um| (um - near_um).abs()).unwrap_or(distance_um)
    }
}
