//! One joint: what it leaves free, and what relative motion it asks of its two bodies.
//!
//! Everything is measured at the second body's anchor, along the first body's frame. Over an iteration
//! of `h`, an arm `r` that turns by `R` moves by `R r − r`, and not by `h ω × r`. So a joint asks for
//!
//! ```text
//! (v + ω × r)₂ − (v + ω × r)₁ = bend₁ − bend₂      bend = (R r − r) / h − ω × r
//! ```
//!
//! and likewise for its axis. Its bodies then stay on their arcs, and lose no energy to them. An error
//! that it already has is left to [`separate`](super::separate).
//!
//! A spring of stiffness `k` and damping `c` that is stretched by `x`, and friction `f`, give the speed `u`
//! after a kick the forces
//!
//! ```text
//! −k (x + θ h u) − c u      θ = min(1, 4 h √(k / m))      −f u / |the speed before|
//! ```
//!
//! So a soft spring keeps its energy, and one that is too stiff for an iteration to follow is fully implicit.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::axis::Axis;
use super::bodies::{Bodies, Rigid};
use super::gauge::{NO_LIMITS, Reading};
use super::spatial::Screw;
use super::unknowns::{BodyIndex, Lane, Unknowns, positive};
use crate::joint::Wrench;
use crate::lanes::Each;
use crate::step::layout::Link;
use crate::{JointDef, JointKind, Spring, Suspension, Vec3, WorldParts};

/// In rad/s or m/s: under friction that holds, a joint creeps no faster than this, until it sleeps.
const CREEP_SPEED: f64 = 1e-4;
/// Friction is judged from the speed before a kick. After a blow, it may be this many times too large.
const MAX_FRICTION_EXCESS: f64 = 1.5;

/// Of `θ`. With this, a thousand springs on one body are still stable.
const IMPLICIT_PER_RAD: f64 = 4.0;
/// A hinge that turns further than this in an iteration has no arc that can be followed.
const MAX_ARC_RAD: f64 = 1.0;

/// A joint's frame on one of its bodies, in world axes.
#[derive(Clone, Copy)]
struct Frame {
    /// From the body's centre.
    arm: DVec3,
    rotation: DQuat,
}

pub(super) struct Joint {
    /// Its row in the world's joints.
    pub(super) row: usize,
    pub(super) lane: Lane,
    pub(super) def: JointDef,
    pub(super) a: BodyIndex,
    pub(super) b: BodyIndex,
    /// As the sub-step started.
    start: [Frame; 2],
    /// Where the second body's anchor is now, and how the first body's frame lies.
    pub(super) anchor: DVec3,
    pub(super) rotation: DQuat,
    /// From each body's centre to that anchor.
    arms: [DVec3; 2],
    /// The relative motion that it asks for, at the anchor. Its free axes add to that.
    pub(super) wanted: Screw,
    /// Whether it leaves every turn free, with nothing that resists one. Those turns have no axes.
    pub(super) turns_freely: bool,
    pub(super) axes: ArrayVec<Axis, 3>,
    /// Whether any of them has anything that can take hold or let go.
    pub(super) is_driven: bool,
    suspension: Option<Suspension>,
    /// The first of its six places among the impulses: on the second body, in the first one's frame.
    pub(super) slot: usize,
    /// What it bore in the last iteration.
    pub(super) force_n: f32,
    /// Its impulses in this sub-step so far.
    pub(super) total: Wrench,
}

