//! One joint: what it leaves free, and what relative motion it asks of its two bodies. Each SIMD lane holds
//! another joint of the same [`Form`].
//!
//! Everything is measured at the second body's anchor, along the first body's frame. Over an iteration
//! of `h`, an arm `r` that turns by `R` moves by `R r − r`, and not by `h ω × r`. So a joint asks for
//!
//! ```text
//! (v + ω × r)₂ − (v + ω × r)₁ = bend₁ − bend₂      bend = (R r − r) / h − ω × r
//! ```
//!
//! and likewise for its axis. Its bodies then stay on their arcs, and lose no energy to them. An error
//! that it already has is left to [`separate`](super::super::separate).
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

use super::axis::{Axis, Drag, NO_LIMITS};
use super::forest::{Edge, Form};
use super::gauge::{Gauge, Reading, Swing, ways_along};
use super::spatial::{Direction, Screw};
use crate::lanes::{Each, LANES, Quatx4, Vec3x4, f32x4, greater, lesser, positives};
use crate::step::solver::bodies::Bodies;
use crate::step::solver::unknowns::{BodyIndex, ByLane, Unknowns};
use crate::{JointKind, Quat, Spring, WorldParts};

/// In rad/s or m/s: under friction that holds, a joint creeps no faster than this, until it sleeps.
const CREEP_SPEED: f32 = 1e-4;
/// Friction is judged from the speed before a kick. After a blow, it may be this many times too large.
const MAX_FRICTION_EXCESS: f32 = 1.5;
/// Of `θ`. With this, a thousand springs on one body are still stable.
const IMPLICIT_PER_RAD: f32 = 4.0;
/// A hinge that turns further than this in an iteration has no arc that can be followed.
const MAX_ARC_RAD: f32 = 1.0;
const ZERO: f32x4 = f32x4::ZERO;

/// A joint's frame on one of its bodies, in world axes.
#[derive(Clone, Copy)]
struct Frame {
    /// From the body's centre.
    arm: Vec3x4,
    rotation: Quatx4,
}

/// A spring, but for its target.
#[derive(Clone, Copy)]
struct Gains {
    stiffness: f32x4,
    damping: f32x4,
    max_effort: f32x4,
}

/// The springs of four joints, if they have any: what they pull with, and towards what.
fn springs(springs: ByLane<Option<Spring>>) -> Option<(Gains, (f32x4, Quatx4))> {
    let [a, b, c, d] = springs;
    let springs = [a?, b?, c?, d?];
    let gains = Gains {
        stiffness: springs.each(|spring| spring.stiffness).into(),
        damping: springs.each(|spring| spring.damping).into(),
        max_effort: springs.each(|spring| spring.max_effort).into(),
    };
    let rotation = Quatx4::new(springs.each(|spring| spring.target_rotation)).normalised();
    Some((gains, (springs.each(|spring| spring.target).into(), rotation)))
}

/// How a joint's second frame lies in its first.
struct Offset {
    /// In world axes.
    apart: Vec3x4,
    between: Quatx4,
}

pub(super) struct Joint {
    pub(super) form: Form,
    /// The first bodies, and the second ones.
    pub(super) bodies: [ByLane<BodyIndex>; 2],
    /// As the sub-step started, with how far the second was from the first.
    start: [Frame; 2],
    start_apart: Vec3x4,
    /// The lengths of those frames' arms.
    pub(super) arms_m: [f32x4; 2],
    /// The axes of the first frame, now.
    pub(super) frame: [Vec3x4; 3],
    /// From each body's centre to the second one's anchor, now.
    pub(super) arms: [Vec3x4; 2],
    /// The relative motion that it asks for, at that anchor. Its free axes add to that.
    pub(super) wanted: Screw,
    pub(super) axes: ArrayVec<Axis, 3>,
    gauge: Gauge,
    gains: Option<Gains>,
    friction: f32x4,
    /// A hinge's second axis.
    suspension: Option<(Gauge, Gains)>,
}

