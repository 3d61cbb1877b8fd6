//! Shapes, and the plain data that defines them.

mod edge_mesh;
mod edge_normals;
mod facet;

use parry3d::shape::{ConvexPolyhedron, Shape as ParryShape, SharedShape, TypedShape};
use parry3d::transformation::try_convex_hull;
use serde::{Deserialize, Serialize};

pub(crate) use edge_mesh::boxes_meet;
pub use edge_mesh::{EdgeMesh, MeshDef};
pub(crate) use facet::{Edges, Facet};

use crate::{Error, Vec3, check};

/// From a tenth of a millimetre, below which Parry's tolerances show, to ten kilometres.
const SIZE_RANGE_M: (f32, f32) = (1e-4, 1e4);
/// Contacts look at every corner of a hull.
const MAX_HULL_POINTS: usize = 1024;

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
pub struct Shape(SharedShape);

impl Shape {
    /// Checks a definition and builds its shape.
    pub fn new(def: ShapeDef) -> Result<Self, Error> {
        let size = |what, m| check::range(what, m, SIZE_RANGE_M.0, SIZE_RANGE_M.1).map(|()| m);
        Ok(Self(match def {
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
        }))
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

    /// The definition from which [`new`](Self::new) builds this shape again, bit for bit.
    pub fn def(&self) -> ShapeDef {
        ShapeDef::of(&*self.0).expect("every shape was built from a definition")
    }

    /// The same shape, for Parry's queries or a plain Rapier world.
    pub fn parry(&self) -> &SharedShape {
        &self.0
    }

    /// The mesh, if it is one.
    pub fn as_mesh(&self) -> Option<&EdgeMesh> {
        self.0.as_shape()
    }
}

impl std::borrow::Borrow<SharedShape> for Shape {
    fn borrow(&self) -> &SharedShape {
        &self.0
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
        if thickness(&points) < SIZE_RANGE_M.0 / 2.0 {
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

/// The height of a large tetrahedron among the points: zero if they lie in one plane.
fn thickness(points: &[Vec3]) -> f32 {
    let Some(&origin) = points.first() else { return 0.0 };
    let longest = |part: &dyn Fn(Vec3) -> Vec3| {
        let parts = points.iter().map(|&point| part(point - origin));
        parts.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    };
    let along = longest(&|offset| offset).normalize_or_zero();
    let normal = longest(&|offset| offset.cross(along)).normalize_or_zero();
    longest(&|offset| normal * offset.dot(normal)).length()
}

fn sorted(points: &[Vec3]) -> Vec<Vec3> {
    let mut points = points.to_vec();
    points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    points
}
