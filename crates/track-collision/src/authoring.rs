//! Applies what a glTF file's extras say about its nodes. A file without them is all ground.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::gltf::{self, Node};
use crate::options::check_count;
use crate::source::DEFAULT_MATERIAL;
use crate::{AuthoringError, Error, Limits, MeshNode, TrackSource, WallStrip};

/// Empties with these names mark places on the course.
const MARKERS: [&str; 4] = ["RoutePoint_", "Checkpoint_", "KillZone_", "RespawnPoint_"];
/// The cosine between two axes of a transform that exporters' rounding can explain.
const MAX_SHEAR: f64 = 1e-3;

#[derive(Deserialize)]
struct RootExtras {
    open4wd_version: Option<f64>,
    #[serde(rename = "type")]
    kind: Option<String>,
    material: Option<String>,
    #[serde(default)]
    materials: Vec<Override>,
    #[serde(default)]
    collision: CollisionExtras,
}

#[derive(Deserialize)]
struct Override {
    mesh_node: String,
    material: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct CollisionExtras {
    ground_cell_m: Option<f64>,
    #[serde(default)]
    wall_strips: Vec<WallStrip>,
}

#[derive(Deserialize)]
struct EntityExtras {
    /// Blender writes a ticked box as `true` or as 1.
    #[serde(default)]
    destructible: Value,
}

pub(crate) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    limits: &Limits,
) -> Result<TrackSource, Error> {
    let gltf::Document { extras, nodes } = gltf::read(bytes, folder, limits.budget())?;
    let in_entity = find_entities(&nodes, limits)?;
    let is_authored = extras.get("open4wd_version").is_some() || extras["type"] == "track";
    let extras: Option<RootExtras> = is_authored.then(|| parse("the root", &extras)).transpose()?;
    let materials = match &extras {
        Some(extras) => authored_materials(extras, &nodes, &in_entity)?,
        None => vec![DEFAULT_MATERIAL.into(); nodes.len()],
    };

    let count = nodes.iter().map(|node| node.index as usize + 1).max().unwrap_or(0);
    let mut source = TrackSource::new(vec![MeshNode::new("", Vec::new(), Vec::new()); count]);
    for ((node, material), in_entity) in nodes.into_iter().zip(materials).zip(in_entity) {
        if in_entity {
            source.entity_triangles += node.triangles.len();
        } else {
            let index = node.index as usize;
            source.nodes[index] = MeshNode::from_gltf(node).with_material(material);
        }
    }
    if let Some(RootExtras { collision, .. }) = extras {
        source.ground_cell_m = collision.ground_cell_m.unwrap_or(source.ground_cell_m);
        source.wall_strips = collision.wall_strips;
    }
    Ok(source)
}

fn parse<T: DeserializeOwned>(owner: &str, extras: &Value) -> Result<T, AuthoringError> {
    T::deserialize(extras).map_err(|cause| AuthoringError::BadExtras {
        owner: owner.into(),
        cause: cause.to_string(),
    })
}

fn label(node: &Node) -> String {
    node.name.clone().unwrap_or_else(|| format!("#{}", node.index))
}

/// For each node, whether it is an entity or lies under one.
fn find_entities(nodes: &[Node], limits: &Limits) -> Result<Vec<bool>, Error> {
    let (mut inside, mut entities, mut destructible) = (Vec::<bool>::new(), 0, 0);
    for node in nodes {
        let is_entity = node.extras.get("entity_type").is_some();
        if is_entity {
            let extras: EntityExtras = parse(&format!("node {:?}", label(node)), &node.extras)?;
            entities += 1;
            destructible += u64::from(extras.destructible == true || extras.destructible == 1);
        }
        inside.push(is_entity || node.parent.is_some_and(|parent| inside[parent]));
    }
    check_count("entities", entities, limits.entities)?;
    check_count("destructible entities", destructible, limits.destructible_entities)?;
    Ok(inside)
}

/// Holds the nodes to the conventions, and returns each one's material.
fn authored_materials(
    extras: &RootExtras,
    nodes: &[Node],
    in_entity: &[bool],
) -> Result<Vec<String>, AuthoringError> {
    if extras.open4wd_version != Some(1.0) || extras.kind.as_deref() != Some("track") {
        return Err(AuthoringError::NotATrack);
    }
    let mut by_name = BTreeMap::new();
    for (at, node) in nodes.iter().enumerate() {
        check_transform(node)?;
        if node.name.as_deref().is_some_and(|name| by_name.insert(name, at).is_some()) {
            return Err(AuthoringError::RepeatedName(label(node)));
        }
    }
    let mut materials =
        vec![extras.material.as_deref().unwrap_or(DEFAULT_MATERIAL).to_string(); nodes.len()];
    let mut listed = BTreeSet::new();
    for Override { mesh_node, material } in &extras.materials {
        let refuse =
            |problem| Err(AuthoringError::BadOverride { node: mesh_node.clone(), problem });
        match by_name.get(mesh_node.as_str()) {
            None => return refuse("is not in the scene"),
            Some(&at) if in_entity[at] => {
                return refuse("is an entity, with a material of its own");
            }
            Some(&at) if nodes[at].triangles.is_empty() => return refuse("has no mesh"),
            Some(&at) if !listed.insert(at) => return refuse("it has listed already"),
            Some(&at) => materials[at].clone_from(material),
        }
    }
    Ok(materials)
}

fn check_transform(node: &Node) -> Result<(), AuthoringError> {
    let matrix = node.transform.matrix3;
    let [x, y, z] =
        [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.normalize_or_zero());
    let is_marker = MARKERS.iter().any(|prefix| label(node).starts_with(prefix));
    if [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > MAX_SHEAR) {
        Err(AuthoringError::Sheared(label(node)))
    } else if is_marker && matrix.determinant() < 0.0 {
        Err(AuthoringError::MirroredMarker(label(node)))
    } else {
        Ok(())
    }
}