impl Joint {
    pub(super) fn new(state: &WorldParts, edges: ByLane<&Edge>, bodies: &Bodies) -> Self {
        let (form, joints) = (edges[0].form, edges.each(|edge| &state.joints[edge.row]));
        let [(first, place_a, arm_a), (second, place_b, arm_b)] = [0, 1].each(|side| {
            let frames =
                joints.each(|own| if side == 0 { own.first_frame() } else { own.def.frames[1] });
            let poses = edges.each(|edge| &edge.poses[side]);
            let (place, rotation) = (
                Vec3x4::new(poses.each(|pose| pose.translation)),
                Quatx4::new(poses.each(|pose| pose.rotation)),
            );
            let centre = Vec3x4::new(edges.each(|edge| bodies.rigids[edge.ends[side].0].centre));
            let arm = rotation.turn(Vec3x4::new(frames.each(|frame| frame.translation)));
            let rotation =
                (rotation * Quatx4::new(frames.each(|frame| frame.rotation))).normalised();
            (Frame { arm: (place - centre) + arm, rotation }, place, arm)
        });
        let defs = joints.each(|joint| &joint.def);
        let spring = springs(defs.each(|def| def.spring));
        let gauge = Gauge {
            limits: form.has_limits.then(|| {
                [0, 1].each(|end| defs.each(|def| def.limits.unwrap_or_default()[end]).into())
            }),
            swing_limit_rad: form
                .has_cone
                .then(|| defs.each(|def| def.swing_limit_rad.unwrap_or_default()).into()),
            target: spring.map(|(_, target)| target),
        };
        let struts = joints.each(|joint| joint.suspension());
        let suspension =
            springs(struts.each(|own| own.map(|own| own.spring()))).map(|(gains, target)| {
                let travel_m = struts.each(|own| own.map_or(0.0, |own| own.travel_m)).into();
                (
                    Gauge {
                        limits: Some([ZERO, travel_m]),
                        swing_limit_rad: None,
                        target: Some(target),
                    },
                    gains,
                )
            });
        let motors = defs
            .each(|def| def.motor.map_or([0.0; 2], |motor| [motor.target_speed, motor.max_effort]));
        let motor = [0, 1].each(|at| motors.each(|motor| motor[at]).into());
        let axis = |(at, &slides)| Axis::new(slides, if at == 0 { motor } else { [ZERO; 2] });
        Self {
            form,
            bodies: [0, 1].each(|side| edges.each(|edge| edge.ends[side])),
            start: [first, second],
            start_apart: (place_b - place_a) + (arm_b - arm_a),
            arms_m: [first.arm.length(), second.arm.length()],
            frame: Default::default(),
            arms: Default::default(),
            wanted: Screw::default(),
            axes: form.slides().iter().enumerate().map(axis).collect(),
            gauge,
            gains: spring.map(|(gains, _)| gains),
            friction: defs.each(|def| def.friction).into(),
            suspension,
        }
    }

    /// Moves to where its bodies are.
    #[inline(always)]
    fn follow(&mut self, bodies: &Bodies) -> Offset {
        let [(shift_a, swing_a, first), (shift_b, swing_b, second)] = [0, 1].each(|side| {
            let rigids = self.bodies[side].each(|body| &bodies.rigids[body.0]);
            let (turn, start) =
                (Quatx4::new(rigids.each(|rigid| rigid.rounded_turn)), &self.start[side]);
            (
                Vec3x4::gather(rigids.each(|rigid| rigid.shift)),
                turn.swing(start.arm),
                turn * start.rotation,
            )
        });
        let apart = self.start_apart + (shift_b - shift_a) + (swing_b - swing_a);
        self.arms = [self.start[0].arm + swing_a + apart, self.start[1].arm + swing_b];
        self.frame = first.axes();
        Offset { apart, between: first.inverse() * second }
    }

    /// Turns its axes to where they now lie. Only those that it has are read.
    fn read(&mut self, &Offset { apart, between }: &Offset) -> [Reading; 3] {
        let ([x, y, _], gauge) = (self.frame, &self.gauge);
        let mut readings = [Reading::free(x); 3];
        match self.form.kind {
            JointKind::Spherical => readings = gauge.ball(&self.frame, between),
            JointKind::Prismatic => readings[0] = gauge.along(x, apart.dot(x)),
            JointKind::Distance => {
                readings = ways_along(apart, x).each(Reading::free);
                readings[0] = gauge.along(readings[0].way, apart.length());
                // A rope's ends may pass through each other.
                let is_rope = gauge.limits.map_or(ZERO, |[min, _]| min.simd_eq(ZERO));
                readings[0].room[0] = is_rope.select(NO_LIMITS[0], readings[0].room[0]);
            }
            _ => readings[0] = gauge.twist(x, between),
        }
        if let Some((gauge, _)) = &self.suspension {
            readings[1] = gauge.along(y, apart.dot(y));
        }
        self.axes
            .iter_mut()
            .zip(&readings)
            .for_each(|(axis, reading)| axis.direction.way = reading.way);
        readings
    }

