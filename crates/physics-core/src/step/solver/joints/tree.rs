//! Joints that form a tree, solved exactly, whatever the masses, in time linear in their number. Each SIMD
//! lane holds another tree of the same shape.
//!
//! It finds the changes `V` of the bodies' [spatial](super::spatial) velocities that give every joint the motion
//! that it asks for, with the least kinetic energy. With `s` the directions that a joint leaves free, `e` the
//! motion that it lacks and `τ` a motor's impulse, a child has `V = V_parent + e + Σ s y`. Its subtree has the
//! energy `½ Vᵀ A V − Pᵀ V − τ y`, where `A` starts as its inertia and `P` as nothing. From the leaves
//! up, each `y` is eliminated in turn, and what is left passes to the parent:
//!
//! ```text
//! u = A s      d = s · u      g = s · P + τ      A ← A − u uᵀ / d      P ← P − u g / d
//! A_parent += A      P_parent += P − A e
//! ```
//!
//! Then from the root down, `y = (g − u · V) / d`, and a joint's impulse is `A (V_parent + e) − P`. This is the
//! articulated-body algorithm, on impulses. Each body's origin is its own joint's anchor, so no long arm rounds
//! its inertia away.
//!
//! A root that floats is free in all six directions. Where a limit or a motor holds an axis, `1 / d` is 0, and
//! `u · V − g` is the impulse that this takes. A [drag](super::axis::Drag) adds to `d` and `τ`.

use super::axis::Stance;
use super::joint::{Joint, motion_of};
use super::spatial::{Direction, Inertia, Screw};
use crate::lanes::{Each, LANES, Quatx4, Real, Vec3x4, f32x4, is_set};
use crate::step::solver::bodies::Bodies;
use crate::step::solver::passes::Change;
use crate::step::solver::unknowns::{BodyIndex, ByLane, Lane, Unknowns};
use crate::{Locks, Vec3};

/// How often a solve may be repeated because a motor or a limit took hold or let go...
const MAX_ROUNDS: usize = 8;
/// ...and then because one let go.
const MAX_RELEASES: usize = 8;
/// Any heavier, and a joint that asks for the slightest move along a lock would fling the body along the rest.
const LOCKED_MASS_RATIO: f32 = 1e6;

/// A body, and the joint to its parent.
pub(super) struct Node {
    pub(super) bodies: ByLane<BodyIndex>,
    /// The place of its parent in the tree. None for a root, whose parent cannot be moved.
    pub(super) parent: Option<usize>,
    /// Its joint's place among the bundle's, and which of that joint's two bodies it is. None for a root that floats.
    pub(super) joint: Option<(usize, usize)>,
    pub(super) has_locks: bool,
}

/// What a node's solves work with.
#[derive(Clone, Default)]
pub(super) struct Factors<R> {
    /// From its origin to its centre, and from its parent's origin to its own.
    to_centre: Vec3x4<R>,
    from_parent: Vec3x4<R>,
    /// The motion that its joint asks of it, and how far off that it is.
    wanted: Screw<R>,
    off: Screw<R>,
    /// `e`, `P` as its children pass it on, and `P − A e`.
    lack: Screw<R>,
    gathered: Screw<R>,
    passed: Screw<R>,
    /// Its velocity, and once that is measured, `V`.
    motion: Screw<R>,
    /// `A`, as it passes to the parent.
    inertia: Inertia<R>,
    /// It passes on no torque.
    is_point: bool,
    /// Whether one of its axes, or of those below it, has changed since it was factored.
    is_stale: bool,
    /// Whether its `g` are yet to be found.
    is_due: bool,
    /// Its joint's axes come first.
    freedoms: [Freedom<R>; 6],
    axes: usize,
    count: usize,
    own: Inertia<R>,
}

#[derive(Clone, Copy, Default)]
struct Freedom<R> {
    s: Direction<R>,
    u: Screw<R>,
    per_d: R,
    g: R,
    /// These are only for an axis. What the motor and the drags give at no speed, and how that falls with the speed.
    push: R,
    slope: R,
    /// 1 where it is not held, and else 0.
    free: R,
    /// Its speed, if `y` is 0.
    speed: R,
    stance: Stance,
}

