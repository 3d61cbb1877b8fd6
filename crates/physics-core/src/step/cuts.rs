//! The reasons to cut a sub-step short. Each lists bodies, and how many ticks each can bear.
//!
//! ```text
//! a turn       ω T ≤ 0.42 rad, near something solid or on a joint
//! an impact    it starts its own sub-step if it blocks over 0.1 units, and that blocks at most 0.25
//!              For a wheel with suspension, both are a fifth as much.
//! a strut      it moves 0.05 units at most, while its wheel is near something
//! a slide      slide × turn ≤ 0.02 units, which is how far the point sinks
//! ```

use super::layout::{Layout, Scope};
use super::pairing::Pairing;
use super::plan::Plan;
use crate::WorldParts;

/// In length units: an impact that blocks no more movement than this is slight.
pub(super) const SLIGHT_IMPACT: f32 = 0.05;
/// A manifold's plane and its corners are those of the sub-step's start, which holds up to this turn.
pub(super) const MAX_TURN_RAD: f32 = 0.42;
/// In length units. An impact is hard if it blocks more movement than this, and it is reached in a
/// sub-step of its own if it is further off than this.
const HARD_IMPACT: f32 = 0.1;
/// In length units: the most movement that a hard impact's sub-step may block.
const MAX_BLOCKED: f32 = 0.25;
/// Of those two, for a wheel with suspension. A kerb's edge acts as a ramp for the rest of its sub-step, which
/// would drive the wheel to its stop and throw the car.
const SPRUNG_SHARE: f32 = 0.2;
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

/// The rows of the bodies that need a cut, or have an impact that is more than slight.
pub(super) fn troubled_bodies(
    plan: &Plan,
    state: &WorldParts,
    (layout, scope): (&Layout, &Scope),
) -> impl Iterator<Item = usize> {
    let limits = for_turns(plan, (layout, scope))
        .chain(for_slides(plan, state))
        .chain(for_struts(plan, state, layout));
    let cut = limits.filter(|limit| limit.ticks < plan.span.ticks).map(|limit| limit.row);
    let struck = plan.found.pairings.iter().filter(move |pairing| {
        let slight_m = SLIGHT_IMPACT * impact_unit_m(state, layout, pairing);
        pairing.patch.touches.iter().any(|touch| touch.blocked_m() > slight_m)
    });
    cut.chain(struck.map(|pairing| pairing.bodies[0]))
}

pub(super) fn for_turns(
    plan: &Plan,
    (layout, scope): (&Layout, &Scope),
) -> impl Iterator<Item = Limit> {
    let jointed = scope.links.iter().flat_map(|&at| layout.links[at].bodies);
    let rows = jointed.chain(plan.found.near_solids.iter().copied());
    rows.map(|row| Limit { row, ticks: part(plan, MAX_TURN_RAD / plan.motions[row].turn_rad) })
}

/// Ends the sub-step just before a distant hard impact, or soon after a near one, so that the contacts
/// are found again for the paths that follow it.
pub(super) fn for_impacts(
    plan: &Plan,
    state: &WorldParts,
    layout: &Layout,
) -> impl Iterator<Item = Limit> {
    plan.found.pairings.iter().flat_map(move |pairing @ Pairing { bodies, patch, .. }| {
        let unit_m = impact_unit_m(state, layout, pairing);
        let hard_m = HARD_IMPACT * unit_m;
        let hard = patch.touches.iter().filter(move |touch| touch.blocked_m() > hard_m);
        hard.map(move |touch| {
            let [a, b] = bodies.map(|row| plan.motions[row].displacement(touch.points[0]));
            let approach = touch.time() * plan.span.ticks as f32;
            let ticks = if touch.time() * a.distance(b) > hard_m && approach >= 1.0 {
                approach as u32
            } else {
                part(plan, touch.time() + MAX_BLOCKED * unit_m / touch.closing_m)
                    .max(approach as u32 + 1)
            };
            Limit { row: bodies[0], ticks }
        })
    })
}

/// A wheel that is climbing a kerb must be met with it again before it has risen far.
pub(super) fn for_struts(
    plan: &Plan,
    state: &WorldParts,
    layout: &Layout,
) -> impl Iterator<Item = Limit> {
    let most_m = MAX_BLOCKED * SPRUNG_SHARE * state.settings.length_unit_m;
    let sprung = plan.found.near_solids.iter().filter(|&&row| layout.roles[row].is_sprung);
    sprung.filter_map(move |&row| {
        let hub = plan.starts[row].motion.centre_of_mass;
        let [carried, own] =
            layout.roles[row].axle?.0.bodies.map(|row| plan.motions[row].displacement(hub));
        Some(Limit { row, ticks: part(plan, most_m / own.distance(carried)) })
    })
}

/// The length that a pair's impacts are measured in.
fn impact_unit_m(state: &WorldParts, layout: &Layout, pairing: &Pairing) -> f32 {
    let is_sprung = pairing.bodies.iter().any(|&row| layout.roles[row].is_sprung);
    state.settings.length_unit_m * if is_sprung { SPRUNG_SHARE } else { 1.0 }
}

/// A manifold's plane stays as it was found. If the surface under it turns, a point that slides along
/// it sinks by the slide times the turn.
pub(super) fn for_slides(plan: &Plan, state: &WorldParts) -> impl Iterator<Item = Limit> {
    let unit_m = state.settings.length_unit_m;
    let moving = plan.found.pairings.iter().filter(|pairing| pairing.still.is_none());
    moving.map(move |Pairing { bodies, patch, .. }| {
        let [a, b] = bodies.map(|row| &plan.motions[row]);
        let turn = a.turn.cross(patch.normal).length().max(b.turn.cross(patch.normal).length());
        let sinking = patch.touches.iter().map(|touch| {
            let slide_m = a.displacement(touch.points[0]).distance(b.displacement(touch.points[0]));
            // An impact will itself turn the bodies.
            slide_m * (turn + touch.blocked_m().max(0.0) / unit_m) - touch.final_gap_m().max(0.0)
        });
        let sink_m = sinking.fold(f32::MIN_POSITIVE, f32::max);
        Limit { row: bodies[0], ticks: part(plan, (MAX_SINK * unit_m / sink_m).sqrt()) }
    })
}

/// A fraction of the sub-step, rounded down, but to at least one tick.
fn part(plan: &Plan, fraction: f32) -> u32 {
    ((plan.span.ticks as f32 * fraction) as u32).max(1)
}
