//! The reasons to cut a sub-step short. Each lists bodies, and how many ticks each can bear.

use super::layout::Layout;
use super::pairs::Pairing;
use super::plan::Plan;
use crate::{Body, WorldParts};

/// In length units: a hit that blocks more movement than this is a *knock*.
pub(super) const KNOCK: f32 = 0.05;
/// A pass of the solver hands on about the light body's share of the mass. Beyond this ratio, one
/// that sinks into the heavy body is in a *squeeze*.
const SQUEEZE_MASS_RATIO: f32 = 16.0;
/// The solver fixes each contact's lever arm for a sub-step, which holds up to about this turn.
const MAX_TURN_RAD: f32 = 0.42;
/// In length units. A hit is hard if it blocks more movement than this, and it is reached in a
/// sub-step of its own if it is further off than this.
const HARD_HIT: f32 = 0.1;
/// In length units: the most movement that a hard hit's sub-step may block.
const MAX_BLOCKED: f32 = 0.25;
/// In length units: how far a point may sink into a surface that turns under it.
const MAX_SINK: f32 = 0.02;

/// The longest sub-step that suits a body.
pub(super) struct Limit {
    row: usize,
    ticks: u32,
}

/// The longest sub-step that suits them all.
pub(super) fn least(limits: impl Iterator<Item = Limit>) -> u32 {
    limits.map(|limit| limit.ticks).fold(u32::MAX, u32::min)
}

impl Plan {
    /// The rows of the bodies that need a cut, or have a strained contact.
    pub(super) fn troubled_bodies(&self, state: &WorldParts, layout: &Layout) -> Vec<usize> {
        let limits = self.turn_limits(layout).chain(self.slide_limits(state));
        let cut = limits.filter(|limit| limit.ticks < self.span.ticks).map(|limit| limit.row);
        // Every hard hit is a knock.
        cut.chain(self.strained(state, layout).map(|pairing| pairing.bodies[0])).collect()
    }

    /// The knocks and squeezes, which are too much for one pass of the solver to share out.
    pub(super) fn strained(
        &self,
        state: &WorldParts,
        layout: &Layout,
    ) -> impl Iterator<Item = &Pairing> {
        let knock_m = KNOCK * state.settings.length_unit_m;
        self.found.pairings.iter().filter(move |Pairing { bodies, patch, .. }| {
            let is_uneven = || {
                let rigs = bodies.map(|row| &state.bodies[layout.roles[row].rig]);
                let [a_kg, b_kg] = rigs.map(Body::mass_kg);
                rigs[1].is_dynamic() && a_kg.max(b_kg) > SQUEEZE_MASS_RATIO * a_kg.min(b_kg)
            };
            patch.touches.iter().any(|touch| {
                touch.blocked_m() > knock_m
                    || (touch.final_gap_m() < -self.reach.slop_m && is_uneven())
            })
        })
    }

    /// Limits the turn of each body that is near something solid, or on a joint.
    pub(super) fn turn_limits(&self, layout: &Layout) -> impl Iterator<Item = Limit> {
        let jointed = layout.links.iter().flat_map(|link| link.bodies);
        jointed
            .chain(self.found.near_solids.iter().copied())
            .map(|row| Limit { row, ticks: self.part(MAX_TURN_RAD / self.motions[row].turn_rad) })
    }

    /// Ends the sub-step just before a distant hard hit, or soon after a near one. The solver
    /// applies an impulse at one point for both bodies, so they must start close together.
    pub(super) fn hit_limits(&self, length_unit_m: f32) -> impl Iterator<Item = Limit> {
        let hard_m = HARD_HIT * length_unit_m;
        self.found.pairings.iter().flat_map(move |Pairing { bodies, patch, .. }| {
            let hard = patch.touches.iter().filter(move |touch| touch.blocked_m() > hard_m);
            hard.map(move |touch| {
                let [a, b] = bodies.map(|row| self.motions[row].displacement(touch.points[0]));
                let approach = touch.time() * self.span.ticks as f32;
                let ticks = if touch.time() * a.distance(b) > hard_m && approach >= 1.0 {
                    approach as u32
                } else {
                    let allowed = MAX_BLOCKED * length_unit_m / touch.closing_m;
                    self.part(touch.time() + allowed).max(approach as u32 + 1)
                };
                Limit { row: bodies[0], ticks }
            })
        })
    }

    /// A patch's plane stays as it was found. If the surface under it turns, a point that slides
    /// along it sinks by the slide times the turn.
    pub(super) fn slide_limits(&self, state: &WorldParts) -> impl Iterator<Item = Limit> {
        let unit_m = state.settings.length_unit_m;
        let moving =
            self.found.pairings.iter().filter(|pairing| state.bodies[pairing.bodies[1]].moves());
        moving.map(move |Pairing { bodies, patch, .. }| {
            let [a, b] = bodies.map(|row| &self.motions[row]);
            let turn = a.turn.cross(patch.normal).length().max(b.turn.cross(patch.normal).length());
            let sinking = patch.touches.iter().map(|touch| {
                let slide_m =
                    a.displacement(touch.points[0]).distance(b.displacement(touch.points[0]));
                // A hit will itself turn the bodies.
                slide_m * (turn + touch.blocked_m().max(0.0) / unit_m)
                    - touch.final_gap_m().max(0.0)
            });
            let sink_m = sinking.fold(f32::MIN_POSITIVE, f32::max);
            Limit { row: bodies[0], ticks: self.part((MAX_SINK * unit_m / sink_m).sqrt()) }
        })
    }

    /// A fraction of the sub-step, rounded down, but to at least one tick.
    fn part(&self, fraction: f32) -> u32 {
        ((self.span.ticks as f32 * fraction) as u32).max(1)
    }
}