    /// Asks for the motion that keeps its bodies together over a drift of `drift_s`, in which they
    /// would turn as `coast` says. The kick lasts for `kick_s`.
    pub(super) fn aim(
        &mut self,
        bodies: &Bodies,
        now: &Unknowns,
        coast: &[Quat],
        [drift_s, kick_s]: [f32; 2],
    ) {
        let (offset @ Offset { apart, .. }, per_s) =
            (self.follow(bodies), f32x4::splat(drift_s.recip()));
        let [spin_a, spin_b] =
            self.bodies.each(|own| Vec3x4::gather(own.each(|body| now.angular[body.0])));
        let [turn_a, turn_b] = self.bodies.each(|own| Quatx4::new(own.each(|body| coast[body.0])));
        let (kind, [arm_a, arm_b]) = (self.form.kind, self.arms);
        let arm_a = if kind == JointKind::Distance { arm_a - apart } else { arm_a };
        let linear = (turn_a.swing(arm_a) - turn_b.swing(arm_b)) * per_s
            - (spin_a.cross(&arm_a) - spin_b.cross(&arm_b));
        self.wanted = Screw { linear, angular: Vec3x4::default() };
        if self.axes.is_empty() {
            return;
        }
        let (readings, has) = (self.read(&offset), self.relative(now));
        for (axis, Reading { room: [lowest, highest], .. }) in self.axes.iter_mut().zip(&readings) {
            axis.limit([-positives(-*lowest) * per_s, positives(*highest) * per_s]);
        }
        let along = readings[0].way;
        if kind == JointKind::Distance {
            self.wanted.linear = along * linear.dot(along);
            let across_m =
                (has.linear + spin_a.cross(&apart)).across(along) * f32x4::splat(drift_s);
            let moves = swung_room(readings[0].room, apart.length(), across_m.dot(across_m));
            self.axes[0].limit(moves.each(|step| step * per_s));
        } else if let Some(Direction { way, .. }) =
            self.axes.iter().map(|axis| axis.direction).find(|own| own.slides)
        {
            self.wanted.linear = (linear + turn_a.swing(way) * has.linear.dot(way)).across(way);
        }
        if kind == JointKind::Revolute {
            let (swing_a, swing_b) = (turn_a.swing(along), turn_b.swing(along));
            let miss = (along.cross(&(swing_b - swing_a)) + swing_a.cross(&swing_b)) * per_s;
            let has_arc = has.angular.length().simd_lt(MAX_ARC_RAD * per_s);
            self.wanted.angular = (has.angular - miss).across(along) & has_arc;
        }
        self.drive(bodies, &readings, &has, [drift_s, kick_s]);
    }

    /// Asks for no relative motion at this instant. Only a limit that was holding still does.
    pub(super) fn hold(&mut self, bodies: &Bodies, now: &Unknowns, seconds: [f32; 2]) {
        let offset = self.follow(bodies);
        self.wanted = Screw::default();
        if !self.axes.is_empty() {
            self.axes.iter_mut().for_each(Axis::keep_stops);
            let readings = self.read(&offset);
            self.drive(bodies, &readings, &self.relative(now), seconds);
        }
    }