impl Joint {
    pub(super) fn new(
        state: &WorldParts,
        (link, lane): (&Link, Lane),
        [a, b]: [BodyIndex; 2],
        bodies: &Bodies,
        slot: usize,
    ) -> Self {
        let (row, joint) = (link.joint, &state.joints[link.joint]);
        let frame = |side: usize, body: BodyIndex| {
            let frame = if side == 0 { joint.first_frame() } else { joint.def.frames[1] };
            let pose = link.pose(state, side);
            let origin = pose.translation.as_dvec3() - bodies.rigids[body.0].centre.as_dvec3();
            Frame {
                arm: origin + (pose.rotation * frame.translation).as_dvec3(),
                rotation: (pose.rotation * frame.rotation).as_dquat().normalize(),
            }
        };
        let (def, suspension) = (joint.def, joint.suspension());
        let slides: &[bool] = match def.kind {
            JointKind::Revolute if suspension.is_some() => &[false, true],
            JointKind::Revolute => &[false],
            JointKind::Prismatic => &[true],
            JointKind::Spherical if def.is_restrained() => &[false; 3],
            JointKind::Distance => &[true; 3],
            JointKind::Fixed | JointKind::Spherical => &[],
        };
        let axis = |(at, &slides)| Axis::new(slides, def.motor.filter(|_| at == 0));
        Self {
            row,
            lane,
            def,
            a,
            b,
            start: [frame(0, a), frame(1, b)],
            anchor: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            arms: [DVec3::ZERO; 2],
            wanted: Screw::default(),
            turns_freely: def.kind == JointKind::Distance
                || (def.kind == JointKind::Spherical && slides.is_empty()),
            axes: slides.iter().enumerate().map(axis).collect(),
            is_driven: def.is_restrained() || def.motor.is_some() || suspension.is_some(),
            suspension,
            total: Wrench::default(),
            slot,
            force_n: Vec3::from_slice(&joint.load).length(),
        }
    }

    /// Its force times its arm on each body: the torque that turning that body by a radian would meet.
    pub(super) fn stiffness_nm(&self) -> [f32; 2] {
        self.start.each(|frame| frame.arm.as_vec3().length() * self.force_n)
    }

    /// Moves to where its bodies are. It returns how far the second frame is from the first, and
    /// how that lies.
    fn follow(&mut self, bodies: &Bodies) -> (DVec3, DQuat) {
        let (a, b, [on_a, on_b]) = (&bodies.rigids[self.a.0], &bodies.rigids[self.b.0], self.start);
        (self.anchor, self.rotation) = (b.place() + b.turn * on_b.arm, a.turn * on_a.rotation);
        self.arms = [self.anchor - a.place(), self.anchor - b.place()];
        (self.anchor - (a.place() + a.turn * on_a.arm), b.turn * on_b.rotation)
    }

    /// Turns its axes to where they now lie.
    fn read(&mut self, apart: DVec3, second: DQuat) -> ArrayVec<Reading, 3> {
        let (JointDef { kind, limits, spring, .. }, frames) = (self.def, [self.rotation, second]);
        let mut readings = ArrayVec::new();
        match kind {
            _ if self.axes.is_empty() => return readings,
            JointKind::Spherical => readings.extend(Reading::ball(&self.def, frames)),
            JointKind::Prismatic => {
                let way = self.rotation * DVec3::X;
                readings.push(Reading::along(way, apart.dot(way), limits, spring));
            }
            JointKind::Distance => {
                let way = apart.normalize_or(self.rotation * DVec3::X);
                let (mut along, (first, second)) = (
                    Reading::along(way, apart.length(), limits, spring),
                    way.any_orthonormal_pair(),
                );
                // A rope's ends may pass through each other.
                if limits.is_some_and(|[min, _]| min == 0.0) {
                    along.room[0] = NO_LIMITS[0];
                }
                readings.extend([along, Reading::free(first), Reading::free(second)]);
            }
            _ => readings.push(Reading::twist(&self.def, frames)),
        }
        readings.extend(self.suspension.map(|own| {
            let way = self.rotation * DVec3::Y;
            Reading::along(way, apart.dot(way), Some([0.0, own.travel_m]), Some(own.spring()))
        }));
        self.axes.iter_mut().zip(&readings).for_each(|(axis, reading)| axis.way = reading.way);
        readings
    }

