//! Shapes, and the plain data that defines them.

mod edge_mesh;
mod edge_normals;
mod facet;
mod solid;

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use parry3d::shape::{ConvexPolyhedron, Shape as ParryShape, SharedShape, TypedShape};
use parry3d::transformation::try_convex_hull;
use serde::{Deserialize, Serialize};

pub(crate) use edge_mesh::boxes_meet;
pub use edge_mesh::{EdgeMesh, MeshDef};
pub(crate) use facet::{Edges, Facet};
pub(crate) use solid::{Size, Solid, face_planes};

use crate::lanes::Vec3x4;
use crate::mass::{self, MassProperties};
use crate::stored::{ShapeDigest, shape_digest};
use crate::{Error, Vec3, check};

/// From a tenth of a millimetre, below which Parry's tolerances show, to ten kilometres.
const SIZE_RANGE_M: (f32, f32) = (1e-4, 1e4);
/// Contacts look at every corner of a hull.
const MAX_HULL_POINTS: usize = 1024;
/// 2,049 by 2,049, whose triangles take about 2 GB.
const MAX_HEIGHTS: usize = 2049 * 2049;
/// Turning and moving points in `f32` can take them out of their plane by up to this share of their
/// distance from the origin, as [`thickness`] measures it.
const ROUNDING_SHARE: f64 = 16.0 * f32::EPSILON as f64;

/// The data that defines a shape, and nothing derived from it. It is the same on every CPU, so it
/// can address a shape by content. Cylinders and capsules lie along Y.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum ShapeDef {
    /// A sphere.
    Ball { radius_m: f32 },
    /// A box, by its whole extents.
    Cuboid { size_m: Vec3 },
    /// A cylinder.
    Cylinder { radius_m: f32, length_m: f32 },
    /// A cylinder of this length with a half sphere on each end.
    Capsule { radius_m: f32, length_m: f32 },
    /// The convex hull of 4 to 1,024 points.
    Hull { points: Vec<Vec3> },
    /// One-sided triangles.
    Mesh(MeshDef),
}

impl ShapeDef {
    /// The definition of a Parry shape, if it is of a kind that has one.
    pub fn of(shape: &dyn ParryShape) -> Result<Self, Error> {
        Ok(match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Self::Ball { radius_m: ball.radius },
            TypedShape::Cuboid(cuboid) => Self::Cuboid { size_m: cuboid.half_extents * 2.0 },
            TypedShape::Cylinder(cylinder) => {
                Self::Cylinder { radius_m: cylinder.radius, length_m: cylinder.half_height * 2.0 }
            }
            TypedShape::Capsule(capsule)
                if capsule.segment.b == Vec3::Y * capsule.segment.b.y
                    && capsule.segment.a == -capsule.segment.b =>
            {
                Self::Capsule { radius_m: capsule.radius, length_m: capsule.segment.b.y * 2.0 }
            }
            TypedShape::ConvexPolyhedron(hull) => Self::Hull { points: sorted(hull.points()) },
            TypedShape::TriMesh(mesh) => {
                Self::Mesh(MeshDef::new(mesh.vertices().to_vec(), mesh.indices().to_vec())?)
            }
            _ => Self::Mesh(shape.as_shape::<EdgeMesh>().ok_or(Error::UnsupportedShape)?.def()),
        })
    }
}

/// A checked, immutable shape. Clones share it, across worlds and threads too.
///
/// Every dimension is from 0.1 mm to 10 km.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "ShapeDef", into = "ShapeDef")]
pub struct Shape {
    parry: SharedShape,
    derived: Arc<Derived>,
}

/// What is worked out once for all clones of a shape.
#[derive(Debug)]
struct Derived {
    size: Size,
    corners: Vec<Vec3x4>,
    /// At a density of 1 kg/m³.
    unit_mass: MassProperties,
    /// Found when it is first needed.
    digest: OnceLock<ShapeDigest>,
}

impl Shape {
    /// Checks a definition and builds its shape.
    pub fn new(def: ShapeDef) -> Result<Self, Error> {
        let size = |what, m| check::range(what, m, SIZE_RANGE_M.0, SIZE_RANGE_M.1).map(|()| m);
        let parry = match def {
            ShapeDef::Ball { radius_m } => SharedShape::ball(size("a radius", radius_m)?),
            ShapeDef::Cuboid { size_m } => {
                let half = |extent| size("a box's extent", extent).map(|extent| extent / 2.0);
                SharedShape::cuboid(half(size_m.x)?, half(size_m.y)?, half(size_m.z)?)
            }
            ShapeDef::Cylinder { radius_m, length_m } => SharedShape::cylinder(
                size("a length", length_m)? / 2.0,
                size("a radius", radius_m)?,
            ),
            ShapeDef::Capsule { radius_m, length_m } => SharedShape::capsule_y(
                size("a length", length_m)? / 2.0,
                size("a radius", radius_m)?,
            ),
            ShapeDef::Hull { points } => SharedShape::new(hull(&points)?),
            ShapeDef::Mesh(mesh) => SharedShape::new(EdgeMesh::new(mesh)?),
        };
        let derived = Derived {
            size: Size::of(&*parry),
            corners: solid::corners_in_fours(&*parry),
            unit_mass: mass::of_shape(&*parry, 1.0),
            digest: OnceLock::new(),
        };
        Ok(Self { parry, derived: derived.into() })
    }

