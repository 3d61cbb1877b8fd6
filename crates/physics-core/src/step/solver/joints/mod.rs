//! The joints of a batch. The trees that span them are solved exactly, and each joint that closes a loop by
//! turns with those trees and the contacts.
//!
//! | File | Holds |
//! |---|---|
//! | `forest` | Which joints form trees, and which trees share SIMD lanes |
//! | `joint`, `gauge`, `axis` | What one joint asks for, with its motor, limits, spring and friction |
//! | `tree`, `spatial` | The exact solve |
//! | `steady` | Light links under heavy loads |

mod axis;
mod forest;
mod gauge;
mod joint;
mod spatial;
mod steady;
mod tree;

pub(super) use spatial::Screw;

use std::ops::Range;

use super::bodies::Bodies;
use super::passes::Change;
use super::unknowns::{BodyIndex, ByLane, Lane, Owners, Unknowns};
use crate::check::MAX_LOAD;
use crate::lanes::{Each, LANES, Real, Vec3x4, f32x4, f64x2, is_set, mask};
use crate::step::layout::Link;
use crate::{Locks, Quat, Vec3, WorldParts};
use forest::{Edge, Forest, Form};
use joint::Joint;
use tree::{Factors, Node, Trees, sign_of};

/// Up to four trees of one shape. A spare lane repeats the first, and changes nothing.
struct Grove {
    nodes: Range<usize>,
    joints: Range<usize>,
    /// Where its factors start, among those of its precision.
    first_factors: usize,
    needs_doubles: bool,
    /// By lane: the tree's island, and whether it has a tree.
    islands: ByLane<Lane>,
    planted: ByLane<bool>,
}

impl Grove {
    /// A mask of its trees that are in some islands.
    fn lanes_in(&self, islands: ByLane<bool>) -> f32x4 {
        mask([0, 1, 2, 3].each(|lane| self.planted[lane] && islands[self.islands[lane]]))
    }
}

/// What four joints bear. Each screw is on the second body, in the first one's frame.
struct Load {
    /// Their rows among the world's joints, and how many lanes hold one.
    rows: ByLane<usize>,
    lanes: usize,
    /// −1 if the child is their first body, and else 1. A tree's impulses are the child's.
    sign: f32x4,
    /// What a loop's impulse starts from, as a force, since kicks differ in length.
    force: Screw,
    /// In the last solve.
    force_n: f32x4,
    /// The impulses of this sub-step so far.
    total: Screw,
}

impl Load {
    /// From a tree's impulse.
    fn in_frame(&self, joint: &Joint, impulse: Screw) -> Screw {
        impulse.map(|part| part.onto(&joint.frame) * self.sign)
    }
}

#[derive(Default)]
pub(super) struct Joints {
    forest: Forest,
    /// As the forest has them.
    groves: Vec<Grove>,
    nodes: Vec<Node>,
    singles: Vec<Factors<f32x4>>,
    doubles: Vec<Factors<f64x2>>,
    list: Vec<Joint>,
    /// By joint.
    loads: Vec<Load>,
    has_loops: ByLane<bool>,
    /// By body: how it would turn in the coming drift, and the inertia that it needs.
    coast: Vec<Quat>,
    needs: Vec<f32>,
}

/// Does the same with each of some groves that has a tree in some islands, in the precision that it needs.
macro_rules! for_trees {
    ($joints:ident, $groves:expr, $bodies:ident, $islands:ident, |$trees:ident, $grove:pat_param| $work:expr) => {
        let Joints { groves, nodes, singles, doubles, list, .. } = $joints;
        for grove @ $grove in groves[$groves].iter().filter(|grove| grove.lanes_in($islands).any())
        {
            if grove.needs_doubles {
                let mut $trees = trees(grove, (nodes, doubles, list), $bodies, $islands);
                $work;
            } else {
                let mut $trees = trees(grove, (nodes, singles, list), $bodies, $islands);
                $work;
            }
        }
    };
}

