//! The small tracks that the gates drive on, and the ways to cut them.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use physics_core::{ColliderDef, Shape, Vec3};
use track_collision::{Layout, MeshNode, Options, PieceKind, TrackSource, WallStrip};

use crate::Error;

/// The ground's quads, along X and Z. They line up with the 8 m cells.
const QUAD_M: [f64; 2] = [0.4, 0.5];
const RING_SPACING_M: f64 = 0.25;
/// The ramp climbs at 10°, from z = −2 to −6.
pub(super) const RAMP_SLOPE: f64 = 0.176_327;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Course {
    /// Flat, from z = 1 to −21, with a wall this far to each side that runs as far as `end_z`.
    Straight {
        half_width_m: f64,
        end_z: f64,
    },
    /// The left wall bends right round, at a radius of 2 m about x = 1, z = −4.
    Arc,
    Ramp,
}

/// How a course becomes colliders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// The baseline: each node is one ordinary mesh.
    Uncut,
    /// As a track is.
    Whole(Layout),
    /// One collider for each piece, but ground pieces end in open edges. It must fail.
    WithoutGhosts,
    /// The same for wall pieces.
    WithoutWallBorders,
}

impl Cut {
    /// The two that must pass.
    pub const LAYOUTS: [Self; 2] = [Self::Whole(Layout::PerGroup), Self::Whole(Layout::PerPiece)];

    /// What reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uncut => "uncut",
            Self::Whole(Layout::PerGroup) => "per group",
            Self::Whole(_) => "per piece",
            Self::WithoutGhosts => "without ghosts",
            Self::WithoutWallBorders => "without wall borders",
        }
    }

    pub(crate) fn import(self, mut source: TrackSource) -> Result<track_collision::Track, Error> {
        if self == Self::Uncut {
            // A node whose strip has no rings is left as one piece.
            source.wall_strips =
                source.nodes.iter().map(|node| WallStrip::new(&node.name, Vec::new())).collect();
        }
        let layout = if let Self::Whole(layout) = self { layout } else { Layout::PerPiece };
        Ok(source.import(&Options::default().with_layout(layout))?.track)
    }

    pub(super) fn colliders(self, course: Course) -> Result<Vec<ColliderDef>, Error> {
        let track = self.import(course.source())?;
        let mut colliders = track.colliders().to_vec();
        for (collider, piece) in colliders.iter_mut().zip(track.pieces()) {
            if let (Self::WithoutGhosts, PieceKind::Ground { .. })
            | (Self::WithoutWallBorders, PieceKind::Wall { .. }) = (self, piece.kind)
            {
                collider.shape =
                    Shape::mesh(piece.mesh.vertices.clone(), piece.mesh.triangles.clone())?;
            }
        }
        Ok(colliders)
    }
}

impl Course {
    /// The least and greatest x and z of its ground.
    fn extent(self) -> [[f64; 2]; 2] {
        match self {
            Self::Straight { half_width_m, .. } => {
                [[-half_width_m - 0.6, -21.0], [half_width_m + 0.6, 1.0]]
            }
            Self::Arc => [[-1.6, -7.0], [3.6, 1.0]],
            Self::Ramp => [[-1.6, -21.0], [1.6, 1.0]],
        }
    }

    /// Whether the whole of a car at this place is over the ground.
    pub(super) fn is_under(self, point: Vec3) -> bool {
        let [low, high] = self.extent();
        [point.x, point.z]
            .into_iter()
            .enumerate()
            .all(|(axis, at)| (low[axis] + 0.1..high[axis] - 0.1).contains(&at.into()))
    }

    pub(super) fn height_m(self, z: f64) -> f64 {
        if self == Self::Ramp { (-2.0 - z).clamp(0.0, 4.0) * RAMP_SLOPE } else { 0.0 }
    }

