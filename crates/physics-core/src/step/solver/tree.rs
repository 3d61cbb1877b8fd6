//! Joints that form a tree, solved exactly, whatever the masses, in time linear in their number.
//!
//! It finds the changes of velocity `V` of least kinetic energy that give every joint the motion that it
//! asks for. Each is a spatial vector, of spin and velocity, about one origin. With `s` the directions
//! that a joint leaves free, `e` what it lacks and `τ` a motor's impulse, a child has
//! `V = V_parent + e + Σ s y`, and its subtree has the energy `½ Vᵀ A V − Pᵀ V − τ y`. From the leaves
//! up, each `y` is eliminated in turn, and what is left passes to the parent:
//!
//! ```text
//! u = A s      d = s · u      g = s · P + τ      A ← A − u uᵀ / d      P ← P − u g / d
//! A_parent += A      P_parent += P − A e
//! ```
//!
//! Then from the root down, `y = (g − u · V) / d`. This is the articulated-body algorithm, on impulses.
//! A root that floats is free in all six directions. An axis that a limit or a motor holds is one
//! direction fewer, and a [drag](super::axis::Drag) adds to `d` and `τ`. Along its locked axes, a body is
//! taken as very heavy.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::axis::{Axis, Known};
use super::bodies::{Bodies, Rigid};
use super::joint::{Joint, Screw};
use super::passes::Change;
use super::unknowns::{BodyIndex, Unknowns};

use crate::Locks;
use crate::lanes::Each;

/// How often a solve may be repeated because a motor or a limit took hold or let go...
const MAX_ROUNDS: usize = 8;
/// ...and then because one let go.
const MAX_RELEASES: usize = 8;

/// Any heavier, and a joint that asks for the slightest move along a lock would fling the body along the rest.
const LOCKED_MASS_RATIO: f64 = 1e6;

/// The angular part comes first.
type Spatial = Vector6<f64>;

/// A body, and the joint to its parent.
pub(super) struct Node {
    body: BodyIndex,
    /// None for a root that floats.
    joint: Option<usize>,
    /// The place of its parent in the tree. None for a root, whose parent cannot be moved.
    parent: Option<usize>,
    /// Of its subtree, before and after its own directions are eliminated.
    inertia: Matrix6<f64>,
    passed_on: Matrix6<f64>,
    free: ArrayVec<Freedom, 6>,
    /// Whether one of its axes, or of those below it, has changed since those were found.
    is_stale: bool,
    momentum: Spatial,
    lack: Spatial,
    change: Spatial,
}

struct Freedom {
    s: Spatial,
    u: Spatial,
    per_d: f64,
    /// `τ`, and then `g`.
    g: f64,
}

impl Node {
    pub(super) fn new(body: BodyIndex, joint: Option<usize>, parent: Option<usize>) -> Self {
        let (inertia, zero) = (Matrix6::zeros(), Spatial::zeros());
        Self {
            body,
            joint,
            parent,
            inertia,
            passed_on: inertia,
            free: ArrayVec::new(),
            is_stale: true,
            momentum: zero,
            lack: zero,
            change: zero,
        }
    }

    pub(super) fn body(&self) -> BodyIndex {
        self.body
    }

    /// Takes its free directions out of its inertia: its joint's axes first.
    fn eliminate(&mut self, joint: Option<&Joint>, origin: DVec3) {
        self.passed_on = self.inertia;
        self.free.clear();
        let Some(joint) = joint else {
            return (0..6).rev().for_each(|at| self.release(Spatial::ith(at, 1.0), 0.0));
        };
        for axis in &joint.axes {
            axis.slope()
                .into_iter()
                .for_each(|slope| self.release(direction(joint, axis, origin), slope));
        }
        for angular in DVec3::AXES.into_iter().filter(|_| joint.turns_freely) {
            self.release(
                motion(Screw { angular, linear: DVec3::ZERO }, joint.anchor - origin),
                0.0,
            );
        }
    }

    #[inline(always)]
    fn release(&mut self, s: Spatial, slope: f64) {
        let u = times(&self.passed_on, &s);
        let per_d = (s.dot(&u) + slope).recip();
        for (column, part) in self.passed_on.data.0.iter_mut().zip(u.data.0[0]) {
            column
                .iter_mut()
                .zip(u.data.0[0])
                .for_each(|(entry, own)| *entry -= own * per_d * part);
        }
        self.free.push(Freedom { s, u, per_d, g: 0.0 });
    }

    /// What its joint has added to its subtree in this solve.
    #[inline(always)]
    fn impulse(&self) -> Spatial {
        times(&self.inertia, &self.change) - self.momentum
    }

    /// 1 if its body is its joint's second, and else −1.
    fn sign(&self, joint: &Joint) -> f64 {
        if joint.b == self.body { 1.0 } else { -1.0 }
    }
}

