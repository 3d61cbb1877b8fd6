//! One sub-step's length, paths and contacts.
//!
//! An assembly's *slack* is how far it may stray from its paths. It gets contacts with all that lies
//! that near. It is the greatest of:
//!
//! ```text
//! a force                 ½ a T²
//! a joint                 how far its two ends are heading apart
//! an impact, or another   the travel that it blocks, or that one's slack less the gap,
//! assembly's slack        times min(1, 2 m_other / (m + m_other))
//! ```

use super::clock::Span;
use super::layout::Layout;
use super::pairing::Found;
use super::path::{self, Start};
use crate::WorldParts;
use crate::collide::{Motion, Reach};

/// One sub-step, ready to be solved.
pub(super) struct Plan {
    pub(super) span: Span,
    pub(super) reach: Reach,
    /// By body row, as are the motions.
    pub(super) starts: Vec<Start>,
    pub(super) motions: Vec<Motion>,
    /// By assembly: how far it may stray from its motion.
    pub(super) slack_m: Vec<f32>,
    /// The sorted families whose contacts are wanted. None for all.
    pub(super) only: Option<Vec<usize>>,
    pub(super) found: Found,
}

impl Plan {
    /// With no contacts yet.
    pub(super) fn new(state: &WorldParts, layout: &Layout, span: Span) -> Self {
        let (seconds, (starts, motions)) =
            (span.seconds, path::predict(state, layout, span.seconds));
        let mut slack_m = vec![0.0_f32; starts.len()];
        let mut stray = |row: usize, metres: f32| {
            if state.bodies[row].is_dynamic() {
                let slack = &mut slack_m[layout.roles[row].assembly];
                *slack = slack.max(metres);
            }
        };
        let gravity = state.settings.gravity_mps2;
        for &row in &layout.movers {
            let body = &state.bodies[row];
            let extra = body.force_n * body.mass.inv_mass + gravity * (body.gravity_scale - 1.0);
            stray(row, extra.length() * seconds * seconds / 2.0);
        }
        // Where the two ends of a joint are heading apart, the joint will bend their paths.
        let balanced = layout
            .movers
            .iter()
            .map(|&row| &layout.roles[row])
            .filter(|role| role.is_balanced_wheel);
        for link in balanced.filter_map(|role| role.axle.as_ref()).chain(&layout.links) {
            let def = &state.joints[link.joint].def;
            let anchor = state.bodies[link.bodies[1]].pose * def.frames[1].translation;
            let [a, b] = link.bodies.map(|row| motions[row].displacement(anchor));
            link.bodies.iter().for_each(|&row| stray(row, a.distance(b)));
        }
        let mut reach = Reach::new(state.settings.length_unit_m);
        reach.margin_m += gravity.length() * seconds * seconds / 2.0;
        Self { span, reach, starts, motions, slack_m, only: None, found: Found::default() }
    }

    /// One in which nothing moves, to find the overlaps of some families.
    pub(super) fn at_rest(&self, families: Vec<usize>) -> Self {
        Self {
            reach: Reach { margin_m: self.reach.slop_m, ..self.reach },
            starts: self.starts.clone(),
            motions: vec![Motion::STILL; self.motions.len()],
            slack_m: vec![0.0; self.motions.len()],
            only: Some(families),
            found: Found::default(),
            span: self.span,
        }
    }

    /// Whether a family's contacts are wanted.
    pub(super) fn concerns(&self, family: usize) -> bool {
        self.only.as_ref().is_none_or(|only| only.binary_search(&family).is_ok())
    }

    /// Gives slack to both sides of every impact. Returns whether any grew by more than the margin.
    pub(super) fn spread_slack(&mut self, state: &WorldParts, layout: &Layout) -> bool {
        let before = self.slack_m.clone();
        let mut grew = false;
        for pairing in &self.found.pairings {
            let assemblies = pairing.bodies.map(|row| layout.roles[row].assembly);
            let lightness =
                pairing.bodies.map(|row| state.bodies[layout.roles[row].family].mass.inv_mass);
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
