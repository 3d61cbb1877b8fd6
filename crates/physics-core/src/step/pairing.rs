//! What the search for contacts finds.

use crate::collide::{KeptManifold, Patch, Spine};
use crate::{BodyId, ColliderId, SensorTouch, Vec3};

/// A manifold, and whom it is between. The first body is dynamic.
#[derive(Clone)]
pub(super) struct Pairing {
    pub(super) colliders: [ColliderId; 2],
    pub(super) bodies: [usize; 2],
    /// The first collider's place among the layout's parts.
    pub(super) part: usize,
    /// The second body, if the ground stands for it.
    pub(super) still: Option<Still>,
    pub(super) patch: Patch,
    pub(super) spines: [Spine; 2],
    /// The two surfaces', by their rules.
    pub(super) friction: f32,
    pub(super) restitution: f32,
    /// It is on a [`Core`](crate::collide::Core), and so has no friction.
    pub(super) is_inner: bool,
}

/// A fixed or sleeping body.
#[derive(Clone, Copy)]
pub(super) struct Still {
    pub(super) centre_of_mass: Vec3,
    /// Its id, if it is dynamic, and so must wake when it is touched.
    pub(super) sleeper: Option<BodyId>,
}

#[derive(Default)]
pub(super) struct Found {
    /// In order of their colliders.
    pub(super) pairings: Vec<Pairing>,
    /// What the next frame may use again.
    pub(super) kept: Vec<KeptManifold>,
    /// Sensors and solids that come near each other, each with the sleeper that their touch would wake.
    pub(super) sensor_pairs: Vec<(SensorTouch, Option<BodyId>)>,
    /// The rows of the bodies that come near something solid. They may repeat.
    pub(super) near_solids: Vec<usize>,
    /// Sleeping bodies that a kinematic one moves near.
    pub(super) disturbed: Vec<BodyId>,
}
