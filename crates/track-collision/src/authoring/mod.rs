//! Applies what a glTF file's extras say about its nodes. A file without them is all ground.

mod adoption;
mod entities;
mod fields;
mod marker_names;
mod markers;
mod node;
mod properties;
mod reader;
mod references;
mod remarks;
mod scene;
mod settings;
mod usage;

use std::mem::take;
use std::path::Path;

use self::marker_names::Marker;
use self::remarks::Remarks;
use self::scene::Scene;
use crate::course::Blame;
use crate::spelling::shorten;
use crate::{Error, Limits, MeshNode, TrackSource, WarningKind, gltf};

pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    limits: &Limits,
) -> Result<TrackSource, Error> {
    let _span = tracing::debug_span!("read_gltf", bytes = bytes.len()).entered();
    let mut document = gltf::read(bytes, folder, limits.budget())?;
    let count = document.nodes.iter().map(|node| node.index as usize + 1).max().unwrap_or(0);
    let triangles_in: usize = document.nodes.iter().map(|node| node.triangles.len()).sum();
    let mut source = TrackSource::new(vec![MeshNode::new("", Vec::new(), Vec::new()); count]);
    source.buffer_files = take(&mut document.files);
    let mut remarks = Remarks::default();
    for name in take(&mut document.unknown_extensions) {
        remarks.add(WarningKind::ExtensionIgnored { name }, None);
    }

    let scene = Scene::new(document, &mut remarks)?;
    usage::check(&scene, &mut remarks)?;
    remark_on_solids(&scene, &mut remarks);
    entities::read(&scene, limits, &mut source.course)?;
    if let Some(settings) = scene.settings {
        source.route_names = markers::read(&scene.nodes, &settings.track, &mut source.course)?;
        source.course.weather = settings.weather.resolve().blame("the weather")?;
        (source.course.wind, source.course.gravity) = (settings.wind, settings.gravity);
        source.ground_cell_m = settings.collision.ground_cell_m.unwrap_or(source.ground_cell_m);
        source.wall_strips = settings.collision.wall_strips;
    }
    let is_plain = |node: &node::Node| node.entity.is_none() && node.marker.is_none();
    for mut node in scene.nodes.into_iter().filter(is_plain) {
        let (index, material) = (node.gltf.index as usize, String::from(node.material()));
        // The import names a node that has only its index.
        if node.is_ours && !node.name.starts_with('#') {
            node.gltf.name = Some(node.name);
        }
        source.nodes[index] = MeshNode::from_gltf(node.gltf).with_material(material);
    }
    source.triangles_left_out = triangles_in - source.triangles_held();
    source.warnings = remarks.warnings;
    Ok(source)
}

/// Warns of meshes that cars will meet, though their author may think not.
fn remark_on_solids(Scene { nodes, .. }: &Scene, remarks: &mut Remarks) {
    for node in nodes.iter().filter(|node| node.has_mesh() && node.marker.is_none()) {
        let (node_name, place) = (|| shorten(&node.name), Some(node.place()));
        let is_drawn_only = node.entity.is_some_and(|at| entities::is_visual(&nodes[at]));
        if node.gltf.is_hidden && !is_drawn_only {
            remarks.add(WarningKind::HiddenSolid { node_name: node_name() }, place);
        }
        let parent = node.gltf.parent.map(|parent| &nodes[parent]);
        let is_its_shape =
            parent.is_some_and(|zone| zone.marker == Some(Marker::KillZone) && !zone.has_mesh());
        if is_its_shape && node.entity.is_none() && node.given().material.is_none() {
            remarks.add(WarningKind::SolidInKillZone { node_name: node_name() }, place);
        }
    }
}
