//! Joints that form a tree, solved exactly, whatever the masses, in time linear in their number.
//!
//! It finds the [spatial](super::spatial) velocities `V` that give every joint the motion that it asks for,
//! with the least kinetic energy of change. With `s` the directions that a joint leaves free, `e` the motion
//! that it asks for and `τ` a motor's impulse, a child has `V = V_parent + e + Σ s y`. Its subtree has the
//! energy `½ Vᵀ A V − Pᵀ V − τ y`, where `A` starts as its inertia and `P` as its momentum. From the leaves
//! up, each `y` is eliminated in turn, and what is left passes to the parent:
//!
//! ```text
//! u = A s      d = s · u      g = s · P + τ      A ← A − u uᵀ / d      P ← P − u g / d
//! A_parent += A      P_parent += P − A e
//! ```
//!
//! Then from the root down, `y = (g − u · V) / d`. A joint's impulse is the momentum that its subtree has
//! gained. This is the articulated-body algorithm, on impulses.
//!
//! A root that floats is free in all six directions. An axis that a limit or a motor holds is one direction
//! fewer, and a [drag](super::axis::Drag) adds to `d` and `τ`.

use arrayvec::ArrayVec;
use glam::{DVec3, Mat3};
use nalgebra::Matrix6;

use super::axis::Known;
use super::bodies::Bodies;
use super::joint::Joint;
use super::passes::Change;
use super::spatial::{Inertia, Screw, Spatial, dot, times};
use super::unknowns::{BodyIndex, Unknowns};
use crate::lanes::Each;
use crate::{Locks, Vec3};

/// How often a solve may be repeated because a motor or a limit took hold or let go...
const MAX_ROUNDS: usize = 8;
/// ...and then because one let go.
const MAX_RELEASES: usize = 8;

/// A body, and the joint to its parent.
#[derive(Default)]
pub(super) struct Node {
    body: BodyIndex,
    /// None for a root that floats.
    joint: Option<usize>,
    /// The place of its parent in the tree. None for a root, whose parent cannot be moved.
    parent: Option<usize>,
    own: Inertia,
    /// Whether one of its axes, or of those below it, has changed since it was factored.
    is_stale: bool,
    /// 1 if its body is its joint's second, and else −1.
    sign: f64,
    /// From the origin to its joint's anchor, and from world axes to its joint's frame.
    anchor: DVec3,
    to_frame: Mat3,
    /// Its joint's first place among the impulses.
    slot: usize,
    /// `e`, and `A e`.
    wanted: Spatial,
    bias: Spatial,
    /// `P`, and later the momentum that its subtree has gained.
    momentum: Spatial,
    velocity: Spatial,
    /// What its body gains, at its centre.
    gained: Screw,
    /// Its joint's axes come first.
    free: ArrayVec<Freedom, 6>,
}

struct Freedom {
    s: Spatial,
    u: Spatial,
    per_d: f64,
    /// `τ`, were it the kick's first solve.
    push: f64,
    /// `g`, and then `y`.
    value: f64,
    /// The part of its joint's impulses that lies along it: where that starts, and its direction in the
    /// joint's frame, times the sign.
    given: Option<(usize, Vec3)>,
}

impl Node {
    pub(super) fn new(body: BodyIndex, joint: Option<usize>, parent: Option<usize>) -> Self {
        Self { body, joint, parent, ..Self::default() }
    }

    pub(super) fn body(&self) -> BodyIndex {
        self.body
    }

    /// Takes its free directions out of its subtree's inertia.
    fn eliminate(&mut self, inertia: &mut Matrix6<f64>, joint: Option<&Joint>, origin: DVec3) {
        self.free.clear();
        let Some(joint) = joint else {
            return (0..6)
                .rev()
                .for_each(|at| self.release(inertia, Spatial::ith(at, 1.0), [0.0; 2], None));
        };
        (self.sign, self.slot) = (if joint.b == self.body { 1.0 } else { -1.0 }, joint.slot);
        (self.anchor, self.to_frame) =
            (joint.anchor - origin, Mat3::from_quat(joint.rotation.conjugate().as_quat()));
        let mut wanted = joint.wanted.motion(self.anchor);
        for axis in &joint.axes {
            let s = axis.unit().motion(self.anchor);
            match axis.known() {
                Known::Speed(speed) => wanted += s * f64::from(speed),
                Known::Impulse(impulse) => {
                    let ([at_rest, slope], way) =
                        (axis.drag(), self.to_frame * (axis.way * self.sign).as_vec3());
                    let push = self.sign * (f64::from(impulse) + at_rest);
                    self.release(
                        inertia,
                        s,
                        [push, slope],
                        Some((joint.slot + axis.offset(), way)),
                    );
                }
            }
        }
        for angular in DVec3::AXES.into_iter().filter(|_| joint.turns_freely) {
            self.release(
                inertia,
                Screw { angular, linear: DVec3::ZERO }.motion(self.anchor),
                [0.0; 2],
                None,
            );
        }
        self.wanted = wanted * self.sign;
        self.bias = times(inertia, &self.wanted);
    }

