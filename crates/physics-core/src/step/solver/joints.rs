//! The joints of a batch: a forest that spans them, and the rest, each of which closes a loop.
//!
//! All that cannot move counts as one body, so a second joint to the ground closes a loop too. Each
//! such joint is solved as a tree of its own, by turns with the forest and the contacts.
//!
//! A link that is pulled by `F` on arms `r` swings at `√(Σ F r / I)`, which under a heavy load is too
//! fast for an iteration of `h` to follow. It then gets the inertia that it lacks, `h² Σ F r − I`, which
//! slows only that swing (Andrews, Teichmann and Kry's geometric stiffness).

use std::ops::Range;

use glam::DQuat;
use nalgebra::Matrix6;

use super::bodies::Bodies;
use super::joint::Joint;
use super::passes::Change;
use super::tree::{Node, Tree};
use super::unknowns::{BodyIndex, ByLane, Lane, Unknowns, positive};
use crate::check::MAX_LOAD;
use crate::lanes::LANES;
use crate::step::layout::Link;
use crate::step::sets::Sets;
use crate::{JointKind, Vec3, WorldParts};

/// Of the added inertia, in each iteration. At a quarter, a zigzag between neighbours stops at once.
const CALMED_SHARE: f32 = 0.25;

#[derive(Default)]
pub(super) struct Joints {
    list: Vec<Joint>,
    nodes: Vec<Node>,
    /// By node.
    inertias: Vec<Matrix6<f64>>,
    /// Each tree's nodes, and its island. The forest's come first.
    trees: Vec<(Range<usize>, Lane)>,
    /// The joints that close loops. Each has one of the last trees.
    loops: Vec<usize>,
    /// By body.
    is_jointed: Vec<bool>,
    coast: Vec<DQuat>,
    /// The inertia that it needs.
    needs: Vec<f32>,
    /// While the trees are planted: the bodies that they connect, each joint from either end, and
    /// whether it has its node.
    sets: Sets,
    branches: Vec<(usize, usize, usize)>,
    is_planted: Vec<bool>,
}

