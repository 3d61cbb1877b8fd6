//! The motor and the limits on a joint's one free axis.
//!
//! Together they tie the axis's speed `u` to its impulse `λ` by a staircase:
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

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Axis {
    step: Step,
    lowest: f32,
    highest: f32,
    target: f32,
    /// The motor's greatest impulse: 0 if there is none.
    most: f32,
}

impl Axis {
    /// Sets the staircase for a solve, and stays on the same step if that is still there.
    pub(super) fn set(&mut self, [lowest, highest]: [f32; 2], target: f32, most: f32) {
        self.step = match self.step {
            Step::AtLowest if lowest.is_infinite() => Step::Braking,
            Step::AtHighest if highest.is_infinite() => Step::Driving,
            Step::AtTarget if most == 0.0 => Step::Driving,
            step => step,
        };
        *self = Self { lowest, highest, target, most, ..*self };
    }

    /// Whether the lower limit and the upper one are holding.
    pub(super) fn stops(&self) -> [bool; 2] {
        [self.lowest, self.highest].map(|limit| self.known() == Known::Speed(limit))
    }

    pub(super) fn known(&self) -> Known {
        match self.step {
            Step::AtLowest => Known::Speed(self.lowest),
            Step::Driving => Known::Impulse(self.most),
            Step::AtTarget => Known::Speed(self.target.clamp(self.lowest, self.highest)),
            Step::Braking => Known::Impulse(-self.most),
            Step::AtHighest => Known::Speed(self.highest),
        }
    }

    /// Takes the result of a solve, and returns whether it had to change its step. Unless it
    /// `may_hold`, it only lets go, which cannot go round in circles.
    pub(super) fn settle(&mut self, speed: f32, impulse: f32, may_hold: bool) -> bool {
        let Self { step, lowest, highest, target, most } = *self;
        let sign =
            |is_positive| if is_positive { (Step::Driving, most) } else { (Step::Braking, -most) };
        self.step = match self.known() {
            Known::Speed(held) => {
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
