//! The pairs of awake families that a search must look at, each once.

use parry3d::bounding_volume::Aabb;

use super::broad::{BroadPhase, Others};
use super::layout::{Layout, Scope};
use super::narrow::Round;
use super::placed::Placed;
use super::plan::Plan;
use crate::collide::Envelope;
use crate::lanes::{Bounds, Each, LANES, is_set};

/// A family's part in a search.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// It is outside the scope.
    Absent,
    /// It is met, but the search is not for it.
    Passive,
    Searched,
}

#[derive(Default)]
pub(super) struct Candidates {
    /// A family that the search is for, and another. They are in the order of the first, and then of the second.
    pub(super) pairs: Vec<[u32; 2]>,
    /// By family, as are the rest.
    parts: Vec<Part>,
    /// Around its colliders, when it was last searched for.
    pub(super) bounds: Vec<Aabb>,
    envelopes: Vec<Envelope>,
}

impl Candidates {
    /// Starts a search that is for no family yet.
    pub(super) fn start(&mut self, scope: &Scope, round: Round) {
        if !matches!(round, Round::Again(_)) {
            self.envelopes.clear();
        }

        self.parts.clear();
        self.parts.extend(
            scope.has.iter().map(|&is_in| if is_in { Part::Passive } else { Part::Absent }),
        );
        self.bounds.resize(scope.has.len(), Aabb::new_invalid());
        self.envelopes.resize(scope.has.len(), Envelope::endless());
    }

    /// Makes it for this family too.
    #[inline]
    pub(super) fn add(
        &mut self,
        (layout, plan): (&Layout, &Plan),
        family: usize,
        colliders: &[Placed],
        bounds: Aabb,
    ) {
        (self.parts[family], self.bounds[family]) = (Part::Searched, bounds);
        // A brisk body that comes near another may need a cut, even if the two stay clear, so its pairs are kept.
        // A body on a joint needs no pair for that: see `cuts::for_turns`.
        let may_cull = plan.is_ordinary
            || matches!(layout.rows_of(family), &[row] if layout.roles[row].is_link());
        self.envelopes[family] = match colliders {
            [only] if may_cull && !only.is_sensor && !only.is_mesh() => {
                Envelope::of(&only.sweep, only.slack_m)
            }
            _ => Envelope::endless(),
        };
    }

    pub(super) fn is_searched(&self, family: usize) -> bool {
        self.parts[family] == Part::Searched
    }

    /// Lists the pairs of the families that were added, whose paths the broad phase has.
    pub(super) fn find(
        &mut self,
        families: &[usize],
        broad: &mut BroadPhase,
        (plan, round): (&Plan, Round),
    ) {
        let Self { pairs, parts, bounds, envelopes } = self;
        pairs.clear();
        let first_passive =
            parts.iter().position(|&part| part == Part::Passive).unwrap_or(parts.len());
        // A path is wider than its bounds, but in a review the bounds of the others are out of date.
        let is_review = matches!(round, Round::Review(_));
        for &family in families {
            // Of two that the search is for, the earlier lists the later.
            let counts = |other: usize| {
                (parts[other] == Part::Passive)
                    | ((parts[other] == Part::Searched) & (other > family))
            };
            let others = if family < first_passive { Others::Later } else { Others::All };
            let (own, mut count) = (Bounds::of(&bounds[family]), pairs.len());
            let near = broad.near((family, others), own, counts);
            pairs.resize(count + near.len(), [0; 2]);
            for &other in near {
                pairs[count] = [family as u32, other];
                count += usize::from(is_review | own.meets(&Bounds::of(&bounds[other as usize])));
            }
            pairs.truncate(count);
        }
        let (all, mut kept) = (pairs.len(), 0);
        for first in (0..all).step_by(LANES) {
            let four = [0, 1, 2, 3].each(|lane| pairs[(first + lane).min(all - 1)]);
            let own = four.each(|pair| pair.each(|family| &envelopes[family as usize]));
            let apart = Envelope::stay_apart(own, plan.reach.near_m);
            for (lane, pair) in four.into_iter().enumerate().take(all - first) {
                pairs[kept] = pair;
                kept += usize::from(!is_set(apart, lane));
            }
        }
        pairs.truncate(kept);
    }
}