/// One tree. Each parent comes before its children.
pub(super) struct Tree<'a> {
    pub(super) nodes: &'a mut [Node],
    pub(super) joints: &'a mut [Joint],
    pub(super) bodies: &'a Bodies,
}

impl Tree<'_> {
    /// Far from the world's origin, a small body's inertia would be lost in the rounding.
    fn origin(&self) -> DVec3 {
        self.bodies.rigids[self.nodes[0].body.0].place()
    }

    /// Finds the inertias. Call it whenever the bodies have moved.
    pub(super) fn factor(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.is_stale = true);
        self.factor_stale();
    }

    /// Only a stale node and those above it are found again.
    fn factor_stale(&mut self) {
        let origin = self.origin();
        for at in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[at];
            if node.is_stale {
                node.inertia = spatial_inertia(&self.bodies.rigids[node.body.0], origin);
                node.parent.into_iter().for_each(|parent| self.nodes[parent].is_stale = true);
            }
        }
        for at in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[at];
            if std::mem::take(&mut node.is_stale) {
                node.eliminate(node.joint.map(|joint| &self.joints[joint]), origin);
            }
            let passed_on = node.passed_on;
            if let Some(parent) =
                node.parent.map(|parent| &mut self.nodes[parent]).filter(|parent| parent.is_stale)
            {
                parent.inertia += passed_on;
            }
        }
    }

    /// Gives every joint its motion.
    pub(super) fn solve(&mut self, now: &mut Unknowns) -> Change {
        for round in 0.. {
            self.gather(now);
            self.scatter();
            if round == MAX_ROUNDS + MAX_RELEASES || !self.settle_axes(now, round < MAX_ROUNDS) {
                break;
            }
            self.factor_stale();
        }
        self.apply(now)
    }

    /// From the leaves up.
    fn gather(&mut self, now: &Unknowns) {
        let origin = self.origin();
        self.nodes.iter_mut().for_each(|node| node.momentum = Spatial::zeros());
        for at in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[at];
            node.free.iter_mut().for_each(|freedom| freedom.g = 0.0);
            if let Some(joint) = node.joint.map(|joint| &self.joints[joint]) {
                let (has, sign) = (joint.relative(now), node.sign(joint));
                let lack = Screw {
                    linear: joint.wanted.linear - has.linear,
                    angular: joint.wanted.angular - has.angular,
                };
                node.lack = motion(lack, joint.anchor - origin);
                let mut free = 0;
                for axis in &joint.axes {
                    match axis.known() {
                        Known::Speed(speed) => {
                            node.lack += direction(joint, axis, origin) * f64::from(speed)
                        }
                        Known::Impulse(impulse) => {
                            node.free[free].g = sign
                                * (f64::from(impulse) + axis.drag()[0] - joint.given(now, axis));
                            free += 1;
                        }
                    }
                }
                node.lack *= sign;
            }
            let mut momentum = node.momentum;
            for freedom in &mut node.free {
                freedom.g += freedom.s.dot(&momentum);
                momentum -= freedom.u * (freedom.g * freedom.per_d);
            }
            if let Some(parent) = node.parent {
                let passed_on = momentum - times(&node.passed_on, &node.lack);
                self.nodes[parent].momentum += passed_on;
            }
        }
    }

    /// From the root down.
    fn scatter(&mut self) {
        for at in 0..self.nodes.len() {
            let node = &self.nodes[at];
            let mut change =
                node.parent.map_or(node.lack, |parent| self.nodes[parent].change + node.lack);
            for Freedom { s, u, per_d, g } in node.free.iter().rev() {
                change += s * ((g - u.dot(&change)) * per_d);
            }
            self.nodes[at].change = change;
        }
    }

    /// Returns whether anything on any axis has taken hold or let go.
    fn settle_axes(&mut self, now: &Unknowns, may_hold: bool) -> bool {
        let (origin, mut has_changed) = (self.origin(), false);
        for at in 0..self.nodes.len() {
            let node = &self.nodes[at];
            let Some(joint) =
                node.joint.map(|joint| &mut self.joints[joint]).filter(|joint| joint.is_driven)
            else {
                continue;
            };
            let gained =
                node.parent.map_or(node.change, |parent| node.change - self.nodes[parent].change);
            let (sign, had) = (node.sign(joint), joint.relative(now));
            let gained = motion_at(gained * sign, joint.anchor - origin);
            for own in 0..joint.axes.len() {
                let axis = &joint.axes[own];
                let (speed, slope) =
                    (had.along(axis) + gained.along(axis) - joint.wanted.along(axis), axis.slope());
                let pushed =
                    || direction(joint, axis, origin).dot(&self.nodes[at].impulse()) * sign;
                let impulse = if slope.is_none() { joint.given(now, axis) + pushed() } else { 0.0 };
                has_changed |= joint.axes[own].settle(speed, impulse, may_hold);
                self.nodes[at].is_stale |= joint.axes[own].slope() != slope;
            }
        }
        has_changed
    }

    fn apply(&self, now: &mut Unknowns) -> Change {
        let (origin, mut change) = (self.origin(), Change::default());
        for node in self.nodes.iter() {
            let rigid = &self.bodies.rigids[node.body.0];
            let Screw { linear, angular } = motion_at(node.change, rigid.place() - origin);
            let (mut linear, mut angular) = (linear.as_vec3(), angular.as_vec3());
            if rigid.locks != Locks::NONE {
                (linear, angular) = (rigid.locks.linear(linear), rigid.locks.angular(angular));
            }
            now.linear[node.body.0] += linear;
            now.angular[node.body.0] += angular;
            let residual = linear.length_squared() / rigid.inverse_mass
                + angular.length_squared() * rigid.moments.min_element();
            change = change + Change { residual, inverse_mass: rigid.inverse_mass };
            if let Some(joint) = node.joint.map(|joint| &self.joints[joint]) {
                let [torque, force] = halves(node.impulse() * node.sign(joint));
                let parts = [force, torque - (joint.anchor - origin).cross(force)]
                    .each(|part| (joint.rotation.conjugate() * part).as_vec3().to_array());
                now.impulses[joint.slot..]
                    .iter_mut()
                    .zip(parts.as_flattened())
                    .for_each(|(impulse, added)| *impulse += added);
            }
        }
        change
    }
}

