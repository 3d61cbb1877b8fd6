//! Verifies the declared walls. One that fails becomes a single piece, with a warning.

use std::collections::{BTreeMap, BTreeSet};

use physics_core::glam::DVec3;

use super::solid::Solid;
use crate::cut::Strip;
use crate::manifest::{Collision, VerifiedStrip};
use crate::mesh::{self, Mesh};
use crate::{
    Limits, MeshNode, Rejection, StripFault, TrackSource, WallStrip, Warning, WarningKind,
};

/// How far a wall's vertex may lie past its ring's plane, before rounding is allowed for.
const RING_TOLERANCE_M: f64 = 1e-5;
/// Draco's usual grid has this many steps across a mesh.
const DRACO_STEPS: f64 = 16_383.0;

pub(super) fn resolve(
    source: &TrackSource,
    solids: &[Solid],
    limits: &Limits,
    warnings: &mut Vec<Warning>,
) -> Result<Collision, Rejection> {
    let (wall_strips, single_collider_nodes) = Default::default();
    let mut collision =
        Collision { ground_cell_m: source.ground_cell_m, wall_strips, single_collider_nodes };
    let mut by_name = BTreeMap::new();
    for solid in solids {
        by_name.insert(&solid.name, solid);
    }
    let (mut declared, mut segments_left) = (BTreeSet::new(), limits.wall_segments);
    for strip in &source.wall_strips {
        let node_name = strip.mesh_node.clone();
        if !declared.insert(&strip.mesh_node) {
            return Err(Rejection::DuplicateStrip(node_name));
        }
        let solid = by_name.get(&node_name);
        let verdict = solid.map_or(Err((StripFault::NodeMissing, None)), |solid| {
            let node = &source.nodes[solid.key.node_index as usize];
            let limits = Limits { wall_segments: segments_left, ..*limits };
            let within = |slack_m| verify(strip, &solid.mesh, node, slack_m, &limits);
            // The tolerance is in the digest, so only a quantised wall that needs more gets more.
            // Some optimisers use only 14 of an integer's 16 bits, as Draco does.
            within(0.0).or_else(|fault| match node.grid_m > 0.0 {
                true => within((node.grid_m / 2.0).max(draco_error_m(&solid.mesh))),
                false => Err(fault),
            })
        });
        match verdict {
            Ok(verified) => {
                segments_left -= verified.rings.len() as u64 - 1;
                collision.wall_strips.push(verified);
            }
            Err((reason, place)) => {
                collision.single_collider_nodes.extend(solid.map(|solid| solid.name.clone()));
                let first_point =
                    strip.rings.iter().flatten().next().copied().map(DVec3::from_array);
                let place = place.or(first_point).filter(|place| place.is_finite());
                warnings.push(Warning::new(
                    WarningKind::WallStripFallback { node_name, reason },
                    place,
                ));
            }
        }
    }
    Ok(collision)
}

/// The strip as the manifest will hold it, or its fault and where that is.
fn verify(
    strip: &WallStrip,
    mesh: &Mesh,
    node: &MeshNode,
    slack_m: f64,
    limits: &Limits,
) -> Result<VerifiedStrip, (StripFault, Option<DVec3>)> {
    let ring = |ring: &Vec<[f64; 3]>| {
        ring.iter().map(|&point| DVec3::from_array(point).as_vec3()).collect()
    };
    let rings: Vec<Vec<_>> = strip.rings.iter().map(ring).collect();
    let points = mesh.vertices.iter().chain(rings.iter().flatten()).map(|point| point.as_dvec3());
    let tolerance_m = RING_TOLERANCE_M
        + mesh::rounding_m(points)
        + if node.is_draco { draco_error_m(mesh) } else { 0.0 }
        + slack_m;
    let verified = VerifiedStrip { mesh_node: strip.mesh_node.clone(), rings, tolerance_m };

    let segments = Strip::new(&verified, limits).map_err(|ring| {
        let place =
            strip.rings.get(ring).and_then(|ring| ring.first()).copied().map(DVec3::from_array);
        (StripFault::RingShape { ring }, place)
    })?;
    let Some(place) =
        mesh.faces().find(|&face| segments.group_of(face).is_none()).map(mesh::centroid)
    else {
        return Ok(verified);
    };
    // Its author knows it by its number before cleaning.
    let centroids = node
        .triangles
        .iter()
        .map(|triangle| mesh::centroid(triangle.map(|index| node.vertices[index as usize].into())));
    let nearest = centroids
        .map(|centroid| centroid.distance(place))
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1));
    Err((
        StripFault::TriangleUnassigned { triangle_index: nearest.map_or(0, |found| found.0) },
        Some(place),
    ))
}

/// Half the diagonal of one cell of the grid.
fn draco_error_m(mesh: &Mesh) -> f64 {
    let (low, high) =
        mesh.faces().flatten().fold((DVec3::MAX, DVec3::MIN), |(l, h), p| (l.min(p), h.max(p)));
    low.distance(high) / DRACO_STEPS * 3_f64.sqrt() / 2.0
}
