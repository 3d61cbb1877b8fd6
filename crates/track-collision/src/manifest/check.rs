//! What every manifest must hold to, whether it was just imported or came from outside.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Region, TrackManifest};
use crate::course::Names;
use crate::options::check_count;
use crate::{Error, Limits, Rejection};

const GROUND_CELL_M: RangeInclusive<f64> = 6.0..=16.0;

impl TrackManifest {
    pub(crate) fn check(&self, limits: &Limits) -> Result<(), Error> {
        if self.regions.is_empty() {
            return Err(Error::NothingSolid);
        }
        let meshes = || self.regions.iter().map(|region| &region.mesh);
        check_count("regions", self.regions.len() as u64, limits.regions)?;
        check_count(
            "solid triangles, with both sides of each sheet",
            meshes().map(|mesh| mesh.triangles.len() as u64).sum(),
            limits.collider_triangles,
        )?;
        self.regions.iter().try_for_each(check_region)?;
        limits.check_extent(
            meshes().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.as_dvec3()),
        )?;

        let names: BTreeSet<&str> =
            self.regions.iter().map(|region| region.node_name.as_str()).collect();
        if names.len() < self.regions.len() || !self.keys().is_sorted_by(|a, b| a < b) {
            return Err(
                Rejection::Malformed("its regions are out of order, or repeated".into()).into()
            );
        }
        self.check_collision(&names, limits)?;
        self.course.check(limits, &Names::default())
    }

    fn check_collision(&self, names: &BTreeSet<&str>, limits: &Limits) -> Result<(), Rejection> {
        let (collision, invalid) =
            (&self.collision, |cause| Err(Rejection::CollisionInvalid(cause)));
        if !GROUND_CELL_M.contains(&collision.ground_cell_m) {
            return invalid(format!(
                "ground_cell_m is {}, outside 6 to 16",
                collision.ground_cell_m
            ));
        }
        let segments: u64 = collision
            .wall_strips
            .iter()
            .map(|strip| strip.rings.len().saturating_sub(1) as u64)
            .sum();
        if segments > limits.wall_segments {
            return invalid(format!(
                "the walls have {segments} segments, and the limit is {}",
                limits.wall_segments
            ));
        }
        let mut listed = BTreeSet::new();
        collision.listed_nodes().try_for_each(|node| {
            match (names.contains(node), listed.insert(node)) {
                (false, _) => invalid(format!("{node:?} is listed, but is not a solid node")),
                (_, false) => Err(Rejection::DuplicateStrip(node.into())),
                _ => Ok(()),
            }
        })
    }
}

fn check_region(Region { node_name, mesh, .. }: &Region) -> Result<(), Rejection> {
    let is_sound = !mesh.triangles.is_empty()
        && mesh.vertices.iter().all(|vertex| vertex.is_finite())
        && mesh
            .triangles
            .as_flattened()
            .iter()
            .all(|&index| (index as usize) < mesh.vertices.len());
    is_sound
        .then_some(())
        .ok_or_else(|| Rejection::Malformed(format!("the mesh of {node_name:?} is not sound")))
}
