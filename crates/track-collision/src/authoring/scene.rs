//! Works out what holds for each node of a file.
//!
//! A property may stand on a node, its mesh's data, its ancestors, the scene or the root. Field by
//! field, the nearest wins.

use super::adoption::adopt;
use super::fields::Picker;
use super::node::Node;
use super::properties::Properties;
use super::reader::Reader;
use super::references::References;
use super::remarks::Remarks;
use super::settings::{self, LEVELS, Override, Settings};
use crate::AuthoringError;
use crate::gltf;
use crate::spelling::shorten;

pub(super) struct Scene {
    /// None if the file does not say that it is a track.
    pub(super) settings: Option<Settings>,
    /// Those that stand on the scene or the root.
    pub(super) properties: Properties,
    /// Parents come first.
    pub(super) nodes: Vec<Node>,
}

impl Scene {
    pub(super) fn new(
        document: gltf::Document,
        remarks: &mut Remarks,
    ) -> Result<Self, AuthoringError> {
        let mut picker = Picker::default();
        let mut levels =
            [&document.scene_extras, &document.root_extras].map(|level| picker.pick(level));
        let is_track = levels.iter().any(settings::declares_track);
        for (fields, owner) in levels.iter_mut().zip(LEVELS) {
            remarks.on_scene(owner, fields, is_track);
            for key in settings::drop_foreign(fields).into_iter().filter(|_| is_track) {
                remarks.unused(owner, key, "its value is not of our form", None);
            }
        }
        let settings = is_track.then(|| Settings::new(&levels)).transpose()?;
        let properties =
            is_track.then(|| settings::properties(&levels)).transpose()?.unwrap_or_default();
        for (owner, extras) in document.other_extras.iter().filter(|_| is_track) {
            remarks.on_unread(owner, &picker.pick(extras));
        }

        let mut nodes =
            Reader::new(picker, &document.mesh_extras, remarks, is_track).nodes(document.nodes)?;
        let has_markers = Self::over_subtrees(&nodes, |node| node.marker.is_some());
        for (node, _) in nodes.iter().zip(has_markers).filter(|&(_, has_any)| is_track && !has_any)
        {
            remarks.on_plain_name(node);
        }
        adopt(&mut nodes);
        let mut scene = Self { settings, properties, nodes };
        scene.find_entities();
        scene.follow_references()?;
        scene.inherit();
        scene.nodes.iter().filter(|_| is_track).try_for_each(Node::check_transform)?;
        Ok(scene)
    }

    /// For each node, `of` it and of all the nodes under it, combined by `|`.
    pub(super) fn over_subtrees<T: Copy + std::ops::BitOr<Output = T>>(
        nodes: &[Node],
        of: impl Fn(&Node) -> T,
    ) -> Vec<T> {
        let mut all = Vec::from_iter(nodes.iter().map(of));
        for (at, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.gltf.parent {
                all[parent] = all[parent] | all[at];
            }
        }
        all
    }

    fn find_entities(&mut self) {
        for at in 0..self.nodes.len() {
            let above = self.nodes[at].gltf.parent.and_then(|parent| self.nodes[parent].entity);
            self.nodes[at].entity = self.nodes[at].entity_type().map(|_| at).or(above);
        }
    }

    /// An entry of `materials` is as good as a `material` on its node.
    fn follow_references(&mut self) -> Result<(), AuthoringError> {
        let Self { settings: Some(settings), nodes, .. } = self else { return Ok(()) };
        let references = References::new(nodes.iter().enumerate());
        for strip in &mut settings.collision.wall_strips {
            if let Some(at) = references.find(&strip.mesh_node)? {
                strip.mesh_node = nodes[at].gltf.name.clone().unwrap_or_default();
            }
        }
        let has_meshes = Self::over_subtrees(nodes, Node::has_mesh);
        for Override { mesh_node, material } in &settings.materials {
            let problem =
                match references.find(mesh_node)?.map(|at| (&mut nodes[at], has_meshes[at])) {
                    None => "is not in the scene",
                    Some((node, _)) if node.entity.is_some() => {
                        "is an entity, with a material of its own"
                    }
                    Some((_, false)) => "has no mesh",
                    Some((node, _)) if node.own.material.is_some() => {
                        "has been given a material already"
                    }
                    Some((node, _)) => {
                        node.own.material = Some(material.clone());
                        continue;
                    }
                };
            return Err(AuthoringError::BadOverride { node: shorten(mesh_node), problem });
        }
        Ok(())
    }

    fn inherit(&mut self) {
        let mut handed_down: Vec<Properties> = Vec::with_capacity(self.nodes.len());
        for at in 0..self.nodes.len() {
            let node = &self.nodes[at];
            let far = match node.gltf.parent {
                Some(parent) if node.gltf.is_instance => &self.nodes[parent].properties,
                Some(parent) => &handed_down[parent],
                None => &self.properties,
            };
            let (properties, for_children) = (node.given().or(far), node.own.or(far));
            self.nodes[at].properties = properties;
            handed_down.push(for_children);
        }
    }
}
