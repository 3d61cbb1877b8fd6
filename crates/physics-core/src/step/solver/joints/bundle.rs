//! A *bundle*: up to four trees of one shape, in a SIMD lane each. A spare lane repeats the first, and changes nothing.

use std::ops::Range;

use super::Joints;
use super::forest::Member;
use super::joint::Joint;
use super::load::Load;
use super::spatial::Screw;
use super::tree::{Factors, Node, Trees};
use crate::lanes::{Each, f32x4, mask};
use crate::step::solver::bodies::Bodies;
use crate::step::solver::unknowns::{ByLane, Lane, Owners, Unknowns};
use crate::{Locks, WorldParts};

pub(super) struct TreeBundle {
    nodes: Range<usize>,
    pub(super) joints: Range<usize>,
    /// Where its factors start, among those of its precision.
    first_factors: usize,
    pub(super) needs_doubles: bool,
    /// By lane: the tree's island, and whether it has a tree.
    pub(super) islands: ByLane<Lane>,
    pub(super) is_filled: ByLane<bool>,
}

impl TreeBundle {
    /// A mask of its trees that are in some islands.
    pub(super) fn lanes_in(&self, islands: ByLane<bool>) -> f32x4 {
        mask([0, 1, 2, 3].each(|lane| self.is_filled[lane] && islands[self.islands[lane]]))
    }

    /// Those trees, from the lists of the whole batch.
    pub(super) fn trees<'a, R>(
        &self,
        (nodes, factors, joints): (&'a [Node], &'a mut [Factors<R>], &'a mut [Joint]),
        bodies: &'a Bodies,
        islands: ByLane<bool>,
    ) -> Trees<'a, R> {
        Trees {
            nodes: &nodes[self.nodes.clone()],
            factors: &mut factors[self.first_factors..][..self.nodes.len()],
            joints: &mut joints[self.joints.clone()],
            first_joint: self.joints.start,
            bodies,
            islands: self.islands,
            lanes: self.lanes_in(islands),
        }
    }
}

/// Does the same with each of some bundles that has a tree in some islands, in the precision that it needs.
macro_rules! for_trees {
    ($joints:ident, $bundles:expr, $bodies:ident, $islands:ident, |$trees:ident| $work:expr) => {
        let Joints { bundles, nodes, singles, doubles, list, .. } = $joints;
        for bundle in bundles[$bundles].iter().filter(|bundle| bundle.lanes_in($islands).any()) {
            if bundle.needs_doubles {
                let mut $trees = bundle.trees((nodes, doubles, list), $bodies, $islands);
                $work;
            } else {
                let mut $trees = bundle.trees((nodes, singles, list), $bodies, $islands);
                $work;
            }
        }
    };
}
pub(super) use for_trees;

impl Joints {
    /// Call it once all are added. It gives them their places among the unknowns.
    pub(in crate::step::solver) fn arrange(
        &mut self,
        state: &WorldParts,
        (bodies, is_large): (&Bodies, bool),
        now: &mut Unknowns,
        owners: &mut Owners,
    ) {
        self.forest.arrange(bodies, is_large);
        let (mut singles, mut doubles) = (0, 0);
        for at in 0..self.forest.groups.len() {
            let group = &self.forest.groups[at];
            let (count, size, needs_doubles) =
                (group.trees.len(), group.trees[0].len(), group.needs_doubles);
            let is_filled = [0, 1, 2, 3].each(|lane| lane < count);
            let roots =
                [0, 1, 2, 3].each(|lane| group.trees.get(lane).unwrap_or(&group.trees[0]).start);
            let islands = roots.each(|root| bodies.rigids[self.forest.members[root].body.0].lane);
            let (first_node, first_joint) = (self.nodes.len(), self.list.len());
            for place in 0..size {
                let members = roots.each(|root| self.forest.members[root + place]);
                self.add_node(state, bodies, (members, count), first_joint);
            }
            let (nodes, joints) = (first_node..self.nodes.len(), first_joint..self.list.len());
            let factors = if needs_doubles { &mut doubles } else { &mut singles };
            let first_factors = std::mem::replace(factors, *factors + size);
            owners.joints.resize(joints.end, islands);
            self.bundles.push(TreeBundle {
                nodes,
                joints,
                first_factors,
                needs_doubles,
                islands,
                is_filled,
            });
        }
        for bundle in &self.bundles[self.forest.spanning..] {
            bundle.islands.into_iter().for_each(|island| self.has_loops[island] = true);
        }
        self.singles.resize_with(self.singles.len().max(singles), Factors::default);
        self.doubles.resize_with(self.doubles.len().max(doubles), Factors::default);
        now.joints.resize(self.list.len(), Screw::default());
    }

    /// From one member of each of a bundle's trees, of which there are so many.
    fn add_node(
        &mut self,
        state: &WorldParts,
        bodies: &Bodies,
        (members, count): (ByLane<Member>, usize),
        first_joint: usize,
    ) {
        let joint = members[0].edge.map(|first| {
            let edges = members.each(|member| &self.forest.edges[member.edge.unwrap_or(first)]);
            let side = usize::from(edges[0].ends[1] == members[0].body);
            self.list.push(Joint::new(state, edges, bodies));
            self.loads.push(Load::new(state, edges.each(|edge| edge.row), count, side));
            (self.list.len() - 1 - first_joint, side)
        });
        let has_locks =
            members.iter().any(|member| bodies.rigids[member.body.0].locks != Locks::NONE);
        self.nodes.push(Node {
            bodies: members.each(|member| member.body),
            parent: members[0].parent,
            joint,
            has_locks,
        });
    }
}