    pub(super) fn source(self) -> TrackSource {
        let mut source = TrackSource::new(vec![self.ground()]);
        let straight = |x: f64, from_z: f64, to_z: f64| {
            let (count, step) = (
                ((to_z - from_z).abs() / RING_SPACING_M) as u32,
                RING_SPACING_M.copysign(to_z - from_z),
            );
            (0..=count)
                .map(move |at| ([x, from_z + step * f64::from(at)], [step / RING_SPACING_M, 0.0]))
        };
        let paths: Vec<Vec<_>> = match self {
            Self::Straight { half_width_m: x, end_z } => {
                vec![straight(-x, 1.0, end_z).collect(), straight(x, end_z, 1.0).collect()]
            }
            Self::Arc => {
                let bend = (1..25).map(|at| libm::sincos(PI * f64::from(at) / 25.0));
                let bend =
                    bend.map(|(sin, cos)| ([1.0 - 2.0 * cos, -4.0 - 2.0 * sin], [-cos, -sin]));
                vec![
                    straight(-1.0, 1.0, -4.0).chain(bend).chain(straight(3.0, -4.0, 1.0)).collect(),
                ]
            }
            Self::Ramp => Vec::new(),
        };
        for (path, number) in paths.iter().zip(1..) {
            let (node, strip) = wall(format!("wall {number}"), path);
            source.nodes.push(node);
            source.wall_strips.push(strip);
        }
        source
    }

    fn ground(self) -> MeshNode {
        let [low, high] = self.extent();
        let [along_x, along_z] =
            [0, 1].map(|axis| ((high[axis] - low[axis]) / QUAD_M[axis]).round() as u32);
        let vertex = |x: u32, z: u32| {
            let z = low[1] + QUAD_M[1] * f64::from(z);
            [low[0] + QUAD_M[0] * f64::from(x), self.height_m(z), z]
        };
        let vertices = (0..=along_x).flat_map(|x| (0..=along_z).map(move |z| vertex(x, z)));
        let (row, firsts) = (
            along_z + 1,
            (0..along_x).flat_map(|x| (0..along_z).map(move |z| x * (along_z + 1) + z)),
        );
        let triangles = firsts.flat_map(|a| [[a, a + 1, a + row + 1], [a, a + row + 1, a + row]]);
        MeshNode::new("ground", vertices.collect(), triangles.collect())
    }
}

/// A wall 0.1 m high and 0.05 m thick, with open ends. Each place on its path is the x and z of
/// its face, and the way to its left, into its thickness.
fn wall(name: String, path: &[([f64; 2], [f64; 2])]) -> (MeshNode, WallStrip) {
    let ring = |&([x, z], [left_x, left_z]): &([f64; 2], [f64; 2])| {
        [(0.05, -0.02), (0.05, 0.1), (0.0, 0.1), (0.0, -0.02)]
            .map(|(back, y)| [x + left_x * back, y, z + left_z * back])
            .to_vec()
    };
    let rings: Vec<_> = path.iter().map(ring).collect();
    let quads = (0..4 * (rings.len() as u32 - 1)).map(|a| (a, a / 4 * 4 + (a + 1) % 4));
    let triangles = quads.flat_map(|(a, b)| [[a, b, b + 4], [a, b + 4, a + 4]]);
    (
        MeshNode::new(&name, rings.concat(), triangles.collect()).with_material("abs"),
        WallStrip::new(name, rings),
    )
}

/// The normals that a course really has, by place.
pub(super) struct Normals(BTreeMap<[i32; 2], Vec<Vec3>>);

impl Normals {
    /// Normals are looked up in squares this large.
    const CELL_M: f32 = 0.1;

    pub(super) fn of(course: Course) -> Self {
        let mut cells: BTreeMap<_, Vec<Vec3>> = BTreeMap::new();
        for node in course.source().nodes {
            for triangle in &node.triangles {
                let [a, b, c] = triangle
                    .map(|index| Vec3::from(node.vertices[index as usize].map(|x| x as f32)));
                let normal = (b - a).cross(c - a).normalize();
                let [low, high] = [a.min(b).min(c) - Self::CELL_M, a.max(b).max(c) + Self::CELL_M]
                    .map(Self::cell);
                for cell in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z]))
                {
                    let known = cells.entry(cell).or_default();
                    known.extend(
                        known.iter().all(|other| other.distance(normal) > 1e-4).then_some(normal),
                    );
                }
            }
        }
        Self(cells)
    }

    fn cell(point: Vec3) -> [i32; 2] {
        [point.x, point.z].map(|at| (at / Self::CELL_M).floor() as i32)
    }

    /// The angle from a contact's normal to the nearest that a face there has.
    pub(super) fn deviation_deg(&self, point: Vec3, normal: Vec3) -> f32 {
        self.0
            .get(&Self::cell(point))
            .into_iter()
            .flatten()
            .map(|&face| angle_deg(face, normal))
            .fold(180.0, f32::min)
    }
}

pub(super) fn angle_deg(a: Vec3, b: Vec3) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b)).to_degrees()
}