impl<R: Real> Factors<R> {
    /// Takes its free directions out of its subtree's inertia.
    #[inline(always)]
    fn eliminate(&mut self, joint: Option<(&Joint, usize)>) {
        let inertia = &mut self.inertia;
        let (axes, sign) =
            joint.map_or((&[][..], 1.0), |(joint, side)| (&joint.axes, sign_of(side)));
        for (freedom, axis) in self.freedoms.iter_mut().zip(axes) {
            let (Direction { slides, way }, stance) = (axis.direction, axis.stance());
            let ([at_rest, slope], free) = (axis.drag::<R>(), R::of(f32x4::ONE & !stance.is_held));
            (freedom.stance, freedom.free) = (stance, free);
            (freedom.push, freedom.slope) = (R::of(stance.impulse) + at_rest, slope);
            freedom.release(
                inertia,
                Direction { slides, way: (way * f32x4::splat(sign)).widened() },
                free,
                slope,
            );
        }
        self.is_point = joint.is_some_and(|(joint, _)| joint.form.turns_freely());
        let others = if joint.is_none() {
            0..6
        } else if self.is_point {
            3..6
        } else {
            6..6
        };
        (self.axes, self.count) = (axes.len(), axes.len() + others.len());
        for (freedom, at) in self.freedoms[axes.len()..].iter_mut().zip(others) {
            let s = Direction { slides: at < 3, way: Vec3x4::splat(Vec3::AXES[at % 3]).widened() };
            freedom.release(inertia, s, R::of(f32x4::ONE), R::default());
        }
        if self.is_point {
            inertia.shrink_to_point();
        }
        self.is_due = true;
    }

    /// `A` times a motion.
    #[inline(always)]
    fn resist(&self, motion: Screw<R>) -> Screw<R> {
        if self.is_point { self.inertia.point_times(motion) } else { self.inertia.times(motion) }
    }

    /// Finds `e`, each `g`, and what passes to the parent. `given` is its joint's impulse so far.
    #[inline(always)]
    fn gather(&mut self, given: Screw<R>) {
        let (mut momentum, mut lack) =
            (std::mem::take(&mut self.gathered), Screw::default() - self.off);
        let (axes, others) = self.freedoms[..self.count].split_at_mut(self.axes);
        for Freedom { s, u, per_d, g, push, slope, free, speed, stance } in axes {
            *speed = R::of(stance.speed) + *free * s.part_of(&self.off);
            s.add_to(&mut lack, *speed);
            *g = s.part_of(&momentum) + (*push - *slope * *speed - s.part_of(&given));
            momentum = momentum - *u * (*g * *per_d);
        }
        for Freedom { s, u, per_d, g, .. } in others {
            *g = s.part_of(&momentum);
            momentum = momentum - *u * (*g * *per_d);
        }
        if self.is_point {
            (lack.angular, momentum.angular) = Default::default();
        }
        (self.lack, self.passed) = (lack, momentum - self.resist(lack));
    }
}

impl<R: Real> Freedom<R> {
    #[inline(always)]
    fn release(&mut self, inertia: &mut Inertia<R>, s: Direction<R>, free: R, slope: R) {
        let u = inertia.along(&s);
        let per_d = free / (s.part_of(&u) + slope);
        inertia.subtract_outer(&u, &(u * per_d));
        (self.s, self.u, self.per_d) = (s, u, per_d);
    }
}

/// A joint speaks of its second body.
pub(super) fn sign_of(side: usize) -> f32 {
    if side == 0 { -1.0 } else { 1.0 }
}

/// Up to four trees. Each parent comes before its children.
pub(super) struct Trees<'a, R> {
    pub(super) nodes: &'a [Node],
    /// By node.
    pub(super) factors: &'a mut [Factors<R>],
    pub(super) joints: &'a mut [Joint],
    /// The first joint's place among the batch's.
    pub(super) first_joint: usize,
    pub(super) bodies: &'a Bodies,
    /// By lane: its tree's island.
    pub(super) islands: ByLane<Lane>,
    /// A mask of those to work on.
    pub(super) lanes: f32x4,
}

