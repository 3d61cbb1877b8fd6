//! A last line of defence for a shape that turns too far in a sub-step for its corners to be
//! followed. However it turns, it holds a ball around its middle, and that ball is kept out too.

use parry3d::shape::Ball;

use super::{Motion, Sweep};
use crate::shape::Solid;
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
    /// None for a shape that needs no such defence. Unhindered, it would end `depth_m` into
    /// something: a hit that deep may set it whirling, or leave its middle on the far side.
    pub(crate) fn of(sweep: &Sweep, depth_m: f32) -> Option<Self> {
        let whirls = sweep.motion.turn_rad > WHIRL_RAD;
        let radius_m = CORE_SHARE * sweep.solid.size.thickness_m;
        ((whirls || depth_m > WHIRL_RAD * radius_m) && sweep.solid.shape.is_convex()).then(|| {
            Self {
                ball: Ball::new(radius_m),
                motion: Motion::new(sweep.middle, sweep.travel, Vec3::ZERO),
            }
        })
    }

    pub(crate) fn sweep(&self) -> Sweep<'_> {
        Sweep::new(Solid::new(&self.ball), Pose::from_translation(self.motion.centre), &self.motion)
    }
}
