//! Turns a part's glTF file into proxies: a hull for each node, with that mesh's volume and areas.

use std::error::Error;
use std::path::{Component, Path, PathBuf};

use physics_core::glam::DVec3;
use physics_core::{Shape, Vec3};
use shape_registry::{Mesh, exposed_areas};
use track_collision::{Limits, MeshFile};

use super::design::{AreasDef, MeshDef, ProxyDef, ShapeDef, metres};
use super::error::{CarFault, count, within};
use super::proxy::{MAX_HULL_POINTS, MAX_PROXIES};

/// Of a whole part.
const MAX_TRIANGLES: u64 = 100_000;
/// A point that is no further than this outside a hull adds nothing to it.
const HULL_TOLERANCE_M: f32 = 1e-6;

/// Adds the files that it reads to `files`.
pub(super) fn proxies(
    def: &MeshDef,
    folder: &Path,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<ProxyDef>, CarFault> {
    measure(def, folder, files)
        .map_err(|cause| CarFault::Mesh { file: def.file.clone(), cause: cause.to_string() })
}

fn measure(
    def: &MeshDef,
    folder: &Path,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<ProxyDef>, Box<dyn Error>> {
    let file = def.file.replace('\\', "/");
    if !Path::new(&file)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return Err("it must lie in or under the car's folder".into());
    }
    let mut limits = Limits::default();
    limits.visual_triangles = MAX_TRIANGLES;
    let MeshFile { mut nodes, parent_names, files: read, .. } =
        MeshFile::open(folder.join(file), &limits)?;
    files.extend(read);
    count("nodes with triangles", nodes.len(), 1, MAX_PROXIES)?;
    for (node, above) in nodes.iter_mut().zip(parent_names).filter(|(node, _)| node.name.is_empty())
    {
        node.name = above;
    }
    let mut materials = vec![&def.material; nodes.len()];
    for (name, material) in &def.materials {
        // If no node has just that name, letter case is ignored.
        let is_exact = nodes.iter().any(|node| node.name == *name);
        let is_meant = |own: &String| own == name || !is_exact && own.eq_ignore_ascii_case(name);
        let meant = Vec::from_iter((0..nodes.len()).filter(|&at| is_meant(&nodes[at].name)));
        if meant.is_empty() {
            return Err(format!("it has no node named {name:?}").into());
        }
        meant.into_iter().for_each(|at| materials[at] = material);
    }
    let scale = within("its scale", def.scale.unwrap_or(1.0), 1e-6..=1e6)?;
    nodes.iter_mut().flat_map(|node| node.vertices.as_flattened_mut()).for_each(|x| *x *= scale);

    let meshes = nodes.iter().map(|node| Mesh::new(node.vertices.clone(), node.triangles.clone()));
    let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
    let measured = nodes.iter().zip(&meshes).zip(exposed_areas(&meshes)).zip(materials);
    let proxies = measured.map(|(((node, mesh), areas), material)| {
        let in_node = |cause: &dyn Error| format!("node {:?}: {cause}", node.name);
        let volume = mesh.volume().map_err(|cause| in_node(&cause))?;
        let points_mm = hull_points_mm(&node.vertices).map_err(|cause| in_node(&cause))?;
        let (exposed, projected) = (areas.exposed_m2 * 1e6, areas.projected_m2.map(|m2| m2 * 1e6));
        Ok(ProxyDef {
            material: material.clone(),
            shape: ShapeDef::Hull { points_mm, areas_mm2: Some(AreasDef { exposed, projected }) },
            position_mm: [0.0; 3],
            axes: None,
            volume_cm3: Some(volume.m3 * 1e6),
        })
    });
    proxies.collect()
}

/// Starts from a large tetrahedron, and keeps adding the point that is furthest outside. A hull
/// with few enough corners comes out whole.
fn hull_points_mm(vertices: &[[f64; 3]]) -> Result<Vec<[f64; 3]>, CarFault> {
    let points = vertices.iter().map(|vertex| metres(vertex.map(|m| m * 1e3)));
    let points = points.collect::<Result<Vec<_>, _>>()?;
    let furthest = |distance: &dyn Fn(Vec3) -> f32| {
        let scored = points.iter().map(|&point| (distance(point), point));
        scored.fold((f32::MIN, Vec3::ZERO), |best, next| if next.0 > best.0 { next } else { best })
    };
    let a = furthest(&|point| point.x).1;
    let b = furthest(&|point| point.distance(a)).1;
    let c = furthest(&|point| (point - a).cross(b - a).length()).1;
    let d = furthest(&|point| (point - a).dot((b - a).cross(c - a)).abs()).1;

    let mut corners = vec![a, b, c, d];
    while corners.len() < MAX_HULL_POINTS {
        let planes = planes(&Shape::hull(corners.clone())?);
        let outside = |point: Vec3| {
            planes.iter().map(|(normal, at)| normal.dot(point - at)).fold(f32::MIN, f32::max)
        };
        match furthest(&outside) {
            (distance_m, point) if distance_m > HULL_TOLERANCE_M && !corners.contains(&point) => {
                corners.push(point)
            }
            _ => break,
        }
    }
    Ok(corners.into_iter().map(|corner| (DVec3::from(corner) * 1e3).into()).collect())
}

/// Each face's outward normal, and a point on it.
fn planes(hull: &Shape) -> Vec<(Vec3, Vec3)> {
    let Some((points, triangles)) =
        hull.parry().as_convex_polyhedron().map(|hull| hull.to_trimesh())
    else {
        return Vec::new();
    };
    let corners = triangles.iter().map(|triangle| triangle.map(|at| points[at as usize]));
    corners.map(|[a, b, c]| ((b - a).cross(c - a).normalize_or_zero(), a)).collect()
}
