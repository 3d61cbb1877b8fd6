//! The joints of an island: a forest that spans them, and the rest, each of which closes a loop.
//!
//! All that cannot move counts as one body, so a second joint to the ground closes a loop too. Each
//! such joint is solved as a tree of its own, by turns with the forest and the contacts.
//!
//! A link that is pulled by `F` on arms `r` swings at `√(Σ F r / I)`, which under a heavy load is too
//! fast for an iteration of `h` to follow. It then gets the inertia that it lacks, `h² Σ F r − I`, which
//! slows only that swing (Andrews, Teichmann and Kry's geometric stiffness).

use std::ops::Range;

use glam::DQuat;

use super::bodies::Bodies;
use super::joint::Joint;
use super::passes::Change;
use super::tree::{Node, Tree};
use super::unknowns::{BodyIndex, Unknowns, positive};
use crate::step::layout::Link;
use crate::step::sets::Sets;
use crate::{Vec3, WorldParts};

/// Of the added inertia, in each iteration. At a quarter, a zigzag between neighbours stops at once.
const CALMED_SHARE: f32 = 0.25;

#[derive(Default)]
pub(super) struct Joints {
    list: Vec<Joint>,
    nodes: Vec<Node>,
    /// Each tree's nodes. The forest's come first.
    trees: Vec<Range<usize>>,
    /// The joints that close loops. Each has one of the last trees.
    loops: Vec<usize>,
    /// By body.
    is_jointed: Vec<bool>,
    coast: Vec<DQuat>,
    /// The inertia that it needs.
    needs: Vec<f32>,
}