fn trees<'a, R>(
    grove: &Grove,
    (nodes, factors, joints): (&'a [Node], &'a mut [Factors<R>], &'a mut [Joint]),
    bodies: &'a Bodies,
    islands: ByLane<bool>,
) -> Trees<'a, R> {
    Trees {
        nodes: &nodes[grove.nodes.clone()],
        factors: &mut factors[grove.first_factors..][..grove.nodes.len()],
        joints: &mut joints[grove.joints.clone()],
        first_joint: grove.joints.start,
        bodies,
        lanes: grove.lanes_in(islands),
    }
}

impl Joints {
    pub(super) fn clear(&mut self) {
        self.forest.edges.clear();
        self.groves.clear();
        self.nodes.clear();
        self.list.clear();
        self.loads.clear();
        self.has_loops = [false; LANES];
    }

    pub(super) fn add(
        &mut self,
        state: &WorldParts,
        (link, island): (&Link, Lane),
        bodies: &mut Bodies,
        now: &mut Unknowns,
    ) {
        let (joint, poses) =
            (&state.joints[link.joint], [0, 1].each(|side| link.pose(state, side)));
        let ends = link.bodies.each(|row| bodies.end_of(state, row, now).body);
        ends.into_iter()
            .for_each(|body| bodies.rigids[body.0].is_jointed = body != BodyIndex::GROUND);
        let anchor = poses[1] * joint.def.frames[1].translation;
        self.forest.edges.push(Edge {
            row: link.joint,
            island,
            form: Form::of(joint),
            ends,
            poses,
            anchor,
        });
    }