    /// A sphere.
    pub fn ball(radius_m: f32) -> Result<Self, Error> {
        Self::new(ShapeDef::Ball { radius_m })
    }

    /// A box, by its whole extents.
    pub fn cuboid(size_m: Vec3) -> Result<Self, Error> {
        Self::new(ShapeDef::Cuboid { size_m })
    }

    /// A cylinder along Y.
    pub fn cylinder(radius_m: f32, length_m: f32) -> Result<Self, Error> {
        Self::new(ShapeDef::Cylinder { radius_m, length_m })
    }

    /// A cylinder along Y with a half sphere on each end.
    pub fn capsule(radius_m: f32, length_m: f32) -> Result<Self, Error> {
        Self::new(ShapeDef::Capsule { radius_m, length_m })
    }

    /// The convex hull of some points.
    pub fn hull(points: Vec<Vec3>) -> Result<Self, Error> {
        Self::new(ShapeDef::Hull { points })
    }

    /// A mesh with the edge normals of [`MeshDef::new`].
    pub fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        Self::new(ShapeDef::Mesh(MeshDef::new(vertices, triangles)?))
    }

    /// Terrain, as a mesh that faces +Y and is centred on the origin. The heights come row by row: a row has
    /// `columns` of them along +X, and the rows follow each other along +Z. Neighbours are `spacing_m` apart.
    /// Each cell is split from its first corner to its last.
    pub fn height_field(heights_m: &[f32], columns: usize, spacing_m: f32) -> Result<Self, Error> {
        check::range("a height field's spacing", spacing_m, SIZE_RANGE_M.0, SIZE_RANGE_M.1)?;
        check::range(
            "a height field's point count",
            heights_m.len() as f32,
            0.0,
            MAX_HEIGHTS as f32,
        )?;
        if columns < 2 || heights_m.len() / 2 < columns || !heights_m.len().is_multiple_of(columns)
        {
            return Err(Error::BadGrid { heights: heights_m.len(), columns });
        }
        let (columns, rows) = (columns as u32, (heights_m.len() / columns) as u32);
        let place = |at: u32, count: u32| (at as f32 - (count - 1) as f32 / 2.0) * spacing_m;
        let vertices = (0..).zip(heights_m).map(|(at, &height_m)| {
            Vec3::new(place(at % columns, columns), height_m, place(at / columns, rows))
        });
        let firsts = (0..rows - 1)
            .flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
        let triangles =
            firsts.flat_map(|a| [[a, a + columns, a + columns + 1], [a, a + columns + 1, a + 1]]);
        Self::mesh(vertices.collect(), triangles.collect())
    }

    /// Its surface, to draw: vertices, and triangles that are counter-clockwise from outside. What is
    /// round gets `sides` sides, and at least 4.
    pub fn triangles(&self, sides: u8) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let sides = u32::from(sides.max(4));
        match self.parry.as_typed_shape() {
            TypedShape::Ball(ball) => ball.to_trimesh(sides, sides / 2),
            TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
            TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(sides),
            TypedShape::Capsule(capsule) => capsule.to_trimesh(sides, sides.next_multiple_of(4)),
            TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
            _ => match self.def() {
                ShapeDef::Mesh(mesh) => (mesh.vertices, mesh.triangles),
                _ => unreachable!("every other shape is one of Parry's"),
            },
        }
    }

    /// The definition from which [`new`](Self::new) builds this shape again, bit for bit.
    pub fn def(&self) -> ShapeDef {
        ShapeDef::of(&*self.parry).expect("every shape was built from a definition")
    }

    /// Names its definition, in hashes and in saved states.
    #[doc(hidden)]
    pub fn digest(&self) -> &ShapeDigest {
        self.derived.digest.get_or_init(|| shape_digest(&self.def()))
    }

    /// The same shape, for Parry's queries or a plain Rapier world.
    pub fn parry(&self) -> &SharedShape {
        &self.parry
    }

    #[inline]
    pub(crate) fn solid(&self) -> Solid<'_> {
        Solid::with_size(&*self.parry, self.derived.size, &self.derived.corners)
    }

    pub(crate) fn unit_mass(&self) -> MassProperties {
        self.derived.unit_mass
    }

    /// The mesh, if it is one.
    pub fn as_mesh(&self) -> Option<&EdgeMesh> {
        self.parry.as_shape()
    }
}

