use physics_core::glam::Mat3;
use physics_core::{Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A place on the line that cars should follow.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RoutePoint {
    /// On the road's surface, in its middle.
    pub position: Vec3,
    /// The direction of travel.
    pub forward: Vec3,
    /// The surface's normal, which on a bank is not the vertical.
    pub up: Vec3,
    /// The road's whole width.
    pub width_m: f32,
}

impl RoutePoint {
    /// `forward` and `up` must be of unit length, and at right angles.
    pub fn new(position: Vec3, forward: Vec3, up: Vec3, width_m: f32) -> Self {
        Self { position, forward, up, width_m }
    }

    /// Across the road, to the driver's right.
    pub fn right(&self) -> Vec3 {
        self.forward.cross(self.up)
    }

    /// Its position, with −Z forward and +Y up.
    pub fn pose(&self) -> Pose {
        facing(self.position, self.forward, self.up)
    }

    /// Part of the straight way to another point.
    pub(super) fn lerp(&self, to: &Self, share: f32) -> Self {
        let forward = self.forward.lerp(to.forward, share).normalize_or(self.forward);
        Self {
            position: self.position.lerp(to.position, share),
            forward,
            up: self.up_towards(to, share, forward),
            width_m: self.width_m + (to.width_m - self.width_m) * share,
        }
    }

    /// Part of the way from its own up to another point's, at right angles to `forward`.
    pub(super) fn up_towards(&self, to: &Self, share: f32, forward: Vec3) -> Vec3 {
        let choices = [self.up.lerp(to.up, share), self.up, to.up, Vec3::Y, Vec3::X];
        let mut upright = choices.into_iter().map(|up| up.reject_from_normalized(forward));
        upright.find(|up| up.length_squared() > 1e-6).map_or(Vec3::Z, Vec3::normalize)
    }
}

pub(crate) fn facing(position: Vec3, forward: Vec3, up: Vec3) -> Pose {
    Pose::from_parts(
        position,
        Quat::from_mat3(&Mat3::from_cols(forward.cross(up), up, -forward)).normalize(),
    )
}
