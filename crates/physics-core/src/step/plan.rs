//! Chooses how long the next sub-step is, and finds its contacts.
//!
//! Contacts are predicted from straight paths. Two things break that prediction, and each has its
//! remedy here, decided before anything is solved, so no sub-step is ever redone:
//!
//! - A body that turns far, or turns under something that slides on it. The sub-step is cut short.
//! - A hit, which sends bodies where they were not going. They get *slack*: contacts with all that
//!   the hit could push them into. A hard hit also gets a short sub-step of its own.

use super::clock::{Clock, Span};
use super::cuts::least;
use super::layout::Layout;
use super::pairs::{Found, Search};
use super::spin::{self, Start};
use crate::collide::{Motion, Reach};
use crate::index::ColliderTree;
use crate::{ContactRules, WorldParts};

/// Slack passes from one body to the next at most this often in a sub-step.
const MAX_SLACK_ROUNDS: usize = 3;

/// One sub-step, ready to be solved.
pub(super) struct Plan {
    pub(super) span: Span,
    pub(super) reach: Reach,
    /// By body row, as are the motions.
    pub(super) starts: Vec<Start>,
    pub(super) motions: Vec<Motion>,
    /// By assembly: how far it may stray from its motion.
    pub(super) slack_m: Vec<f32>,
    pub(super) found: Found,
}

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

    /// Adds the contacts that the hits could lead to.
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
            let turn_ticks = least(plan.turn_limits(self.layout)).max(clock.fair_ticks());
            let plan = cut(turn_ticks, plan);
            let plan = cut(least(plan.hit_limits(self.state.settings.length_unit_m)), plan);
            let plan = cut(least(plan.slide_limits(self.state)).max(clock.fair_ticks()), plan);
            clock.turn_ticks = turn_ticks;
            plan
        };
        clock.cuts_left -= u8::from(plan.span.ticks < uncut);
        clock.now += plan.span.ticks;
        self.with_slack(plan)
    }

    fn search(&self, plan: Plan) -> Plan {
        let Self { state, layout, fixed, rules } = *self;
        let Plan { reach, ref starts, ref motions, ref slack_m, .. } = plan;
        let found = Search { state, layout, fixed, rules, starts, motions, slack_m, reach }.run();
        Plan { found, ..plan }
    }
}

impl Plan {
    fn new(state: &WorldParts, layout: &Layout, span: Span) -> Self {
        let (seconds, starts) = (span.seconds, spin::split(state, layout));
        let mut motions = vec![Motion::STILL; starts.len()];
        let mut slack_m = vec![0.0_f32; starts.len()];
        let mut stray = |row: usize, metres: f32| {
            if state.bodies[row].is_dynamic() {
                let slack = &mut slack_m[layout.roles[row].assembly];
                *slack = slack.max(metres);
            }
        };
        let gravity = state.settings.gravity_mps2;
        for &row in &layout.movers {
            let (body, start) = (&state.bodies[row], &starts[row]);
            let (shift, turn) =
                (body.velocity.linear_mps * seconds, start.visible_rad_s() * seconds);
            motions[row] = Motion::new(start.motion.centre_of_mass, shift, turn);
            let extra = body.force_n * body.mass.inv_mass + gravity * (body.gravity_scale - 1.0);
            stray(row, extra.length() * seconds * seconds / 2.0);
        }
        // Where the two ends of a joint are heading apart, the joint will bend their paths.
        for link in &layout.links {
            let def = &state.joints[link.joint].def;
            let anchor = starts[link.bodies[1]].pose * def.frames[1].translation;
            let [a, b] = link.bodies.map(|row| motions[row].displacement(anchor));
            link.bodies.iter().for_each(|&row| stray(row, a.distance(b)));
        }
        let mut reach = Reach::new(state.settings.length_unit_m);
        reach.margin_m += gravity.length() * seconds * seconds / 2.0;
        Self { span, reach, starts, motions, slack_m, found: Found::default() }
    }

    /// Gives slack to both sides of every hit. Returns whether any grew by more than the margin.
    fn spread_slack(&mut self, state: &WorldParts, layout: &Layout) -> bool {
        let before = self.slack_m.clone();
        let mut grew = false;
        for pairing in &self.found.pairings {
            let assemblies = pairing.bodies.map(|row| layout.roles[row].assembly);
            let lightness =
                pairing.bodies.map(|row| state.bodies[layout.roles[row].rig].mass.inv_mass);
            for touch in &pairing.patch.touches {
                for (own, other) in [(0, 1), (1, 0)] {
                    // Either the paths collide, or the other side may stray into this one.
                    let passed_on = before[assemblies[other]] - touch.final_gap_m().max(0.0);
                    let share = (2.0 * lightness[own] / (lightness[0] + lightness[1])).min(1.0);
                    let push = touch.blocked_m().max(passed_on) * share;
                    let slack = &mut self.slack_m[assemblies[own]];
                    if push > *slack + self.reach.margin_m {
                        (*slack, grew) = (push, true);
                    }
                }
            }
        }
        grew
    }
}
