//! A manifold that is kept from frame to frame, while its two shapes hardly move on each other.
//!
//! Its points ride on their shapes, and its normal on the second, so its gaps stay true to first order.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::patch::Approach;
use super::{MAX_TOUCHES, Patch, Reach, Sweep, Touch};
use crate::check::{self, MAX_COORDINATE_M};
use crate::{ColliderId, Error, Pose, Vec3};

/// In slops: how far a point may move over the other shape before the manifold is found again.
const STALE_SLOPS: f32 = 2.0;
/// The same, of the smaller shape's radius.
const STALE_SIZE_SHARE: f32 = 0.02;

/// A pair with no contact is kept too, as one manifold with no points.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeptManifold {
    pub(crate) colliders: [ColliderId; 2],
    /// The first shape's pose in the second's frame, when it was found.
    pub(crate) between: Pose,
    /// In the second's frame.
    pub(crate) normal: Vec3,
    /// Each in its own shape's frame.
    pub(crate) points: ArrayVec<[Vec3; 2], MAX_TOUCHES>,
}

pub(crate) fn most_stale_m(reach: Reach) -> f32 {
    STALE_SLOPS * reach.slop_m
}

/// How far these two shapes may move on each other.
#[inline]
pub(crate) fn stale_m([first, second]: [&Sweep; 2], reach: Reach) -> f32 {
    most_stale_m(reach).min(STALE_SIZE_SHARE * first.radius_m.min(second.radius_m))
}

/// Whether two shapes will move so little on each other that a kept manifold serves for the sub-step.
#[inline]
pub(crate) fn are_quiet(sweeps @ [first, second]: [&Sweep; 2], reach: Reach) -> bool {
    reach.slack_m + first.travel_over_m(second.motion) <= stale_m(sweeps, reach) / 2.0
}

impl KeptManifold {
    pub(crate) fn new(
        colliders: [ColliderId; 2],
        [first, second]: [&Sweep; 2],
        patch: Option<&Patch>,
    ) -> Self {
        let local = |touch: &Touch| {
            [
                first.pose.inverse_transform_point(touch.points[0]),
                second.pose.inverse_transform_point(touch.points[1]),
            ]
        };
        Self {
            colliders,
            between: second.pose.inv_mul(&first.pose),
            normal: patch.map_or(Vec3::Y, |patch| {
                second.pose.inverse_transform_vector(patch.normal).normalize()
            }),
            points: patch.iter().flat_map(|patch| &patch.touches).map(local).collect(),
        }
    }

    /// Whether the shapes still lie as they did.
    pub(crate) fn holds(&self, sweeps @ [first, second]: [&Sweep; 2], reach: Reach) -> bool {
        let moved_m = (first.pose.translation - second.pose.translation)
            .distance(second.turned(self.between.translation));
        let turned =
            (second.pose.rotation * self.between.rotation).conjugate() * first.pose.rotation;
        moved_m + 2.0 * turned.xyz().length() * (first.solid.size.middle.length() + first.radius_m)
            <= stale_m(sweeps, reach)
    }

    /// Fills an [empty](Patch::empty) manifold with its points, where they now are.
    #[inline]
    pub(crate) fn restore(&self, [first, second]: [&Sweep; 2], patch: &mut Patch) {
        let normal = second.turned(self.normal).normalize();
        let approach = Approach::new(normal, first.motion, second.motion);
        let are_round = [first.is_round(), second.is_round()];
        patch.normal = normal;
        for &[a, b] in &self.points {
            let (a, b) = (first.place(a), second.place(b));
            let a = if are_round[0] { first.rolled_back(a, normal) } else { a };
            let b = if are_round[1] { second.rolled_back(b, -normal) } else { b };
            patch.touches.push(approach.touch([a, b]));
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut places = self.points.as_flattened().iter().chain([&self.between.translation]);
        places.try_for_each(|&place| {
            check::length("a kept manifold's point", place, 8.0 * MAX_COORDINATE_M)
        })?;
        check::unit("a rotation's length", self.between.rotation.length())?;
        check::unit("a contact normal's length", self.normal.length())
    }
}
