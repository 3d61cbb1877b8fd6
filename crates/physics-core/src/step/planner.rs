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
use super::narrow::Round;
use super::pairs::Finder;
use super::placed::Scene;
use super::plan::Plan;
use crate::Error;

/// Slack passes from one body to the next at most this often in a sub-step. Among ordinary bodies, once.
const MAX_SLACK_ROUNDS: usize = 3;

/// Plans for the movers of one scope, from where they are now.
pub(super) struct Planner<'a> {
    pub(super) scene: Scene<'a>,
    pub(super) finder: &'a mut Finder,
    pub(super) plan: &'a mut Plan,
    /// Room for the families whose slack grows.
    pub(super) grown: &'a mut Vec<usize>,
}

impl Planner<'_> {
    /// Finds the contacts of the straight paths.
    pub(super) fn attempt(&mut self, span: Span, is_ordinary: bool) -> Result<(), Error> {
        let Scene { state, layout, scope, .. } = self.scene;
        self.plan.predict(state, (layout, scope), span, is_ordinary);
        self.finder.search(self.scene, self.plan, Round::First)
    }

    /// Adds the contacts that the impacts could lead to.
    pub(super) fn add_slack(&mut self) -> Result<(), Error> {
        for _ in 0..if self.plan.is_ordinary { 1 } else { MAX_SLACK_ROUNDS } {
            self.plan.spread_slack(
                self.scene.state,
                (self.scene.layout, self.scene.scope),
                self.grown,
            );
            if self.grown.is_empty() {
                break;
            }
            self.finder.search(self.scene, self.plan, Round::Again(self.grown))?;
        }
        Ok(())
    }

    /// Plans a sub-step of a length that is given.
    pub(super) fn whole(&mut self, span: Span, is_ordinary: bool) -> Result<(), Error> {
        self.attempt(span, is_ordinary)?;
        self.add_slack()
    }

    /// Plans the longest sub-step that suits all its bodies, up to tick `end`. Returns the clock as it
    /// will be after that.
    pub(super) fn next(&mut self, mut clock: Clock, end: u32) -> Result<Clock, Error> {
        let (Scene { state, layout, scope, .. }, uncut) =
            (self.scene, clock.calm_end().min(end) - clock.now);
        if clock.cuts_left == 0 {
            self.attempt(clock.span(clock.now..clock.now + uncut), false)?;
        } else {
            self.attempt(clock.span(clock.now..clock.now + uncut.min(clock.turn_ticks)), false)?;
            clock.turn_ticks =
                least(cuts::for_turns(self.plan, (layout, scope))).max(clock.fair_ticks());
            self.cut(&clock, clock.turn_ticks)?;
            self.cut(&clock, least(cuts::for_impacts(self.plan, state, layout)))?;
            let sliding = cuts::for_slides(self.plan, state)
                .chain(cuts::for_struts(self.plan, state, layout));
            self.cut(&clock, least(sliding).max(clock.fair_ticks()))?;
        }
        clock.cuts_left -= u8::from(self.plan.span.ticks < uncut);
        clock.now += self.plan.span.ticks;
        self.add_slack().map(|()| clock)
    }

    fn cut(&mut self, clock: &Clock, ticks: u32) -> Result<(), Error> {
        if ticks >= self.plan.span.ticks {
            return Ok(());
        }
        self.attempt(clock.span(clock.now..clock.now + ticks), false)
    }

    /// Whether the plan takes a body near the path of one that is outside its scope.
    pub(super) fn crosses_others(&mut self) -> bool {
        self.finder.crosses_others(self.scene.layout, self.scene.scope)
    }
}
