//! Removes ghost impacts at flush joins between solids.
//!
//! A shape that slides from one solid onto the next finds that one's edge in its way, though the edge
//! is buried in the floor. Each collider's manifolds are therefore compared with the planes that hold
//! it up, and [levelled](crate::collide::level) where
//!
//! ```text
//! the points of the other solid lie no more than the slop in front of such a plane
//! ```
//!
//! The buried side of the next solid looks like such a plane too. But it lies wholly behind the true
//! floor, and the true floor not behind it, which tells them apart.

use arrayvec::ArrayVec;

use super::layout::Layout;
use super::order::sort_by_bucket;
use super::pairing::Pairing;
use super::placed::Placed;
use crate::ColliderId;
use crate::collide::{Floor, Foothold, Reach, Sweep, level};

/// Bounds the work for a collider that touches very many others.
const MAX_FLOORS: usize = 8;

/// A plane that one collider bears on.
struct Support {
    floor: Floor,
    /// The solid that it belongs to. None if it is shared by several.
    solid: Option<ColliderId>,
    /// By plane: whether that one leaves some of this one's points exposed.
    is_clear_of: [bool; MAX_FLOORS],
}

/// A dynamic collider's side of a pairing.
#[derive(Clone, Copy, Default)]
struct Side {
    pairing: usize,
    side: usize,
    /// The place of the plane that it bears on.
    support: Option<usize>,
}

/// Its lists are used again for each search.
#[derive(Default)]
pub(super) struct Joins {
    /// Collider by collider.
    sides: Vec<Side>,
    /// By placed collider: where its sides end.
    ends: Vec<usize>,
}

impl Joins {
    /// `sources` holds the places of each pairing's two colliders.
    pub(super) fn level(
        &mut self,
        pairings: &mut [Pairing],
        sources: &[[usize; 2]],
        placed: &[Placed],
        layout: &Layout,
        reach: Reach,
    ) {
        if pairings.iter().all(|pairing| !pairing.patch.may_be_ghost()) {
            return;
        }
        self.sort(pairings, sources, placed.len(), layout);
        let (sweep, mut first) = (|at: usize, side: usize| &placed[sources[at][side]].sweep, 0);
        for &end in &self.ends {
            let own = &mut self.sides[std::mem::replace(&mut first, end)..end];
            let may_bury = |floor: &Side| {
                let Side { pairing: at, side, .. } = *floor;
                Foothold::of(&pairings[at].patch, side, sweep(at, 1 - side), reach).is_some_and(
                    |hold| {
                        own.iter().any(|ghost| {
                            let patch = &pairings[ghost.pairing].patch;
                            (ghost.pairing != at)
                                & patch.may_be_ghost()
                                & hold.may_bury(patch, ghost.side, reach)
                        })
                    },
                )
            };
            // Each is set beside every other only while they are few.
            if own.len() < 2 || (own.len() <= MAX_FLOORS && !own.iter().any(may_bury)) {
                continue;
            }
            let supports = supports(own, pairings, sweep, reach);
            let is_buried = |plane: usize| {
                (0..supports.len()).any(|other| {
                    !supports[plane].is_clear_of[other] && supports[other].is_clear_of[plane]
                })
            };
            for (_, Support { floor, solid, .. }) in
                supports.iter().enumerate().filter(|&(plane, _)| !is_buried(plane))
            {
                for &Side { pairing: at, side, .. } in &*own {
                    let Pairing { colliders, patch, .. } = &mut pairings[at];
                    if *solid != Some(colliders[1 - side]) {
                        level(patch, side, [sweep(at, side), sweep(at, 1 - side)], floor, reach);
                    }
                }
            }
        }
    }

    /// Sorts the sides by collider.
    fn sort(
        &mut self,
        pairings: &[Pairing],
        sources: &[[usize; 2]],
        colliders: usize,
        layout: &Layout,
    ) {
        let outer = pairings.iter().enumerate().filter(|(_, pairing)| !pairing.is_inner);
        let all = outer.flat_map(|(pairing, Pairing { bodies, .. })| {
            (0..1 + usize::from(layout.roles[bodies[1]].is_dynamic)).map(move |side| Side {
                pairing,
                side,
                support: None,
            })
        });
        sort_by_bucket(
            all,
            (colliders, |own: Side| sources[own.pairing][own.side]),
            &mut self.ends,
            &mut self.sides,
        );
    }
}

/// The planes that one collider bears on, from its sides of all its pairings.
fn supports<'a>(
    own: &mut [Side],
    pairings: &[Pairing],
    sweep: impl Fn(usize, usize) -> &'a Sweep<'a>,
    reach: Reach,
) -> ArrayVec<Support, MAX_FLOORS> {
    let mut supports = ArrayVec::<Support, MAX_FLOORS>::new();
    for Side { pairing: at, side, support, .. } in &mut *own {
        let Pairing { colliders, patch, .. } = &pairings[*at];
        let Some(floor) = Floor::of(patch, *side, sweep(*at, 1 - *side), reach) else { continue };
        let solid = Some(colliders[1 - *side]);
        *support = supports.iter().position(|old| old.floor.is_level_with(&floor, reach));
        if let Some(same) = support.map(|plane| &mut supports[plane]) {
            same.solid = solid.filter(|_| same.solid == solid);
        } else if supports
            .try_push(Support { floor, solid, is_clear_of: [false; MAX_FLOORS] })
            .is_ok()
        {
            *support = Some(supports.len() - 1);
        }
    }
    for (plane, side) in own.iter().filter_map(|side| Some((side.support?, side))) {
        for other in 0..supports.len() {
            supports[plane].is_clear_of[other] |=
                !supports[other].floor.buries(&pairings[side.pairing].patch, side.side, reach);
        }
    }
    supports
}