impl<R: Real> Trees<'_, R> {
    /// Call it whenever the bodies have moved, or a joint asks for something else.
    pub(super) fn factor(&mut self) {
        for (at, node) in self.nodes.iter().enumerate() {
            let (mut to_centre, mut from_parent, mut wanted) = Default::default();
            if let Some((joint, side)) = node.joint.map(|(at, side)| (&self.joints[at], side)) {
                let above =
                    node.parent.map_or(Vec3x4::default(), |parent| self.factors[parent].to_centre);
                to_centre = Vec3x4::default() - joint.arms[side].widened();
                from_parent = above + joint.arms[1 - side].widened();
                wanted = (joint.wanted * f32x4::splat(sign_of(side))).widened();
            }
            let factors = &mut self.factors[at];
            factors.own = inertia_of(node, self.bodies).on_arm(to_centre);
            (factors.to_centre, factors.from_parent, factors.wanted) =
                (to_centre, from_parent, wanted);
            factors.is_stale = true;
        }
        self.factor_stale();
    }

    /// Only a stale node and those above it are found again.
    fn factor_stale(&mut self) {
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if self.factors[at].is_stale {
                self.factors[at].inertia = self.factors[at].own;
                node.parent.into_iter().for_each(|parent| self.factors[parent].is_stale = true);
            }
        }
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let (above, [factors, ..]) = self.factors.split_at_mut(at) else { return };
            if std::mem::take(&mut factors.is_stale) {
                factors.eliminate(node.joint.map(|(at, side)| (&self.joints[at], side)));
            }
            if let Some(parent) =
                node.parent.map(|at| &mut above[at]).filter(|parent| parent.is_stale)
            {
                parent.inertia.add(&factors.inertia.on_arm(factors.from_parent));
            }
        }
    }

    /// Gives every joint its motion.
    pub(super) fn solve(&mut self, now: &mut Unknowns) {
        self.measure(now);
        for round in 0.. {
            self.gather(now);
            let lanes = if round < MAX_ROUNDS + MAX_RELEASES { self.lanes } else { f32x4::ZERO };
            if !self.scatter(lanes, if round < MAX_ROUNDS { lanes } else { f32x4::ZERO }) {
                break;
            }
            self.factor_stale();
        }
        self.apply(now);
    }

    /// Finds how far off each joint's motion is.
    fn measure(&mut self, now: &Unknowns) {
        for (at, node) in self.nodes.iter().enumerate() {
            let above = match (node.parent, node.joint) {
                (Some(parent), _) => Some(self.factors[parent].motion),
                (None, Some((at, side))) => {
                    Some(motion_of(&self.joints[at].bodies[1 - side], now).widened())
                }
                (None, None) => None,
            };
            let own = &mut self.factors[at];
            own.is_due = true;
            own.motion =
                motion_of(&node.bodies, now).widened().motion_at(Vec3x4::default() - own.to_centre);
            own.off = above.map_or(Screw::default(), |above| {
                own.motion - above.motion_at(own.from_parent) - own.wanted
            });
        }
    }

    /// From the leaves up, through the nodes that are due.
    fn gather(&mut self, now: &Unknowns) {
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let (above, [own, ..]) = self.factors.split_at_mut(at) else { return };
            if std::mem::take(&mut own.is_due) {
                own.gather(
                    node.joint
                        .map_or(Screw::default(), |(at, _)| now.joints[self.first_joint + at])
                        .widened(),
                );
            }
            if let Some(parent) =
                node.parent.map(|at| &mut above[at]).filter(|parent| parent.is_due)
            {
                parent.gathered = parent.gathered + own.passed.impulse_on(own.from_parent);
            }
        }
    }

    /// `V` of a node's parent, at the node's origin.
    #[inline(always)]
    fn carried(&self, at: usize) -> Screw<R> {
        let from_parent = self.factors[at].from_parent;
        self.nodes[at]
            .parent
            .map_or(Screw::default(), |parent| self.factors[parent].motion.motion_at(from_parent))
    }

    /// From the root down. Returns whether anything on any axis has taken hold or let go, in these lanes.
    fn scatter(&mut self, lanes: f32x4, may_hold: f32x4) -> bool {
        let mut has_changed = false;
        for (at, node) in self.nodes.iter().enumerate() {
            let (mut motion, mut changes) = (self.carried(at) + self.factors[at].lack, f32x4::ZERO);
            let own = &mut self.factors[at];
            let axes = node.joint.map_or(&mut [][..], |(at, _)| &mut self.joints[at].axes);
            for (at, Freedom { s, u, per_d, g, speed, stance, .. }) in
                own.freedoms[..own.count].iter().enumerate().rev()
            {
                let impulse = u.dot(&motion) - *g;
                let gain = R::default() - impulse * *per_d;
                s.add_to(&mut motion, gain);
                if let Some(axis) = axes.get_mut(at) {
                    changes |= axis.settle(stance, (*speed + gain, impulse), lanes, may_hold);
                }
            }
            (own.motion, own.is_stale) = (motion, changes.any());
            has_changed |= own.is_stale;
        }
        has_changed
    }

    fn apply(&self, now: &mut Unknowns) {
        for (at, (node, own)) in self.nodes.iter().zip(&*self.factors).enumerate() {
            let Screw { linear, angular } = self.gained(at);
            let (linear, angular) = (linear.scatter(), angular.scatter());
            for lane in (0..LANES).filter(|&lane| is_set(self.lanes, lane)) {
                now.linear[node.bodies[lane].0] += linear[lane];
                now.angular[node.bodies[lane].0] += angular[lane];
            }
            if let Some(given) = node.joint.map(|(at, _)| &mut now.joints[self.first_joint + at]) {
                let added = own.resist(self.carried(at)) - own.passed;
                *given = *given + added.map(|part| part.rounded() & self.lanes);
            }
        }
    }

    /// Adds what the last solve changed to the islands' changes.
    pub(super) fn add_changes(&self, changes: &mut ByLane<Change>) {
        for (at, node) in self.nodes.iter().enumerate() {
            let Screw { linear, angular } = self.gained(at);
            let [linear, angular] = [linear, angular].each(|part| part.dot(part).to_array());
            for lane in (0..LANES).filter(|&lane| is_set(self.lanes, lane)) {
                let (rigid, change) =
                    (&self.bodies.rigids[node.bodies[lane].0], &mut changes[self.islands[lane]]);
                let residual =
                    linear[lane] / rigid.inverse_mass + angular[lane] * rigid.moments.min_element();
                *change = *change + Change { residual, inverse_mass: rigid.inverse_mass };
            }
        }
    }

    /// What the last solve added to a node's velocity, at its centre.
    #[inline(always)]
    fn gained(&self, at: usize) -> Screw {
        let (node, own) = (&self.nodes[at], &self.factors[at]);
        let mut gained = own.motion.motion_at(own.to_centre).map(Vec3x4::rounded);
        if node.has_locks {
            let [linear, angular] =
                locked(node, self.bodies).each(|locked| Vec3x4::splat(Vec3::ONE) - locked);
            gained = Screw {
                linear: gained.linear.scaled(linear),
                angular: gained.angular.scaled(angular),
            };
        }
        gained
    }
}

