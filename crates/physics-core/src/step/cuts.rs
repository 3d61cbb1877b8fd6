//! The reasons to cut a sub-step short. Each says how many ticks it can bear.

use super::layout::Layout;
use super::plan::Plan;
use crate::WorldParts;

/// The solver fixes each contact's lever arm for a sub-step, which holds up to about this turn.
const MAX_TURN_RAD: f32 = 0.42;
/// In length units. A hit is hard if it blocks more movement than this, and it is reached in a
/// sub-step of its own if it is further off than this.
const HARD_HIT: f32 = 0.1;
/// In length units: the most movement that a hard hit's sub-step may block.
const MAX_BLOCKED: f32 = 0.25;
/// In length units: how far a point may sink into a surface that turns under it.
const MAX_SINK: f32 = 0.02;

impl Plan {
    /// Limits the turn of each body that is near something solid, or on a joint.
    pub(super) fn ticks_for_turns(&self, layout: &Layout) -> u32 {
        let jointed = layout.links.iter().flat_map(|link| link.bodies);
        let turns = jointed.map(|row| self.motions[row].turn.length());
        part_of(self.span.ticks, MAX_TURN_RAD / turns.fold(self.found.widest_turn_rad, f32::max))
    }

    /// Ends the sub-step just before a distant hard hit, or soon after a near one. The solver
    /// applies an impulse at one point for both bodies, so they must start close together.
    pub(super) fn ticks_for_hits(&self, length_unit_m: f32) -> u32 {
        let (ticks, hard_m) = (self.span.ticks, HARD_HIT * length_unit_m);
        let touches = self.found.pairings.iter().flat_map(|pairing| {
            let hard = pairing.patch.touches.iter().filter(|touch| touch.blocked_m() > hard_m);
            hard.map(|touch| {
                (touch, pairing.bodies.map(|row| self.motions[row].displacement(touch.points[0])))
            })
        });
        let limits = touches.map(|(touch, [a, b])| {
            let approach = touch.time() * ticks as f32;
            if touch.time() * a.distance(b) > hard_m && approach >= 1.0 {
                approach as u32
            } else {
                let allowed = MAX_BLOCKED * length_unit_m / touch.closing_m;
                part_of(ticks, touch.time() + allowed).max(approach as u32 + 1)
            }
        });
        limits.fold(ticks, u32::min)
    }

    /// A patch's plane stays as it was found. If the surface under it turns, a point that slides
    /// along it sinks by the slide times the turn.
    pub(super) fn ticks_for_slides(&self, state: &WorldParts) -> u32 {
        let unit_m = state.settings.length_unit_m;
        let moving =
            self.found.pairings.iter().filter(|pairing| state.bodies[pairing.bodies[1]].moves());
        let sinking = moving.flat_map(|pairing| {
            let [a, b] = pairing.bodies.map(|row| &self.motions[row]);
            let turn = a
                .turn
                .cross(pairing.patch.normal)
                .length()
                .max(b.turn.cross(pairing.patch.normal).length());
            pairing.patch.touches.iter().map(move |touch| {
                let slide_m =
                    a.displacement(touch.points[0]).distance(b.displacement(touch.points[0]));
                // A hit will itself turn the bodies.
                slide_m * (turn + touch.blocked_m().max(0.0) / unit_m)
                    - touch.final_gap_m().max(0.0)
            })
        });
        part_of(self.span.ticks, (MAX_SINK * unit_m / sinking.fold(0.0, f32::max)).sqrt())
    }
}

/// Rounds down, but to at least one tick.
fn part_of(ticks: u32, fraction: f32) -> u32 {
    ((ticks as f32 * fraction) as u32).max(1)
}