impl std::borrow::Borrow<SharedShape> for Shape {
    fn borrow(&self) -> &SharedShape {
        &self.parry
    }
}

impl TryFrom<ShapeDef> for Shape {
    type Error = Error;

    fn try_from(def: ShapeDef) -> Result<Self, Error> {
        Self::new(def)
    }
}

impl From<Shape> for ShapeDef {
    fn from(shape: Shape) -> Self {
        shape.def()
    }
}

/// A hull's faces depend on the order of its points, and on those that end up inside it. So this
/// repeats until the sorted corners give themselves back.
fn hull(points: &[Vec3]) -> Result<ConvexPolyhedron, Error> {
    check::range("a hull's point count", points.len() as f32, 4.0, MAX_HULL_POINTS as f32)?;
    points.iter().try_for_each(|&point| check::length("a hull's point", point, SIZE_RANGE_M.1))?;
    let mut points = sorted(points);
    loop {
        if is_flat(&points) {
            return Err(Error::FlatHull);
        }
        let (corners, faces) = try_convex_hull(&points).map_err(|_| Error::FlatHull)?;
        let kept = sorted(&corners);
        if kept.len() >= points.len() {
            return ConvexPolyhedron::from_convex_mesh(corners, &faces).ok_or(Error::FlatHull);
        }
        points = kept;
    }
}

/// Whether the points are too near one plane for a shape, or off it only by rounding.
fn is_flat(points: &[Vec3]) -> bool {
    let reach_m = points.iter().map(|point| point.as_dvec3().length()).fold(0.0, f64::max);
    thickness(points) < f64::from(SIZE_RANGE_M.0 / 2.0).max(ROUNDING_SHARE * reach_m)
}

/// The height of a large tetrahedron among the points: zero if they lie in one plane.
fn thickness(points: &[Vec3]) -> f64 {
    let Some(origin) = points.first().map(|point| point.as_dvec3()) else { return 0.0 };
    let longest = |part: &dyn Fn(DVec3) -> DVec3| {
        let parts = points.iter().map(|point| part(point.as_dvec3() - origin));
        parts.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    };
    let along = longest(&|offset| offset).normalize_or_zero();
    let across = longest(&|offset| offset.reject_from_normalized(along));
    let normal = along.cross(across).normalize_or_zero();
    longest(&|offset| normal * offset.dot(normal)).length()
}

fn sorted(points: &[Vec3]) -> Vec<Vec3> {
    let mut points = points.to_vec();
    points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    points
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Quat;

    /// Points of the unit cube, stretched to `size_m`, turned, and moved.
    fn hull_of(points: &[[f32; 3]], size_m: Vec3, turn: [f32; 3], at: Vec3) -> Result<(), Error> {
        let turn = Quat::from_scaled_axis(turn.into());
        let placed = points.iter().map(|&point| at + turn * (Vec3::from(point) * size_m));
        Shape::hull(placed.collect()).map(drop)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]

        #[test]
        fn points_in_a_plane_or_on_a_line_are_refused_wherever_they_lie(
            points in prop::collection::vec(prop::array::uniform3(-0.5_f32..0.5), 4..40),
            [length, distance] in prop::array::uniform2(-3.0_f32..3.7),
            width in prop_oneof![Just(0.0_f32), Just(1.0), 0.0_f32..0.01],
            turn in prop::array::uniform3(-3.0_f32..3.0),
            direction in prop::array::uniform3(-0.6_f32..0.6),
        ) {
            let size_m = Vec3::new(1.0, 0.0, width) * libm::exp10f(length);
            let at = Vec3::from(direction) * libm::exp10f(distance);
            prop_assert_eq!(hull_of(&points, size_m, turn, at), Err(Error::FlatHull));
        }
    }

    #[test]
    fn a_thin_slab_is_a_hull() {
        let corners =
            [0, 1, 2, 3, 4, 5, 6, 7].map(|at| [1, 2, 4].map(|bit| f32::from(at & bit > 0)));
        for (width_m, height_m, at_m) in [(0.01, 1e-4, 0.0), (1.0, 0.01, 100.0), (1e3, 0.1, 0.0)] {
            let (size_m, at) = (Vec3::new(width_m, height_m, width_m), Vec3::splat(at_m));
            assert_eq!(hull_of(&corners, size_m, [0.3, 1.0, -0.7], at), Ok(()), "{size_m}");
        }
    }
}
