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
use super::layout::{Layout, Scope};
use super::pairing::Found;
use super::path::{self, Start};
use crate::WorldParts;
use crate::collide::{Motion, Reach, Touch};

/// In length units: the corners that an ordinary pair gets, since it is not searched again for slack.
const ORDINARY_CORNER: f32 = 0.1;

/// One sub-step, ready to be solved. Its lists are used again for the next.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) span: Span,
    /// Its bodies are all [ordinary](super::pace).
    pub(super) is_ordinary: bool,
    pub(super) reach: Reach,
    /// By body row, as are the motions.
    pub(super) starts: Vec<Start>,
    pub(super) motions: Vec<Motion>,
    /// By assembly: how far it may stray from its motion, now and when the last search was made.
    pub(super) slack_m: Vec<f32>,
    searched_slack_m: Vec<f32>,
    pub(super) found: Found,
}

impl Plan {
    /// Its contacts are then yet to be found.
    pub(super) fn predict(
        &mut self,
        state: &WorldParts,
        (layout, scope): (&Layout, &Scope),
        span: Span,
        is_ordinary: bool,
    ) {
        let (seconds, Self { starts, motions, slack_m, .. }) = (span.seconds, &mut *self);
        path::predict(state, (layout, scope), seconds, starts, motions);
        slack_m.clear();
        slack_m.resize(starts.len(), 0.0);
        let (gravity, unit_m) = (state.settings.gravity_mps2, state.settings.length_unit_m);
        let mut reach = Reach::new(unit_m);
        if is_ordinary {
            (reach.near_m, reach.corner_m) = (reach.slop_m, ORDINARY_CORNER * unit_m);
        }
        let mut stray = |row: usize, metres: f32| {
            let role = &layout.roles[row];
            if role.is_dynamic && metres > slack_m[role.assembly].max(reach.resting_m) {
                slack_m[role.assembly] = metres;
            }
        };
        for &row in &scope.movers {
            let body = &state.bodies[row];
            let extra = body.force_n * body.mass.inv_mass + gravity * (body.gravity_scale - 1.0);
            stray(row, extra.length() * seconds * seconds / 2.0);
        }
        // Where the two ends of a joint are heading apart, the joint will bend their paths.
        for link in scope.joints(layout) {
            let anchor = link.pose(state, 1) * state.joints[link.joint].def.frames[1].translation;
            let [a, b] = link.bodies.map(|row| motions[row].displacement(anchor));
            link.bodies.iter().for_each(|&row| stray(row, a.distance(b)));
        }
        (self.span, self.is_ordinary) = (span, is_ordinary);
        self.reach = reach.widened(gravity.length() * seconds * seconds / 2.0);
    }

    /// Becomes the same as another in which nothing moves, to find overlaps.
    pub(super) fn rest_like(&mut self, other: &Self) {
        (self.span, self.is_ordinary, self.reach) =
            (other.span, false, other.reach.with_margin(other.reach.slop_m));
        self.starts.clone_from(&other.starts);
        self.motions.resize(other.motions.len(), Motion::STILL);
        self.slack_m.resize(other.motions.len(), 0.0);
    }

    /// Gives slack to both sides of every impact. Lists the families whose slack grew by enough to matter.
    pub(super) fn spread_slack(
        &mut self,
        state: &WorldParts,
        (layout, scope): (&Layout, &Scope),
        grown: &mut Vec<usize>,
    ) {
        self.searched_slack_m.clone_from(&self.slack_m);
        let before = &self.searched_slack_m;
        for pairing in &self.found.pairings {
            let assemblies = pairing.bodies.map(|row| layout.roles[row].assembly);
            let most_m = pairing
                .patch
                .touches
                .iter()
                .map(Touch::blocked_m)
                .fold(before[assemblies[0]].max(before[assemblies[1]]), f32::max);
            if most_m <= self.reach.near_m {
                continue;
            }
            let lightness = pairing.bodies.map(|row| &layout.roles[row]).map(|role| {
                if role.is_dynamic {
                    state.bodies[layout.rows_of(role.family)[0]].mass.inv_mass
                } else {
                    0.0
                }
            });
            for touch in &pairing.patch.touches {
                for (own, other) in [(0, 1), (1, 0)] {
                    // Either the paths collide, or the other side may stray into this one.
                    let passed_on = before[assemblies[other]] - touch.final_gap_m().max(0.0);
                    let share = (2.0 * lightness[own] / (lightness[0] + lightness[1])).min(1.0);
                    let push = touch.blocked_m().max(passed_on) * share;
                    let slack = &mut self.slack_m[assemblies[own]];
                    if push > *slack + self.reach.near_m {
                        *slack = push;
                    }
                }
            }
        }
        let has_grown = |row: usize| {
            self.slack_m[layout.roles[row].assembly] > before[layout.roles[row].assembly]
        };
        grown.clear();
        grown.extend(
            scope.families(layout).filter(|(_, rows)| has_grown(rows[0])).map(|(family, _)| family),
        );
    }
}
