//! A last line of defence for a shape that turns too far in a sub-step for its corners to be
//! followed. However it turns, it holds a ball around its middle, and that ball is kept out too.

use parry3d::shape::Ball;

use super::convex::thickness;
use super::{Motion, Sweep};
use crate::{Pose, Vec3};

/// A little more than sub-steps are cut to allow, so only a turn that outruns the cuts is a whirl.
const WHIRL_RAD: f32 = 0.5;
/// Of the largest ball that fits. The shape's own surface must touch first, or it would not grip.
const CORE_SHARE: f32 = 0.75;

/// A ball around a shape's middle.
pub(crate) struct Core {
    ball: Ball,
    motion: Motion,
}

impl Core {
    /// None for a shape whose turn can be followed. A hit that blocks `blocked_m` of its movement
    /// may turn it too.
    pub(crate) fn of(sweep: &Sweep, blocked_m: f32) -> Option<Self> {
        let whirls = sweep.motion.turn.length().max(blocked_m / sweep.arm_m) > WHIRL_RAD;
        (whirls && sweep.shape.is_convex()).then(|| Self {
            ball: Ball::new(CORE_SHARE * thickness(sweep.shape)),
            motion: Motion::new(sweep.middle, sweep.travel, Vec3::ZERO),
        })
    }

    /// Where it must be pushed. The solver would carry any other point round with the turn.
    pub(crate) fn middle(&self) -> Vec3 {
        self.motion.centre
    }

    pub(crate) fn sweep(&self) -> Sweep<'_> {
        Sweep::new(&self.ball, Pose::from_translation(self.middle()), self.motion)
    }
}
