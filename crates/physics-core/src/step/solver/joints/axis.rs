//! The motor, the limits, the spring and the friction on one free axis of a joint.
//!
//! The first two tie the axis's speed `u` to its impulse `λ` by a staircase:
//!
//! ```text
//! u = lowest           λ ≥ what the motor gives      the lower limit holds
//! u < target           λ = +most
//! u = target           |λ| ≤ most                    the motor holds
//! u > target           λ = −most
//! u = highest          λ ≤ what the motor gives      the upper limit holds
//! ```
//!
//! On each step of it either `u` or `λ` is known, which a [tree](super::tree) solves exactly. If the
//! other comes out beyond that step, the axis moves to the next, and the tree is solved again.
//!
//! A spring or friction adds a [`Drag`], which is a force that falls in proportion to `u`. The tree solves
//! that exactly too, so it is implicit, and stable however steep.

use super::spatial::Direction;
use crate::lanes::{Each, Real, f32x4, greater, lesser};

const ZERO: f32x4 = f32x4::ZERO;
pub(super) const NO_LIMITS: [f32x4; 2] = [f32x4::NEG_INFINITY, f32x4::INFINITY];

/// The steps of the staircase. They are numbers, so that each lane can be on its own.
const AT_LOWEST: f32x4 = f32x4::splat(-2.0);
const DRIVING: f32x4 = f32x4::splat(-1.0);
const AT_TARGET: f32x4 = ZERO;
const BRAKING: f32x4 = f32x4::splat(1.0);
const AT_HIGHEST: f32x4 = f32x4::splat(2.0);

/// The force or torque `at_rest − slope × u`, held to `±most`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drag {
    at_rest: f32x4,
    slope: f32x4,
    most: f32x4,
    /// ±1 while it is held to one of those bounds, and else 0.
    side: f32x4,
}

impl Drag {
    #[inline(always)]
    pub(super) fn set(&mut self, at_rest: f32x4, slope: f32x4, most: f32x4) {
        *self = Self { at_rest, slope, most, ..*self };
    }

    /// What it gives at no speed, and how that falls with the speed.
    #[inline(always)]
    fn line(&self) -> [f32x4; 2] {
        let is_within = self.side.simd_eq(ZERO);
        [is_within.select(self.at_rest, self.side * self.most), self.slope & is_within]
    }

    /// Returns which of these lanes had to change.
    #[inline(always)]
    fn settle<R: Real>(&mut self, speed: R, lanes: f32x4, may_hold: f32x4) -> f32x4 {
        let wanted = (R::of(self.at_rest) - R::of(self.slope) * speed).rounded();
        let is_within = self.side.simd_eq(ZERO);
        let leaves = is_within & wanted.abs().simd_gt(self.most);
        let returns = !is_within & may_hold & (wanted * self.side).simd_lt(self.most);
        let changes = (leaves | returns) & lanes;
        if changes.any() {
            self.side = changes.select(f32x4::ONE.copysign(wanted) & leaves, self.side);
        }
        changes
    }
}

/// What is known of an axis on its step.
#[derive(Clone, Copy, Default)]
pub(super) struct Stance {
    /// A mask of the lanes whose speed is known. In the others, the impulse is.
    pub(super) is_held: f32x4,
    /// Each is 0 where it is not known.
    pub(super) speed: f32x4,
    pub(super) impulse: f32x4,
    /// The step ends where the unknown one passes these.
    bounds: [f32x4; 2],
}

/// One axis of four joints.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Axis {
    /// In world axes.
    pub(super) direction: Direction,
    pub(super) spring: Option<Drag>,
    pub(super) friction: Option<Drag>,
    step: f32x4,
    lowest: f32x4,
    highest: f32x4,
    /// The motor's speed, and its effort: 0 if there is none.
    target: f32x4,
    effort: f32x4,
    /// For how long the motor and the drags act.
    seconds: f32x4,
}

impl Axis {
    pub(super) fn new(slides: bool, [target, effort]: [f32x4; 2]) -> Self {
        Self {
            direction: Direction { slides, ..Direction::default() },
            target,
            effort,
            ..Self::default()
        }
    }

    #[inline(always)]
    fn is_on(&self, step: f32x4) -> f32x4 {
        self.step.simd_eq(step)
    }

    /// Sets the speeds that its limits allow, and stays on the same step if that is still there.
    #[inline(always)]
    pub(super) fn limit(&mut self, [lowest, highest]: [f32x4; 2]) {
        self.step =
            (self.is_on(AT_LOWEST) & lowest.simd_eq(NO_LIMITS[0])).select(BRAKING, self.step);
        self.step =
            (self.is_on(AT_HIGHEST) & highest.simd_eq(NO_LIMITS[1])).select(DRIVING, self.step);
        (self.lowest, self.highest) = (lowest, highest);
    }

