//! The joints of a batch. The trees that span them are solved exactly, and each joint that closes a loop by
//! turns with those trees and the contacts.
//!
//! | File | Holds |
//! |---|---|
//! | `forest`, `bundle` | Which joints form trees, and which trees share SIMD lanes |
//! | `joint`, `gauge`, `axis` | What one joint asks for, with its motor, limits, spring and friction |
//! | `tree`, `spatial` | The exact solve |
//! | `load` | What each joint bears |
//! | `steady` | Light links under heavy loads |

mod axis;
mod bundle;
mod forest;
mod gauge;
mod joint;
mod load;
mod spatial;
mod steady;
mod tree;

pub(super) use spatial::Screw;

use super::bodies::Bodies;
use super::passes::Change;
use super::unknowns::{BodyIndex, ByLane, Lane, Unknowns};
use crate::lanes::{Each, LANES, f32x4, f64x2, is_set};
use crate::step::layout::Link;
use crate::{Quat, WorldParts};
use bundle::{TreeBundle, for_trees};
use forest::{Edge, Forest, Form};
use joint::Joint;
use load::Load;
use tree::{Factors, Node};

#[derive(Default)]
pub(super) struct Joints {
    forest: Forest,
    /// One for each of its groups.
    bundles: Vec<TreeBundle>,
    nodes: Vec<Node>,
    /// By node, in its bundle's precision.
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

impl Joints {
    pub(super) fn clear(&mut self) {
        self.forest.edges.clear();
        self.bundles.clear();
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
        for bundle in &self.bundles {
            let axes =
                self.list[bundle.joints.clone()].iter_mut().flat_map(|joint| &mut joint.axes);
            axes.for_each(|axis| axis.act_for(bundle.lanes_in(islands), seconds));
        }
        self.factor(bodies, islands);
    }

    /// Has each joint ask for its error to be removed. Returns the islands in which one reaches this length or
    /// this angle.
    pub(super) fn mend(&mut self, bodies: &Bodies, [most_m, most_rad]: [f32; 2]) -> ByLane<bool> {
        let mut errs = [false; LANES];
        for bundle in &self.bundles {
            let errors =
                self.list[bundle.joints.clone()].iter_mut().map(|joint| joint.mend(bodies));
            let lanes = errors.fold(f32x4::ZERO, |any, [length_m, angle_rad]| {
                any | length_m.simd_ge(most_m) | angle_rad.simd_ge(most_rad)
            });
            (0..LANES).for_each(|lane| {
                errs[bundle.islands[lane]] |= bundle.is_filled[lane] && is_set(lanes, lane)
            });
        }
        errs
    }

    /// Call it when the bodies have moved, before any solve.
    pub(super) fn factor(&mut self, bodies: &Bodies, islands: ByLane<bool>) {
        for_trees!(self, .., bodies, islands, |trees| trees.factor());
    }

    /// Only loops start from their last forces, which act for this long. The forest needs none, and is solved at once.
    pub(super) fn warm_start(
        &mut self,
        bodies: &Bodies,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        seconds: f32,
    ) {
        for (number, bundle) in self.bundles.iter().enumerate() {
            let lanes = bundle.lanes_in(islands);
            for at in bundle.joints.clone() {
                now.joints[at] = now.joints[at].map(|part| part & !lanes);
                if number >= self.forest.spanning {
                    let impulse =
                        self.loads[at].apply(&self.list[at], (lanes, seconds), bodies, now);
                    now.joints[at] = now.joints[at] + impulse;
                }
            }
        }
        self.solve_forest(bodies, now, islands);
    }

    fn solve_forest(&mut self, bodies: &Bodies, now: &mut Unknowns, islands: ByLane<bool>) {
        let spanning = ..self.forest.spanning;
        for_trees!(self, spanning, bodies, islands, |trees| trees.solve(now));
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
        for_trees!(self, loops, bodies, islands, |trees| {
            trees.solve(now);
            trees.add_changes(changes);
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
}
