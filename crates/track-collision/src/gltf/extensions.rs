//! Decides whether the extensions that a file requires could move its triangles.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::GltfError;
use crate::parsing::{self, Spelling};
use crate::spelling::shorten;

/// Those on geometry that are implemented, or that only describe it.
const KNOWN: [&str; 11] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_mesh_primitive_edge_visibility",
    "CESIUM_primitive_outline",
    "FB_geometry_metadata",
    "FB_ngon_encoding",
];
/// Extensions are named `VENDOR_topic_detail`. None on these topics can move a triangle at rest.
const HARMLESS_TOPICS: &str = "animation audio behavior collision environment gaussian image \
    implicit instance interactivity light lights lod material materials node packing physics \
    structural technique techniques texture xmp";
/// `CESIUM_RTC` moves the whole scene.
const GEOMETRY_TOPICS: &str = "accessor buffer geometry mesh primitive RTC";
/// No real file needs more, and a message names each.
const MAX_UNKNOWN: usize = 16;

/// Refuses an unknown extension that is named for geometry, or stands on it. Returns the other
/// unknown ones.
pub(super) fn check(required: &[String], json: &str) -> Result<Vec<String>, GltfError> {
    let is_unknown =
        |name: &&String| !KNOWN.contains(&name.as_str()) && !is_on(HARMLESS_TOPICS, name);
    let unknown = Vec::from_iter(required.iter().filter(is_unknown));
    if unknown.is_empty() {
        return Ok(Vec::new());
    }
    let geometry: Geometry = parsing::json(json, Spelling::Exact)
        .map_err(|error| GltfError::Json { reason: parsing::describe(&error) })?;
    let in_use = geometry.extensions();
    match unknown.iter().find(|&&name| is_on(GEOMETRY_TOPICS, name) || in_use.contains(name)) {
        Some(name) => Err(GltfError::UnsupportedExtension { name: shorten(name) }),
        None => Ok(unknown.iter().take(MAX_UNKNOWN).map(|name| shorten(name)).collect()),
    }
}

fn is_on(topics: &str, extension: &str) -> bool {
    extension.split('_').nth(1).is_some_and(|topic| topics.split(' ').any(|own| own == topic))
}

/// The parts of a file that say what its vertices and indices are.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Geometry {
    meshes: Vec<Mesh>,
    accessors: Vec<Extended>,
    buffer_views: Vec<Extended>,
    buffers: Vec<Extended>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Mesh {
    primitives: Vec<Extended>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extended {
    extensions: BTreeMap<String, IgnoredAny>,
}

impl Geometry {
    fn extensions(&self) -> BTreeSet<&String> {
        let primitives = self.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let all = primitives.chain(&self.accessors).chain(&self.buffer_views).chain(&self.buffers);
        all.flat_map(|part| part.extensions.keys()).collect()
    }
}