    /// Call it once all are added. It gives them their places among the unknowns.
    pub(super) fn plant(
        &mut self,
        state: &WorldParts,
        (bodies, is_large): (&Bodies, bool),
        now: &mut Unknowns,
        owners: &mut Owners,
    ) {
        self.forest.plant(bodies, is_large);
        let Self {
            forest: Forest { edges, stems, groves: plots, spanning, .. },
            groves,
            nodes,
            list,
            loads,
            ..
        } = self;
        let mut counts = [0; 2];
        for (at, forest::Grove { trees, needs_doubles }) in plots.iter().enumerate() {
            let own =
                [0, 1, 2, 3].each(|lane| &stems[trees.get(lane).unwrap_or(&trees[0]).clone()]);
            let (first_node, first_joint) = (nodes.len(), list.len());
            for stems in (0..own[0].len()).map(|at| own.each(|tree| tree[at])) {
                let joint = stems[0].edge.map(|first| {
                    let edges = stems.each(|stem| &edges[stem.edge.unwrap_or(first)]);
                    let side = usize::from(edges[0].ends[1] == stems[0].body);
                    list.push(Joint::new(state, edges, bodies));
                    loads.push(Load::new(state, edges.each(|edge| edge.row), trees.len(), side));
                    (list.len() - 1 - first_joint, side)
                });
                let has_locks =
                    stems.iter().any(|stem| bodies.rigids[stem.body.0].locks != Locks::NONE);
                nodes.push(Node {
                    bodies: stems.each(|stem| stem.body),
                    parent: stems[0].parent,
                    joint,
                    has_locks,
                });
            }
            let (islands, count) = (
                own.each(|tree| bodies.rigids[tree[0].body.0].lane),
                &mut counts[usize::from(*needs_doubles)],
            );
            islands.into_iter().for_each(|island| self.has_loops[island] |= at >= *spanning);
            owners.joints.resize(list.len(), islands);
            groves.push(Grove {
                nodes: first_node..nodes.len(),
                joints: first_joint..list.len(),
                first_factors: std::mem::replace(count, *count + own[0].len()),
                needs_doubles: *needs_doubles,
                islands,
                planted: [0, 1, 2, 3].each(|lane| lane < trees.len()),
            });
        }
        self.singles.resize_with(counts[0].max(self.singles.len()), Factors::default);
        self.doubles.resize_with(counts[1].max(self.doubles.len()), Factors::default);
        now.joints.resize(self.list.len(), Screw::default());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn have_loops(&self) -> ByLane<bool> {
        self.has_loops
    }

    /// Prepares for a kick that a drift follows.
    pub(super) fn aim(&mut self, bodies: &Bodies, now: &Unknowns, drift_s: f32, kick_s: f32) {
        if self.is_empty() {
            return;
        }
        self.coast.clear();
        self.coast.extend(bodies.rigids.iter().enumerate().map(|(body, rigid)| {
            if rigid.is_jointed {
                bodies.coast(BodyIndex(body), now, drift_s).0.as_quat()
            } else {
                Quat::IDENTITY
            }
        }));
        self.list
            .iter_mut()
            .for_each(|joint| joint.aim(bodies, now, &self.coast, [drift_s, kick_s]));
    }

    /// Prepares for the last kick.
    pub(super) fn hold(&mut self, bodies: &Bodies, now: &Unknowns, drift_s: f32, kick_s: f32) {
        self.list.iter_mut().for_each(|joint| joint.hold(bodies, now, [drift_s, kick_s]));
    }

    /// Has the motors, springs and friction of some islands act for this long.
    pub(super) fn act_for(&mut self, bodies: &Bodies, islands: ByLane<bool>, seconds: f32) {
        for grove in &self.groves {
            let axes = self.list[grove.joints.clone()].iter_mut().flat_map(|joint| &mut joint.axes);
            axes.for_each(|axis| axis.act_for(grove.lanes_in(islands), seconds));
        }
        self.factor(bodies, islands);
    }

    /// Has each joint ask for its error to be removed. Returns the islands in which one reaches this length or
    /// this angle.
    pub(super) fn mend(&mut self, bodies: &Bodies, [most_m, most_rad]: [f32; 2]) -> ByLane<bool> {
        let mut errs = [false; LANES];
        for grove in &self.groves {
            let errors = self.list[grove.joints.clone()].iter_mut().map(|joint| joint.mend(bodies));
            let lanes = errors.fold(f32x4::ZERO, |any, [length_m, angle_rad]| {
                any | length_m.simd_ge(most_m) | angle_rad.simd_ge(most_rad)
            });
            (0..LANES).for_each(|lane| {
                errs[grove.islands[lane]] |= grove.planted[lane] && is_set(lanes, lane)
            });
        }
        errs
    }

    /// Call it when the bodies have moved, before any solve.
    pub(super) fn factor(&mut self, bodies: &Bodies, islands: ByLane<bool>) {
        for_trees!(self, .., bodies, islands, |trees, _| trees.factor());
    }

    /// Only loops start from their last forces, which act for this long. The forest needs none, and is solved at once.
    pub(super) fn warm_start(
        &mut self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        seconds: f32,
    ) {
        for (at, grove) in self.groves.iter().enumerate() {
            let lanes = grove.lanes_in(islands);
            for own in grove.joints.clone() {
                now.joints[own] = now.joints[own].map(|part| part & !lanes);
                if at >= self.forest.spanning {
                    let (joint, load) = (&self.list[own], &self.loads[own]);
                    let mut impulse = (load.force * f32x4::splat(seconds))
                        .map(|part| part.along(&joint.frame) & lanes);
                    if joint.form.turns_freely() {
                        impulse.angular = Vec3x4::default();
                    }
                    (0..LANES)
                        .filter(|&lane| is_set(lanes, lane))
                        .for_each(|lane| joint.push(lane, &impulse, bodies, now));
                    now.joints[own] = now.joints[own] + impulse * load.sign;
                }
            }
        }
        self.solve_forest(bodies, now, islands);
    }

    fn solve_forest(&mut self, bodies: &Bodies, now: &mut Unknowns, islands: ByLane<bool>) {
        let spanning = ..self.forest.spanning;
        for_trees!(self, spanning, bodies, islands, |trees, _| trees.solve(now));
    }

    /// One pass. It adds what the loops changed, as the forest only follows what others did.
    pub(super) fn solve(
        &mut self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        changes: &mut ByLane<Change>,
    ) {
        let loops = self.forest.spanning..;
        for_trees!(self, loops, bodies, islands, |trees, Grove { islands: owners, .. }| {
            trees.solve(now);
            add_changes(&trees, owners, changes);
        });
        self.solve_forest(bodies, now, islands);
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
        if !self.is_empty() {
            let has_changed = |lane: Lane| self.has_loops[lane] || changes[lane].residual > 0.0;
            self.solve(
                bodies,
                now,
                std::array::from_fn(|lane| islands[lane] && has_changed(lane)),
                changes,
            );
        }
    }

    /// Notes the force that each joint bore in a kick of this length.
    pub(super) fn note_forces(&mut self, now: &Unknowns, kick_s: f32) {
        for (load, impulse) in self.loads.iter_mut().zip(&now.joints) {
            load.force_n = impulse.linear.length() * kick_s.recip();
        }
    }

    /// Adds the impulses of a kick or a bounce to the joints' totals.
    pub(super) fn add_totals(&mut self, now: &Unknowns, islands: ByLane<bool>) {
        for grove in &self.groves {
            for at in grove.joints.clone() {
                let impulse = self.loads[at].in_frame(&self.list[at], now.joints[at]);
                self.loads[at].total =
                    self.loads[at].total + impulse.map(|part| part & grove.lanes_in(islands));
            }
        }
    }

    /// `learn` makes a new force from the old one, an impulse, and the islands that they are in.
    pub(super) fn learn_forces(
        &mut self,
        now: &Unknowns,
        learn: impl Fn(f32x4, f32x4, ByLane<Lane>) -> f32x4,
    ) {
        for grove in &self.groves {
            let learn = |force: Vec3x4, impulse: Vec3x4| Vec3x4 {
                x: learn(force.x, impulse.x, grove.islands),
                y: learn(force.y, impulse.y, grove.islands),
                z: learn(force.z, impulse.z, grove.islands),
            };
            for at in grove.joints.clone() {
                let (impulse, force) = (
                    self.loads[at].in_frame(&self.list[at], now.joints[at]),
                    &mut self.loads[at].force,
                );
                *force = Screw {
                    linear: learn(force.linear, impulse.linear),
                    angular: learn(force.angular, impulse.angular),
                };
            }
        }
    }

    pub(super) fn store(&self, state: &mut WorldParts) {
        let rate = state.settings.frames_per_second as f32;
        for Load { rows, lanes, force, total, .. } in &self.loads {
            for (lane, &row) in rows.iter().enumerate().take(*lanes) {
                let wrench = |screw: &Screw| {
                    [screw.linear, screw.angular].each(|part| part.lane(lane).to_array())
                };
                let stored = &mut state.joints[row];
                stored.load.copy_from_slice(wrench(force).as_flattened());
                for (borne, total) in
                    stored.borne.iter_mut().flatten().zip(wrench(total).as_flattened())
                {
                    *borne = (*borne + total * rate).clamp(-MAX_LOAD, MAX_LOAD);
                }
            }
        }
    }
}

impl Load {
    fn new(state: &WorldParts, rows: ByLane<usize>, lanes: usize, side: usize) -> Self {
        let [linear, angular] = [0, 3].each(|at| {
            Vec3x4::new(rows.each(|row| Vec3::from_slice(&state.joints[row].load[at..])))
        });
        let (sign, force) = (f32x4::splat(sign_of(side)), Screw { linear, angular });
        Self { rows, lanes, sign, force, force_n: linear.length(), total: Screw::default() }
    }
}

/// Adds what some trees' last solve changed to their islands' changes.
fn add_changes<R: Real>(trees: &Trees<R>, islands: &ByLane<Lane>, changes: &mut ByLane<Change>) {
    for (at, node) in trees.nodes.iter().enumerate() {
        let Screw { linear, angular } = trees.gained(at);
        let [linear, angular] = [linear, angular].each(|part| part.dot(part).to_array());
        for lane in (0..LANES).filter(|&lane| is_set(trees.lanes, lane)) {
            let (rigid, change) =
                (&trees.bodies.rigids[node.bodies[lane].0], &mut changes[islands[lane]]);
            let residual =
                linear[lane] / rigid.inverse_mass + angular[lane] * rigid.moments.min_element();
            *change = *change + Change { residual, inverse_mass: rigid.inverse_mass };
        }
    }
}
