//! Checks each solid node, and brings it to canonical form.

use std::collections::BTreeMap;

use physics_core::MAX_COORDINATE_M;
use physics_core::glam::DVec3;

use crate::mesh::{self, Mesh};
use crate::options::check_count;
use crate::{Error, MeshNode, Options, RegionKey, TrackSource, Warning, WarningKind};

pub(super) struct Solid {
    pub(super) key: RegionKey,
    /// No other solid has it.
    pub(super) name: String,
    pub(super) mesh: Mesh,
    /// How many triangles had no area, or repeated another.
    pub(super) dropped: usize,
}

/// The source's solid nodes, in order of index.
pub(super) fn clean(
    source: &TrackSource,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Solid>, Error> {
    let mut nodes = Vec::new();
    for (node, index) in source.nodes.iter().zip(0..).filter(|(node, _)| !node.triangles.is_empty())
    {
        let material = node.material_in(&options.materials)?;
        if !material.is_fluid() {
            nodes.push((node, RegionKey { material: material.name.clone(), node_index: index }));
        }
    }
    let triangles = nodes.iter().map(|(node, _)| node.triangles.len() as u64).sum();
    check_count("solid triangles", triangles, options.limits.collider_triangles)?;
    let names = distinct_names(&nodes);
    let meshes = nodes.iter().zip(&names).map(|((node, _), name)| checked(node, name));
    let meshes: Vec<Mesh> = meshes.collect::<Result<_, _>>()?;
    options.limits.check_extent(meshes.iter().flat_map(|mesh| mesh.faces().flatten()))?;

    let solids = nodes.into_iter().zip(names).zip(meshes).map(|(((_, key), name), given)| {
        let mesh = given.canonical();
        let dropped = given.triangles.len() - mesh.triangles.len();
        if dropped > 0 {
            let example =
                given.faces().find(|&face| !mesh::has_area(face)).or(given.faces().next());
            let kind = WarningKind::TrianglesDropped { node_name: name.clone(), count: dropped };
            warnings.push(Warning::new(kind, example.map(mesh::centroid)));
        }
        Solid { key, name, mesh, dropped }
    });
    Ok(solids.collect())
}

fn distinct_names(nodes: &[(&MeshNode, RegionKey)]) -> Vec<String> {
    let mut uses = BTreeMap::from([(String::new(), 1)]);
    nodes.iter().for_each(|(node, _)| *uses.entry(node.name.clone()).or_default() += 1);
    let names = nodes.iter().map(|(node, key)| {
        let mut name = node.name.clone();
        if uses[&name] > 1 {
            while uses.contains_key(&name) {
                name = format!("{name}#{}", key.node_index);
            }
        }
        name
    });
    names.collect()
}

fn checked(node: &MeshNode, name: &str) -> Result<Mesh, Error> {
    let is_sound = |vertex: &[f64; 3]| vertex.iter().all(|x| x.abs() <= MAX_COORDINATE_M.into());
    if let Some(vertex) = node.vertices.iter().position(|vertex| !is_sound(vertex)) {
        return Err(Error::BadVertex { mesh: name.into(), vertex });
    }
    let vertices = node.vertices.len();
    let mut indices = node.triangles.as_flattened().iter().enumerate();
    if let Some((at, &index)) = indices.find(|(_, index)| **index as usize >= vertices) {
        return Err(Error::IndexOutOfRange {
            mesh: name.into(),
            triangle: at / 3,
            index,
            vertices,
        });
    }
    let vertices = node.vertices.iter().map(|&vertex| DVec3::from_array(vertex).as_vec3());
    Ok(Mesh { vertices: vertices.collect(), triangles: node.triangles.clone() })
}