/// nalgebra's general product spends longer on its loops than on these 36 terms.
#[inline(always)]
fn times(matrix: &Matrix6<f64>, vector: &Spatial) -> Spatial {
    let mut sum = [0.0; 6];
    for (column, part) in matrix.data.0.iter().zip(vector.data.0[0]) {
        sum.iter_mut().zip(column).for_each(|(sum, entry)| *sum += entry * part);
    }
    sum.into()
}

/// A unit of motion along one of a joint's axes.
fn direction(joint: &Joint, axis: &Axis, origin: DVec3) -> Spatial {
    let (linear, angular) =
        if axis.slides { (axis.way, DVec3::ZERO) } else { (DVec3::ZERO, axis.way) };
    motion(Screw { linear, angular }, joint.anchor - origin)
}

/// From a motion at a point.
fn motion(Screw { linear, angular }: Screw, point: DVec3) -> Spatial {
    let linear = linear + point.cross(angular);
    Spatial::new(angular.x, angular.y, angular.z, linear.x, linear.y, linear.z)
}

fn motion_at(motion: Spatial, point: DVec3) -> Screw {
    let [angular, linear] = halves(motion);
    Screw { linear: linear + angular.cross(point), angular }
}

fn halves(vector: Spatial) -> [DVec3; 2] {
    [DVec3::new(vector[0], vector[1], vector[2]), DVec3::new(vector[3], vector[4], vector[5])]
}

fn spatial_inertia(rigid: &Rigid, origin: DVec3) -> Matrix6<f64> {
    let (mass, arm, axes) = (
        f64::from(rigid.inverse_mass).recip(),
        rigid.place() - origin,
        DMat3::from_quat(rigid.axes()),
    );
    let own =
        axes.mul_diagonal_scale((rigid.moments + rigid.steadying).as_dvec3()) * axes.transpose();
    let mut inertia = Matrix6::zeros();
    for (at, unit) in DVec3::AXES.into_iter().enumerate() {
        let column = |own: DVec3, momentum: DVec3| {
            let moment = own + arm.cross(momentum);
            Spatial::new(moment.x, moment.y, moment.z, momentum.x, momentum.y, momentum.z)
        };
        inertia.set_column(at, &column(own.col(at), unit.cross(arm) * mass));
        inertia.set_column(3 + at, &column(DVec3::ZERO, unit * mass));
    }
    if rigid.locks != Locks::NONE {
        add_locks(&mut inertia, rigid, arm);
    }
    inertia
}

/// For a body whose centre is at the end of this arm.
#[cold]
fn add_locks(inertia: &mut Matrix6<f64>, rigid: &Rigid, arm: DVec3) {
    let mut add = |is_locked: bool, moment: DVec3, force: DVec3, mass: f32| {
        let row = Spatial::new(moment.x, moment.y, moment.z, force.x, force.y, force.z);
        for at in (0..6).filter(|_| is_locked) {
            let added = row * (row[at] * f64::from(mass) * LOCKED_MASS_RATIO);
            inertia.set_column(at, &(inertia.column(at) + added));
        }
    };
    for (at, unit) in DVec3::AXES.into_iter().enumerate() {
        add(rigid.locks.translation[at], arm.cross(unit), unit, rigid.inverse_mass.recip());
        add(
            rigid.locks.rotation[at],
            unit,
            DVec3::ZERO,
            rigid.moments.max_element() + rigid.steadying,
        );
    }
}
