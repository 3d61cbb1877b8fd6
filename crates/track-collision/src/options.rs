use physics_core::glam::DVec3;

use crate::gltf::Budget;
use crate::{Error, MaterialTable};

/// How tracks are imported and admitted.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The most that a track may hold.
    pub limits: Limits,
    /// What a track's material names mean.
    pub materials: MaterialTable,
    /// How its pieces become colliders.
    pub layout: Layout,
}

impl Options {
    /// Sets [`layout`](Self::layout).
    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Sets [`limits`](Self::limits).
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

/// How pieces become colliders. Both layouts drive alike.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// One collider for each region. It gives the smallest state, and suits racing.
    #[default]
    PerGroup,
    /// One collider for each piece, for editors and streamed worlds that replace single cells.
    PerPiece,
}

/// The most that a track may hold. Every limit is inclusive, and a caller may raise it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of a file, with its buffers. By default 80 MiB.
    pub file_bytes: u64,
    /// The size along X, Y and Z, after scaling. By default 500, 100 and 500 m. No coordinate may
    /// pass twice the greatest of them: at 1 km an `f32` position is already as coarse as 0.1 mm.
    pub extent_m: [f64; 3],
    /// All the triangles in a file. By default 3,000,000.
    pub visual_triangles: u64,
    /// The nodes of a glTF file, with each GPU instance as one. By default 250,000.
    pub nodes: u64,
    /// The points in a centre line's file. By default 2,000,000.
    pub centre_points: u64,
    /// The triangles that collide. By default 500,000.
    pub collider_triangles: u64,
    /// By default 100.
    pub entities: u64,
    /// By default 50.
    pub destructible_entities: u64,
    /// The meshes of entities and fluids. By default 512.
    pub props: u64,
    /// Over all of those. By default 100,000.
    pub prop_triangles: u64,
    /// Checkpoints, kill zones, respawn points and magnets, each. By default 256.
    pub markers: u64,
    /// By default 8,192.
    pub route_points: u64,
    /// After ground of the same material is merged. By default 256.
    pub regions: u64,
    /// By default 8,192.
    pub pieces: u64,
    /// In one ring of a wall strip. By default 64.
    pub ring_points: u64,
    /// In one strip. By default 8,193.
    pub strip_rings: u64,
    /// Over all strips. By default 8,192.
    pub wall_segments: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 80 << 20,
            extent_m: [500.0, 100.0, 500.0],
            visual_triangles: 3_000_000,
            nodes: 250_000,
            centre_points: 2_000_000,
            collider_triangles: 500_000,
            entities: 100,
            destructible_entities: 50,
            props: 512,
            prop_triangles: 100_000,
            markers: 256,
            route_points: 8192,
            regions: 256,
            pieces: 8192,
            ring_points: 64,
            strip_rings: 8193,
            wall_segments: 8192,
        }
    }
}

impl Limits {
    /// The limits under which a [`Ribbon`](crate::Ribbon) is imported, and its stored manifest
    /// admitted. It gets as many rings, segments, pieces and route points as its triangles allow.
    pub fn for_ribbons(self) -> Self {
        let limits = [self.pieces, self.strip_rings, self.wall_segments, self.route_points];
        let [pieces, strip_rings, wall_segments, route_points] =
            limits.map(|limit| limit.max(self.collider_triangles));
        Self { pieces, strip_rings, wall_segments, route_points, ..self }
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget { file_bytes: self.file_bytes, triangles: self.visual_triangles, nodes: self.nodes }
    }

    pub(crate) fn check_extent(&self, points: impl Iterator<Item = DVec3>) -> Result<(), Error> {
        let (low, high) = points.fold((DVec3::MAX, DVec3::MIN), |(l, h), p| (l.min(p), h.max(p)));
        let mut axes = ['X', 'Y', 'Z'].into_iter().zip((high - low).to_array()).zip(self.extent_m);
        if let Some(((axis, extent_m), limit_m)) = axes.find(|((_, extent), limit)| extent > limit)
        {
            return Err(Error::TooLarge { axis, extent_m, limit_m });
        }
        let (distance_m, limit_m) =
            (high.max(-low).max_element(), 2.0 * DVec3::from(self.extent_m).max_element());
        (distance_m <= limit_m).then_some(()).ok_or(Error::TooFar { distance_m, limit_m })
    }
}

pub(crate) fn check_count(what: &'static str, count: u64, limit: u64) -> Result<(), Error> {
    (count <= limit).then_some(()).ok_or(Error::TooMany { what, count, limit })
}
