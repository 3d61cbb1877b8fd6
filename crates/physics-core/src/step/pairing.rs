//! What the search for contacts finds.

use parry3d::bounding_volume::Aabb;

use crate::collide::{Patch, Spine};
use crate::{ColliderId, SensorTouch};

/// A manifold, and whom it is between. The first body is dynamic.
pub(super) struct Pairing {
    pub(super) colliders: [ColliderId; 2],
    pub(super) bodies: [usize; 2],
    pub(super) patch: Patch,
    pub(super) spines: [Spine; 2],
    /// It is on a [`Core`](crate::collide::Core), and so has no friction.
    pub(super) is_inner: bool,
}

#[derive(Default)]
pub(super) struct Found {
    /// In order of their colliders.
    pub(super) pairings: Vec<Pairing>,
    /// Sensors and solids that come near each other.
    pub(super) sensor_pairs: Vec<SensorTouch>,
    /// The rows of the bodies that come near something solid. They may repeat.
    pub(super) near_solids: Vec<usize>,
    pub(super) paths: Vec<Path>,
}

/// All that a family's colliders can reach.
pub(super) struct Path {
    pub(super) family: usize,
    pub(super) bounds: Aabb,
}
