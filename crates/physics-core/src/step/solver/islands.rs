//! An *island*: the dynamic bodies that contacts and joints connect, which are solved together.

use std::ops::Range;

use arrayvec::ArrayVec;

use crate::collide::MAX_TOUCHES;
use crate::lanes::LANES;
use crate::step::constraint::Constraint;
use crate::step::layout::{Layout, Scope};
use crate::step::order::sort_by_bucket;
use crate::step::pairing::Pairing;
use crate::step::sets::Sets;
use crate::{Velocity, WorldParts};

/// An island of this many bodies can fill the lanes by itself.
const LARGE_BODIES: usize = 16;
/// In length units a second: an island stands if no body's points are faster than this.
const STANDING_SPEED: f32 = 0.2;
/// In an item's key: a manifold on what cannot yield. It comes late, and so has the last word in each
/// pass, and nothing is pressed through.
const UNYIELDING: u64 = 1 << 31;

/// What one island is made of. Each item is its island's name, above a place in some list.
pub(super) struct Members<'a> {
    rows: &'a [u64],
    links: &'a [u64],
    constraints: &'a [u64],
}

fn places(items: &[u64]) -> impl ExactSizeIterator<Item = usize> {
    items.iter().map(|item| (item % UNYIELDING) as usize)
}

impl Members<'_> {
    /// Its dynamic bodies, but for the balanced wheels.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        places(self.rows)
    }

    /// Their places among the layout's.
    pub(super) fn links(&self) -> impl Iterator<Item = usize> {
        places(self.links)
    }

    /// Their places among the sub-step's.
    pub(super) fn constraints(&self) -> impl ExactSizeIterator<Item = usize> {
        places(self.constraints)
    }
}

/// What islands must have in common to share a batch.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class {
    pub(super) is_large: bool,
    pub(super) can_bounce: bool,
    has_joints: bool,
    /// All its bodies are slow.
    pub(super) is_standing: bool,
}

struct Island {
    class: Class,
    rows: Range<usize>,
    links: Range<usize>,
    constraints: Range<usize>,
}

#[derive(Default)]
pub(super) struct Islands {
    sets: Sets,
    rows: Vec<u64>,
    links: Vec<u64>,
    constraints: Vec<u64>,
    /// Room to sort in.
    spare: Vec<u64>,
    ends: Vec<usize>,
    /// By class, and then by size, so that the lanes of a batch have about as much to do.
    list: Vec<Island>,
}

impl Islands {
    pub(super) fn find(
        &mut self,
        state: &WorldParts,
        (layout, scope): (&Layout, &Scope),
        pairings: &[Pairing],
        constraints: &[Constraint],
    ) {
        let (sets, list, roles) = (&mut self.sets, &mut self.list, &layout.roles);
        let (spare, bucket_ends) = (&mut self.spare, &mut self.ends);
        sets.reset(roles.len());
        for pairing in pairings.iter().filter(|pairing| roles[pairing.bodies[1]].is_dynamic) {
            sets.join(pairing.bodies.map(|row| roles[row].assembly));
        }
        let mut sort = |items: &mut Vec<u64>, of: &mut dyn Iterator<Item = (usize, u64)>| {
            items.clear();
            items.extend(of.map(|(row, key)| (sets.first(roles[row].assembly) as u64) << 32 | key));
            if !items.is_sorted() {
                std::mem::swap(items, spare);
                sort_by_bucket(
                    spare.iter().copied(),
                    (2 * roles.len(), |item| (item / UNYIELDING) as usize),
                    bucket_ends,
                    items,
                );
            }
        };
        let rigids = scope
            .movers
            .iter()
            .filter(|&&row| roles[row].is_dynamic && !roles[row].is_balanced_wheel);
        sort(&mut self.rows, &mut rigids.map(|&row| (row, row as u64)));
        let links = scope.links.iter().map(|&at| (layout.links[at].bodies, at as u64));
        sort(
            &mut self.links,
            &mut links.map(|([a, b], at)| (if roles[b].is_dynamic { b } else { a }, at)),
        );
        let pairs = pairings.iter().map(|pairing| pairing.bodies).zip(0..);
        sort(
            &mut self.constraints,
            &mut pairs
                .map(|([a, b], at)| (a, if roles[b].is_dynamic { at } else { at + UNYIELDING })),
        );

        list.clear();
        let mut ends = [0; 3];
        while let Some(name) = self.rows.get(ends[0]).map(|item| item >> 32) {
            let mut take = |kind: usize, items: &[u64]| {
                let first = ends[kind];
                ends[kind] += items[first..].iter().take_while(|&item| item >> 32 == name).count();
                first..ends[kind]
            };
            let (rows, links, own) =
                (take(0, &self.rows), take(1, &self.links), take(2, &self.constraints));
            let can_bounce =
                places(&self.constraints[own.clone()]).any(|at| constraints[at].restitution > 0.0);
            // A tower or a chain has to be solved from one end to the other, and so could fill only one.
            let is_large = rows.len() >= LARGE_BODIES
                && (4 * own.len() > 5 * rows.len() || rows.len() >= 4 * LARGE_BODIES);
            if is_large {
                // The manifolds of a bundle should have about as many points.
                let points = |item: u64| pairings[(item % UNYIELDING) as usize].patch.touches.len();
                let bucket = |item: u64| {
                    points(item) - 1 + if item & UNYIELDING == 0 { 0 } else { MAX_TOUCHES }
                };
                sort_by_bucket(
                    self.constraints[own.clone()].iter().copied(),
                    (2 * MAX_TOUCHES, bucket),
                    bucket_ends,
                    spare,
                );
                self.constraints[own.clone()].copy_from_slice(spare);
            }
            let is_slow = |row: usize| {
                let Velocity { linear_mps, angular_rad_s } = state.bodies[row].velocity;
                linear_mps.length() + angular_rad_s.length() * roles[row].radius_m
                    < STANDING_SPEED * state.settings.length_unit_m
            };
            // A kinematic body that is coming counts too.
            let pushers = places(&self.constraints[own.clone()])
                .map(|at| pairings[at].bodies[1])
                .filter(|&row| !roles[row].is_dynamic && row != layout.ground());
            let is_standing = places(&self.rows[rows.clone()]).chain(pushers).all(is_slow);
            let class = Class { is_standing, is_large, can_bounce, has_joints: !links.is_empty() };
            list.push(Island { class, rows, links, constraints: own });
        }
        list.sort_unstable_by_key(|island| {
            (island.class, island.constraints.len(), island.rows.start)
        });
    }

    pub(super) fn batches(&self) -> impl Iterator<Item = (Class, ArrayVec<Members<'_>, LANES>)> {
        let classes = self.list.chunk_by(|a, b| a.class == b.class);
        let batches =
            classes.flat_map(|all| all.chunks(if all[0].class.is_large { 1 } else { LANES }));
        batches.map(|islands| {
            let members = islands.iter().map(|island| Members {
                rows: &self.rows[island.rows.clone()],
                links: &self.links[island.links.clone()],
                constraints: &self.constraints[island.constraints.clone()],
            });
            (islands[0].class, members.collect())
        })
    }
}
