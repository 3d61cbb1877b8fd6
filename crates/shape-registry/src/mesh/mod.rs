//! A checked triangle mesh, and what can be measured of it.

mod areas;
mod closure;
mod enclosure;
mod error;
mod neighbours;
mod probe_tree;
mod section;
mod volume;
mod voxel;

use glam::DVec3;

pub use self::areas::{Areas, exposed_areas};
use self::closure::Closure;
pub use self::error::MeshError;
pub use self::neighbours::check_overlap;
pub use self::volume::Volume;
use crate::geometry::{Bounds, vector_area};
use crate::weld::{reindex, sort_key, weld};

/// The most vertices, and the most triangles, in one mesh.
const MAX_COUNT: usize = 100_000;
/// Far beyond any world, and far below where a product of coordinates would overflow.
const MAX_COORDINATE_M: f64 = 1e9;

/// Triangles to measure, in metres.
///
/// Every result has the same bits on every CPU, in whatever order the vertices and triangles came.
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    /// Distinct, sorted, and all in use.
    pub(crate) vertices: Vec<DVec3>,
    /// Sorted. There is at least one, and each has three different corners.
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) bounds: Bounds,
    closure: Closure,
}

impl Mesh {
    /// Checks a mesh of up to 100,000 vertices and 100,000 triangles, which run anticlockwise
    /// from outside.
    ///
    /// Equal positions are welded. Triangles with two equal corners, and vertices that no other
    /// triangle uses, are dropped.
    pub fn new(vertices: Vec<[f64; 3]>, mut triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        check(&vertices, &triangles)?;
        // Adding 0 turns -0 into 0.
        let vertices = Vec::from_iter(vertices.into_iter().map(|vertex| DVec3::from(vertex) + 0.0));
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| vertices[index as usize]);
            a != b && b != c && c != a
        });
        if triangles.is_empty() {
            return Err(MeshError::Empty);
        }
        let used = keep_used(&vertices, &mut triangles);
        let (vertices, new_index) =
            weld(&used, |vertex| vertex.to_array().map(sort_key), |first, _| first);
        let triangles = reindex(&triangles, &new_index);
        let (bounds, closure) = (Bounds::of(vertices.iter().copied()), Closure::of(&triangles));
        Ok(Self { vertices, triangles, bounds, closure })
    }

    /// All the triangles of `regions` as one mesh, under the same limits.
    pub fn merge(regions: &[Self]) -> Result<Self, MeshError> {
        check_counts(
            regions.iter().map(|region| region.vertices.len()).sum(),
            regions.iter().map(|region| region.triangles.len()).sum(),
        )?;
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for region in regions {
            let first = vertices.len() as u32;
            triangles.extend(region.triangles.iter().map(|corners| corners.map(|at| first + at)));
            vertices.extend(region.vertices.iter().map(DVec3::to_array));
        }
        Self::new(vertices, triangles)
    }

    /// Whether every edge belongs to exactly two triangles.
    pub fn is_watertight(&self) -> bool {
        self.closure != Closure::Open
    }

    /// The area of all triangles.
    pub fn surface_area_m2(&self) -> f64 {
        self.faces().map(|face| vector_area(face).length()).sum()
    }

    /// The corners of each triangle.
    fn faces(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }
}

fn check_counts(vertices: usize, triangles: usize) -> Result<(), MeshError> {
    if vertices > MAX_COUNT {
        Err(MeshError::TooManyVertices { count: vertices, limit: MAX_COUNT })
    } else if triangles > MAX_COUNT {
        Err(MeshError::TooManyTriangles { count: triangles, limit: MAX_COUNT })
    } else {
        Ok(())
    }
}

fn check(vertices: &[[f64; 3]], triangles: &[[u32; 3]]) -> Result<(), MeshError> {
    check_counts(vertices.len(), triangles.len())?;
    let is_sound = |vertex: &[f64; 3]| vertex.iter().all(|x| x.abs() <= MAX_COORDINATE_M);
    if let Some(vertex) = vertices.iter().position(|vertex| !is_sound(vertex)) {
        return Err(MeshError::BadVertex { vertex });
    }
    for (triangle, corners) in triangles.iter().enumerate() {
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(MeshError::IndexOutOfRange { triangle, index, vertices: vertices.len() });
        }
    }
    Ok(())
}

/// Returns the vertices that `triangles` use, and re-indexes the triangles to match.
fn keep_used(vertices: &[DVec3], triangles: &mut [[u32; 3]]) -> Vec<DVec3> {
    let (mut used, mut new_index) = (Vec::new(), vec![None; vertices.len()]);
    for index in triangles.as_flattened_mut() {
        let old = *index as usize;
        *index = *new_index[old].get_or_insert_with(|| {
            used.push(vertices[old]);
            used.len() as u32 - 1
        });
    }
    used
}
