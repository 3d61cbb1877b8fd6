//! Takes the bodies through a frame's sub-steps.

use std::ops::Range;

use super::checkpoint::Checkpoint;
use super::clock::{Clock, Span, TICKS_PER_FRAME};
use super::constraint::{self, Constraint};
use super::layout::{Layout, Scope};
use super::pace::{MAX_PARTS, Pace};
use super::pairs::Finder;
use super::placed::Scene;
use super::plan::Plan;
use super::planner::Planner;
use super::report::Tally;
use super::review::Review;
use super::sensors::Sensors;
use super::solver::Solver;
use super::split::Split;
use super::warm_start::WarmStart;
use crate::collide::KeptManifold;
use crate::index::Index;
use crate::{BodyId, ContactRules, Error, WorldParts};

/// Brisk bodies look for contacts at least this often in a frame.
const BRISK_SUB_STEPS: u8 = 2;
/// Each part of an ordinary sub-step gets at least this many iterations, if the settings allow them.
const LEAST_ITERATIONS: u32 = 2;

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
    /// The bodies that were awake.
    pub bodies: u32,
    /// Pairs of colliders whose contacts were worked out afresh, and not kept from before.
    pub fresh_pairs: u32,
}

/// Why a frame was not finished.
pub(super) enum Halt {
    Failed(Error),
    /// A sleeping body was touched. It must wake, and the frame must start again.
    Disturbed,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a frame works with, and what it finds. It is all used again for the next.
#[derive(Default)]
pub(super) struct Workspace {
    pub(super) finder: Finder,
    plan: Plan,
    grown: Vec<usize>,
    constraints: Vec<Constraint>,
    solver: Solver,
    checkpoint: Checkpoint,
    review: Review,
    pace: Pace,
    split: Split,
    pub(super) warm_start: WarmStart,
    pub(super) tally: Tally,
    pub(super) sensors: Sensors,
    pub(super) kept: Vec<KeptManifold>,
    /// The sleepers that were touched. They may repeat.
    pub(super) disturbed: Vec<BodyId>,
}

/// It changes the awake bodies' motion and their joints' loads in place. All else goes to the workspace.
pub(super) struct Stepper<'a> {
    pub(super) state: &'a mut WorldParts,
    pub(super) layout: &'a Layout,
    pub(super) index: &'a Index,
    pub(super) rules: &'a dyn ContactRules,
    pub(super) work: &'a mut Workspace,
    /// If it may not halt for a sleeper, that acts as fixed until the frame ends.
    pub(super) may_halt: bool,
    pub(super) stats: StepStats,
}

