use serde::{Deserialize, Serialize};

use crate::{BodyMotion, ColliderId, Vec3, World};

/// What passed between two colliders during a frame.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// The lower id comes first.
    pub colliders: [ColliderId; 2],
    /// The pair did not touch in the frame before.
    pub started: bool,
    /// The centre of pressure, in world space, of the frame's fastest impact, or else of its
    /// hardest push.
    pub point: Vec3,
    /// That push's direction, from the first collider to the second.
    pub normal: Vec3,
    /// The two bodies as they went into that push, before the solver acted.
    pub before: [BodyMotion; 2],
    /// How fast the surfaces still slid at [`point`](Self::point) after that push.
    pub slip_speed_mps: f32,
    /// Summed over all points and the whole frame. It is 0 for a touch without pressure.
    pub normal_impulse_ns: f32,
    /// What friction gave the second collider, summed likewise. The first got the opposite.
    pub friction_impulse_ns: Vec3,
}

impl Contact {
    /// How fast the two were approaching along the normal, before the solver acted.
    pub fn closing_speed_mps(&self) -> f32 {
        let [first, second] = self.before.map(|motion| motion.velocity_at(self.point));
        (first - second).dot(self.normal)
    }
}

/// A solid collider touched a sensor at some time during a frame, however briefly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SensorTouch {
    /// The sensor.
    pub sensor: ColliderId,
    /// What touched it.
    pub collider: ColliderId,
}

/// # Reports
impl World {
    /// The last frame's contacts: one for each pair of colliders, in order of their ids.
    pub fn contacts(&self) -> &[Contact] {
        &self.parts.contacts
    }

    /// The last frame's sensor touches, in order of sensor and then collider.
    pub fn sensor_touches(&self) -> &[SensorTouch] {
        &self.parts.sensor_touches
    }
}
