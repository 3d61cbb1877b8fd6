//! Chooses how long the next sub-step is, and finds its contacts.
//!
//! Contacts are predicted from straight paths. Two things break that prediction, and each has its
//! remedy here, decided before anything is solved, so no sub-step is ever redone:
//!
//! - A body that turns far, or turns under something that slides on it. The sub-step is cut short.
//! - A hit, which sends bodies where they were not going. They get *slack*: contacts with all that
//!   the hit could push them into. A hard hit also gets a short sub-step of its own.

use super::layout::Layout;
use super::pairs::{Found, Search};
use super::spin::{self, Start};
use crate::collide::{Motion, Reach};
use crate::index::ColliderTree;
use crate::{ContactRules, FRAME_S, Settings, TouchTimes, WorldParts};

/// A frame is divided in whole ticks. At 100 m/s a tick is 7 mm.
const TICKS_PER_FRAME: u32 = 240;
/// In length units: a hit that blocks more movement than this is a *knock*.
const KNOCK: f32 = 0.05;
/// Slack passes from one body to the next at most this often in a sub-step.
const MAX_SLACK_ROUNDS: usize = 3;

/// What is left of a frame.
pub(super) struct Clock {
    ticks_left: u32,
    cuts_left: u8,
    calm_ticks: u32,
    calm_iterations: u32,
    /// What the last sub-step's fastest turn allowed. Trying it first saves a search.
    turn_ticks: u32,
}

/// The length of a sub-step.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) ticks: u32,
    /// Its place in the frame.
    pub(super) times: TouchTimes,
    pub(super) seconds: f32,
    pub(super) iterations: u32,
    /// An iteration's length, as a fraction of a calm one's: at most 1.
    pub(super) weight: f32,
}

impl Span {
    pub(super) fn iteration_s(&self) -> f32 {
        self.seconds / self.iterations as f32
    }
}

impl Clock {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            ticks_left: TICKS_PER_FRAME,
            cuts_left: settings.max_cuts,
            calm_ticks: TICKS_PER_FRAME.div_ceil(settings.sub_steps.into()),
            calm_iterations: settings.solver_iterations.into(),
            turn_ticks: TICKS_PER_FRAME,
        }
    }

    pub(super) fn has_time(&self) -> bool {
        self.ticks_left > 0
    }

    fn span(&self, ticks: u32) -> Span {
        let work = ticks * self.calm_iterations;
        let iterations = work.div_ceil(self.calm_ticks);
        let weight = work as f32 / (iterations * self.calm_ticks) as f32;
        let share = |ticks: u32| ticks as f32 / TICKS_PER_FRAME as f32;
        let start = TICKS_PER_FRAME - self.ticks_left;
        let times = TouchTimes::between(share(start), share(start + ticks));
        Span { ticks, times, seconds: FRAME_S * share(ticks), iterations, weight }
    }
}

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

/// Plans the next sub-step, and takes its time off the clock.
pub(super) fn next(
    clock: &mut Clock,
    state: &WorldParts,
    layout: &Layout,
    fixed: &ColliderTree,
    rules: &dyn ContactRules,
) -> Plan {
    let search = |plan: &mut Plan| {
        let Plan { reach, starts, motions, slack_m, .. } = &*plan;
        plan.found =
            Search { state, layout, fixed, rules, starts, motions, slack_m, reach: *reach }.run();
    };
    let attempt = |ticks: u32| {
        let mut plan = Plan::new(state, layout, clock.span(ticks));
        search(&mut plan);
        plan
    };

    let calm = clock.calm_ticks.min(clock.ticks_left);
    let may_cut = clock.cuts_left > 0;
    let mut plan = attempt(if may_cut { calm.min(clock.turn_ticks) } else { calm });
    if may_cut {
        let cut =
            |plan: Plan, ticks: u32| if ticks < plan.span.ticks { attempt(ticks) } else { plan };
        // However fast a turn or a slide, leave enough cuts to share the rest of the frame evenly.
        let fair = clock.ticks_left.div_ceil(clock.cuts_left.into());
        let turn_ticks = plan.ticks_for_turns(layout).max(fair);
        plan = cut(plan, turn_ticks);
        let hit_ticks = plan.ticks_for_hits(state.settings.length_unit_m);
        plan = cut(plan, hit_ticks);
        let slide_ticks = plan.ticks_for_slides(state).max(fair);
        plan = cut(plan, slide_ticks);
        clock.turn_ticks = turn_ticks;
    }
    for _ in 0..MAX_SLACK_ROUNDS {
        if !plan.spread_slack(state, layout) {
            break;
        }
        search(&mut plan);
    }
    clock.cuts_left -= u8::from(plan.span.ticks < calm);
    clock.ticks_left -= plan.span.ticks;
    plan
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

    /// Whether some hit is too much for one pass of the solver to share out.
    pub(super) fn has_knock(&self, length_unit_m: f32) -> bool {
        let mut touches = self.found.pairings.iter().flat_map(|pairing| &pairing.patch.touches);
        touches.any(|touch| touch.blocked_m() > KNOCK * length_unit_m)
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