    /// Asks for the motion that keeps its bodies together over a drift of `drift_s`, in which they
    /// would turn as `coast` says. The kick lasts for `kick_s`.
    pub(super) fn aim(
        &mut self,
        bodies: &Bodies,
        now: &Unknowns,
        coast: &[DQuat],
        drift_s: f32,
        kick_s: f32,
    ) {
        let ((apart, second), per_s) = (self.follow(bodies), f64::from(drift_s).recip());
        let (spin_a, spin_b) = (now.angular[self.a.0].as_dvec3(), now.angular[self.b.0].as_dvec3());
        let (turn_a, turn_b, [arm_a, arm_b]) = (coast[self.a.0], coast[self.b.0], self.arms);
        let arm_a = if self.def.kind == JointKind::Distance { arm_a - apart } else { arm_a };
        let bend =
            |turn: DQuat, spin: DVec3, arm: DVec3| (turn * arm - arm) * per_s - spin.cross(arm);
        let linear = bend(turn_a, spin_a, arm_a) - bend(turn_b, spin_b, arm_b);
        self.wanted = Screw { linear, angular: DVec3::ZERO };
        if self.axes.is_empty() {
            return;
        }
        let (readings, has) = (self.read(apart, second), self.relative(now));
        for (axis, Reading { room: [lowest, highest], .. }) in self.axes.iter_mut().zip(&readings) {
            let moves = [
                if *lowest < 0.0 { *lowest } else { 0.0 },
                if *highest > 0.0 { *highest } else { 0.0 },
            ];
            axis.limit(moves.each(|step| (step * per_s) as f32));
        }
        let along = self.axes[0].way;
        if self.def.kind == JointKind::Distance {
            self.wanted.linear = along * linear.dot(along);
            let across_m = (has.linear + spin_a.cross(apart)).reject_from_normalized(along) / per_s;
            let moves = swung_room(readings[0].room, apart.length(), across_m.length_squared());
            self.axes[0].limit(moves.each(|step| (step * per_s) as f32));
        } else if let Some(&Axis { way, .. }) = self.axes.iter().find(|axis| axis.slides) {
            self.wanted.linear =
                (linear + (turn_a * way - way) * has.linear.dot(way)).reject_from_normalized(way);
        }
        if self.def.kind == JointKind::Revolute && (spin_b - spin_a).length() < MAX_ARC_RAD * per_s
        {
            let miss = (turn_a * along).cross(turn_b * along) * per_s;
            self.wanted.angular = (spin_b - spin_a - miss).reject_from_normalized(along);
        }
        self.drive(bodies, &readings, has, [drift_s, kick_s]);
    }

    /// Asks for no relative motion at this instant. Only a limit that was holding still does.
    pub(super) fn hold(&mut self, bodies: &Bodies, now: &Unknowns, drift_s: f32, kick_s: f32) {
        let (apart, second) = self.follow(bodies);
        self.wanted = Screw::default();
        if self.axes.is_empty() {
            return;
        }
        for axis in &mut self.axes {
            let stops = axis.stops();
            axis.limit([0, 1].each(|end| if stops[end] { 0.0 } else { NO_LIMITS[end] as f32 }));
        }
        let readings = self.read(apart, second);
        self.drive(bodies, &readings, self.relative(now), [drift_s, kick_s]);
    }

    /// Sets its springs and its friction for a kick, before which it `has` this motion.
    fn drive(
        &mut self,
        bodies: &Bodies,
        readings: &[Reading],
        has: Screw,
        [drift_s, kick_s]: [f32; 2],
    ) {
        let (rigids, h) =
            ([self.a, self.b].each(|body| &bodies.rigids[body.0]), f64::from(drift_s));
        let (JointDef { kind, spring, friction, .. }, friction_n) =
            (self.def, f64::from(self.def.friction));
        for (at, (axis, reading)) in self.axes.iter_mut().zip(readings).enumerate() {
            axis.act_for(kick_s);
            let (is_main, speed) = (at == 0 || kind == JointKind::Spherical, axis.speed_in(has));
            let spring = if is_main { spring } else { self.suspension.map(|own| own.spring()) };
            if let Some(Spring { stiffness, damping, max_effort, .. }) = spring {
                let lightness = lightness(rigids[0], self.arms[0], axis)
                    + lightness(rigids[1], self.arms[1], axis);
                let k = f64::from(stiffness);
                let share = (IMPLICIT_PER_RAD * h * (k * lightness).sqrt()).min(1.0);
                axis.spring.set(
                    -k * reading.stretch,
                    f64::from(damping) + share * h * k,
                    max_effort.into(),
                );
            }
            if is_main && friction > 0.0 {
                let speed =
                    if kind == JointKind::Spherical { has.angular.length() } else { speed.abs() };
                axis.friction.set(
                    0.0,
                    friction_n / speed.max(CREEP_SPEED),
                    MAX_FRICTION_EXCESS * friction_n,
                );
            }
        }
    }