    /// Keeps only the limits that are holding, and has them allow no speed.
    pub(super) fn keep_stops(&mut self) {
        let Stance { is_held, speed, .. } = self.stance();
        let stops = [self.lowest, self.highest].each(|limit| is_held & speed.simd_eq(limit));
        self.limit([0, 1].each(|end| NO_LIMITS[end] & !stops[end]));
    }

    /// In these lanes. With no time, only its limits act.
    #[inline(always)]
    pub(super) fn act_for(&mut self, lanes: f32x4, seconds: f32) {
        self.seconds = lanes.select(f32x4::splat(seconds), self.seconds);
        self.step = (self.is_on(AT_TARGET) & self.most().simd_eq(ZERO)).select(DRIVING, self.step);
    }

    /// The motor's greatest impulse.
    #[inline(always)]
    fn most(&self) -> f32x4 {
        self.effort * self.seconds
    }

    /// The impulse of its drags at no speed, and how that falls with the speed.
    #[inline(always)]
    pub(super) fn drag<R: Real>(&self) -> [R; 2] {
        let [spring, friction] =
            [&self.spring, &self.friction].each(|drag| drag.as_ref().map_or([ZERO; 2], Drag::line));
        [0, 1].each(|at| (R::of(spring[at]) + R::of(friction[at])) * R::of(self.seconds))
    }

    #[inline(always)]
    pub(super) fn stance(&self) -> Stance {
        let (Self { lowest, highest, target, .. }, most) = (*self, self.most());
        let (is_driving, is_braking, has_motor) =
            (self.is_on(DRIVING), self.is_on(BRAKING), most.simd_gt(ZERO));
        let (is_held, aim) = (!(is_driving | is_braking), lesser(greater(target, lowest), highest));
        let speed =
            self.is_on(AT_LOWEST).select(lowest, self.is_on(AT_HIGHEST).select(highest, aim));
        let impulses = [
            speed.simd_lt(highest).select(speed.simd_lt(target).select(most, -most), NO_LIMITS[0]),
            speed.simd_gt(lowest).select(speed.simd_le(target).select(most, -most), NO_LIMITS[1]),
        ];
        let speeds = [
            (is_braking & has_motor).select(aim, lowest),
            (is_driving & has_motor).select(aim, highest),
        ];
        Stance {
            is_held,
            speed: speed & is_held,
            impulse: (most & is_driving) | (-most & is_braking),
            bounds: [0, 1].each(|end| is_held.select(impulses[end], speeds[end])),
        }
    }

    /// Takes the result of a solve in which it had this stance, and returns which of these lanes had to
    /// change. The impulse is without the drags'. Where it may not hold, it only lets go, which cannot go
    /// round in circles.
    #[inline(always)]
    pub(super) fn settle<R: Real>(
        &mut self,
        stance: &Stance,
        (speed, impulse): (R, R),
        lanes: f32x4,
        may_hold: f32x4,
    ) -> f32x4 {
        let unknown = stance.is_held.select(impulse.rounded(), speed.rounded());
        let (is_under, is_over) =
            (unknown.simd_lt(stance.bounds[0]), unknown.simd_gt(stance.bounds[1]));
        let mut changes = (is_under | is_over) & (stance.is_held | may_hold) & lanes;
        if changes.any() {
            self.step = changes.select(self.next_step(stance, unknown, is_under), self.step);
        }
        let acting = lanes & self.seconds.simd_gt(ZERO);
        if let Some(spring) = &mut self.spring {
            changes |= spring.settle(speed, acting, may_hold);
        }
        if let Some(friction) = &mut self.friction {
            changes |= friction.settle(speed, acting, may_hold);
        }
        changes
    }

    /// For an unknown that `is_under` its bounds, or else over them.
    #[inline(always)]
    fn next_step(&self, stance: &Stance, unknown: f32x4, is_under: f32x4) -> f32x4 {
        let drives =
            is_under.select(stance.speed.simd_lt(self.target), stance.speed.simd_le(self.target));
        let has_passed =
            self.is_on(DRIVING).select(unknown.simd_gt(self.target), unknown.simd_lt(self.target));
        let at_limit = is_under.select(AT_LOWEST, AT_HIGHEST);
        let held = (self.most().simd_gt(ZERO) & has_passed).select(AT_TARGET, at_limit);
        stance.is_held.select(drives.select(DRIVING, BRAKING), held)
    }
}
