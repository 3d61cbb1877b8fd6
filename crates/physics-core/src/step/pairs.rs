//! Finds the colliders whose paths cross in a sub-step, and their manifolds. A pair gets one if
//!
//! ```text
//! min(gap at the start, gap at the end) ≤ the distance that counts as near + the slack of both bodies
//! ```

use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::broad::BroadPhase;
use super::cuts::SLIGHT_IMPACT;
use super::joins::Joins;
use super::layout::{Layout, Scope};
use super::narrow::{Context, Narrow, Round};
use super::order::Order;
use super::pairing::{Found, Pairing};
use super::placed::{Placed, Placer, Scene};
use super::plan::Plan;
use crate::index::Leaf;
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
    /// By family: the box around its colliders, when it last gave the broad phase its path.
    bounds: Vec<Aabb>,
    /// Those that the search is for.
    families: Vec<usize>,
    /// The same, by family.
    is_searched: Vec<bool>,
    /// Those that one of them must meet.
    others: Vec<usize>,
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
        for at in 0..self.families.len() {
            self.meet_others((scene, placer, round), self.families[at], &mut placed, &mut found);
            if self.narrow.pairings.len() > limit {
                return Err(Error::Crowded { what: "manifolds", limit });
            }
        }
        let Narrow { pairings, sources, .. } = &mut self.narrow;
        self.joins.level(pairings, sources, &placed, scene.layout, plan.reach);
        self.narrow.keep(&placed, &mut found);
        let stands = |pairing: &Pairing| {
            let is_searched = |row: usize| {
                row != scene.layout.ground() && self.is_searched[scene.layout.roles[row].family]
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
        self.is_searched.clear();
        self.is_searched.resize(layout.families.len(), false);
        self.families.iter().for_each(|&family| self.is_searched[family] = true);
        self.members.clear();
        self.members.resize(layout.families.len(), None);
        self.bounds.resize(layout.families.len(), Aabb::new_invalid());
        let unit_m = state.settings.length_unit_m;
        for at in 0..self.families.len() {
            let family = self.families[at];
            let (members, origin) = (
                self.place(placer, family, placed),
                state.bodies[layout.rows_of(family)[0]].pose.translation,
            );
            self.bounds[family] = enclose(&placed[members]).unwrap_or(Aabb::new(origin, origin));
            // A slight impact may still bend a path by this much.
            self.broad.set_path(family, self.bounds[family].loosened(SLIGHT_IMPACT * unit_m));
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

    /// Meets a family with the still colliders near it, and with the other families that will not meet it.
    fn meet_others<'a>(
        &mut self,
        context @ (scene, placer, _): Context<'a, '_>,
        family: usize,
        placed: &mut Vec<Placed<'a>>,
        found: &mut Found,
    ) {
        let (members, within) = (self.place(placer, family, placed), self.bounds[family]);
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
        // Of two families, a dynamic one comes first, and else the earlier.
        let rank = |family: usize| (!scene.layout.families[family].is_dynamic, family);
        let will_meet = |other: usize| self.is_searched[other] && rank(other) < rank(family);
        let mut others = std::mem::take(&mut self.others);
        others.clear();
        others.extend(
            self.broad.near(family, &within, |other| scene.scope.has[other] && !will_meet(other)),
        );
        for &other in &others {
            let theirs = self.place(placer, other, placed);
            let (first, within, second) = match rank(family) < rank(other) {
                true => (members.clone(), within, theirs),
                false => (
                    theirs.clone(),
                    enclose(&placed[theirs]).unwrap_or(Aabb::new_invalid()),
                    members.clone(),
                ),
            };
            for at in second.filter(|&at| boxes_meet(&placed[at].bounds, &within)) {
                self.narrow.meet(context, placed, (first.clone(), &within), (at, &[]), found);
            }
        }
        self.others = others;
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
                    || !(collider.def.sensor || members.iter().any(Placed::is_sensor))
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
    pub(super) fn crosses_others(&self, layout: &Layout, scope: &Scope) -> bool {
        let mut families = scope.families(layout);
        families.any(|(family, _)| {
            self.broad
                .near(family, &self.bounds[family], |other| !scope.has[other])
                .next()
                .is_some()
        })
    }
}

fn enclose(colliders: &[Placed]) -> Option<Aabb> {
    colliders.iter().map(|one| one.bounds).reduce(|all, one| all.merged(&one))
}
