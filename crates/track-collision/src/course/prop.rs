//! The meshes of entities and fluids, and the colliders that they become.

use physics_core::parry3d::bounding_volume::Aabb;
use physics_core::parry3d::shape::Cuboid;
use physics_core::parry3d::transformation::try_convex_hull;
use physics_core::{ColliderDef, Shape, Vec3};
use serde::{Deserialize, Serialize};

use super::check::check_place;
use super::{CourseFault, require};
use crate::MaterialTable;
use crate::mesh::{self, Mesh, volume_m3};

/// A solid with more corners stays a mesh, as a contact looks at every corner of a hull.
const MAX_SOLID_CORNERS: usize = 256;
/// A closed mesh that fills this much of its hull is convex, but for rounding.
const CONVEX_FILL: f64 = 0.9999;
/// A fluid that fills less of its hull than this reaches well past where it is drawn.
const FLUID_FILL: f64 = 0.9;
/// A flat fluid reaches this far to each side.
const FILM_M: f32 = 0.001;

/// A mesh of one material: a part of an entity, or a zone of fluid.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Prop {
    /// What messages call it.
    pub name: String,
    /// A fluid fills the mesh's convex hull, and is not solid.
    pub material: String,
    /// In metres.
    pub vertices: Vec<Vec3>,
    /// Counter-clockwise from the side that collides.
    pub triangles: Vec<[u32; 3]>,
}

impl Prop {
    /// Any mesh.
    pub fn new(
        name: impl Into<String>,
        material: impl Into<String>,
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    ) -> Self {
        Self { name: name.into(), material: material.into(), vertices, triangles }
    }

    /// A box, by its whole extents.
    pub fn cuboid(
        name: impl Into<String>,
        material: impl Into<String>,
        centre: Vec3,
        size_m: Vec3,
    ) -> Self {
        let (corners, triangles) = Cuboid::new(size_m / 2.0).to_trimesh();
        Self::new(name, material, corners.iter().map(|&at| centre + at).collect(), triangles)
    }

    pub(crate) fn mesh(&self) -> Mesh {
        Mesh { vertices: self.vertices.clone(), triangles: self.triangles.clone() }
    }

    pub(crate) fn check(&self) -> Result<(), CourseFault> {
        self.vertices.iter().try_for_each(|&vertex| check_place(vertex))?;
        let mut indices = self.triangles.as_flattened().iter();
        let is_sound = indices.all(|&index| (index as usize) < self.vertices.len());
        require(is_sound, "a triangle uses a vertex that does not exist")?;
        require(!self.triangles.is_empty(), "it has no triangle with an area")
    }

    /// A sensor for a fluid, a hull for a convex solid, and else a mesh. Its origin is the middle
    /// of the prop's bounds.
    pub(crate) fn collider(&self, materials: &MaterialTable) -> Result<ColliderDef, CourseFault> {
        let unknown = |_| CourseFault::UnknownMaterial(self.material.clone());
        let (id, material) = materials.find(&self.material).map_err(unknown)?;
        let (mut mesh, middle) = (self.mesh(), Aabb::from_points_ref(&self.vertices).center());
        mesh.vertices.iter_mut().for_each(|vertex| *vertex -= middle);
        let shape = match material.is_fluid() {
            true => fluid(&mesh)?,
            false => {
                convex(&mesh).map_or_else(|| Shape::mesh(mesh.vertices, mesh.triangles), Ok)?
            }
        };
        let mut def = ColliderDef::new(shape).at(middle).with_surface(material.surface);
        def.sensor = material.is_fluid();
        Ok(def.with_user_data(id.user_data()))
    }

    /// Whether a fluid's sensor is much as the fluid was drawn.
    pub(crate) fn fills(&self, sensor: &Shape) -> bool {
        let (mesh, hull) = (self.mesh(), surface_of(sensor));
        match is_closed(&mesh) && volume_m3(mesh.faces()) > 0.0 {
            true => volume_m3(mesh.faces()) >= FLUID_FILL * volume_m3(hull.faces()),
            false => 2.0 * area_m2(&mesh) >= FLUID_FILL * area_m2(&hull),
        }
    }
}

fn convex(mesh: &Mesh) -> Option<Shape> {
    let may_be = mesh.vertices.len() <= MAX_SOLID_CORNERS && is_closed(mesh);
    let hull = may_be.then(|| Shape::hull(mesh.vertices.clone()).ok())??;
    (volume_m3(mesh.faces()) >= CONVEX_FILL * volume_m3(surface_of(&hull).faces())).then_some(hull)
}

fn fluid(mesh: &Mesh) -> Result<Shape, physics_core::Error> {
    let largest = mesh.faces().max_by(|&a, &b| mesh::area_m2(a).total_cmp(&mesh::area_m2(b)));
    let normal = largest.map_or(Vec3::Y, |face| mesh::normal(face).as_vec3());
    let is_flat =
        mesh.vertices.iter().all(|&at| (at - mesh.vertices[0]).dot(normal).abs() < FILM_M);
    let sides: &[f32] = if is_flat { &[-FILM_M, FILM_M] } else { &[0.0] };
    let points = mesh.vertices.iter().flat_map(|&at| sides.iter().map(move |&m| at + normal * m));
    let hull = try_convex_hull(&Vec::from_iter(points));
    Shape::hull(hull.map_err(|_| physics_core::Error::FlatHull)?.0)
}

fn surface_of(hull: &Shape) -> Mesh {
    let (vertices, triangles) = hull.triangles(0);
    Mesh { vertices, triangles }
}

fn is_closed(mesh: &Mesh) -> bool {
    mesh.sides().chunk_by(|a, b| a.0 == b.0).all(|sides| sides.len() == 2)
}

fn area_m2(mesh: &Mesh) -> f64 {
    mesh.faces().map(mesh::area_m2).sum()
}
