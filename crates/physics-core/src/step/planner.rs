//! Chooses how long the next sub-step is, and finds its contacts.
//!
//! Contacts are predicted from straight paths. Two things break that prediction, and each has its
//! remedy here, decided before anything is solved:
//!
//! - A body that turns far, or turns under something that slides on it. The sub-step is [cut](cuts).
//! - An impact, which sends bodies where they were not going. They get [slack](super::plan). A hard
//!   impact also gets a short sub-step of its own.

use super::clock::{Clock, Span};
use super::cuts::{self, least};
use super::layout::Layout;
use super::pairs::Search;
use super::plan::Plan;
use crate::index::ColliderTree;
use crate::{ContactRules, WorldParts};

/// Slack passes from one body to the next at most this often in a sub-step.
const MAX_SLACK_ROUNDS: usize = 3;

/// Plans for the movers of one layout, from where they are now.
#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    pub(super) state: &'a WorldParts,
    pub(super) layout: &'a Layout,
    pub(super) fixed: &'a ColliderTree,
    pub(super) rules: &'a dyn ContactRules,
}

impl Planner<'_> {
    /// Finds the contacts of the straight paths.
    pub(super) fn attempt(&self, span: Span) -> Plan {
        self.search(Plan::new(self.state, self.layout, span))
    }

    /// Adds the contacts that the impacts could lead to.
    pub(super) fn with_slack(&self, mut plan: Plan) -> Plan {
        for _ in 0..MAX_SLACK_ROUNDS {
            if !plan.spread_slack(self.state, self.layout) {
                break;
            }
            plan = self.search(plan);
        }
        plan
    }

    /// Plans the longest sub-step that suits all its bodies, up to tick `end`, and takes its time
    /// off the clock.
    pub(super) fn next(&self, clock: &mut Clock, end: u32) -> Plan {
        let (now, uncut) = (clock.now, clock.calm_end().min(end) - clock.now);
        let attempt = |ticks: u32| self.attempt(clock.span(now..now + ticks));
        let plan = if clock.cuts_left == 0 {
            attempt(uncut)
        } else {
            let cut =
                |ticks, plan: Plan| if ticks < plan.span.ticks { attempt(ticks) } else { plan };
            let plan = attempt(uncut.min(clock.turn_ticks));
            let turn_ticks = least(cuts::for_turns(&plan, self.layout)).max(clock.fair_ticks());
            let plan = cut(turn_ticks, plan);
            let plan = cut(least(cuts::for_impacts(&plan, self.state)), plan);
            let plan =
                cut(least(cuts::for_slides(&plan, self.state)).max(clock.fair_ticks()), plan);
            clock.turn_ticks = turn_ticks;
            plan
        };
        clock.cuts_left -= u8::from(plan.span.ticks < uncut);
        clock.now += plan.span.ticks;
        self.with_slack(plan)
    }

    pub(super) fn search(&self, plan: Plan) -> Plan {
        let Self { state, layout, fixed, rules } = *self;
        let found = Search { state, layout, fixed, rules, plan: &plan }.run();
        Plan { found, ..plan }
    }
}