/// About its centre. Along its locked axes, a body is very heavy.
#[inline(always)]
fn inertia_of<R: Real>(node: &Node, bodies: &Bodies) -> Inertia<R> {
    let rigids = node.bodies.each(|body| &bodies.rigids[body.0]);
    let mass = f32x4::ONE / f32x4::from(rigids.each(|rigid| rigid.inverse_mass));
    let moments = Vec3x4::gather(rigids.each(|rigid| rigid.seen.moments));
    let axes = Quatx4::new(rigids.each(|rigid| rigid.seen.axes)).axes();
    let masses = Vec3x4 { x: mass, y: mass, z: mass };
    if !node.has_locks {
        return Inertia::of_body(masses, axes, moments);
    }
    let [linear, angular] =
        locked(node, bodies).each(|locked| locked * f32x4::splat(LOCKED_MASS_RATIO));
    let mut inertia = Inertia::of_body(masses + linear * mass, axes, moments);
    inertia.stiffen(angular * moments.x.fast_max(moments.y).fast_max(moments.z));
    inertia
}

/// 1 for each axis along which a body may not move, and for each about which it may not turn.
fn locked(node: &Node, bodies: &Bodies) -> [Vec3x4; 2] {
    let locks = node.bodies.each(|body| bodies.rigids[body.0].locks);
    [Locks::linear, Locks::angular]
        .each(|keep| Vec3x4::new(locks.each(|own| Vec3::ONE - keep(own, Vec3::ONE))))
}
