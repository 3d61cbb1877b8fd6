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
//! A root that floats is free in all six directions. A locked axis would be one direction fewer, and a
//! spring would add to `d` and `τ`.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::axis::Known;
use super::bodies::{Bodies, Rigid};
use super::joint::{Joint, Screw};
use super::passes::Change;
use super::unknowns::{BodyIndex, Unknowns};
use crate::JointKind;
use crate::lanes::Each;

/// How often a solve may be repeated because a motor or a limit took hold or let go...
const MAX_ROUNDS: usize = 8;
/// ...and then because one let go.
const MAX_RELEASES: usize = 8;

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
    /// Whether its joint's axis was held when those were found.
    is_held: bool,
    momentum: Spatial,
    lack: Spatial,
    change: Spatial,
}

struct Freedom {
    s: Spatial,
    u: Spatial,
    per_d: f64,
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
            is_held: false,
            momentum: zero,
            lack: zero,
            change: zero,
        }
    }

    pub(super) fn body(&self) -> BodyIndex {
        self.body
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
        let origin = self.origin();
        for node in self.nodes.iter_mut() {
            node.inertia = spatial_inertia(&self.bodies.rigids[node.body.0], origin);
        }
        for at in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[at];
            let joint = node.joint.map(|joint| &self.joints[joint]);
            node.is_held = joint.is_some_and(is_held);
            node.passed_on = node.inertia;
            node.free.clear();
            for s in free_directions(joint, origin) {
                let u = times(&node.passed_on, &s);
                let per_d = s.dot(&u).recip();
                for (column, part) in node.passed_on.data.0.iter_mut().zip(u.data.0[0]) {
                    column
                        .iter_mut()
                        .zip(u.data.0[0])
                        .for_each(|(entry, own)| *entry -= own * per_d * part);
                }
                node.free.push(Freedom { s, u, per_d, g: 0.0 });
            }
            if let Some(parent) = node.parent {
                let passed_on = node.passed_on;
                self.nodes[parent].inertia += passed_on;
            }
        }
    }

    /// Gives every joint its motion.
    pub(super) fn solve(&mut self, now: &mut Unknowns) -> Change {
        for round in 0.. {
            if self.nodes.iter().any(|node| {
                node.joint.is_some_and(|joint| is_held(&self.joints[joint]) != node.is_held)
            }) {
                self.factor();
            }
            self.gather(now);
            self.scatter();
            if round == MAX_ROUNDS + MAX_RELEASES || !self.settle_axes(now, round < MAX_ROUNDS) {
                break;
            }
        }
        self.apply(now)
    }

    /// From the leaves up.
    fn gather(&mut self, now: &Unknowns) {
        let origin = self.origin();
        self.nodes.iter_mut().for_each(|node| node.momentum = Spatial::zeros());
        for at in (0..self.nodes.len()).rev() {
            let (node, mut push) = (&mut self.nodes[at], 0.0);
            if let Some(joint) = node.joint.map(|joint| &self.joints[joint]) {
                let has = joint.relative(now);
                let lack = Screw {
                    linear: joint.wanted.linear - has.linear,
                    angular: joint.wanted.angular - has.angular,
                };
                node.lack = motion(lack, joint.anchor - origin);
                match joint.axis_slot().map(|slot| (joint.axis.known(), now.impulses[slot])) {
                    Some((Known::Speed(speed), _)) => {
                        node.lack += axis(joint, origin) * f64::from(speed)
                    }
                    Some((Known::Impulse(wanted), has)) => {
                        push = node.sign(joint) * f64::from(wanted - has)
                    }
                    None => {}
                }
                node.lack *= node.sign(joint);
            }
            let mut momentum = node.momentum;
            for freedom in &mut node.free {
                freedom.g = freedom.s.dot(&momentum) + push;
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

    /// Returns whether any motor or limit has taken hold or let go.
    fn settle_axes(&mut self, now: &Unknowns, may_hold: bool) -> bool {
        let (origin, mut has_changed) = (self.origin(), false);
        for node in self.nodes.iter() {
            let Some(joint) = node.joint.map(|joint| &mut self.joints[joint]) else { continue };
            let Some(slot) = joint
                .axis_slot()
                .filter(|_| joint.def.motor.is_some() || joint.def.limits.is_some())
            else {
                continue;
            };
            let gained =
                node.parent.map_or(node.change, |parent| node.change - self.nodes[parent].change);
            let (gained, had) =
                (motion_at(gained * node.sign(joint), joint.anchor - origin), joint.relative(now));
            let speed = if joint.def.kind == JointKind::Prismatic {
                had.linear + gained.linear
            } else {
                had.angular + gained.angular
            };
            let pushed = node.sign(joint)
                * axis(joint, origin).dot(&(times(&node.inertia, &node.change) - node.momentum));
            has_changed |= joint.axis.settle(
                speed.dot(joint.direction()) as f32,
                now.impulses[slot] + pushed as f32,
                may_hold,
            );
        }
        has_changed
    }

    fn apply(&self, now: &mut Unknowns) -> Change {
        let (origin, mut change) = (self.origin(), Change::default());
        for node in self.nodes.iter() {
            let rigid = &self.bodies.rigids[node.body.0];
            let Screw { linear, angular } = motion_at(node.change, rigid.place() - origin);
            let (linear, angular) = (linear.as_vec3(), angular.as_vec3());
            now.linear[node.body.0] += linear;
            now.angular[node.body.0] += angular;
            let residual = linear.length_squared() / rigid.inverse_mass
                + angular.length_squared() * rigid.moments.min_element();
            change = change + Change { residual, inverse_mass: rigid.inverse_mass };
            if let Some(joint) = node.joint.map(|joint| &self.joints[joint]) {
                let [torque, force] =
                    halves((times(&node.inertia, &node.change) - node.momentum) * node.sign(joint));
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

fn is_held(joint: &Joint) -> bool {
    joint.axis_slot().is_some() && matches!(joint.axis.known(), Known::Speed(_))
}

fn free_directions(joint: Option<&Joint>, origin: DVec3) -> ArrayVec<Spatial, 6> {
    match joint {
        None => (0..6).rev().map(|at| Spatial::ith(at, 1.0)).collect(),
        Some(joint) if joint.def.kind == JointKind::Spherical => DVec3::AXES
            .each(|angular| motion(Screw { angular, linear: DVec3::ZERO }, joint.anchor - origin))
            .into_iter()
            .collect(),
        Some(joint) => joint
            .axis_slot()
            .filter(|_| !is_held(joint))
            .map(|_| axis(joint, origin))
            .into_iter()
            .collect(),
    }
}

/// A unit of motion along a joint's one free axis.
fn axis(joint: &Joint, origin: DVec3) -> Spatial {
    let (along, zero) = (joint.direction(), DVec3::ZERO);
    let (linear, angular) =
        if joint.def.kind == JointKind::Prismatic { (along, zero) } else { (zero, along) };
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
    inertia
}
