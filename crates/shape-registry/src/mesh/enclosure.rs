//! Finds the triangles of a part that lie inside another of its regions.

use glam::DVec3;

use super::Mesh;
use super::neighbours::Neighbours;
use super::probe_tree::ProbeTree;
use super::section::Upright;
use crate::geometry::mean;

/// Rays lean from X by these slopes in Y and Z, so that they do not run along modelled faces.
const RAY_SLOPES: [f64; 2] = [0.137, 0.293];
/// A crossing nearer than this share of a region's size counts for neither ray, so a point on the
/// surface is not inside. It covers the rounding of `f32` corners.
const SURFACE_SHARE: f64 = 1e-6;

/// A triangle that may be enclosed.
struct Candidate {
    region: usize,
    triangle: usize,
    /// Its corners and centroid, as indices into the list of probes.
    probes: [usize; 4],
}

/// For each triangle of each region, whether one other watertight region holds all its corners
/// and its centroid.
pub(super) fn enclosed_triangles(regions: &[Mesh]) -> Vec<Vec<bool>> {
    let mut enclosed: Vec<_> =
        regions.iter().map(|mesh| vec![false; mesh.triangles.len()]).collect();
    let neighbours = Neighbours::new(regions);
    for shell in neighbours.shells() {
        let (candidates, probes) = candidates(regions, &neighbours, shell, &enclosed);
        if candidates.is_empty() {
            continue;
        }
        let is_inside = inside(&regions[shell], &probes);
        for Candidate { region, triangle, probes } in candidates {
            enclosed[region][triangle] = probes.iter().all(|&probe| is_inside[probe]);
        }
    }
    enclosed
}

/// The exposed triangles of other regions within the bounds of `shell`, and the points to test.
fn candidates(
    regions: &[Mesh],
    neighbours: &Neighbours,
    shell: usize,
    enclosed: &[Vec<bool>],
) -> (Vec<Candidate>, Vec<DVec3>) {
    let bounds = &regions[shell].bounds;
    let (mut candidates, mut points) = (Vec::new(), Vec::new());
    for region in neighbours.of(shell) {
        let mesh = &regions[region];
        let mut probe_of_vertex = vec![None; mesh.vertices.len()];
        for (triangle, face) in mesh.faces().enumerate() {
            if enclosed[region][triangle] || !face.iter().all(|&corner| bounds.contains(corner)) {
                continue;
            }
            let mut add = |point| {
                points.push(point);
                points.len() - 1
            };
            let [a, b, c] = mesh.triangles[triangle].map(|index| {
                let vertex = index as usize;
                *probe_of_vertex[vertex].get_or_insert_with(|| add(mesh.vertices[vertex]))
            });
            candidates.push(Candidate { region, triangle, probes: [a, b, c, add(mean(&face))] });
        }
    }
    (candidates, points)
}

/// For each point, whether the rays from it in two opposite directions both cross `shell` an odd
/// number of times.
fn inside(shell: &Mesh, points: &[DVec3]) -> Vec<bool> {
    let size_m = shell.bounds.longest_side();
    let surface_m = SURFACE_SHARE * size_m;
    // In these coordinates the rays run along X.
    let shear = |point: DVec3| {
        let DVec3 { x, y, z } = point - shell.bounds.low;
        DVec3::new(x, y - RAY_SLOPES[0] * x, z - RAY_SLOPES[1] * x)
    };
    let tree = ProbeTree::new(points.iter().copied().map(shear), size_m);
    let mut is_odd = vec![[false; 2]; points.len()];
    for face in shell.faces() {
        let face = Upright::new(face.map(shear));
        tree.visit_near(face.0, |DVec3 { x, y, z }, index| {
            if let Some(crossing) = face.section(y).and_then(|section| section.crossing(z)) {
                is_odd[index][0] ^= crossing > x + surface_m;
                is_odd[index][1] ^= crossing < x - surface_m;
            }
        });
    }
    is_odd.into_iter().map(|[ahead, behind]| ahead && behind).collect()
}
