//! Our contacts with a mesh, as Parry's manifolds.

use parry3d::bounding_volume::BoundingVolume;
use parry3d::query::{ContactManifold, TrackedContact};
use parry3d::shape::{PackedFeatureId, Shape};

use super::parts::{MeshSearch, for_each_part};
use crate::collide::{Motion, Patch, Patches, Reach, Touch};
use crate::{EdgeMesh, Pose};

/// A manifold inherits the impulses of an earlier one within about 25°.
const SAME_PLANE_COSINE: f32 = 0.9;

/// A mesh and another shape, as Rapier has paired them.
pub(super) struct MeshPair<'a> {
    pub(super) mesh: &'a EdgeMesh,
    pub(super) shape: &'a dyn Shape,
    /// The other shape's, in the mesh's frame.
    pub(super) pose: Pose,
    pub(super) mesh_is_first: bool,
}

impl MeshPair<'_> {
    /// Replaces the last step's manifolds: one for each plane that each part of a compound touches,
    /// or that any other shape does.
    pub(super) fn update<M: Default, C: Default + Copy>(
        &self,
        reach: Reach,
        manifolds: &mut Vec<ContactManifold<M, C>>,
    ) {
        let mut previous = std::mem::take(manifolds);
        let mut hand_over = |patches: &mut Patches, part: u32| {
            for patch in patches.drain().map(|plane| plane.patch()) {
                let mut manifold = self.manifold(&patch, part);
                self.inherit_impulses(&mut manifold, &mut previous);
                manifolds.push(manifold);
            }
        };
        let (mut search, mut patches) = (MeshSearch::new(self.mesh, reach), Patches::default());
        let near = self.mesh.compute_aabb(&self.pose.inverse()).loosened(reach.margin_m);
        let mut last = 0;
        for_each_part(self.shape, &near, |number, pose, part| {
            if number != last {
                hand_over(&mut patches, std::mem::replace(&mut last, number));
            }
            search.add(part, self.pose * *pose, &Motion::STILL, &mut patches);
        });
        hand_over(&mut patches, last);
    }

    /// Its points are in the frame of the whole shape, so it needs no pose for the part.
    fn manifold<M: Default, C: Default + Copy>(
        &self,
        patch: &Patch,
        part: u32,
    ) -> ContactManifold<M, C> {
        let mut manifold = ContactManifold::new();
        let back = self.pose.inverse_transform_vector(-patch.normal);
        if self.mesh_is_first {
            (manifold.local_n1, manifold.local_n2, manifold.subshape2) = (patch.normal, back, part);
        } else {
            (manifold.local_n1, manifold.local_n2, manifold.subshape1) = (back, patch.normal, part);
        }
        manifold.points.extend(filled_in(patch).map(|touch| {
            let (on_shape, on_mesh) =
                (self.pose.inverse_transform_point(touch.points[0]), touch.points[1]);
            let unknown = PackedFeatureId::UNKNOWN;
            TrackedContact::flipped(
                on_shape,
                on_mesh,
                unknown,
                unknown,
                touch.gap_m,
                self.mesh_is_first,
            )
        }));
        manifold
    }

    /// Moves each impulse of the most alike previous manifold to the nearest new point.
    fn inherit_impulses<M, C: Copy>(
        &self,
        manifold: &mut ContactManifold<M, C>,
        previous: &mut Vec<ContactManifold<M, C>>,
    ) {
        let normal =
            |m: &ContactManifold<M, C>| if self.mesh_is_first { m.local_n1 } else { m.local_n2 };
        let place =
            |p: &TrackedContact<C>| if self.mesh_is_first { p.local_p2 } else { p.local_p1 };
        let alike = previous.iter().position(|old| {
            (old.subshape1, old.subshape2) == (manifold.subshape1, manifold.subshape2)
                && normal(old).dot(normal(manifold)) > SAME_PLANE_COSINE
        });
        for old in alike.map(|at| previous.remove(at).points).unwrap_or_default() {
            let distance = |new: &TrackedContact<C>| place(new).distance_squared(place(&old));
            if let Some(new) =
                manifold.points.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)))
            {
                new.data = old.data;
            }
        }
    }
}

/// Each of Rapier's points is a spring, so with only the two ends of a line, a light wheel would sink
/// further than it does on Parry's own contacts. A line gets four, as a face has.
fn filled_in(patch: &Patch) -> impl Iterator<Item = Touch> {
    let between = match patch.touches[..] {
        [a, b] => Some([1.0 / 3.0, 2.0 / 3.0].map(|share| Touch {
            points: [0, 1].map(|side| a.points[side].lerp(b.points[side], share)),
            gap_m: a.gap_m + (b.gap_m - a.gap_m) * share,
            ..a
        })),
        _ => None,
    };
    patch.touches.iter().copied().chain(between.into_iter().flatten())
}