impl Joints {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.nodes.clear();
        self.trees.clear();
        self.loops.clear();
        self.is_jointed.clear();
    }

    /// `forces` gets what it last bore.
    pub(super) fn add(
        &mut self,
        state: &WorldParts,
        (link, lane): (&Link, Lane),
        bodies: &mut Bodies,
        now: &mut Unknowns,
        forces: &mut Vec<f32>,
    ) {
        let ends = link.bodies.map(|row| bodies.end_of(state, row, now).body);
        self.list.push(Joint::new(state, (link, lane), ends, bodies, forces.len()));
        forces.extend(state.joints[link.joint].load);
    }

    /// Sorts the joints into trees.
    pub(super) fn plant(&mut self, bodies: &Bodies) {
        if self.is_empty() {
            return;
        }
        let place = |body: BodyIndex| {
            if bodies.rigids[body.0].is_dynamic() { body } else { BodyIndex::GROUND }
        };
        let Self { sets, branches, is_planted, .. } = self;
        sets.reset(bodies.rigids.len());
        branches.clear();
        self.is_jointed.resize(bodies.rigids.len(), false);
        // A distance joint holds least, so it is the one that should close a loop.
        let of_kind = |is_distance: bool| {
            let all = self.list.iter().enumerate();
            all.filter(move |(_, joint)| (joint.def.kind == JointKind::Distance) == is_distance)
        };
        for (at, joint) in of_kind(false).chain(of_kind(true)) {
            (self.is_jointed[joint.a.0], self.is_jointed[joint.b.0]) = (true, true);
            let (a, b) = (place(joint.a).0, place(joint.b).0);
            if sets.first(a) == sets.first(b) {
                self.loops.push(at);
            } else {
                sets.join([a, b]);
                branches.extend([(a, b, at), (b, a, at)]);
            }
        }
        self.loops.sort_unstable();
        branches.sort_unstable();
        let branches = &*branches;
        let from = |body: usize| {
            branches[branches.partition_point(|branch| branch.0 < body)..]
                .iter()
                .take_while(move |branch| branch.0 == body)
        };
        let hanging = from(BodyIndex::GROUND.0).map(|&(_, body, joint)| (body, Some(joint)));
        let floating = (1..bodies.rigids.len())
            .filter(|&body| sets.first(body) == body && from(body).next().is_some());
        is_planted.clear();
        is_planted.resize(self.list.len(), false);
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
            self.trees.push((first..parent, bodies.rigids[root].lane));
        }
        for &at in &self.loops {
            let (first, mut ends) =
                (self.nodes.len(), [self.list[at].a, self.list[at].b].map(place));
            ends.sort_by_key(|body| body.0);
            let floats = ends[0] != BodyIndex::GROUND;
            self.nodes.extend(floats.then(|| Node::new(ends[0], None, None)));
            self.nodes.push(Node::new(ends[1], Some(at), floats.then_some(0)));
            self.trees.push((first..self.nodes.len(), self.list[at].lane));
        }
        self.inertias.resize(self.nodes.len().max(self.inertias.len()), Matrix6::zeros());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn holds(&self, body: BodyIndex) -> bool {
        body != BodyIndex::GROUND && self.is_jointed.get(body.0) == Some(&true)
    }

    /// Gives each body the inertia that its joints' pull needs, for iterations of this length.
    pub(super) fn steady(&mut self, bodies: &mut Bodies, islands: ByLane<bool>, seconds: f32) {
        if !self.is_empty() {
            self.find_needs(bodies, seconds);
            for (rigid, need) in
                bodies.rigids.iter_mut().zip(&self.needs).filter(|(rigid, _)| islands[rigid.lane])
            {
                rigid.steadying = positive(need - rigid.moments.min_element());
            }
        }
    }

    /// The same, in those of the islands where a body now needs twice the inertia that it has. Returns them.
    pub(super) fn steady_more(
        &mut self,
        bodies: &mut Bodies,
        islands: ByLane<bool>,
        seconds: f32,
    ) -> ByLane<bool> {
        let mut lacking = [false; LANES];
        if !self.is_empty() {
            self.find_needs(bodies, seconds);
            for (rigid, &need) in bodies.rigids.iter().zip(&self.needs) {
                lacking[rigid.lane] |= islands[rigid.lane]
                    && need > 2.0 * (rigid.moments.min_element() + rigid.steadying);
            }
        }
        if lacking.contains(&true) {
            self.steady(bodies, lacking, seconds);
        }
        lacking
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
    pub(super) fn calm(&self, bodies: &Bodies, now: &mut Unknowns, islands: ByLane<bool>) {
        for Joint { a, b, .. } in self.list.iter().filter(|joint| islands[joint.lane]) {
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
    }

    /// Prepares for the last kick.
    pub(super) fn hold(&mut self, bodies: &Bodies, now: &Unknowns, drift_s: f32, kick_s: f32) {
        self.list.iter_mut().for_each(|joint| joint.hold(bodies, now, drift_s, kick_s));
    }

    /// Has the motors, springs and friction of some islands act for this long.
    pub(super) fn act_for(&mut self, bodies: &Bodies, islands: ByLane<bool>, seconds: f32) {
        let mut changed = [false; LANES];
        for joint in self.list.iter_mut().filter(|joint| islands[joint.lane] && joint.is_driven) {
            joint.axes.iter_mut().for_each(|axis| axis.act_for(seconds));
            changed[joint.lane] = true;
        }
        self.factor(bodies, changed);
    }

    /// Has each joint ask for its error to be removed. Returns each island's greatest length and angle
    /// of those.
    pub(super) fn mend(&mut self, bodies: &Bodies) -> ByLane<(f32, f32)> {
        let mut errors = [(0.0, 0.0); LANES];
        for joint in &mut self.list {
            let ((length_m, angle_rad), worst) = (joint.mend(bodies), &mut errors[joint.lane]);
            *worst = (length_m.max(worst.0), angle_rad.max(worst.1));
        }
        errors
    }

    /// Call it when the bodies have moved, before any solve.
    pub(super) fn factor(&mut self, bodies: &Bodies, islands: ByLane<bool>) {
        self.for_trees(0..self.trees.len(), bodies, islands, |mut tree, _| tree.factor());
    }

    /// Only loops start from their last impulses. The forest needs none, and is solved at once.
    pub(super) fn warm_start(
        &mut self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
    ) {
        let mut loops = self.loops.iter().peekable();
        for (at, joint) in self.list.iter().enumerate() {
            match (islands[joint.lane], loops.next_if_eq(&&at)) {
                (false, _) => {}
                (true, Some(_)) => joint.warm_start(bodies, now),
                (true, None) => now.impulses[joint.slot..][..6].fill(0.0),
            }
        }
        self.for_trees(0..self.forest(), bodies, islands, |mut tree, _| _ = tree.solve(now));
    }

    /// One pass. It adds what the loops changed, as the forest only follows what others did.
    pub(super) fn solve(
        &mut self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        changes: &mut ByLane<Change>,
    ) {
        self.for_trees(self.forest()..self.trees.len(), bodies, islands, |mut tree, lane| {
            changes[lane] = changes[lane] + tree.solve(now);
        });
        self.for_trees(0..self.forest(), bodies, islands, |mut tree, _| _ = tree.solve(now));
    }

    /// The same, where the forest was solved just before the rest of the pass. It is spared in an island
    /// in which that changed nothing.
    pub(super) fn follow_pass(
        &mut self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        changes: &mut ByLane<Change>,
    ) {
        let has_loops = self.have_loops();
        let has_changed = |lane: Lane| has_loops[lane] || changes[lane].residual > 0.0;
        self.solve(
            bodies,
            now,
            std::array::from_fn(|lane| islands[lane] && has_changed(lane)),
            changes,
        );
    }

    pub(super) fn have_loops(&self) -> ByLane<bool> {
        std::array::from_fn(|lane| self.loops.iter().any(|&at| self.list[at].lane == lane))
    }

    /// How many trees the forest has.
    fn forest(&self) -> usize {
        self.trees.len() - self.loops.len()
    }

    fn for_trees(
        &mut self,
        trees: Range<usize>,
        bodies: &Bodies,
        islands: ByLane<bool>,
        mut work: impl FnMut(Tree, Lane),
    ) {
        for (nodes, lane) in self.trees[trees].iter().filter(|(_, lane)| islands[*lane]) {
            work(
                Tree {
                    nodes: &mut self.nodes[nodes.clone()],
                    inertias: &mut self.inertias[nodes.clone()],
                    joints: &mut self.list,
                    bodies,
                },
                *lane,
            );
        }
    }

    /// Notes the force that each joint bore in a kick of this length.
    pub(super) fn note_forces(&mut self, now: &Unknowns, kick_s: f32) {
        self.list.iter_mut().for_each(|joint| {
            joint.force_n = Vec3::from_slice(&now.impulses[joint.slot..]).length() / kick_s
        });
    }

    /// Adds the impulses of a kick or a bounce to the joints' totals.
    pub(super) fn add_totals(&mut self, now: &Unknowns, islands: ByLane<bool>) {
        for Joint { total, slot, .. } in self.list.iter_mut().filter(|joint| islands[joint.lane]) {
            total.iter_mut().zip(&now.impulses[*slot..]).for_each(|(total, added)| *total += added);
        }
    }

    pub(super) fn store(&self, state: &mut WorldParts, forces: &[f32]) {
        let rate = state.settings.frames_per_second as f32;
        for joint in &self.list {
            let stored = &mut state.joints[joint.row];
            stored.load.copy_from_slice(&forces[joint.slot..][..6]);
            for (borne, total) in stored.borne.iter_mut().flatten().zip(joint.total) {
                *borne = (*borne + total * rate).clamp(-MAX_LOAD, MAX_LOAD);
            }
        }
    }
}
