//! Keeps one body's trouble from costing all the others.
//!
//! The *busy* bodies are those that need short or careful sub-steps, and all that they could
//! reach. They run ahead alone, for as long as they stay clear of the paths of the *calm* ones.
//! Those then catch up in one sub-step.

use super::broad::{BroadPhase, Others};
use super::cuts::troubled_bodies;
use super::layout::{Layout, Scope};
use super::plan::Plan;
use super::sets::Sets;
use crate::WorldParts;

/// Joins the families of a scope into *groups*: those that joints connect, or whose paths meet.
pub(super) fn group(sets: &mut Sets, (layout, scope): (&Layout, &Scope), broad: &mut BroadPhase) {
    sets.reset(layout.families.len());
    for (family, _) in scope.families(layout) {
        let near =
            broad.near((family, Others::Later), broad.path(family), |other| scope.has[other]);
        near.iter().for_each(|&other| sets.join([family, other as usize]));
    }
    let links = scope.links.iter().map(|&at| layout.links[at].bodies);
    for rows in links.filter(|rows| !rows.contains(&layout.ground())) {
        sets.join(rows.map(|row| layout.roles[row].family));
    }
}

#[derive(Default)]
pub(super) struct Split {
    pub(super) busy: Scope,
    pub(super) calm: Scope,
    sets: Sets,
    /// By group.
    is_busy: Vec<bool>,
}

impl Split {
    /// From the plan of an uncut sub-step for a whole scope. Returns false if that will do for it all.
    pub(super) fn find(
        &mut self,
        state: &WorldParts,
        (layout, scope): (&Layout, &Scope),
        plan: &Plan,
        broad: &mut BroadPhase,
    ) -> bool {
        let mut troubled = troubled_bodies(plan, state, (layout, scope)).peekable();
        if troubled.peek().is_none() {
            return false;
        }
        let Self { busy, calm, sets, is_busy } = self;
        group(sets, (layout, scope), broad);
        is_busy.clear();
        is_busy.resize(layout.families.len(), false);
        troubled.for_each(|row| is_busy[sets.first(layout.roles[row].family)] = true);
        busy.select(layout, scope, |family| is_busy[sets.first(family)]);
        calm.select(layout, scope, |family| !busy.has[family]);
        true
    }
}
