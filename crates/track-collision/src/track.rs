use std::collections::BTreeMap;
use std::sync::Arc;

use physics_core::rapier3d::glamx::DVec3;
use physics_core::{BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Shape, Vec3, World};

use crate::{Error, MaterialId, MaterialTable, Route};

/// Triangles, gathered by material.
#[derive(Default)]
pub(crate) struct Surfaces(BTreeMap<MaterialId, (Vec<Vec3>, Vec<[u32; 3]>)>);

impl Surfaces {
    pub(crate) fn add(&mut self, material: MaterialId, mesh: (Vec<DVec3>, Vec<[u32; 3]>)) {
        let (vertices, triangles) = self.0.entry(material).or_default();
        let first = vertices.len() as u32;
        vertices.extend(mesh.0.iter().map(|vertex| vertex.as_vec3()));
        triangles.extend(mesh.1.iter().map(|triangle| triangle.map(|index| first + index)));
    }
}

/// A finished track: one collider for each material, and a route.
///
/// It never changes. Clones share it, and so do all the worlds that it is added to.
#[derive(Debug, Clone)]
pub struct Track(Arc<Built>);

#[derive(Debug)]
struct Built {
    colliders: Vec<ColliderDef>,
    materials: MaterialTable,
    route: Route,
}

/// A track in one world.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlacedTrack {
    /// The fixed body that holds it.
    pub body: BodyId,
    /// In the order of [`Track::colliders`].
    pub colliders: Vec<ColliderId>,
}

impl Track {
    pub(crate) fn new(
        surfaces: Surfaces,
        materials: MaterialTable,
        route: Route,
    ) -> Result<Self, Error> {
        let colliders = surfaces.0.into_iter().map(|(id, (vertices, triangles))| {
            let def = ColliderDef::new(Shape::mesh(vertices, triangles)?);
            Ok(def.with_surface(materials[id].surface).with_user_data(id.user_data()))
        });
        let colliders = colliders.collect::<Result<_, Error>>()?;
        Ok(Self(Arc::new(Built { colliders, materials, route })))
    }

    /// Adds the track to a world, at its origin.
    pub fn add_to(&self, world: &mut World) -> Result<PlacedTrack, Error> {
        let body = world.add_body(BodyDef::new(BodyKind::Fixed))?;
        let colliders = self.colliders().iter().map(|def| world.add_collider(body, def.clone()));
        Ok(PlacedTrack { body, colliders: colliders.collect::<Result<_, _>>()? })
    }

    /// Its meshes. [`MaterialTable::of`] gives each one's material, once it is in a world.
    pub fn colliders(&self) -> &[ColliderDef] {
        &self.0.colliders
    }

    /// The table that its materials come from.
    pub fn materials(&self) -> &MaterialTable {
        &self.0.materials
    }

    /// The line that cars should follow.
    pub fn route(&self) -> &Route {
        &self.0.route
    }

    /// Over all of its colliders.
    pub fn triangle_count(&self) -> usize {
        let meshes = self.colliders().iter().filter_map(|def| def.shape.as_mesh());
        meshes.map(|mesh| mesh.triangles().len()).sum()
    }
}
