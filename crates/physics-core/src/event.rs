//! What began and what ended in a frame.

use serde::{Deserialize, Serialize};

use crate::table::Id;
use crate::{ColliderId, JointId, SensorTouch, World};

/// A change from one frame to the next. An id in it may be of something that has been removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WorldEvent {
    /// Two colliders have a [contact](World::contacts), and had none. The lower id comes first.
    ContactStarted([ColliderId; 2]),
    /// They had one, and have parted, or one was disabled or removed.
    ContactEnded([ColliderId; 2]),
    /// A sensor [is touched](World::sensor_touches) by something that did not touch it.
    SensorEntered(SensorTouch),
    /// It no longer is.
    SensorLeft(SensorTouch),
    /// A joint's load passed its [strength](crate::Strength), and it was removed.
    JointBroken(JointId),
}

impl WorldEvent {
    /// Its kind, and its ids. Saved states hold these, so they are frozen.
    pub(crate) fn numbers(self) -> [u32; 3] {
        match self {
            Self::ContactStarted([a, b]) => [0, a.number(), b.number()],
            Self::ContactEnded([a, b]) => [1, a.number(), b.number()],
            Self::SensorEntered(touch) => [2, touch.sensor.number(), touch.collider.number()],
            Self::SensorLeft(touch) => [3, touch.sensor.number(), touch.collider.number()],
            Self::JointBroken(joint) => [4, joint.number(), 0],
        }
    }

    pub(crate) fn from_numbers([kind, a, b]: [u32; 3]) -> Option<Self> {
        let pair @ [sensor, collider] = [a, b].map(ColliderId::new);
        Some(match (kind, b) {
            (0, _) => Self::ContactStarted(pair),
            (1, _) => Self::ContactEnded(pair),
            (2, _) => Self::SensorEntered(SensorTouch { sensor, collider }),
            (3, _) => Self::SensorLeft(SensorTouch { sensor, collider }),
            (4, 0) => Self::JointBroken(JointId::new(a)),
            _ => return None,
        })
    }
}

impl World {
    /// The last frame's events: those of contacts, of sensors and then of joints, each in order of id.
    /// They are part of the state. Falling asleep and waking cause none.
    pub fn events(&self) -> &[WorldEvent] {
        &self.parts.events
    }
}
