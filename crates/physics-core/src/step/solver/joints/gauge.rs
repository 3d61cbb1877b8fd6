//! Where each free axis of a joint lies, how far it is from its limits, and how far its spring is stretched.
//!
//! A ball joint whose frames have the axes `a` and `b` has three, at right angles. For a swing of `θ`:
//!
//! ```text
//! twist     t = unit(a + b)      its angle changes at ω · t / cos(θ/2)
//! swing     s = unit(a × b)      θ changes at ω · s
//! sweep     t × s                takes the swing round its cone
//! ```

use std::f32::consts::{PI, TAU};

use super::axis::NO_LIMITS;

use crate::lanes::{Each, Quatx4, Vec3x4, angle_rad, f32x4, lesser};

/// Limits of ±π would be one place. A hinge's stop half a degree short, so that the two can be told apart.
const MAX_ANGLE_RAD: f32 = PI - 0.009;
/// A smaller swing has no direction to speak of.
const LEAST_SWING_RAD: f32 = 1e-6;

/// What the positions of four joints are measured against.
#[derive(Clone, Copy, Default)]
pub(super) struct Gauge {
    pub(super) limits: Option<[f32x4; 2]>,
    pub(super) swing_limit_rad: Option<f32x4>,
    /// A spring's position, and its rotation.
    pub(super) target: Option<(f32x4, Quatx4)>,
}

/// How one axis stands.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) way: Vec3x4,
    /// The moves that would reach its lower limit and its upper one.
    pub(super) room: [f32x4; 2],
    /// How far it is past its spring's target.
    pub(super) stretch: f32x4,
}

impl Reading {
    #[inline(always)]
    pub(super) fn free(way: Vec3x4) -> Self {
        Self { way, room: NO_LIMITS, stretch: f32x4::ZERO }
    }
}

impl Gauge {
    /// Of a length.
    pub(super) fn along(&self, way: Vec3x4, position: f32x4) -> Reading {
        Reading {
            way,
            room: self.limits.map_or(NO_LIMITS, |limits| limits.each(|limit| limit - position)),
            stretch: self.target.map_or(f32x4::ZERO, |(target, _)| position - target),
        }
    }

    /// Of the twist in the rotation `between` two frames. Without limits, a spring takes the short way round.
    #[inline(always)]
    pub(super) fn twist(&self, way: Vec3x4, between: Quatx4) -> Reading {
        if self.limits.is_none() && self.target.is_none() {
            return Reading::free(way);
        }
        let target = self.target.map_or(f32x4::ZERO, |(target, _)| target);
        let (middle, half) = self.limits.map_or((target, f32x4::INFINITY), |[min, max]| {
            ((min + max) * 0.5, lesser((max - min) * 0.5, f32x4::splat(MAX_ANGLE_RAD)))
        });
        let Quatx4 { xyz, w } = between.shortest();
        let angle = 2.0 * angle_rad(xyz.x, w) - middle;
        let angle = angle - (f32x4::splat(TAU).copysign(angle) & angle.abs().simd_gt(PI));
        Reading { way, room: [-half - angle, half - angle], stretch: angle + (middle - target) }
    }

    /// Of a ball joint's twist, swing and sweep. `axes` are its first frame's.
    #[inline(always)]
    pub(super) fn ball(&self, axes: &[Vec3x4; 3], between: Quatx4) -> [Reading; 3] {
        let swing = Swing::of(between);
        let mut readings = swing.ways(axes).each(Reading::free);
        if self.limits.is_some() {
            readings[0].room = self.twist(axes[0], between).room.each(|room| room * swing.cosine);
        }
        if let Some(limit) = self.swing_limit_rad {
            let angle = 2.0 * angle_rad(swing.sine, swing.cosine);
            (readings[1].room, readings[2].room) =
                ([-limit - angle, limit - angle], [-limit, limit]);
        }
        if let Some((_, target)) = self.target {
            let Quatx4 { xyz, w } = (between * target.inverse()).shortest();
            let sine = xyz.length();
            let miss = xyz.along(axes) * (2.0 * angle_rad(sine, w) / (sine + f32::MIN_POSITIVE));
            readings.iter_mut().for_each(|reading| reading.stretch = reading.way.dot(miss));
        }
        readings
    }
}

/// The part of a rotation that takes X the short way to its place.
pub(super) struct Swing {
    /// Of half its angle.
    sine: f32x4,
    cosine: f32x4,
    /// Where X has gone: along Y and along Z. Its length is the sine of the whole angle.
    lean: [f32x4; 2],
}

impl Swing {
    #[inline(always)]
    pub(super) fn of(rotation @ Quatx4 { xyz: Vec3x4 { x, y, z }, w }: Quatx4) -> Self {
        let [gone, ..] = rotation.axes();
        Self {
            sine: (y * y + z * z).sqrt(),
            cosine: (x * x + w * w).sqrt(),
            lean: [gone.y, gone.z],
        }
    }

    /// The ways of twist, swing and sweep, in a frame that has these axes.
    #[inline(always)]
    fn ways(&self, axes @ [x, ..]: &[Vec3x4; 3]) -> [Vec3x4; 3] {
        let (is_clear, [outward, swing]) = self.directions(axes);
        let (sine, cosine) = (self.sine & is_clear, is_clear.select(self.cosine, f32x4::ONE));
        [*x * cosine + outward * sine, swing, *x * sine - outward * cosine]
    }

    /// Its axis, times its chord: about its angle, if that is small.
    pub(super) fn chord(&self, axes @ [_, y, z]: &[Vec3x4; 3]) -> Vec3x4 {
        let (is_clear, [_, swing]) = self.directions(axes);
        let is_slight = !is_clear & self.sine.simd_lt(self.cosine);
        Vec3x4::select(is_slight, *z * self.lean[0] - *y * self.lean[1], swing * (2.0 * self.sine))
    }

    /// Whether it has a direction, which way X leans, and about which. Without one, it is taken to be about Y.
    #[inline(always)]
    fn directions(&self, [_, y, z]: &[Vec3x4; 3]) -> (f32x4, [Vec3x4; 2]) {
        let length = (self.lean[0] * self.lean[0] + self.lean[1] * self.lean[1]).sqrt();
        let (is_clear, per_length) = (length.simd_gt(LEAST_SWING_RAD), f32x4::ONE / length);
        let along_y = (self.lean[0] * per_length) & is_clear;
        let along_z = is_clear.select(self.lean[1] * per_length, -f32x4::ONE);
        (is_clear, [*y * along_y + *z * along_z, *z * along_y - *y * along_z])
    }
}

/// Three directions at right angles, of which the first is along a vector, or else along `otherwise`.
pub(super) fn ways_along(vector: Vec3x4, otherwise: Vec3x4) -> [Vec3x4; 3] {
    let ways = [0, 1, 2, 3].each(|lane| {
        let way = vector.lane(lane).normalize_or(otherwise.lane(lane).normalize());
        let (first, second) = way.any_orthonormal_pair();
        [way, first, second]
    });
    [0, 1, 2].each(|at| Vec3x4::new(ways.each(|own| own[at])))
}
