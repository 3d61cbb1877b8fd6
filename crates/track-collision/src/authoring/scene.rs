//! A file's nodes, each with its extras, its material and its role.

use std::collections::BTreeMap;

use physics_core::Pose;
use physics_core::glam::DVec3;

use super::extras::{NodeExtras, Override, RootExtras, parse};
use super::markers::Marker;
use crate::route::facing;
use crate::source::DEFAULT_MATERIAL;
use crate::{AuthoringError, gltf};

/// The cosine between two axes of a transform that exporters' rounding can explain.
const MAX_SHEAR: f64 = 1e-3;

pub(super) struct Scene {
    /// None if the file does not say that it is a track.
    pub(super) root: Option<RootExtras>,
    /// Parents come first.
    pub(super) nodes: Vec<Node>,
}

pub(super) struct Node {
    pub(super) gltf: gltf::Node,
    /// Its own, or else its index.
    pub(super) name: String,
    pub(super) extras: NodeExtras,
    pub(super) material: String,
    /// The nearest node at or above it that has an `entity_type`, by its place in the scene.
    pub(super) entity: Option<usize>,
    pub(super) marker: Option<Marker>,
}

impl Scene {
    pub(super) fn new(document: gltf::Document) -> Result<Self, AuthoringError> {
        let gltf::Document { extras, nodes } = document;
        let is_track = extras.get("open4wd_version").is_some() || extras["type"] == "track";
        let root: Option<RootExtras> = is_track.then(|| parse("the root", &extras)).transpose()?;
        if root.as_ref().is_some_and(|root| {
            root.open4wd_version != Some(1.0) || root.kind.as_deref() != Some("track")
        }) {
            return Err(AuthoringError::NotATrack);
        }
        let mut scene = Self { root, nodes: Vec::new() };
        nodes.into_iter().try_for_each(|node| scene.add(node))?;
        scene.override_materials()?;
        Ok(scene)
    }

    fn add(&mut self, gltf: gltf::Node) -> Result<(), AuthoringError> {
        let name = gltf.name.clone().unwrap_or_else(|| format!("#{}", gltf.index));
        let parent =
            gltf.parent.map(|parent| &self.nodes[parent]).filter(|parent| parent.entity.is_some());
        let is_entity = gltf.extras.get("entity_type").is_some();
        let is_ours =
            gltf.extras.is_object() && (self.root.is_some() || is_entity || parent.is_some());
        let extras = is_ours.then(|| parse(&format!("node {name:?}"), &gltf.extras));
        let extras: NodeExtras = extras.transpose()?.unwrap_or_default();

        let inherited = parent
            .map(|parent| &parent.material)
            .or(self.root.as_ref().and_then(|root| root.material.as_ref()));
        let node = Node {
            material: extras
                .material
                .as_ref()
                .or(inherited)
                .map_or(DEFAULT_MATERIAL, String::as_str)
                .into(),
            entity: is_entity
                .then_some(self.nodes.len())
                .or(parent.and_then(|parent| parent.entity)),
            marker: self.root.as_ref().and(Marker::named(&name)),
            gltf,
            name,
            extras,
        };
        self.root.iter().try_for_each(|_| node.check_transform())?;
        self.nodes.push(node);
        Ok(())
    }

    fn override_materials(&mut self) -> Result<(), AuthoringError> {
        let Some(root) = &self.root else { return Ok(()) };
        let mut by_name = BTreeMap::new();
        for node in &mut self.nodes {
            if let Some(twin) = node.gltf.name.clone().and_then(|name| by_name.insert(name, node)) {
                return Err(AuthoringError::RepeatedName(twin.name.clone()));
            }
        }
        for Override { mesh_node, material } in &root.materials {
            let problem = match by_name.get_mut(mesh_node) {
                None => "is not in the scene",
                Some(node) if node.entity.is_some() => "is an entity, with a material of its own",
                Some(node) if node.gltf.triangles.is_empty() => "has no mesh",
                Some(node) if node.extras.material.is_some() => "has been given a material already",
                Some(node) => {
                    node.material.clone_from(node.extras.material.insert(material.clone()));
                    continue;
                }
            };
            return Err(AuthoringError::BadOverride { node: mesh_node.clone(), problem });
        }
        Ok(())
    }
}

impl Node {
    /// In world space, without its scale. A mirror leaves its forward and up as they point.
    pub(super) fn pose(&self) -> Pose {
        let [_, up, back] = self.axes();
        let up = up.reject_from_normalized(back).normalize_or_zero();
        facing(self.gltf.transform.translation.as_vec3(), -back.as_vec3(), up.as_vec3())
    }

    pub(super) fn is_flattened(&self) -> bool {
        self.axes().contains(&DVec3::ZERO)
    }

    fn axes(&self) -> [DVec3; 3] {
        self.gltf
            .transform
            .matrix3
            .to_cols_array_2d()
            .map(|axis| DVec3::from(axis).normalize_or_zero())
    }

    fn check_transform(&self) -> Result<(), AuthoringError> {
        let [x, y, z] = self.axes();
        if [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > MAX_SHEAR) {
            Err(AuthoringError::Sheared(self.name.clone()))
        } else if self.marker.is_some() && self.gltf.transform.matrix3.determinant() < 0.0 {
            Err(AuthoringError::MirroredMarker(self.name.clone()))
        } else {
            Ok(())
        }
    }
}
