//! Warns of what an author seems to have meant for us, and that has no effect.

use physics_core::glam::DVec3;

use super::fields::{Fields, PROPERTY_KEYS};
use super::marker_names::Marker;
use super::node::Node;
use crate::spelling::{node_label, shorten};
use crate::{Warning, WarningKind};

/// Nobody reads more, and a file could ask for millions.
const MAX_WARNINGS: usize = 1000;

#[derive(Default)]
pub(super) struct Remarks {
    pub(super) warnings: Vec<Warning>,
    has_said_it_is_no_track: bool,
}

impl Remarks {
    pub(super) fn add(&mut self, kind: WarningKind, place: Option<DVec3>) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Warning::new(kind, place));
        }
    }

    /// Checks the extras of the scene or the root.
    pub(super) fn on_scene(&mut self, owner: &str, fields: &Fields, is_track: bool) {
        self.near_misses(owner, fields, None, |key| is_track || key == "open4wd_version");
        if let Some(key) = fields.keys().find(|&key| !is_track && key != "type") {
            self.no_track(owner, key, None);
        }
    }

    /// Checks the extras of a node, or of its mesh.
    pub(super) fn on_node(&mut self, owner: &str, fields: &Fields, is_ours: bool, place: DVec3) {
        let place = Some(place);
        let matters = |key: &str| key == "entity_type" || is_ours && PROPERTY_KEYS.contains(&key);
        self.near_misses(owner, fields, place, matters);
        for key in fields.keys() {
            // A bare `collision: true` is some other program's.
            let is_group = fields.get(key).is_some_and(|value| value.get().starts_with(['{', '[']));
            match PROPERTY_KEYS.contains(&key) {
                true if !is_ours => self.no_track(owner, key, place),
                false if is_group || key == "open4wd_version" => {
                    self.unused(owner, key, "it belongs on the scene", place);
                }
                _ => {}
            }
        }
    }

    /// Checks extras that stand where we read none.
    pub(super) fn on_unread(&mut self, owner: &str, fields: &Fields) {
        for key in fields.keys().filter(|&key| key != "type") {
            self.unused(owner, key, "it belongs on a node, a mesh or the scene", None);
        }
    }

    /// Checks the name of a node that is no marker, and has none under it.
    pub(super) fn on_plain_name(&mut self, node: &Node) {
        let name = node.gltf.name.as_deref().filter(|_| node.entity_type().is_none());
        if let Some(near) = name.and_then(Marker::nearly_named) {
            let (found, meant) = (shorten(&node.name), format!("{}_1", near.word()));
            let owner = node_label(&node.name);
            self.add(WarningKind::NearMiss { owner, found, meant }, Some(node.place()));
        }
    }

    pub(super) fn unused(
        &mut self,
        owner: &str,
        key: &'static str,
        reason: &'static str,
        place: Option<DVec3>,
    ) {
        self.add(WarningKind::PropertyUnused { owner: owner.into(), key, reason }, place);
    }

    fn near_misses(
        &mut self,
        owner: &str,
        fields: &Fields,
        place: Option<DVec3>,
        matters: impl Fn(&str) -> bool,
    ) {
        for (&meant, found) in fields.near_misses.iter().filter(|(meant, _)| matters(meant)) {
            let (owner, found, meant) = (owner.into(), found.clone(), meant.into());
            self.add(WarningKind::NearMiss { owner, found, meant }, place);
        }
    }

    /// One example is enough, as one change mends them all.
    pub(super) fn no_track(&mut self, owner: &str, sign: &'static str, place: Option<DVec3>) {
        if !std::mem::replace(&mut self.has_said_it_is_no_track, true) {
            self.add(WarningKind::NotMarkedAsTrack { owner: owner.into(), sign }, place);
        }
    }
}