impl Stepper<'_> {
    pub(super) fn run(mut self) -> Result<StepStats, Halt> {
        let Workspace { finder, warm_start, tally, sensors, kept, disturbed, pace, .. } = self.work;
        warm_start.start(self.layout, &self.state.contact_loads);
        finder.narrow.start_frame(self.layout, &self.state.kept_manifolds);
        tally.start(&self.state.contacts);
        sensors.touches.clear();
        kept.clear();
        disturbed.clear();

        let mut pace = std::mem::take(pace);
        let result = self.run_paces(&mut pace);
        self.work.pace = pace;
        result.map(|()| StepStats {
            bodies: self.layout.ground() as u32,
            fresh_pairs: self.work.finder.narrow.count,
            ..self.stats
        })
    }

    /// The brisk bodies run ahead while they stay clear of the ordinary ones, which then catch up.
    fn run_paces(&mut self, pace: &mut Pace) -> Result<(), Halt> {
        let (ordinary, mut clock) = (
            Clock::new(&self.state.settings, 1),
            Clock::new(&self.state.settings, BRISK_SUB_STEPS),
        );
        while clock.now < TICKS_PER_FRAME {
            let start = clock.now;
            let seconds = [ordinary.at(start).calm_end(), TICKS_PER_FRAME]
                .map(|end| ordinary.span(start..end).seconds);
            pace.sort(self.state, self.layout, seconds, &mut self.work.finder.broad)?;
            let (scopes, brisk) = (&pace.scopes[..MAX_PARTS], &pace.scopes[MAX_PARTS]);
            if brisk.movers.is_empty() {
                clock.now = TICKS_PER_FRAME;
            }
            self.run_brisk(brisk, &mut clock)?;
            if clock.now == start {
                // The two could not part at all, so all are brisk.
                return self.run_brisk(&self.layout.whole, &mut clock);
            }
            // The most finely divided come first, and are those that the counts speak of.
            let mut leads = brisk.movers.is_empty();
            for (class, scope) in scopes.iter().enumerate().rev() {
                if !scope.movers.is_empty() || (leads && class == 0) {
                    self.run_ordinary(
                        scope,
                        ordinary.at(start),
                        (clock.now, class as u32 + 1),
                        std::mem::take(&mut leads),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Up to tick `end`, with each calm sub-step in this many parts.
    fn run_ordinary(
        &mut self,
        scope: &Scope,
        mut clock: Clock,
        (end, parts): (u32, u32),
        leads: bool,
    ) -> Result<(), Halt> {
        while clock.now < end {
            let (start, ticks) = (clock.now, clock.calm_end().min(end) - clock.now);
            let least_iterations =
                LEAST_ITERATIONS.min(self.state.settings.solver_iterations.into());
            let ranges = (0..parts)
                .map(|part| start + ticks * part / parts..start + ticks * (part + 1) / parts);
            for range in ranges.filter(|range| !Range::is_empty(range)) {
                let span = clock.span(range);
                self.planner(scope).whole(
                    Span { iterations: span.iterations.max(least_iterations), ..span },
                    true,
                )?;
                self.count(leads);
                self.sub_step(scope, &mut clock)?;
            }
            clock.now = start + ticks;
        }
        Ok(())
    }

    /// Up to the frame's end, or until one would come near the path of a body outside the scope.
    fn run_brisk(&mut self, scope: &Scope, clock: &mut Clock) -> Result<(), Halt> {
        let mut split = std::mem::take(&mut self.work.split);
        while clock.now < TICKS_PER_FRAME {
            let (start, end) = (clock.now, clock.calm_end());
            self.planner(scope).attempt(clock.span(start..end), false)?;
            if self.planner(scope).crosses_others() {
                break;
            } else if split.find(
                self.state,
                (self.layout, scope),
                &self.work.plan,
                &mut self.work.finder.broad,
            ) {
                self.run_apart(scope, &split, clock)?;
            } else {
                self.planner(scope).add_slack()?;
                self.lead(scope, clock, clock.at(end))?;
            }
            if clock.now == start {
                break;
            }
        }
        self.work.split = split;
        Ok(())
    }

    /// Runs the busy bodies ahead, and then brings the calm ones level with them.
    fn run_apart(
        &mut self,
        scope: &Scope,
        Split { busy, calm, .. }: &Split,
        clock: &mut Clock,
    ) -> Result<(), Halt> {
        let (start, has_calm) = (clock.now, !calm.movers.is_empty());
        let end = if has_calm { clock.calm_end() } else { TICKS_PER_FRAME };
        while clock.now < end {
            let after = self.planner(busy).next(*clock, end)?;
            if !self.lead(busy, clock, after)? {
                break;
            }
        }
        if has_calm && clock.now == start {
            // The two could not part at all, so they share a sub-step.
            let after = self.planner(scope).next(*clock, end)?;
            self.lead(scope, clock, after)?;
        } else if has_calm {
            self.planner(calm).whole(clock.span(start..clock.now), false)?;
            self.sub_step(calm, clock)?;
        }
        Ok(())
    }

    fn planner<'b>(&'b mut self, scope: &'b Scope) -> Planner<'b> {
        let scene = Scene {
            state: self.state,
            layout: self.layout,
            scope,
            index: self.index,
            rules: self.rules,
            warm_start: &self.work.warm_start,
        };
        Planner {
            scene,
            finder: &mut self.work.finder,
            plan: &mut self.work.plan,
            grown: &mut self.work.grown,
        }
    }

    /// Takes the planned sub-step and moves the clock on, unless that crosses another body's path. Returns
    /// whether it did.
    fn lead(&mut self, scope: &Scope, clock: &mut Clock, after: Clock) -> Result<bool, Halt> {
        if self.planner(scope).crosses_others() {
            return Ok(false);
        }
        *clock = after;
        self.count(true);
        self.sub_step(scope, clock).map(|()| true)
    }

    fn count(&mut self, leads: bool) {
        self.stats.sub_steps += u32::from(leads);
        self.stats.solver_iterations += u32::from(leads) * self.work.plan.span.iterations;
    }

    /// Takes the sub-step that has been planned.
    fn sub_step(&mut self, scope: &Scope, clock: &mut Clock) -> Result<(), Halt> {
        let Workspace { plan, constraints, warm_start, sensors, disturbed, .. } = self.work;
        let (state, bodies) = (&mut *self.state, (self.layout, scope));
        disturbed.extend(&plan.found.disturbed);
        disturbed.extend(plan.found.pairings.iter().filter_map(|pairing| {
            pairing
                .still?
                .sleeper
                .filter(|_| pairing.patch.touches.iter().any(|touch| touch.blocked_m() > 0.0))
        }));
        halt_for(disturbed, self.may_halt)?;
        sensors.watch(state, &plan.found.sensor_pairs)?;
        constraint::build(plan, self.rules, constraints)?;
        warm_start.load(plan, constraints);
        let may_redo = !plan.is_ordinary && plan.span.ticks > 1 && clock.cuts_left > 0;
        if may_redo {
            self.work.checkpoint.save(state, bodies);
        }
        self.stats.solver_passes += self.work.solver.solve(state, bodies, plan, constraints)?;
        self.stats.patches += constraints.len() as u32;
        let scene = Scene {
            state,
            layout: self.layout,
            scope,
            index: self.index,
            rules: self.rules,
            warm_start,
        };
        if may_redo && self.work.review.has_sunk(scene, plan, &mut self.work.finder)? {
            return self.redo_in_halves(scope, clock);
        }
        warm_start.store(bodies, plan, constraints);
        if plan.span.start == 0 && self.work.kept.is_empty() {
            std::mem::swap(&mut self.work.kept, &mut plan.found.kept);
        } else if plan.span.start == 0 {
            self.work.kept.append(&mut plan.found.kept);
        }
        self.work.tally.add(state, plan, constraints, disturbed);
        sensors.report(state, &plan.found.sensor_pairs, disturbed)?;
        halt_for(disturbed, self.may_halt)
    }

    fn redo_in_halves(&mut self, scope: &Scope, clock: &mut Clock) -> Result<(), Halt> {
        let Span { start, ticks, .. } = self.work.plan.span;
        self.work.checkpoint.restore(self.state, (self.layout, scope));
        clock.cuts_left -= 1;
        self.stats.sub_steps += 1;
        for half in [start..start + ticks / 2, start + ticks / 2..start + ticks] {
            self.planner(scope).whole(clock.span(half), false)?;
            self.sub_step(scope, clock)?;
        }
        Ok(())
    }
}

fn halt_for(disturbed: &[BodyId], may_halt: bool) -> Result<(), Halt> {
    if may_halt && !disturbed.is_empty() { Err(Halt::Disturbed) } else { Ok(()) }
}