    /// Sets its springs and its friction for a kick, before which it `has` this motion.
    fn drive(&mut self, bodies: &Bodies, readings: &[Reading], has: &Screw, [h, kick_s]: [f32; 2]) {
        let ball_rad_s = (self.form.kind == JointKind::Spherical).then(|| has.angular.length());
        for (at, (axis, reading)) in self.axes.iter_mut().zip(readings).enumerate() {
            axis.act_for(!ZERO, kick_s);
            let is_main = at == 0 || ball_rad_s.is_some();
            let gains = if is_main {
                self.gains.as_ref()
            } else {
                self.suspension.as_ref().map(|(_, gains)| gains)
            };
            if let Some(&Gains { stiffness: k, damping, max_effort }) = gains {
                let [a, b] = [0, 1].each(|side| {
                    lightness(bodies, self.bodies[side], self.arms[side], axis.direction)
                });
                let share = lesser(IMPLICIT_PER_RAD * h * (k * (a + b)).sqrt(), f32x4::ONE);
                axis.spring.get_or_insert_with(Drag::default).set(
                    -k * reading.stretch,
                    damping + share * h * k,
                    max_effort,
                );
            }
            if is_main && self.form.has_friction {
                let speed = ball_rad_s.unwrap_or_else(|| axis.direction.part_of(has).abs());
                let slope = self.friction / speed.fast_max(f32x4::splat(CREEP_SPEED));
                axis.friction.get_or_insert_with(Drag::default).set(
                    ZERO,
                    slope,
                    MAX_FRICTION_EXCESS * self.friction,
                );
            }
        }
    }

    /// Asks for the displacement that removes its error, and returns that error's length and angle.
    pub(super) fn mend(&mut self, bodies: &Bodies) -> [f32x4; 2] {
        let offset = self.follow(bodies);
        let (mut linear, mut errors) = (Vec3x4::default() - offset.apart, [ZERO; 2]);
        if !self.axes.is_empty() {
            let readings = self.read(&offset);
            for (axis, Reading { way, room, .. }) in self.axes.iter_mut().zip(readings) {
                axis.limit(room);
                axis.act_for(!ZERO, 0.0);
                let error = &mut errors[usize::from(!axis.direction.slides)];
                *error = greater(greater(room[0], -room[1]), *error);
                if axis.direction.slides {
                    linear = linear.across(way);
                }
            }
        }
        let angular = match self.form.kind {
            JointKind::Spherical | JointKind::Distance => Vec3x4::default(),
            JointKind::Fixed | JointKind::Prismatic => {
                offset.between.shortest().xyz.along(&self.frame) * f32x4::splat(-2.0)
            }
            JointKind::Revolute => Vec3x4::default() - Swing::of(offset.between).chord(&self.frame),
        };
        self.wanted = Screw { linear, angular };
        [greater(linear.length(), errors[0]), greater(angular.length(), errors[1])]
    }

    /// The second body's motion less the first's, at the anchor.
    #[inline(always)]
    fn relative(&self, now: &Unknowns) -> Screw {
        let [a, b] =
            [0, 1].each(|side| motion_of(&self.bodies[side], now).motion_at(self.arms[side]));
        b - a
    }
}

/// Of four bodies, at their centres.
#[inline(always)]
pub(super) fn motion_of(bodies: &[BodyIndex; LANES], now: &Unknowns) -> Screw {
    let (linear, angular) = (&now.linear[..], &now.angular[..now.linear.len()]);
    Screw {
        linear: Vec3x4::gather(bodies.each(|body| linear[body.0])),
        angular: Vec3x4::gather(bodies.each(|body| angular[body.0])),
    }
}

/// One over the mass that bodies show along a direction, at the end of an arm.
fn lightness(
    bodies: &Bodies,
    own: ByLane<BodyIndex>,
    arm: Vec3x4,
    Direction { slides, way }: Direction,
) -> f32x4 {
    let lever = if slides { arm.cross(&way) } else { way };
    let turning = positives(lever.dot(lever.along(&bodies.inverse_inertias(own))));
    if slides {
        turning + f32x4::from(own.each(|body| bodies.rigids[body.0].inverse_mass))
    } else {
        turning
    }
}

/// The moves along a distance joint that reach its limits, when its end also moves across it. That move
/// comes squared.
fn swung_room([lowest, highest]: [f32x4; 2], length_m: f32x4, across_2: f32x4) -> [f32x4; 2] {
    [-positives(-lowest), positives(highest)].each(|room_m| {
        // `√(limit² − across²) − length`, without the subtraction that would round it.
        let limit_m = length_m + room_m;
        let reach_m = positives(limit_m * limit_m - across_2).sqrt();
        let short_m = lesser(across_2 / (limit_m + reach_m + f32::MIN_POSITIVE), limit_m);
        room_m - (short_m & room_m.is_finite())
    })
}
