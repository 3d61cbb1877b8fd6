//! Takes the large shapes out of Rapier's colliders, and puts them back.
//!
//! Rapier flags each edit to a collider, and lists the collider for its next step. Changing a shape
//! is such an edit, and would alter that step. So both the flags and the list are put back as they
//! were, by assigning whole colliders.

#![allow(
    clippy::disallowed_methods,
    reason = "a shape is swapped for a stand-in, and never changed"
)]

use std::collections::BTreeMap;

use physics_core::parry3d::shape::{Shape, SharedShape, TypedShape};
use physics_core::rapier3d::data::HasModifiedFlag;
use physics_core::rapier3d::prelude::{
    Collider, ColliderBuilder, ColliderHandle, ColliderSet, CollisionPipeline,
};
use physics_core::{EdgeMesh, MeshDef};
use shape_registry::{Definition, WireShape};

use crate::native::encode_parts;
use crate::{Error, shapes};

/// Holds the large shapes of any number of [`RapierEngine`](crate::RapierEngine)s. Its clones are
/// the same registry.
pub type RapierRegistry = shape_registry::Registry<SharedShape>;

pub(super) type Shapes = shapes::Shapes<SharedShape>;

/// The shapes that were taken out. Rapier can serialise any that is not registered, except ours.
pub(super) type Taken = Vec<(ColliderHandle, WireShape<MeshDef>)>;

/// Registers one batch for each body, and one for the colliders that have none.
pub(super) fn register(
    colliders: &ColliderSet,
    registry: Option<&RapierRegistry>,
) -> Result<Shapes, Error> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (_, collider) in colliders.iter() {
        let body = collider.parent().map(|body| body.into_raw_parts());
        groups.entry(body).or_default().push(collider.shared_shape());
    }
    Shapes::of_groups(groups.into_values().collect(), |shape| define(&**shape), registry)
}

/// None for a primitive. It holds nothing that Parry derives, as that can differ between CPUs.
pub(super) fn define(shape: &dyn Shape) -> Option<Definition> {
    let kind = shape.shape_type() as u8;
    let bytes = match shape.as_typed_shape() {
        TypedShape::RoundConvexPolyhedron(round) => {
            encode_parts(&(kind, round.inner_shape.points(), round.border_radius))
        }
        TypedShape::Polyline(line) => encode_parts(&(kind, line.vertices(), line.indices())),
        TypedShape::HeightField(field) => encode_parts(&(kind, field)),
        TypedShape::Voxels(voxels) => {
            let filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty());
            encode_parts(&(
                kind,
                voxels.voxel_size(),
                Vec::from_iter(filled.map(|voxel| voxel.grid_coords)),
            ))
        }
        TypedShape::Compound(compound) => {
            let parts = compound.shapes().iter().map(|(pose, part)| {
                let definition = define(&**part).map(|large| large.as_bytes().to_vec());
                Some((pose, definition.or_else(|| encode_parts(part).ok())?))
            });
            encode_parts(&(kind, parts.collect::<Option<Vec<_>>>()?))
        }
        _ => return shapes::define(shape),
    };
    Some(Definition::custom(&bytes.ok()?))
}

/// A copy of the colliders with stand-ins for those shapes, and what was taken.
pub(super) fn take(colliders: &ColliderSet, shapes: &Shapes) -> (ColliderSet, Taken) {
    let taken = colliders.iter().filter_map(|(handle, collider)| {
        let inline = || Some(WireShape::Inline(collider.shape().as_shape::<EdgeMesh>()?.def()));
        Some((
            handle,
            shapes.key_of(collider.shared_shape()).map(WireShape::Reference).or_else(inline)?,
        ))
    });
    let (taken, stand_in) = (Vec::from_iter(taken), SharedShape::ball(1.0));
    let mut copy = colliders.clone();
    swap(&mut copy, taken.iter().map(|&(handle, _)| (handle, stand_in.clone())));
    (copy, taken)
}

pub(super) fn put_back(
    colliders: &mut ColliderSet,
    taken: Taken,
    shapes: &Shapes,
) -> Result<(), Error> {
    let resolved = taken.into_iter().map(|(handle, wire)| match wire {
        _ if !colliders.contains(handle) => Err(Error::codec("world", &"a shape has no collider")),
        WireShape::Reference(key) => Ok((handle, shapes.find(key)?)),
        WireShape::Inline(def) => Ok((handle, SharedShape::new(EdgeMesh::new(def)?))),
    });
    let resolved = resolved.collect::<Result<Vec<_>, Error>>()?;
    swap(colliders, resolved.into_iter());
    Ok(())
}

/// Whether a swap keeps a collider's flags: if it has none, or if it is new and so has them all.
pub(super) fn can_swap(stand_in: &Collider) -> bool {
    let mut new = stand_in.clone();
    new.copy_from(stand_in);
    !stand_in.has_modified_flag() || encode_parts(&new) == encode_parts(stand_in)
}

fn swap(colliders: &mut ColliderSet, shapes: impl Iterator<Item = (ColliderHandle, SharedShape)>) {
    let listed = colliders.take_modified();
    let mut clean = Vec::new();
    for (handle, shape) in shapes {
        if !colliders[handle].has_modified_flag() {
            clean.push(handle);
        }
        colliders[handle].set_shape(shape);
    }
    let unflagged = without_flags(colliders.clone());
    for handle in clean {
        colliders[handle] = unflagged[handle].clone();
    }
    colliders.take_modified();
    relist(colliders, &listed);
}

/// Reaching for a collider lists it only if it has no flags, so each gives way to one without.
fn relist(colliders: &mut ColliderSet, listed: &[ColliderHandle]) {
    let mut scratch = ColliderSet::new();
    let handle = scratch.insert(ColliderBuilder::default());
    let blank = &without_flags(scratch)[handle];
    for &handle in listed {
        if let Some(slot) = colliders.get_mut(handle) {
            let collider = std::mem::replace(slot, blank.clone());
            colliders[handle] = collider;
        }
    }
}

/// Only a step clears the flags of the listed colliders. This one does nothing else, as the broad
/// phase passes over bounds that are infinite.
fn without_flags(mut colliders: ColliderSet) -> ColliderSet {
    let (mut islands, mut broad, mut narrow, mut bodies) = Default::default();
    colliders.take_removed();
    CollisionPipeline::new().step(
        f32::INFINITY,
        &mut islands,
        &mut broad,
        &mut narrow,
        &mut bodies,
        &mut colliders,
        &(),
        &(),
    );
    colliders
}
