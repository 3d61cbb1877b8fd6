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

use glam::DVec3;

use super::spatial::Screw;
use crate::Motor;
use crate::lanes::Each;

/// Which step of the staircase an axis is on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Step {
    AtLowest,
    Driving,
    #[default]
    AtTarget,
    Braking,
    AtHighest,
}

/// What is known of an axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Known {
    Speed(f32),
    Impulse(f32),
}

/// The force or torque `at_rest − slope × u`, held to `±most`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drag {
    at_rest: f64,
    slope: f64,
    most: f64,
    /// ±1 while it is held to one of those bounds, and else 0.
    side: f64,
}

impl Drag {
    pub(super) fn set(&mut self, at_rest: f64, slope: f64, most: f64) {
        *self = Self { at_rest, slope, most, ..*self };
    }

    /// What it gives at no speed, and how that falls with the speed.
    fn line(&self) -> [f64; 2] {
        if self.side == 0.0 { [self.at_rest, self.slope] } else { [self.side * self.most, 0.0] }
    }

    fn settle(&mut self, speed: f64, may_hold: bool) -> bool {
        let (wanted, old) = (self.at_rest - self.slope * speed, self.side);
        if old == 0.0 && wanted.abs() > self.most {
            self.side = wanted.signum();
        } else if may_hold && wanted * old < self.most {
            self.side = 0.0;
        }
        self.side != old
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Axis {
    /// Whether it is a way to slide, and not to turn.
    pub(super) slides: bool,
    /// In world axes.
    pub(super) way: DVec3,
    pub(super) spring: Drag,
    pub(super) friction: Drag,
    step: Step,
    lowest: f32,
    highest: f32,
    /// The motor's speed, and its effort: 0 if there is none.
    target: f32,
    effort: f32,
    /// For how long the motor and the drags act.
    seconds: f32,
}

impl Axis {
    pub(super) fn new(slides: bool, motor: Option<Motor>) -> Self {
        let (target, effort) =
            motor.map_or((0.0, 0.0), |motor| (motor.target_speed, motor.max_effort));
        Self { slides, target, effort, ..Self::default() }
    }

    /// Sets the speeds that its limits allow, and stays on the same step if that is still there.
    pub(super) fn limit(&mut self, [lowest, highest]: [f32; 2]) {
        self.step = match self.step {
            Step::AtLowest if lowest.is_infinite() => Step::Braking,
            Step::AtHighest if highest.is_infinite() => Step::Driving,
            step => step,
        };
        (self.lowest, self.highest) = (lowest, highest);
    }

    /// With no time, only its limits act.
    pub(super) fn act_for(&mut self, seconds: f32) {
        self.seconds = seconds;
        if self.step == Step::AtTarget && self.most() == 0.0 {
            self.step = Step::Driving;
        }
    }

    /// The motor's greatest impulse.
    fn most(&self) -> f32 {
        self.effort * self.seconds
    }

    /// The impulse of its drags at no speed, and how that falls with the speed.
    #[inline]
    pub(super) fn drag(&self) -> [f64; 2] {
        let (spring, friction) = (self.spring.line(), self.friction.line());
        [0, 1].each(|at| (spring[at] + friction[at]) * f64::from(self.seconds))
    }

    /// A unit of motion along it.
    pub(super) fn unit(&self) -> Screw {
        let (linear, angular) =
            if self.slides { (self.way, DVec3::ZERO) } else { (DVec3::ZERO, self.way) };
        Screw { linear, angular }
    }

    pub(super) fn speed_in(&self, motion: Screw) -> f64 {
        self.way.dot(if self.slides { motion.linear } else { motion.angular })
    }

    /// Where the force or the torque that lies along it starts, among its joint's six impulses.
    pub(super) fn offset(&self) -> usize {
        if self.slides { 0 } else { 3 }
    }

    /// Whether the lower limit and the upper one are holding.
    pub(super) fn stops(&self) -> [bool; 2] {
        [self.lowest, self.highest].map(|limit| self.known() == Known::Speed(limit))
    }

    pub(super) fn known(&self) -> Known {
        match self.step {
            Step::AtLowest => Known::Speed(self.lowest),
            Step::Driving => Known::Impulse(self.most()),
            Step::AtTarget => Known::Speed(self.target.clamp(self.lowest, self.highest)),
            Step::Braking => Known::Impulse(-self.most()),
            Step::AtHighest => Known::Speed(self.highest),
        }
    }

    /// Takes the result of a solve, and returns whether it had to change. Unless it
    /// `may_hold`, it only lets go, which cannot go round in circles.
    #[inline]
    pub(super) fn settle(&mut self, speed: f64, impulse: f32, may_hold: bool) -> bool {
        let has_climbed = self.climb(speed, impulse, may_hold);
        has_climbed
            | (self.seconds > 0.0
                && self.spring.settle(speed, may_hold) | self.friction.settle(speed, may_hold))
    }

    #[inline]
    fn climb(&mut self, exact_speed: f64, impulse: f32, may_hold: bool) -> bool {
        let speed = exact_speed as f32;
        let (Self { step, lowest, highest, target, .. }, most) = (*self, self.most());
        let sign =
            |is_positive| if is_positive { (Step::Driving, most) } else { (Step::Braking, -most) };
        self.step = match self.known() {
            Known::Speed(held) => {
                let [at_rest, slope] = self.drag();
                let impulse = impulse - (at_rest - slope * exact_speed) as f32;
                let (faster, least) = sign(held < target);
                let (slower, greatest) = sign(held <= target);
                match () {
                    () if held < highest && impulse < least => faster,
                    () if held > lowest && impulse > greatest => slower,
                    () => step,
                }
            }
            _ if !may_hold => step,
            _ if most > 0.0 && (speed > target) == (step == Step::Driving) && speed != target => {
                Step::AtTarget
            }
            _ if speed < lowest => Step::AtLowest,
            _ if speed > highest => Step::AtHighest,
            _ => step,
        };
        self.step != step
    }
}