    #[inline(always)]
    fn release(
        &mut self,
        inertia: &mut Matrix6<f64>,
        s: Spatial,
        [push, slope]: [f64; 2],
        given: Option<(usize, Vec3)>,
    ) {
        let u = times(inertia, &s);
        let per_d = (dot(&s, &u) + slope).recip();
        let scaled = u * per_d;
        for (column, part) in inertia.data.0.iter_mut().zip(u.data.0[0]) {
            column.iter_mut().zip(scaled.data.0[0]).for_each(|(entry, own)| *entry -= own * part);
        }
        self.free.push(Freedom { s, u, per_d, push, value: 0.0, given });
    }

    /// What its joint has added in this solve: a force and a torque, in the joint's frame.
    #[inline(always)]
    fn impulse(&self) -> [Vec3; 2] {
        let Screw { linear, angular } =
            Screw::of_impulse(&(self.momentum * self.sign), self.anchor);
        [linear, angular].each(|part| self.to_frame * part.as_vec3())
    }
}

/// One tree. Each parent comes before its children.
pub(super) struct Tree<'a> {
    pub(super) nodes: &'a mut [Node],
    /// By node: `A`, as it passes to the parent. A solve reads none, so they are kept apart.
    pub(super) inertias: &'a mut [Matrix6<f64>],
    pub(super) joints: &'a mut [Joint],
    pub(super) bodies: &'a Bodies,
}

