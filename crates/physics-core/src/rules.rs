use crate::collider::MAX_FRICTION;
use crate::{ColliderId, Error, MAX_SPEED_MPS, Vec3, check};

/// A caller's say over contacts, for [`World::step_with`](crate::World::step_with).
///
/// Each method may be called any number of times in a frame, so it must be a pure function of
/// its arguments and of state that rolls back with the world. `()` changes nothing.
pub trait ContactRules {
    /// Whether two colliders that pass their filters may touch. The lower id comes first.
    fn may_touch(&self, _colliders: [ColliderId; 2]) -> bool {
        true
    }

    /// Changes how one patch of contact behaves: ice on a road, or a conveyor belt.
    fn adjust(&self, _surface: &mut ContactSurface) {}

    /// Whether the answers can change for two colliders that keep still, as for a trapdoor or a belt
    /// that starts. If so, each step asks about the contacts of sleeping bodies too, and wakes those that
    /// no longer hold. Return `false` to spare that, and [wake](crate::World::wake) them yourself.
    fn may_change(&self) -> bool {
        true
    }
}

impl ContactRules for () {
    fn may_change(&self) -> bool {
        false
    }
}

/// One flat patch of contact, about to be solved.
#[derive(Debug, Clone, PartialEq)]
pub struct ContactSurface {
    pub(crate) colliders: [ColliderId; 2],
    pub(crate) point: Vec3,
    pub(crate) normal: Vec3,
    /// The combined friction, from 0 to 100.
    pub friction: f32,
    /// The combined restitution, from 0 to 1.
    pub restitution: f32,
    /// How each collider's surface runs over its body, in world axes. The part along the normal
    /// is ignored.
    pub surface_velocities_mps: [Vec3; 2],
}

impl ContactSurface {
    /// The lower id comes first.
    pub fn colliders(&self) -> [ColliderId; 2] {
        self.colliders
    }

    /// Where they are expected to touch, in world space.
    pub fn point(&self) -> Vec3 {
        self.point
    }

    /// From the first collider to the second.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::range("a contact's friction", self.friction, 0.0, MAX_FRICTION)?;
        check::range("a contact's restitution", self.restitution, 0.0, 1.0)?;
        let check_speed = |&velocity| check::length("a surface's speed", velocity, MAX_SPEED_MPS);
        self.surface_velocities_mps.iter().try_for_each(check_speed)
    }
}
