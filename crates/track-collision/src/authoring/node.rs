//! A node of a track's file, with all that its author says of it.

use physics_core::Pose;
use physics_core::glam::DVec3;

use super::marker_names::Marker;
use super::properties::{EntityType, Properties};
use crate::route::facing;
use crate::source::DEFAULT_MATERIAL;
use crate::{AuthoringError, gltf, spelling};

/// The cosine between two axes of a transform that exporters' rounding can explain.
const MAX_SHEAR: f64 = 1e-3;
/// The one material that can be a magnet.
const MAGNET_MATERIAL: &str = "magnet_floor";

pub(super) struct Node {
    pub(super) gltf: gltf::Node,
    /// What messages call it: its own name, or else its nearest named ancestor's and its index.
    pub(super) name: String,
    /// Whether our conventions hold for it: in a track's file, or else in an entity.
    pub(super) is_ours: bool,
    /// The properties that stand on it, which its children inherit.
    pub(super) own: Properties,
    /// The properties of the unnamed child whose mesh it has adopted. They hold for it alone.
    pub(super) adopted: Properties,
    /// The properties of its mesh's data. They too hold for it alone.
    pub(super) data: Properties,
    /// The properties that hold for it: of each, the nearest from it up to the root.
    pub(super) properties: Properties,
    /// The nearest node at or above it that has an `entity_type`, by its place in the scene.
    pub(super) entity: Option<usize>,
    pub(super) marker: Option<Marker>,
    /// Its parent has taken its mesh, and a copy of its properties.
    pub(super) has_been_adopted: bool,
}

impl Node {
    pub(super) fn is_named(&self) -> bool {
        self.gltf.name.as_ref().is_some_and(|name| !name.is_empty())
    }

    pub(super) fn has_mesh(&self) -> bool {
        !self.gltf.triangles.is_empty()
    }

    /// The properties that it has without inheriting any.
    pub(super) fn given(&self) -> Properties {
        self.adopted.or(&self.own).or(&self.data)
    }

    /// Only if it is itself an entity, and not just a part of one.
    pub(super) fn entity_type(&self) -> Option<EntityType> {
        self.own.entity_type.or(self.data.entity_type)
    }

    pub(super) fn material(&self) -> &str {
        self.properties.material.as_ref().map_or(DEFAULT_MATERIAL, |name| &name.0)
    }

    pub(super) fn can_be_magnet(&self) -> bool {
        self.has_mesh() && spelling::is_same(self.material(), MAGNET_MATERIAL)
    }

    pub(super) fn place(&self) -> DVec3 {
        self.gltf.transform.translation
    }

    /// In world space, without its scale. A mirror leaves its forward and up as they point.
    pub(super) fn pose(&self) -> Pose {
        let [_, up, back] = self.axes();
        let up = up.reject_from_normalized(back).normalize_or_zero();
        facing(self.place().as_vec3(), -back.as_vec3(), up.as_vec3())
    }

    pub(super) fn is_flattened(&self) -> bool {
        self.axes().contains(&DVec3::ZERO)
    }

    pub(super) fn check_transform(&self) -> Result<(), AuthoringError> {
        let [x, y, z] = self.axes();
        let is_sheared =
            [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > MAX_SHEAR);
        if is_sheared && (self.has_mesh() || self.marker.is_some() || self.entity_type().is_some())
        {
            Err(AuthoringError::Sheared(self.name.clone()))
        } else if self.marker.is_some()
            && self.is_named()
            && self.gltf.transform.matrix3.determinant() < 0.0
        {
            Err(AuthoringError::MirroredMarker(self.name.clone()))
        } else {
            Ok(())
        }
    }

    fn axes(&self) -> [DVec3; 3] {
        let axes = self.gltf.transform.matrix3.to_cols_array_2d();
        axes.map(|axis| DVec3::from(axis).normalize_or_zero())
    }
}