impl Joints {
    /// `forces` gets what each joint last bore.
    pub(super) fn reset<'a>(
        &mut self,
        state: &WorldParts,
        links: impl Iterator<Item = &'a Link>,
        bodies: &mut Bodies,
        now: &mut Unknowns,
        forces: &mut Vec<f32>,
    ) {
        self.list.clear();
        self.nodes.clear();
        self.trees.clear();
        self.loops.clear();
        self.is_jointed.clear();
        for link in links {
            let ends = link.bodies.map(|row| bodies.end_of(state, row, now).body);
            self.list.push(Joint::new(state, link.joint, link.bodies, ends, bodies, forces.len()));
            forces.extend(state.joints[link.joint].load);
        }
        if !self.list.is_empty() {
            self.plant(bodies);
        }
    }

    /// Sorts the joints into trees.
    fn plant(&mut self, bodies: &Bodies) {
        let place = |body: BodyIndex| {
            if bodies.rigids[body.0].is_dynamic() { body } else { BodyIndex::GROUND }
        };
        let (mut sets, mut branches) = (Sets::new(bodies.rigids.len()), Vec::new());
        self.is_jointed.resize(bodies.rigids.len(), false);
        for (at, joint) in self.list.iter().enumerate() {
            (self.is_jointed[joint.a.0], self.is_jointed[joint.b.0]) = (true, true);
            let (a, b) = (place(joint.a).0, place(joint.b).0);
            if sets.first(a) == sets.first(b) {
                self.loops.push(at);
            } else {
                sets.join([a, b]);
                branches.extend([(a, b, at), (b, a, at)]);
            }
        }
        branches.sort_unstable();
        let from = |body: usize| {
            branches[branches.partition_point(|branch| branch.0 < body)..]
                .iter()
                .take_while(move |branch| branch.0 == body)
        };
        let hanging = from(BodyIndex::GROUND.0).map(|&(_, body, joint)| (body, Some(joint)));
        let floating = (1..bodies.rigids.len())
            .filter(|&body| sets.first(body) == body && from(body).next().is_some());
        let mut is_planted = vec![false; self.list.len()];
        for (root, joint) in hanging.chain(floating.map(|body| (body, None))) {
            let first = self.nodes.len();
            self.nodes.push(Node::new(BodyIndex(root), joint, None));
            joint.into_iter().for_each(|joint| is_planted[joint] = true);
            let mut parent = first;
            while let Some(body) = self.nodes.get(parent).map(Node::body) {
                for &(_, child, joint) in from(body.0) {
                    if !std::mem::replace(&mut is_planted[joint], true) {
                        self.nodes.push(Node::new(
                            BodyIndex(child),
                            Some(joint),
                            Some(parent - first),
                        ));
                    }
                }
                parent += 1;
            }
            self.trees.push(first..parent);
        }
        for &at in &self.loops {
            let (first, mut ends) =
                (self.nodes.len(), [self.list[at].a, self.list[at].b].map(place));
            ends.sort_by_key(|body| body.0);
            let floats = ends[0] != BodyIndex::GROUND;
            self.nodes.extend(floats.then(|| Node::new(ends[0], None, None)));
            self.nodes.push(Node::new(ends[1], Some(at), floats.then_some(0)));
            self.trees.push(first..self.nodes.len());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn holds(&self, body: BodyIndex) -> bool {
        body != BodyIndex::GROUND && self.is_jointed.get(body.0) == Some(&true)
    }

    /// Gives each body the inertia that its joints' pull needs, for iterations of this length.
    pub(super) fn steady(&mut self, bodies: &mut Bodies, seconds: f32) {
        if !self.is_empty() {
            self.find_needs(bodies, seconds);
            for (rigid, need) in bodies.rigids.iter_mut().zip(&self.needs) {
                rigid.steadying = positive(need - rigid.moments.min_element());
            }
        }
    }

    /// The same, if some body now needs twice the inertia that it has. Returns whether one did.
    pub(super) fn steady_more(&mut self, bodies: &mut Bodies, seconds: f32) -> bool {
        if self.is_empty() {
            return false;
        }
        self.find_needs(bodies, seconds);
        let mut all = bodies.rigids.iter().zip(&self.needs);
        let lacks =
            all.any(|(rigid, &need)| need > 2.0 * (rigid.moments.min_element() + rigid.steadying));
        if lacks {
            self.steady(bodies, seconds);
        }
        lacks
    }

    fn find_needs(&mut self, bodies: &Bodies, seconds: f32) {
        self.needs.clear();
        self.needs.resize(bodies.rigids.len(), 0.0);
        let ends = self
            .list
            .iter()
            .flat_map(|joint| [joint.a, joint.b].into_iter().zip(joint.stiffness_nm()));
        for (body, stiffness_nm) in ends.filter(|(body, _)| bodies.rigids[body.0].is_dynamic()) {
            self.needs[body.0] += stiffness_nm * seconds * seconds;
        }
    }

    /// Damps the bending between two steadied links. Their inertia changes with the load, which would
    /// otherwise pump that bending up.
    pub(super) fn calm(&self, bodies: &Bodies, now: &mut Unknowns) {
        for Joint { a, b, .. } in &self.list {
            let (first, second) = (&bodies.rigids[a.0], &bodies.rigids[b.0]);
            let inertia = CALMED_SHARE * first.steadying.min(second.steadying);
            if inertia > 0.0 {
                let impulse = (now.angular[b.0] - now.angular[a.0]) * inertia;
                now.angular[a.0] += first.inverse_inertia * impulse;
                now.angular[b.0] -= second.inverse_inertia * impulse;
            }
        }
    }

    /// Prepares for a kick that a drift follows.
    pub(super) fn aim(&mut self, bodies: &Bodies, now: &Unknowns, drift_s: f32, kick_s: f32) {
        let turn = |(body, &is_jointed)| {
            if is_jointed { bodies.coast(BodyIndex(body), now, drift_s).0 } else { DQuat::IDENTITY }
        };
        self.coast.clear();
        self.coast.extend(self.is_jointed.iter().enumerate().map(turn));
        self.list.iter_mut().for_each(|joint| joint.aim(bodies, now, &self.coast, drift_s, kick_s));
        self.factor(bodies);
    }

    /// Prepares for the last kick.
    pub(super) fn hold(&mut self, bodies: &Bodies, kick_s: f32) {
        self.list.iter_mut().for_each(|joint| joint.hold(bodies, kick_s));
        self.factor(bodies);
    }

    /// Has each joint ask for its error to be removed. Returns the greatest length and angle of those.
    pub(super) fn mend(&mut self, bodies: &Bodies) -> (f32, f32) {
        let errors = self.list.iter_mut().map(|joint| joint.mend(bodies));
        errors.fold((0.0, 0.0), |(length_m, angle_rad), error| {
            (error.0.max(length_m), error.1.max(angle_rad))
        })
    }

    pub(super) fn factor(&mut self, bodies: &Bodies) {
        for nodes in &self.trees {
            Tree { nodes: &mut self.nodes[nodes.clone()], joints: &mut self.list, bodies }.factor();
        }
    }

    /// Only loops start from their last impulses. The forest needs none, and is solved at once.
    pub(super) fn warm_start(&mut self, bodies: &Bodies, now: &mut Unknowns) {
        let mut loops = self.loops.iter().peekable();
        for (at, joint) in self.list.iter().enumerate() {
            if loops.next_if_eq(&&at).is_some() {
                joint.warm_start(bodies, now);
            } else {
                now.impulses[joint.slot..][..6].fill(0.0);
            }
        }
        self.solve_trees(0..self.trees.len() - self.loops.len(), bodies, now);
    }

    /// One pass. It returns what the loops changed, as the forest only follows what others did.
    pub(super) fn solve(&mut self, bodies: &Bodies, now: &mut Unknowns) -> Change {
        let forest = self.trees.len() - self.loops.len();
        let change = self.solve_trees(forest..self.trees.len(), bodies, now);
        self.solve_trees(0..forest, bodies, now);
        change
    }

    pub(super) fn has_loops(&self) -> bool {
        !self.loops.is_empty()
    }

    fn solve_trees(&mut self, trees: Range<usize>, bodies: &Bodies, now: &mut Unknowns) -> Change {
        let Self { list: joints, nodes, .. } = self;
        self.trees[trees]
            .iter()
            .map(|tree| Tree { nodes: &mut nodes[tree.clone()], joints, bodies }.solve(now))
            .fold(Change::default(), |all, one| all + one)
    }

    /// Notes the force that each joint bore in a kick of this length.
    pub(super) fn note_forces(&mut self, now: &Unknowns, kick_s: f32) {
        self.list.iter_mut().for_each(|joint| {
            joint.force_n = Vec3::from_slice(&now.impulses[joint.slot..]).length() / kick_s
        });
    }

    pub(super) fn store(&self, state: &mut WorldParts, forces: &[f32]) {
        for joint in &self.list {
            state.joints[joint.row].load.copy_from_slice(&forces[joint.slot..][..6]);
        }
    }
}
