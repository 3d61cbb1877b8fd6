//! Takes the bodies through a frame's sub-steps.

use super::clock::{Clock, Span, TICKS_PER_FRAME};
use super::layout::Layout;
use super::plan::Plan;
use super::planner::Planner;
use super::report::Tally;
use super::review::{self, Checkpoint};
use super::solver::Solver;
use super::split::Split;
use super::{constraint, sensors, warm_start};
use crate::index::ColliderTree;
use crate::{ContactRules, Error, WorldParts};

/// How much work a frame took. These are counts, and so the same on every machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepStats {
    /// Into how many parts the frame was divided: [`Settings::sub_steps`](crate::Settings::sub_steps)
    /// if all was calm. Bodies that are far from any trouble take several parts at once.
    pub sub_steps: u32,
    /// Solver iterations, over all those parts.
    pub solver_iterations: u32,
    /// Passes over an island's contacts and joints. Most iterations need one for each island.
    pub solver_passes: u32,
    /// Patches of contact given to the solver, over all sub-steps.
    pub patches: u32,
}

pub(super) struct Stepper<'a> {
    state: &'a mut WorldParts,
    fixed: &'a ColliderTree,
    rules: &'a dyn ContactRules,
    clock: Clock,
    solver: Solver,
    checkpoint: Checkpoint,
    pub(super) tally: Tally,
    pub(super) stats: StepStats,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(
        state: &'a mut WorldParts,
        fixed: &'a ColliderTree,
        rules: &'a dyn ContactRules,
    ) -> Self {
        let (clock, (solver, checkpoint, tally, stats)) =
            (Clock::new(&state.settings), Default::default());
        Self { state, fixed, rules, clock, solver, checkpoint, tally, stats }
    }

    pub(super) fn run(&mut self, layout: &Layout) -> Result<(), Error> {
        while self.clock.now < TICKS_PER_FRAME {
            let (planner, end) = (self.planner(layout), self.clock.calm_end());
            let plan = planner.attempt(self.clock.span(self.clock.now..end));
            match Split::of(self.state, layout, &plan) {
                None => self.lead(layout, &planner.with_slack(plan), self.clock.at(end))?,
                Some(split) => self.run_apart(layout, &split)?,
            }
        }
        Ok(())
    }

    /// Runs the busy bodies ahead, and then brings the calm ones level with them.
    fn run_apart(&mut self, layout: &Layout, split: &Split) -> Result<(), Error> {
        let (start, has_calm) = (self.clock.now, !split.calm.movers.is_empty());
        let end = if has_calm { self.clock.calm_end() } else { TICKS_PER_FRAME };
        while self.clock.now < end {
            let mut after = self.clock;
            let plan = self.planner(&split.busy).next(&mut after, end);
            if split.is_crossed_by(&plan) {
                break;
            }
            self.lead(&split.busy, &plan, after)?;
        }
        if self.clock.now == start {
            // The two could not part at all, so they share a sub-step.
            let mut after = self.clock;
            let plan = self.planner(layout).next(&mut after, end);
            self.lead(layout, &plan, after)?;
        } else if has_calm {
            let planner = self.planner(&split.calm);
            let plan = planner.with_slack(planner.attempt(self.clock.span(start..self.clock.now)));
            self.sub_step(&split.calm, &plan)?;
        }
        Ok(())
    }

    fn planner<'b>(&'b self, layout: &'b Layout) -> Planner<'b> {
        Planner { state: self.state, layout, fixed: self.fixed, rules: self.rules }
    }

    /// A sub-step that moves the clock on.
    fn lead(&mut self, layout: &Layout, plan: &Plan, after: Clock) -> Result<(), Error> {
        self.clock = after;
        self.stats.sub_steps += 1;
        self.stats.solver_iterations += plan.span.iterations;
        self.sub_step(layout, plan)
    }

    fn sub_step(&mut self, layout: &Layout, plan: &Plan) -> Result<(), Error> {
        let sensors = sensors::watch(self.state, &plan.found.sensor_pairs)?;
        let mut constraints = constraint::build(self.state, plan, self.rules)?;
        warm_start::load(&self.state.contact_loads, plan, &mut constraints);
        self.checkpoint.save(self.state, layout);
        self.solver.solve(self.state, layout, plan, &mut constraints)?;
        self.stats.solver_passes = self.solver.passes();
        self.stats.patches += constraints.len() as u32;
        let may_redo = plan.span.ticks > 1 && self.clock.cuts_left > 0;
        if may_redo && review::has_sunk(&self.planner(layout), plan) {
            return self.redo_in_halves(layout, plan.span);
        }
        warm_start::store(self.state, layout, plan, &constraints);
        self.tally.add(self.state, plan, &constraints);
        sensors::report(self.state, sensors)
    }

    fn redo_in_halves(&mut self, layout: &Layout, span: Span) -> Result<(), Error> {
        self.checkpoint.restore(self.state, layout);
        self.clock.cuts_left -= 1;
        self.stats.sub_steps += 1;
        let middle = span.start + span.ticks / 2;
        for half in [span.start..middle, middle..span.start + span.ticks] {
            let planner = self.planner(layout);
            self.sub_step(layout, &planner.with_slack(planner.attempt(self.clock.span(half))))?;
        }
        Ok(())
    }
}