impl Tree<'_> {
    /// Far from the world's origin, a small body's inertia would be lost in the rounding.
    fn origin(&self) -> DVec3 {
        self.bodies.rigids[self.nodes[0].body.0].place()
    }

    /// Call it whenever the bodies have moved, or a joint asks for something else.
    pub(super) fn factor(&mut self) {
        let origin = self.origin();
        for node in self.nodes.iter_mut() {
            (node.own, node.is_stale) =
                (Inertia::of(&self.bodies.rigids[node.body.0], origin), true);
        }
        self.factor_stale();
    }

    /// Only a stale node and those above it are found again.
    fn factor_stale(&mut self) {
        let origin = self.origin();
        for at in (0..self.nodes.len()).rev() {
            if self.nodes[at].is_stale {
                self.inertias[at] = self.nodes[at].own.matrix();
                self.nodes[at]
                    .parent
                    .into_iter()
                    .for_each(|parent| self.nodes[parent].is_stale = true);
            }
        }
        for at in (0..self.nodes.len()).rev() {
            let (node, (above, [inertia, ..])) =
                (&mut self.nodes[at], self.inertias.split_at_mut(at))
            else {
                return;
            };
            if std::mem::take(&mut node.is_stale) {
                node.eliminate(inertia, node.joint.map(|joint| &self.joints[joint]), origin);
            }
            if let Some(parent) = node.parent.filter(|&parent| self.nodes[parent].is_stale) {
                above[parent] += *inertia;
            }
        }
    }

    /// Gives every joint its motion.
    pub(super) fn solve(&mut self, now: &mut Unknowns) -> Change {
        for round in 0.. {
            self.gather(now);
            self.scatter(now);
            if round == MAX_ROUNDS + MAX_RELEASES || !self.settle_axes(now, round < MAX_ROUNDS) {
                break;
            }
            self.factor_stale();
        }
        self.apply(now)
    }

    /// From the leaves up.
    fn gather(&mut self, now: &Unknowns) {
        for node in self.nodes.iter_mut() {
            node.momentum = node.own.momentum(velocity_of(node.body, now));
        }
        for at in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[at];
            let mut momentum = node.momentum;
            for Freedom { s, u, per_d, push, value, given } in &mut node.free {
                let given = given
                    .map_or(0.0, |(slot, way)| way.dot(Vec3::from_slice(&now.impulses[slot..])));
                *value = dot(s, &momentum) + (*push - f64::from(given));
                momentum -= *u * (*value * *per_d);
            }
            if let Some(parent) = node.parent {
                let passed_on = momentum - node.bias;
                self.nodes[parent].momentum += passed_on;
            }
        }
    }

    /// From the root down, and then up again for the impulses.
    fn scatter(&mut self, now: &Unknowns) {
        let held_by = self.nodes[0].joint.map_or(Spatial::zeros(), |joint| {
            let Joint { a, b, .. } = self.joints[joint];
            let holder = if b == self.nodes[0].body { a } else { b };
            velocity_of(holder, now).motion(self.bodies.rigids[holder.0].place() - self.origin())
        });
        for at in 0..self.nodes.len() {
            let above = self.nodes[at].parent.map_or(held_by, |parent| self.nodes[parent].velocity);
            let node = &mut self.nodes[at];
            let mut velocity = above + node.wanted;
            for Freedom { s, u, per_d, value, .. } in node.free.iter_mut().rev() {
                *value = (*value - dot(u, &velocity)) * *per_d;
                velocity += *s * *value;
            }
            let (old, new) =
                (velocity_of(node.body, now), Screw::of_motion(&velocity, node.own.centre));
            node.gained =
                Screw { linear: new.linear - old.linear, angular: new.angular - old.angular };
            (node.velocity, node.momentum) = (velocity, node.own.momentum(node.gained));
        }
        for at in (1..self.nodes.len()).rev() {
            let Node { parent, momentum, .. } = self.nodes[at];
            parent.into_iter().for_each(|parent| self.nodes[parent].momentum += momentum);
        }
    }

    /// Returns whether anything on any axis has taken hold or let go.
    fn settle_axes(&mut self, now: &Unknowns, may_hold: bool) -> bool {
        let mut has_changed = false;
        for node in self.nodes.iter_mut() {
            let Some(joint) =
                node.joint.map(|joint| &mut self.joints[joint]).filter(|joint| joint.is_driven)
            else {
                continue;
            };
            let mut free = 0;
            for axis in &mut joint.axes {
                let (speed, impulse) = match axis.known() {
                    Known::Speed(speed) => {
                        let given = Vec3::from_slice(&now.impulses[node.slot + axis.offset()..]);
                        let added = node.impulse()[usize::from(!axis.slides)];
                        (f64::from(speed), (node.to_frame * axis.way.as_vec3()).dot(given + added))
                    }
                    Known::Impulse(impulse) => {
                        free += 1;
                        (node.free[free - 1].value * node.sign, impulse)
                    }
                };
                node.is_stale |= axis.settle(speed, impulse, may_hold);
            }
            has_changed |= node.is_stale;
        }
        has_changed
    }

    fn apply(&self, now: &mut Unknowns) -> Change {
        let mut change = Change::default();
        for node in self.nodes.iter() {
            let rigid = &self.bodies.rigids[node.body.0];
            let (mut linear, mut angular) =
                (node.gained.linear.as_vec3(), node.gained.angular.as_vec3());
            if rigid.locks != Locks::NONE {
                (linear, angular) = (rigid.locks.linear(linear), rigid.locks.angular(angular));
            }
            now.linear[node.body.0] += linear;
            now.angular[node.body.0] += angular;
            let residual = linear.length_squared() / rigid.inverse_mass
                + angular.length_squared() * rigid.moments.min_element();
            change = change + Change { residual, inverse_mass: rigid.inverse_mass };
            if node.joint.is_some() {
                let added = node.impulse().each(|part| part.to_array());
                now.impulses[node.slot..][..6]
                    .iter_mut()
                    .zip(added.as_flattened())
                    .for_each(|(impulse, added)| *impulse += added);
            }
        }
        change
    }
}

/// At its centre.
#[inline(always)]
fn velocity_of(body: BodyIndex, now: &Unknowns) -> Screw {
    Screw { linear: now.linear[body.0].as_dvec3(), angular: now.angular[body.0].as_dvec3() }
}
