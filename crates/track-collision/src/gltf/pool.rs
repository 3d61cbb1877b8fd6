//! Vertices to pick from. Some exporters share one such list among all the meshes of a file, so
//! it is decoded once and each mesh takes only what it uses.

use std::num::NonZeroU32;

use physics_core::glam::DVec3;

use super::GltfError;

pub(super) struct Pool {
    positions: Vec<DVec3>,
    /// For each position, the last mesh that took it and its index there.
    taken: Vec<Option<(NonZeroU32, u32)>>,
}

impl Pool {
    pub(super) fn new(positions: Vec<DVec3>, place: &str) -> Result<Self, GltfError> {
        match positions.iter().position(|position| !position.is_finite()) {
            Some(vertex) => Err(GltfError::NonFiniteVertex { place: place.into(), vertex }),
            None => Ok(Self { taken: vec![None; positions.len()], positions }),
        }
    }

    /// Adds to a mesh's `vertices` those that the triangles use, and renumbers the triangles to
    /// match. `taker` tells that mesh from all others.
    pub(super) fn lend(
        &mut self,
        taker: NonZeroU32,
        vertices: &mut Vec<DVec3>,
        triangles: &mut [[u32; 3]],
        place: &str,
    ) -> Result<(), GltfError> {
        let (corners, count) = (triangles.as_flattened_mut(), self.positions.len());
        vertices.reserve(count.min(corners.len()));
        for corner in corners {
            let at = *corner as usize;
            let missing = || GltfError::IndexOutOfRange {
                place: place.into(),
                index: *corner,
                vertices: count,
            };
            *corner = match *self.taken.get(at).ok_or_else(missing)? {
                Some((last, index)) if last == taker => index,
                _ => {
                    let index = vertices.len() as u32;
                    vertices.push(self.positions[at]);
                    self.taken[at] = Some((taker, index));
                    index
                }
            };
        }
        Ok(())
    }
}
