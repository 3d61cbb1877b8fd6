//! Finds the colliders whose paths cross in a sub-step, and their manifolds. A pair gets one if
//!
//! ```text
//! min(gap at the start, gap at the end) ≤ the distance that counts as near + the slack of both bodies
//! ```

use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::broad::{BroadPhase, Others};
use super::candidates::Candidates;
use super::cuts::SLIGHT_IMPACT;
use super::joins::Joins;
use super::layout::{Layout, Scope};
use super::narrow::{Context, Narrow, Round};
use super::order::Order;
use super::pairing::{Found, Pairing};
use super::placed::{Placed, Placer, Scene};
use super::plan::Plan;
use crate::index::Leaf;
use crate::lanes::Bounds;
use crate::shape::boxes_meet;
use crate::{BodyKind, ColliderId, Error, Velocity};

/// Bounds the work for bodies that are all on one spot: so many manifolds, and so many more for each collider.
const MAX_MANIFOLDS: [usize; 2] = [1 << 15, 32];

/// Its lists are used again for each search.
#[derive(Default)]
pub(super) struct Finder {
    pub(super) broad: BroadPhase,
    pub(super) narrow: Narrow,
    /// The colliders that a search has placed: the movers', family by family, and the still ones.
    placed: Vec<Placed<'static>>,
    /// By family: its places among those, if it has been placed in this search.
    members: Vec<Option<Range<usize>>>,
    /// Those that the search is for.
    families: Vec<usize>,
    candidates: Candidates,
    /// The still colliders near one family, each after the one that stands for its group.
    leaves: Vec<(ColliderId, Leaf)>,
    joins: Joins,
    order: Order,
    spare: Vec<Pairing>,
}

/// An empty list with the memory of another, whose items may have borrowed from something else.
fn reuse<'a>(mut list: Vec<Placed>) -> Vec<Placed<'a>> {
    list.clear();
    list.into_iter().map(|_| unreachable!("the list is empty")).collect()
}

impl Finder {
    /// Replaces the plan's contacts.
    pub(super) fn search(
        &mut self,
        scene: Scene,
        plan: &mut Plan,
        round: Round,
    ) -> Result<(), Error> {
        let mut found = std::mem::take(&mut plan.found);
        let (placer, mut placed) = (
            Placer { state: scene.state, layout: scene.layout, plan },
            reuse(std::mem::take(&mut self.placed)),
        );
        self.place_wanted(scene, placer, round, &mut placed)?;
        self.narrow.start(&mut found, round);
        let limit = MAX_MANIFOLDS[0] + MAX_MANIFOLDS[1] * scene.layout.parts.len();
        self.candidates.find(&self.families, &mut self.broad, (plan, round));
        let (context, mut next) = ((scene, placer, round), 0);
        for at in 0..self.families.len() {
            let family = self.families[at];
            self.meet_still(context, family, &mut placed, &mut found);
            while let Some(&[_, other]) =
                self.candidates.pairs.get(next).filter(|pair| pair[0] as usize == family)
            {
                self.meet_awake(context, [family, other as usize], &mut placed, &mut found);
                next += 1;
            }
            if self.narrow.pairings.len() > limit {
                return Err(Error::Crowded { what: "manifolds", limit });
            }
        }
        let Narrow { pairings, sources, .. } = &mut self.narrow;
        self.joins.level(pairings, sources, &placed, scene.layout, plan.reach);
        self.narrow.keep(&placed, &mut found);
        let stands = |pairing: &Pairing| {
            let is_searched = |row: usize| {
                row != scene.layout.ground()
                    && self.candidates.is_searched(scene.layout.roles[row].family)
            };
            !pairing.bodies.into_iter().any(is_searched)
        };
        self.order.merge(
            &mut self.narrow.pairings,
            &mut found.pairings,
            &mut self.spare,
            stands,
            |pairing| pairing.colliders,
        );
        self.placed = reuse(placed);
        plan.found = found;
        Ok(())
    }

