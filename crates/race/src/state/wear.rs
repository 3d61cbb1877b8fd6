//! What changes about an entity.

use physics_core::{Frame, Pose, Velocity, World};
use track_collision::{Entity, EntityKind, Motion, MotionCurve, PlacedEntity};

/// A car that only rests against the place where an entity would appear is not in its way.
pub(crate) const BLOCKING_DEPTH_M: f32 = 0.001;
/// Two poses that differ by less are the same, but for rounding.
const ROUNDING: f32 = 1e-5;

/// How one entity is faring.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Wear {
    pub(crate) fatigue: f32,
    pub(crate) broken_at: Option<Frame>,
}

impl Wear {
    /// Whether an entity could be in this state, and its body as it is.
    pub(crate) fn is_sound(
        self,
        entity: &Entity,
        placed: Option<&PlacedEntity>,
        world: &World,
    ) -> bool {
        let is_consistent = (0.0..=f32::from(entity.destructible)).contains(&self.fatigue)
            && self.broken_at.is_some() == (self.fatigue == 1.0)
            && self.broken_at <= Some(world.frame());
        is_consistent
            && placed.and_then(|placed| world.body(placed.body).ok()).is_none_or(|body| {
                let is_still = body.velocity() == Velocity::default();
                let is_on_schedule =
                    is_at(body.pose(), entity.pose_at(self.broken_at.unwrap_or(world.frame())));
                body.is_enabled() == self.broken_at.is_none()
                    && match entity.kind {
                        // A car may have held it up.
                        EntityKind::Moving(Motion {
                            curve: MotionCurve::Step { .. },
                            amplitude_m,
                            ..
                        }) => {
                            is_still
                                && body.pose().translation.distance(entity.position)
                                    < amplitude_m.length() + BLOCKING_DEPTH_M
                        }
                        EntityKind::Moving(_) => is_on_schedule,
                        _ => is_still && is_on_schedule,
                    }
            })
    }
}

pub(crate) fn is_at(a: Pose, b: Pose) -> bool {
    let turn = (a.rotation.inverse() * b.rotation).xyz();
    a.translation.distance(b.translation).max(turn.length())
        < ROUNDING * (1.0 + b.translation.length())
}
