use parry3d::bounding_volume::{Aabb, BoundingSphere, BoundingVolume};
use parry3d::mass_properties::MassProperties;
use parry3d::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{CompositeShape, FeatureId, Shape, ShapeType, TriMesh, TypedShape};
use serde::{Deserialize, Serialize};

use super::edge_normals::{edge_normals, face_normal};
use super::facet::Facet;
use crate::{Error, Vec3, check};

/// The data that defines an [`EdgeMesh`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MeshDef {
    /// Positions, in metres.
    pub vertices: Vec<Vec3>,
    /// Counter-clockwise from the front. Only the front collides: for a sheet that stops things
    /// from both sides, list each triangle in both windings.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, a unit normal for its edges AB, BC and CA. It lies half-way between the
    /// face's normal and the furthest that a contact may lean over that edge.
    ///
    /// The face's own normal allows no lean, so nothing can catch on the edge. The direction
    /// straight out of the edge, in the face's plane, allows any lean.
    pub edge_normals: Vec<[Vec3; 3]>,
}

impl MeshDef {
    /// Derives edge normals from the triangles that share vertex *indices*. A ridge lets contacts
    /// lean as far as the next face; flat edges and valleys allow no lean; an open edge allows any.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        let faces = checked_face_normals(&vertices, &triangles)?;
        Ok(Self { edge_normals: edge_normals(&vertices, &triangles, &faces), vertices, triangles })
    }
}

fn checked_face_normals(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Vec<Vec3>, Error> {
    vertices.iter().try_for_each(|&vertex| check::point("a mesh's vertex", vertex))?;
    let normal = |(triangle, &[a, b, c]): (usize, &[u32; 3])| {
        let corner = |index: u32| {
            let missing = Error::IndexOutOfRange { triangle, index, vertices: vertices.len() };
            vertices.get(index as usize).copied().ok_or(missing)
        };
        face_normal([corner(a)?, corner(b)?, corner(c)?])
            .ok_or(Error::DegenerateTriangle { triangle })
    };
    triangles.iter().enumerate().map(normal).collect()
}

/// A triangle mesh whose edges carry normals, so that nothing bumps on the seams between faces.
///
/// It is a custom Parry shape. In a plain Rapier world its edge normals take effect through
/// [`MeshDispatcher`](crate::MeshDispatcher).
#[derive(Debug, Clone)]
pub struct EdgeMesh {
    mesh: TriMesh,
    edge_normals: Vec<[Vec3; 3]>,
    /// By triangle.
    facets: Vec<Facet>,
}

impl EdgeMesh {
    /// Checks a definition and builds its mesh.
    pub fn new(def: MeshDef) -> Result<Self, Error> {
        let MeshDef { vertices, triangles, edge_normals } = def;
        checked_face_normals(&vertices, &triangles)?;
        if edge_normals.len() != triangles.len() {
            let (triangles, normals) = (triangles.len(), edge_normals.len());
            return Err(Error::EdgeNormalCount { triangles, normals });
        }
        for normal in edge_normals.as_flattened() {
            check::unit("an edge normal's length", normal.length())?;
        }
        let corners = triangles.iter().map(|corners| corners.map(|at| vertices[at as usize]));
        let facets = corners.zip(&edge_normals).map(|(at, leans)| Facet::new(at, leans)).collect();
        let mesh = TriMesh::new(vertices, triangles).map_err(|_| Error::EmptyMesh)?;
        Ok(Self { mesh, edge_normals, facets })
    }

    /// The definition that it was built from.
    pub fn def(&self) -> MeshDef {
        let (vertices, triangles) = (self.vertices().to_vec(), self.triangles().to_vec());
        MeshDef { vertices, triangles, edge_normals: self.edge_normals.clone() }
    }

    /// See [`MeshDef::vertices`].
    pub fn vertices(&self) -> &[Vec3] {
        self.mesh.vertices()
    }

    /// See [`MeshDef::triangles`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.mesh.indices()
    }

    /// See [`MeshDef::edge_normals`].
    pub fn edge_normals(&self) -> &[[Vec3; 3]] {
        &self.edge_normals
    }

    pub(crate) fn facet(&self, triangle: u32) -> &Facet {
        &self.facets[triangle as usize]
    }

    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.facet(triangle).corners()
    }

    /// The triangles whose bounds meet a box in the mesh's frame, in no particular order.
    pub(crate) fn triangles_in<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = u32> {
        self.triangles_where(|own| boxes_meet(own, bounds))
    }

    /// The same for a test that also holds for any box around those that pass it.
    #[inline]
    pub(crate) fn triangles_where(
        &self,
        passes: impl Fn(&Aabb) -> bool,
    ) -> impl Iterator<Item = u32> {
        self.mesh.bvh().leaves(move |node| passes(&node.aabb()))
    }
}

/// Whether two boxes share a point. It has no branches, as none could be predicted.
#[inline(always)]
pub(crate) fn boxes_meet(a: &Aabb, b: &Aabb) -> bool {
    let meets = a.mins.cmple(b.maxs) & b.mins.cmple(a.maxs);
    meets.x & meets.y & meets.z
}

impl EdgeMesh {
    /// When a ray passes through each triangle that it meets, which that is, and the normal that faces it.
    pub(crate) fn crossings(
        &self,
        ray: Ray,
        max_time: f32,
    ) -> impl Iterator<Item = (f32, u32, Vec3)> {
        let is_near = move |bounds: &Aabb| {
            let rounding_m =
                1e-6 * (bounds.mins.abs().max(bounds.maxs.abs()) + ray.origin.abs()).max_element();
            bounds.loosened(rounding_m).intersects_local_ray(&ray, max_time)
        };
        self.triangles_where(is_near).filter_map(move |triangle| {
            let (time, normal) = pierce(self.corners(triangle), &ray)?;
            (0.0..=max_time).contains(&time).then_some((time, triangle, normal))
        })
    }
}

impl RayCast for EdgeMesh {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: f32,
        _solid: bool,
    ) -> Option<RayIntersection> {
        let hits = self.crossings(*ray, max_time);
        let (time, triangle, normal) =
            hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        Some(RayIntersection::new(time, normal, FeatureId::Face(triangle)))
    }
}

/// When a line passes through a triangle, and the normal that faces it. Two triangles compute the
/// same number for the edge that they share, so unlike in Parry no ray slips between them.
fn pierce(corners: [Vec3; 3], ray: &Ray) -> Option<(f32, Vec3)> {
    let ([a, b, c], along) =
        (corners.map(|corner| corner.as_dvec3() - ray.origin.as_dvec3()), ray.dir.as_dvec3());
    let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|edge| edge.dot(along));
    let normal = (b - a).cross(c - a);
    let is_inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
    let facing = normal.normalize().as_vec3() * -normal.dot(along).signum() as f32;
    is_inside.then(|| ((a.dot(normal) / along.dot(normal)) as f32, facing))
}

impl PointQuery for EdgeMesh {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.mesh.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.mesh.project_local_point_and_get_feature(point)
    }
}

impl Shape for EdgeMesh {
    fn compute_local_aabb(&self) -> Aabb {
        self.mesh.local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.mesh.local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    /// Scaling would change what the edge normals mean, so it is not offered.
    fn scale_dyn(&self, _scale: Vec3, _subdivisions: u32) -> Option<Box<dyn Shape>> {
        None
    }

    /// A surface has no volume.
    fn mass_properties(&self, _density: f32) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.mesh.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.mesh.ccd_angular_thickness()
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        self.mesh.as_composite_shape()
    }
}
