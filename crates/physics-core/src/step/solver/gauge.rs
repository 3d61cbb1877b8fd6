//! Where each free axis of a joint lies, how far it is from its limits, and how far its spring is stretched.
//!
//! A ball joint whose frames have the axes `a` and `b` has three, at right angles. For a swing of `θ`:
//!
//! ```text
//! twist     t = unit(a + b)      its angle changes at ω · t / cos(θ/2)
//! swing     s = unit(a × b)      θ changes at ω · s
//! sweep     t × s                takes the swing round its cone
//! ```

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use crate::joint::{swing_rad, twist_rad};
use crate::{JointDef, Spring};

/// Limits of ±π would be one place. A hinge's stop half a degree short, so that the two can be told apart.
const MAX_ANGLE_RAD: f64 = PI - 0.009;
/// A smaller swing has no direction to speak of.
const LEAST_SWING_RAD: f64 = 1e-6;
pub(super) const NO_LIMITS: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// How one axis stands.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) way: DVec3,
    /// The moves that would reach its lower limit and its upper one.
    pub(super) room: [f64; 2],
    /// How far it is past its spring's target.
    pub(super) stretch: f64,
}

impl Reading {
    pub(super) fn free(way: DVec3) -> Self {
        Self { way, room: NO_LIMITS, stretch: 0.0 }
    }

    /// Of a length.
    pub(super) fn along(
        way: DVec3,
        position: f64,
        limits: Option<[f32; 2]>,
        spring: Option<Spring>,
    ) -> Self {
        let room =
            limits.map_or(NO_LIMITS, |limits| limits.map(|limit| f64::from(limit) - position));
        Self {
            way,
            room,
            stretch: spring.map_or(0.0, |spring| position - f64::from(spring.target)),
        }
    }

    /// Of the twist between two frames. Without limits, a spring takes the short way round.
    pub(super) fn twist(def: &JointDef, [first, second]: [DQuat; 2]) -> Self {
        let way = first * DVec3::X;
        if def.limits.is_none() && def.spring.is_none() {
            return Self::free(way);
        }
        let target = def.spring.map_or(0.0, |spring| f64::from(spring.target));
        let (middle, half) = def.limits.map_or((target, f64::INFINITY), |limits| {
            let [min, max] = limits.map(f64::from);
            ((min + max) / 2.0, ((max - min) / 2.0).min(MAX_ANGLE_RAD))
        });
        let angle = twist_rad(first.conjugate() * second) - middle;
        let angle = angle - TAU * (angle / TAU).round();
        Self { way, room: [-half - angle, half - angle], stretch: angle + middle - target }
    }

    /// Of a ball joint's twist, swing and sweep.
    pub(super) fn ball(def: &JointDef, frames @ [first, second]: [DQuat; 2]) -> [Self; 3] {
        let (a, b) = (first * DVec3::X, second * DVec3::X);
        let (twist, twice_cosine) = (a + b).normalize_and_length();
        let (twist, swing) = match a.cross(b).normalize_and_length() {
            (swing, sine) if sine > LEAST_SWING_RAD => (twist, swing),
            _ => (a, first * DVec3::Y),
        };
        let mut readings = [twist, swing, twist.cross(swing)].map(Self::free);
        if def.limits.is_some() {
            readings[0].room = Self::twist(def, frames).room.map(|room| room * twice_cosine / 2.0);
        }
        if let Some(limit) = def.swing_limit_rad.map(f64::from) {
            let angle = swing_rad(first.conjugate() * second);
            (readings[1].room, readings[2].room) =
                ([-limit - angle, limit - angle], [-limit, limit]);
        }
        if let Some(spring) = def.spring {
            let miss = second * (first * spring.target_rotation.as_dquat().normalize()).conjugate();
            let (axis, sine) = miss.xyz().normalize_and_length();
            let angle = 2.0 * libm::atan2(sine, miss.w.abs()).copysign(miss.w);
            readings.iter_mut().for_each(|reading| reading.stretch = reading.way.dot(axis) * angle);
        }
        readings
    }
}
