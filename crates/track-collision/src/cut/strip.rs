//! A wall's rings, and the group of segments that each of its triangles lies in.

use physics_core::Vec3;
use physics_core::glam::DVec3;
use physics_core::parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use physics_core::parry3d::query::PointQuery;

use crate::Limits;
use crate::manifest::VerifiedStrip;
use crate::mesh;

/// Segments are merged until their group is this long...
const GROUP_LENGTH_M: f64 = 0.25;
/// ...but never past this. Both allow a micrometre for rounding.
const MAX_GROUP_LENGTH_M: f64 = 0.5;
const LENGTH_TOLERANCE_M: f64 = 1e-6;
/// Anything smaller is no area, and no distance between rings.
const MIN_AREA_M2: f64 = 1e-12;
const MIN_SPACING_M: f64 = 1e-6;

pub(crate) struct Strip {
    rings: Vec<Ring>,
    tolerance_m: f64,
    /// By segment.
    groups: Vec<u32>,
    tree: Bvh,
}

struct Ring {
    centre: DVec3,
    /// To its furthest point.
    radius_m: f64,
    /// Along the strip.
    normal: DVec3,
}

impl Ring {
    fn new(points: &[Vec3]) -> Option<Self> {
        let points = || points.iter().map(|point| point.as_dvec3());
        let centre = points().sum::<DVec3>() / points().len() as f64;
        let area: DVec3 = points()
            .zip(points().cycle().skip(1))
            .map(|(a, b)| (a - centre).cross(b - centre) / 2.0)
            .sum();
        let radius_m = points().map(|point| point.distance(centre)).fold(0.0, f64::max);
        let is_sound = area.length() > MIN_AREA_M2 && centre.length() + radius_m < 1e7;
        is_sound.then(|| Self { centre, radius_m, normal: area.normalize() })
    }
}

impl Strip {
    /// Checks the sizes, and then the geometry. The error is the first ring at fault.
    pub(crate) fn new(strip: &VerifiedStrip, limits: &Limits) -> Result<Self, usize> {
        let (count, most) =
            (strip.rings.len(), limits.strip_rings.min(limits.wall_segments.saturating_add(1)));
        if count < 2 || count as u64 > most {
            return Err(if count < 2 { 0 } else { most as usize });
        }
        let size = strip.rings[0].len();
        let is_sized = |ring: &Vec<Vec3>| {
            ring.len() == size && (3..=limits.ring_points).contains(&(size as u64))
        };
        strip.rings.iter().position(|ring| !is_sized(ring)).map_or(Ok(()), Err)?;

        let rings = strip.rings.iter().enumerate().map(|(at, points)| Ring::new(points).ok_or(at));
        let mut rings: Vec<Ring> = rings.collect::<Result<_, _>>()?;
        let winding = rings[0].normal.dot(rings[1].centre - rings[0].centre).signum();
        rings.iter_mut().for_each(|ring| ring.normal *= winding);
        let runs_on = |pair: &[Ring]| {
            pair.iter().all(|ring| ring.normal.dot(pair[1].centre - pair[0].centre) > MIN_SPACING_M)
        };
        rings.windows(2).position(|pair| !runs_on(pair)).map_or(Ok(()), |at| Err(at + 1))?;

        let boxes: Vec<_> = rings
            .windows(2)
            .map(|pair| mesh::bounds([pair[0].centre, pair[1].centre], 0.0))
            .collect();
        let groups = merge(rings.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre)));
        Ok(Self {
            rings,
            tolerance_m: strip.tolerance_m,
            groups,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
        })
    }

    /// Of the segments whose two planes hold the whole triangle, the nearest one's group.
    pub(crate) fn group_of(&self, triangle: [DVec3; 3]) -> Option<u32> {
        let centroid = mesh::centroid(triangle);
        let candidate = |segment: u32| {
            let pair = &self.rings[segment as usize..][..2];
            let past = |ring: &Ring, corner: DVec3| (corner - ring.centre).dot(ring.normal);
            let holds = |&corner: &DVec3| {
                past(&pair[0], corner) >= -self.tolerance_m
                    && past(&pair[1], corner) <= self.tolerance_m
            };
            let (along, offset) = (pair[1].centre - pair[0].centre, centroid - pair[0].centre);
            let distance_m = offset
                .distance(along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0));
            (triangle.iter().all(holds) && distance_m <= reach_m(pair))
                .then_some((distance_m, segment))
        };
        // The tree finds the nearest to within rounding, and `f64` decides among those that close.
        let distance =
            |node: &BvhNode, _| node.aabb().distance_to_local_point(centroid.as_vec3(), true);
        let (_, nearest_m) = self
            .tree
            .find_best(f32::MAX, distance, |segment, _| Some(candidate(segment)?.0 as f32))?;
        let within_m = nearest_m
            + (LENGTH_TOLERANCE_M + 2.0 * mesh::rounding_m([centroid.abs() + f64::from(nearest_m)]))
                as f32;
        let candidates =
            self.tree.leaves(|node| distance(node, 0.0) <= within_m).filter_map(candidate);
        let (_, segment) = candidates.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        Some(self.groups[segment as usize])
    }
}

/// How far from a segment's axis its triangles may be. This keeps a U-shaped wall's legs apart.
fn reach_m(pair: &[Ring]) -> f64 {
    2.0 * pair[0].radius_m.max(pair[1].radius_m)
}

/// Each segment's group.
fn merge(lengths_m: impl Iterator<Item = f64>) -> Vec<u32> {
    let (mut group, mut so_far_m) = (0, 0.0);
    let groups = lengths_m.map(|length_m| {
        let is_full = so_far_m >= GROUP_LENGTH_M - LENGTH_TOLERANCE_M;
        if is_full
            || (so_far_m > 0.0 && so_far_m + length_m > MAX_GROUP_LENGTH_M + LENGTH_TOLERANCE_M)
        {
            (group, so_far_m) = (group + 1, 0.0);
        }
        so_far_m += length_m;
        group
    });
    groups.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn segments_merge_up_to_a_quarter_metre_and_never_past_half() {
        let lengths_m = [0.1, 0.1, 0.1, 0.25, 0.2, 0.4, 0.1, 2.0, 0.2, 0.3, 0.1];
        assert_eq!(super::merge(lengths_m.into_iter()), [0, 0, 0, 1, 2, 3, 4, 5, 6, 6, 7]);
    }
}
