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

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use super::axis::Axis;
use super::bodies::Bodies;
use super::unknowns::{BodyIndex, Lane, Unknowns};
use crate::lanes::Each;
use crate::step::layout::Link;
use crate::{JointDef, JointKind, Vec3, WorldParts};

/// Limits of ±π would be one place. A hinge's stop half a degree short, so that the two can be told apart.
const MAX_ANGLE_RAD: f64 = PI - 0.009;
/// A hinge that turns further than this in an iteration has no arc that can be followed.
const MAX_ARC_RAD: f64 = 1.0;

/// A pair of vectors: a velocity or a force, and a spin or a torque.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Screw {
    pub(super) linear: DVec3,
    pub(super) angular: DVec3,
}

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
    /// The relative motion that it asks for, at the anchor. Any part along a free axis is ignored.
    pub(super) wanted: Screw,
    pub(super) axis: Axis,
    /// The first of its six places among the impulses: on the second body, in the first one's frame.
    pub(super) slot: usize,
    /// What it bore in the last iteration.
    pub(super) force_n: f32,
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
            let (pose, frame) = (link.pose(state, side), joint.def.frames[side]);
            let origin = pose.translation.as_dvec3() - bodies.rigids[body.0].centre.as_dvec3();
            Frame {
                arm: origin + (pose.rotation * frame.translation).as_dvec3(),
                rotation: (pose.rotation * frame.rotation).as_dquat().normalize(),
            }
        };
        Self {
            row,
            lane,
            def: joint.def,
            a,
            b,
            start: [frame(0, a), frame(1, b)],
            anchor: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            arms: [DVec3::ZERO; 2],
            wanted: Screw::default(),
            axis: Axis::default(),
            slot,
            force_n: Vec3::from_slice(&joint.load).length(),
        }
    }

    pub(super) fn direction(&self) -> DVec3 {
        self.rotation * DVec3::X
    }

    /// Where its motor and limits keep their impulse, among its six.
    pub(super) fn axis_slot(&self) -> Option<usize> {
        match self.def.kind {
            JointKind::Prismatic => Some(self.slot),
            JointKind::Revolute => Some(self.slot + 3),
            JointKind::Fixed | JointKind::Spherical => None,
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

    /// How far it is from its lower limit and from its upper one, as steps that would reach them.
    fn room(&self, apart: DVec3, second: DQuat) -> [f32; 2] {
        let Some([min, max]) = self.def.limits.map(|limits| limits.map(f64::from)) else {
            return [f32::NEG_INFINITY, f32::INFINITY];
        };
        if self.def.kind == JointKind::Prismatic {
            return [min, max].map(|limit| (limit - apart.dot(self.direction())) as f32);
        }
        let (turned, middle) = (self.rotation.conjugate() * second, (min + max) / 2.0);
        let angle = 2.0 * libm::atan2(turned.x, turned.w) - middle;
        let (angle, half) =
            (angle - TAU * (angle / TAU).round(), ((max - min) / 2.0).min(MAX_ANGLE_RAD));
        [(-half - angle) as f32, (half - angle) as f32]
    }

    /// Asks for the motion that keeps its bodies together over a drift of `drift_s`, in which they
    /// would turn as `coast` says. Its motor acts for `kick_s`.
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
        let (turn_a, turn_b, along) = (coast[self.a.0], coast[self.b.0], self.direction());
        let [arm_a, arm_b] = self.arms;
        let bend =
            |turn: DQuat, spin: DVec3, arm: DVec3| (turn * arm - arm) * per_s - spin.cross(arm);
        self.wanted = Screw {
            linear: bend(turn_a, spin_a, arm_a) - bend(turn_b, spin_b, arm_b),
            angular: DVec3::ZERO,
        };
        match self.def.kind {
            JointKind::Prismatic => {
                let slide_mps = self.relative(now).linear.dot(along);
                self.wanted.linear += (turn_a * along - along) * slide_mps;
                self.wanted.linear = self.wanted.linear.reject_from_normalized(along);
            }
            JointKind::Revolute if (spin_b - spin_a).length() < MAX_ARC_RAD * per_s => {
                let miss = (turn_a * along).cross(turn_b * along) * per_s;
                self.wanted.angular = (spin_b - spin_a - miss).reject_from_normalized(along);
            }
            _ => {}
        }
        let [lowest, highest] = self.room(apart, second);
        let speeds = [
            if lowest < 0.0 { lowest / drift_s } else { 0.0 },
            if highest > 0.0 { highest / drift_s } else { 0.0 },
        ];
        self.drive(speeds, kick_s);
    }

    /// Asks for no relative motion at this instant. Only a limit that was holding still does.
    pub(super) fn hold(&mut self, bodies: &Bodies, kick_s: f32) {
        self.follow(bodies);
        self.wanted = Screw::default();
        let [at_lowest, at_highest] = self.axis.stops();
        self.drive(
            [
                if at_lowest { 0.0 } else { f32::NEG_INFINITY },
                if at_highest { 0.0 } else { f32::INFINITY },
            ],
            kick_s,
        );
    }

    fn drive(&mut self, speeds: [f32; 2], seconds: f32) {
        let (target, effort) =
            self.def.motor.map_or((0.0, 0.0), |motor| (motor.target_speed, motor.max_effort));
        self.axis.set(speeds, target, effort * seconds);
    }

    /// Asks for the displacement that removes its error, and returns that error's length and angle.
    pub(super) fn mend(&mut self, bodies: &Bodies) -> (f32, f32) {
        let ((apart, second), along) = (self.follow(bodies), self.direction());
        let back = match self.def.kind {
            JointKind::Spherical => DQuat::IDENTITY,
            JointKind::Revolute => DQuat::from_rotation_arc(second * DVec3::X, along),
            JointKind::Fixed | JointKind::Prismatic => self.rotation * second.conjugate(),
        };
        let is_slider = self.def.kind == JointKind::Prismatic;
        let linear = -if is_slider { apart.reject_from_normalized(along) } else { apart };
        // `from_rotation_arc` gives up on the smallest angles.
        let angular = match self.def.kind {
            JointKind::Revolute if back.w > 0.9 => (second * DVec3::X).cross(along),
            _ => back.xyz() * 2.0_f64.copysign(back.w),
        };
        self.wanted = Screw { linear, angular };
        let [lowest, highest] = self.room(apart, second);
        self.axis.set([lowest, highest], 0.0, 0.0);
        let (length_m, angle_rad, beyond) =
            (linear.length() as f32, angular.length() as f32, lowest.max(-highest));
        if is_slider {
            (length_m.max(beyond), angle_rad)
        } else {
            (length_m, angle_rad.max(beyond))
        }
    }

    /// The second body's motion less the first's, at the anchor.
    #[inline(always)]
    pub(super) fn relative(&self, now: &Unknowns) -> Screw {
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
        let [linear, mut angular] =
            [0, 3].map(|at| rotation * Vec3::from_slice(&now.impulses[self.slot + at..]));
        if self.def.kind == JointKind::Spherical {
            angular = Vec3::ZERO;
        }
        for (body, sign) in [(self.a, -1.0), (self.b, 1.0)] {
            let rigid = &bodies.rigids[body.0];
            let arm = (self.anchor - rigid.place()).as_vec3();
            now.linear[body.0] += linear * (sign * rigid.inverse_mass);
            now.angular[body.0] += rigid.inverse_inertia * ((arm.cross(linear) + angular) * sign);
        }
    }
}