    /// Places the colliders of the families that the search is for, and gives the broad phase their paths.
    fn place_wanted<'a>(
        &mut self,
        Scene { state, layout, scope, .. }: Scene,
        placer: Placer<'a>,
        round: Round,
        placed: &mut Vec<Placed<'a>>,
    ) -> Result<(), Error> {
        self.families.clear();
        match round {
            Round::First => self.families.extend(scope.families(layout).map(|(family, _)| family)),
            Round::Again(families) | Round::Review(families) => self.families.extend(families),
        }
        self.candidates.start(scope, round);
        self.members.clear();
        self.members.resize(layout.families.len(), None);

        let unit_m = state.settings.length_unit_m;
        for at in 0..self.families.len() {
            let family = self.families[at];
            let (members, origin) = (
                self.place(placer, family, placed),
                state.bodies[layout.rows_of(family)[0]].pose.translation,
            );
            let bounds = enclose(&placed[members.clone()]).unwrap_or(Aabb::new(origin, origin));
            self.candidates.add((layout, placer.plan), family, &placed[members], bounds);
            // A slight impact may still bend a path by this much.
            self.broad.set_path(family, bounds.loosened(SLIGHT_IMPACT * unit_m));
        }
        self.broad.update(unit_m)
    }

    #[inline]
    fn place<'a>(
        &mut self,
        placer: Placer<'a>,
        family: usize,
        placed: &mut Vec<Placed<'a>>,
    ) -> Range<usize> {
        let members = self.members[family].get_or_insert_with(|| {
            let first = placed.len();
            placer.layout.rows_of(family).iter().for_each(|&row| placer.place_body(row, placed));
            first..placed.len()
        });
        members.clone()
    }

    /// Meets a family with the still colliders near it.
    fn meet_still<'a>(
        &mut self,
        context @ (scene, placer, _): Context<'a, '_>,
        family: usize,
        placed: &mut Vec<Placed<'a>>,
        found: &mut Found,
    ) {
        let (members, within) =
            (self.place(placer, family, placed), self.candidates.bounds[family]);
        if members.is_empty() {
            return;
        }
        self.find_still(
            scene,
            &within.loosened(placer.plan.reach.near_m / 2.0),
            &placed[members.clone()],
            found,
        );
        for group in self.leaves.chunk_by(|a, b| a.0 == b.0) {
            let Some(leader) = placer.place_still(Leaf { id: group[0].0, ..group[0].1 }) else {
                continue;
            };
            placed.push(leader);
            self.narrow.meet(
                context,
                placed,
                (members.clone(), &within),
                (placed.len() - 1, group),
                found,
            );
        }
    }

    /// Meets a family that the search is for with another.
    fn meet_awake<'a>(
        &mut self,
        context @ (scene, placer, _): Context<'a, '_>,
        [family, other]: [usize; 2],
        placed: &mut Vec<Placed<'a>>,
        found: &mut Found,
    ) {
        let (mut first, mut second) =
            (self.place(placer, family, placed), self.place(placer, other, placed));
        let mut within = self.candidates.bounds[family];
        // Of two families, a dynamic one comes first, and else the earlier.
        let rank = |family: usize| (!scene.layout.families[family].is_dynamic, family);
        if rank(other) < rank(family) {
            (first, second) = (second, first);
            within = enclose(&placed[first.clone()]).unwrap_or(Aabb::new_invalid());
        }
        for at in second.filter(|&at| !first.is_empty() && boxes_meet(&placed[at].bounds, &within))
        {
            self.narrow.meet(context, placed, (first.clone(), &within), (at, &[]), found);
        }
    }

    /// Lists the fixed and sleeping colliders that a family must meet.
    fn find_still(
        &mut self,
        Scene { state, layout, index, .. }: Scene,
        within: &Aabb,
        members: &[Placed],
        found: &mut Found,
    ) {
        let (leaves, row) = (&mut self.leaves, members[0].row);
        let (is_kinematic, is_moving) =
            (!layout.roles[row].is_dynamic, state.bodies[row].velocity != Velocity::default());
        leaves.clear();
        let mut visit = |leaf: Leaf| {
            let (Ok(collider), Ok(body)) =
                (state.colliders.get(leaf.id), state.bodies.get(leaf.body))
            else {
                return;
            };
            if is_kinematic {
                // An island that sleeps remembers what it touches, so this body may not slip away from it.
                let remembers = || {
                    body.island.is_some_and(|id| {
                        state.islands.get(id).is_ok_and(|island| !island.sensor_touches.is_empty())
                    })
                };
                found
                    .disturbed
                    .extend((is_moving && (body.is_dynamic() || remembers())).then_some(leaf.body));
                // Only a sensor can tell that a kinematic body has met another that nothing pushes.
                if body.is_dynamic()
                    || !(collider.def.sensor || members.iter().any(|own| own.is_sensor))
                {
                    return;
                }
            }
            leaves.push((
                if body.kind == BodyKind::Fixed {
                    body.attached.leader(leaf.id, collider)
                } else {
                    leaf.id
                },
                leaf,
            ));
        };
        for tree in [&index.fixed, &index.asleep] {
            tree.find(&|other| boxes_meet(other, within), &mut visit);
        }
        leaves.sort_unstable();
    }

    /// Whether the scope's last plan takes one of its families near the path of one outside it.
    pub(super) fn crosses_others(&mut self, layout: &Layout, scope: &Scope) -> bool {
        let mut families = scope.families(layout);
        families.any(|(family, _)| {
            let bounds = Bounds::of(&self.candidates.bounds[family]);
            !self.broad.near((family, Others::All), bounds, |other| !scope.has[other]).is_empty()
        })
    }
}

fn enclose(colliders: &[Placed]) -> Option<Aabb> {
    colliders.iter().map(|one| one.bounds).reduce(|all, one| all.merged(&one))
}
