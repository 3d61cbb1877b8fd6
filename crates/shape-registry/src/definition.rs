use parry3d::math::Vector;
use parry3d::shape::{Shape, TypedShape};

use crate::Error;

/// The bytes that define a shape. They hold nothing that Parry derives, as that can differ between
/// CPUs. Every number is little-endian, and every list starts with its length as a `u64`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition(pub(crate) Vec<u8>);

impl Definition {
    /// Byte 0, then the points.
    pub fn hull(points: &[Vector]) -> Self {
        Self(vec![0]).points(points)
    }

    /// Byte 1, the flags as a `u16`, then the vertices, the indices and the edge normals.
    pub fn mesh(
        vertices: &[Vector],
        triangles: &[[u32; 3]],
        flags: u16,
        edge_normals: &[[Vector; 3]],
    ) -> Self {
        let mut definition = Self([&[1], &flags.to_le_bytes()[..]].concat()).points(vertices);
        definition.0.extend((triangles.len() as u64).to_le_bytes());
        definition.0.extend(triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
        definition.points(edge_normals.as_flattened())
    }

    /// Byte 255, then bytes of your own, for a custom shape.
    pub fn custom(bytes: &[u8]) -> Self {
        Self([&[255], bytes].concat())
    }

    /// Of one of Parry's meshes or hulls.
    pub fn of(shape: &dyn Shape) -> Result<Self, Error> {
        match shape.as_typed_shape() {
            TypedShape::ConvexPolyhedron(hull) => Ok(Self::hull(hull.points())),
            TypedShape::TriMesh(mesh) => {
                Ok(Self::mesh(mesh.vertices(), mesh.indices(), mesh.flags().bits(), &[]))
            }
            _ => Err(Error::UnsupportedShape),
        }
    }

    /// Its bytes, to make part of a [custom](Self::custom) one.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    fn points(mut self, points: &[Vector]) -> Self {
        self.0.extend((points.len() as u64).to_le_bytes());
        self.0.extend(points.iter().flat_map(Vector::to_array).flat_map(f32::to_le_bytes));
        self
    }
}
