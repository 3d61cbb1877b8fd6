//! Applies what a glTF file's extras say about its nodes. A file without them is all ground.

mod entities;
mod extras;
mod markers;
mod scene;

use std::path::Path;

use crate::course::{Blame, require};
use crate::gltf;
use crate::{Error, Limits, MeshNode, TrackSource};
use scene::Scene;

pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    limits: &Limits,
) -> Result<TrackSource, Error> {
    let _span = tracing::debug_span!("read_gltf", bytes = bytes.len()).entered();
    let scene = Scene::new(gltf::read(bytes, folder, limits.budget())?)?;
    let count = scene.nodes.iter().map(|node| node.gltf.index as usize + 1).max().unwrap_or(0);
    let mut source = TrackSource::new(vec![MeshNode::new("", Vec::new(), Vec::new()); count]);
    let triangles_in: usize = scene.nodes.iter().map(|node| node.gltf.triangles.len()).sum();

    entities::read(&scene, &mut source.course)?;
    if let Some(root) = &scene.root {
        source.route_names = markers::read(&scene, &root.track, &mut source.course)?;
        source.course.weather = root.weather.resolve().blame("the weather")?;
        (source.course.wind, source.course.gravity) = (root.wind, root.gravity);
        source.ground_cell_m = root.collision.ground_cell_m.unwrap_or(source.ground_cell_m);
        source.wall_strips.clone_from(&root.collision.wall_strips);
    }
    for node in scene.nodes {
        let is_in_place =
            node.extras.width_m.is_none() || node.marker == Some(markers::Marker::RoutePoint);
        require(is_in_place, "only a route point has a width_m").blame_node(&node.name)?;
        if node.entity.is_none() && node.marker.is_none() {
            let index = node.gltf.index as usize;
            source.nodes[index] = MeshNode::from_gltf(node.gltf).with_material(node.material);
        }
    }
    source.triangles_left_out = triangles_in - source.triangles_held();
    Ok(source)
}