    /// Asks for the displacement that removes its error, and returns that error's length and angle.
    pub(super) fn mend(&mut self, bodies: &Bodies) -> (f32, f32) {
        let (apart, second) = self.follow(bodies);
        let (readings, mut linear, mut errors) = (self.read(apart, second), -apart, [0.0_f64; 2]);
        for (axis, Reading { way, room, .. }) in self.axes.iter_mut().zip(readings) {
            axis.limit(room.each(|step| step as f32));
            axis.act_for(0.0);
            let error = &mut errors[usize::from(!axis.slides)];
            *error = error.max(room[0]).max(-room[1]);
            if axis.slides {
                linear = linear.reject_from_normalized(way);
            }
        }
        let small_turn = |back: DQuat| back.xyz() * 2.0_f64.copysign(back.w);
        let angular = match self.def.kind {
            JointKind::Spherical | JointKind::Distance => DVec3::ZERO,
            JointKind::Fixed | JointKind::Prismatic => {
                small_turn(self.rotation * second.conjugate())
            }
            JointKind::Revolute => {
                let (theirs, along) = (second * DVec3::X, self.axes[0].way);
                let back = DQuat::from_rotation_arc(theirs, along);
                // `from_rotation_arc` gives up on the smallest angles.
                if back.w > 0.9 { theirs.cross(along) } else { small_turn(back) }
            }
        };
        self.wanted = Screw { linear, angular };
        (linear.length().max(errors[0]) as f32, angular.length().max(errors[1]) as f32)
    }

    /// The second body's motion less the first's, at the anchor.
    #[inline(always)]
    fn relative(&self, now: &Unknowns) -> Screw {
        let [(linear_a, a), (linear_b, b)] = [self.a, self.b]
            .each(|body| (now.linear[body.0].as_dvec3(), now.angular[body.0].as_dvec3()));
        Screw {
            linear: (linear_b + b.cross(self.arms[1])) - (linear_a + a.cross(self.arms[0])),
            angular: b - a,
        }
    }

    /// Applies the impulses that it has.
    pub(super) fn warm_start(&self, bodies: &Bodies, now: &mut Unknowns) {
        let rotation = self.rotation.as_quat();
        if self.turns_freely {
            now.impulses[self.slot + 3..][..3].fill(0.0);
        }
        let [linear, angular] =
            [0, 3].map(|at| rotation * Vec3::from_slice(&now.impulses[self.slot + at..]));

        for (body, sign) in [(self.a, -1.0), (self.b, 1.0)] {
            let rigid = &bodies.rigids[body.0];
            let arm = (self.anchor - rigid.place()).as_vec3();
            now.linear[body.0] += rigid.locks.linear(linear * (sign * rigid.inverse_mass));
            now.angular[body.0] += rigid.inverse_inertia * ((arm.cross(linear) + angular) * sign);
        }
    }
}

/// One over the mass that a body shows along an axis, at the end of an arm.
fn lightness(rigid: &Rigid, arm: DVec3, axis: &Axis) -> f64 {
    let (lever, linear) =
        if axis.slides { (arm.cross(axis.way), rigid.inverse_mass) } else { (axis.way, 0.0) };
    f64::from(linear + positive(lever.as_vec3().dot(rigid.inverse_inertia * lever.as_vec3())))
}

/// The moves along a distance joint that reach its limits, when its end also moves across it. That move
/// comes squared.
fn swung_room([lowest, highest]: [f64; 2], length_m: f64, across_2: f64) -> [f64; 2] {
    let reaching =
        |limit_m: f64| (limit_m * limit_m - across_2).max(f64::MIN_POSITIVE).sqrt() - length_m;
    let lowest = if lowest.is_finite() { reaching(length_m + lowest.min(0.0)) } else { lowest };
    [lowest, reaching(length_m + highest.max(0.0))]
}
