//! Edge normals at the borders of pieces.
//!
//! The two rules must not be swapped. On ground a border may be a crest, and face normals there
//! would let a wheel sink into it. On a wall, a lean towards the next segment can lift a car.

use physics_core::glam::DVec3;
use physics_core::parry3d::partitioning::{Bvh, BvhBuildStrategy};
use physics_core::{MeshDef, Vec3};

use crate::Error;
use crate::mesh::{self, Mesh};
use crate::near::Searches;

/// An open edge's normal lies in its face's plane.
const OPEN_COSINE: f32 = 1e-3;
/// An open edge this close to another face lies on it.
const FLUSH_M: f64 = 5e-5;
/// The surface must go on this far past the edge.
const PROBE_M: f64 = 2e-4;
/// Where along an open edge the surface is looked for.
const PROBES: [f64; 3] = [0.1, 0.5, 0.9];
/// Open edges are searched this many at a time, as a mesh of loose triangles has millions.
const BATCH_EDGES: usize = 1 << 17;
/// A face that falls away from the edge by under a degree is level with it.
const LEVEL_SINE: f64 = 0.02;

/// Gives each open edge its face's normal, so that no contact can lean over it.
pub(super) fn flatten_border(mut def: MeshDef) -> MeshDef {
    for (triangle, normals) in def.triangles.iter().zip(&mut def.edge_normals) {
        let face =
            mesh::normal(triangle.map(|index| def.vertices[index as usize].as_dvec3())).as_vec3();
        normals
            .iter_mut()
            .filter(|normal| normal.dot(face) < OPEN_COSINE)
            .for_each(|normal| *normal = face);
    }
    def
}

/// By region and triangle, the edge normals of all ground taken as one mesh. So neither a cell's
/// border nor a change of material is an edge. A region that is not ground gets none.
pub(super) fn ground_normals(
    regions: &[&Mesh],
    is_ground: impl Fn(usize) -> bool,
) -> Result<Vec<Vec<[Vec3; 3]>>, Error> {
    let mut ground = Mesh::default();
    for (_, mesh) in regions.iter().enumerate().filter(|&(region, _)| is_ground(region)) {
        ground.append(&mesh.vertices, &mesh.triangles);
    }
    let Mesh { vertices, triangles } = ground.welded();
    let mut normals = MeshDef::new(vertices, triangles)?.edge_normals;
    close_flush_edges(&ground, &mut normals, regions)?;

    let mut normals = normals.into_iter();
    let counts = regions
        .iter()
        .enumerate()
        .map(|(region, mesh)| if is_ground(region) { mesh.triangles.len() } else { 0 });
    Ok(counts.map(|count| normals.by_ref().take(count).collect()).collect())
}

/// A place on an open edge.
struct Probe {
    point: DVec3,
    along: DVec3,
    face: DVec3,
    outward: DVec3,
}

/// Closes the open edges past which the surface goes on all the same, level or upwards: where
/// tiles overlap, where their vertices do not line up, and where a buried face was cut away.
fn close_flush_edges(
    ground: &Mesh,
    normals: &mut [[Vec3; 3]],
    regions: &[&Mesh],
) -> Result<(), Error> {
    let mut open = Vec::new();
    for (triangle, corners) in ground.faces().enumerate() {
        let face = mesh::normal(corners).as_vec3();
        let edges = (0..3).filter(|&edge| normals[triangle][edge].dot(face) < OPEN_COSINE);
        open.extend(edges.map(|edge| (triangle, edge)));
    }
    let searches = Searches::among(regions.iter().map(|mesh| mesh.triangles.len()).sum());
    for batch in open.chunks(BATCH_EDGES) {
        let probes = Vec::from_iter(batch.iter().flat_map(|&(triangle, edge)| {
            PROBES.map(|share| Probe::new(ground.corners(ground.triangles[triangle]), edge, share))
        }));
        let continues = continuing(&probes, regions, &searches)?;
        let edges = probes.chunks(PROBES.len()).zip(continues.chunks(PROBES.len()));
        for (&(triangle, edge), (probes, continues)) in batch.iter().zip(edges) {
            if !continues.contains(&false) {
                normals[triangle][edge] = probes[0].face.as_vec3();
            }
        }
    }
    Ok(())
}

/// For each probe, whether the surface goes on past it.
fn continuing(
    probes: &[Probe],
    regions: &[&Mesh],
    searches: &Searches,
) -> Result<Vec<bool>, Error> {
    let boxes: Vec<_> = probes.iter().map(|probe| mesh::bounds([probe.point], 0.0)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let (mut continues, mut near) = (vec![false; probes.len()], Vec::new());
    for corners in regions.iter().flat_map(|mesh| mesh.faces()) {
        searches.find(&tree, corners, FLUSH_M + PROBE_M, &mut near)?;
        for at in near.drain(..).map(|at| at as usize) {
            continues[at] = continues[at] || probes[at].goes_on_in(corners);
        }
    }
    Ok(continues)
}

impl Probe {
    fn new(corners: [DVec3; 3], edge: usize, share: f64) -> Self {
        let (from, to, face) = (corners[edge], corners[(edge + 1) % 3], mesh::normal(corners));
        let along = (to - from).normalize();
        Self { point: from.lerp(to, share), along, face, outward: along.cross(face) }
    }

    fn goes_on_in(&self, triangle: [DVec3; 3]) -> bool {
        let (normal, rounding_m) = (mesh::normal(triangle), mesh::rounding_m(triangle));
        let beyond = self.point + self.along.cross(normal) * PROBE_M;
        (self.point - triangle[0]).dot(normal).abs() <= FLUSH_M + rounding_m
            && normal.dot(self.along).abs() <= LEVEL_SINE
            && normal.dot(self.outward) <= LEVEL_SINE
            && normal.dot(self.face) > -0.5
            && mesh::edges(triangle)
                .iter()
                .all(|&(start, outward)| (beyond - start).dot(outward) <= rounding_m)
    }
}
