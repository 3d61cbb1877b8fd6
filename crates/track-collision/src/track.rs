use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use physics_core::parry3d::bounding_volume::{Aabb, BoundingVolume};
use physics_core::{
    BodyDef, BodyId, BodyKind, Collider, ColliderDef, ColliderId, Frame, MeshDef, Shape, ShapeDef,
    World,
};

use crate::course::CourseColliders;
use crate::mesh::Mesh;
use crate::options::check_count;
use crate::{
    Course, Error, Layout, ManifestId, MaterialTable, Options, Piece, RegionKey, Route,
    TrackManifest, TrackSource, cut,
};

/// An *admitted* track: checked once, cut into pieces, and ready for any number of worlds.
///
/// It never changes. Clones share it, and so do all the worlds that it is added to.
#[derive(Debug, Clone)]
pub struct Track(Arc<Admitted>);

#[derive(Debug)]
struct Admitted {
    manifest: TrackManifest,
    materials: MaterialTable,
    layout: Layout,
    pieces: Vec<Piece>,
    colliders: Vec<ColliderDef>,
    course_colliders: CourseColliders,
    route: Option<Route>,
    bounds: Aabb,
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
    /// [Opens](TrackSource::open) and imports a file, at its own size.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Ok(TrackSource::open(path, 1.0, &options.limits)?.import(options)?.track)
    }

    /// Accepts a [stored manifest](TrackManifest::to_bytes), if it is the one expected.
    pub fn admit(bytes: &[u8], expected: ManifestId, options: &Options) -> Result<Self, Error> {
        let _span = tracing::debug_span!("admit_track", bytes = bytes.len()).entered();
        check_count("bytes", bytes.len() as u64, options.limits.file_bytes)?;
        Self::new(TrackManifest::from_bytes(bytes, expected)?, options)
    }

    pub(crate) fn new(manifest: TrackManifest, options: &Options) -> Result<Self, Error> {
        manifest.check(&options.limits)?;
        let pieces = cut::cut(&manifest, &options.limits)?;
        let together =
            |a: &Piece, b: &Piece| options.layout == Layout::PerGroup && a.region == b.region;
        let colliders = pieces.chunk_by(together).map(|pieces| {
            let region = pieces[0].region;
            let (id, material) = options.materials.find(&manifest.regions[region].key.material)?;
            let mut def = ColliderDef::new(Shape::new(ShapeDef::Mesh(join(pieces)))?);
            def.mesh_group = NonZeroU32::new(region as u32 + 1);
            Ok(def.with_surface(material.surface).with_user_data(id.user_data()))
        });
        let colliders = colliders.collect::<Result<_, Error>>()?;
        Ok(Self(Arc::new(Admitted {
            materials: options.materials.clone(),
            layout: options.layout,
            course_colliders: CourseColliders::new(&manifest.course, &options.materials)?,
            route: manifest.course.route.clone().map(Route::new),
            bounds: bounds(&manifest),
            manifest,
            pieces,
            colliders,
        })))
    }

    /// Adds its ground and walls to a world, at its origin. On error the world has no part of it.
    pub fn add_to(&self, world: &mut World) -> Result<PlacedTrack, Error> {
        let _span = tracing::debug_span!("add_track", colliders = self.colliders().len()).entered();
        let mut copy = world.clone();
        let body = copy.add_body(BodyDef::new(BodyKind::Fixed))?;
        let colliders = self.colliders().iter().map(|def| copy.add_collider(body, def.clone()));
        let colliders = colliders.collect::<Result<_, _>>()?;
        *world = copy;
        Ok(PlacedTrack { body, colliders })
    }

    /// What it was admitted from.
    pub fn manifest(&self) -> &TrackManifest {
        &self.0.manifest
    }

    /// By region, and then by kind.
    pub fn pieces(&self) -> &[Piece] {
        &self.0.pieces
    }

    /// One for each region or for each piece, as its [`Layout`] says, in order.
    pub fn colliders(&self) -> &[ColliderDef] {
        &self.0.colliders
    }

    /// The region of one of its colliders, in constant time.
    pub fn key_of(&self, collider: &Collider) -> Option<&RegionKey> {
        let region = collider.def().mesh_group?.get() as usize - 1;
        Some(&self.0.manifest.regions.get(region)?.key)
    }

    /// The table that its materials come from. [`MaterialTable::of`] finds a collider's.
    pub fn materials(&self) -> &MaterialTable {
        &self.0.materials
    }

    /// How its pieces became colliders.
    pub fn layout(&self) -> Layout {
        self.0.layout
    }

    /// The line that cars should follow, if it has one.
    pub fn route(&self) -> Option<&Route> {
        self.0.route.as_ref()
    }

    /// All that it has besides ground and walls.
    pub fn course(&self) -> &Course {
        &self.0.manifest.course
    }

    pub(crate) fn course_colliders(&self) -> &CourseColliders {
        &self.0.course_colliders
    }

    /// Around its pieces, and its entities as they stand at frame 0.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// Over all of its pieces.
    pub fn triangle_count(&self) -> usize {
        self.pieces().iter().map(|piece| piece.mesh.triangles.len()).sum()
    }
}

fn bounds(manifest: &TrackManifest) -> Aabb {
    let ground =
        Aabb::from_points_ref(manifest.regions.iter().flat_map(|region| &region.mesh.vertices));
    manifest.course.entities.iter().fold(ground, |all, entity| {
        let (pose, props) = (entity.pose_at(Frame(0)), entity.props.iter());
        props.fold(all, |all, prop| {
            all.merged(&Aabb::from_points(prop.vertices.iter().map(|&at| pose * at)))
        })
    })
}

/// One mesh, in which each triangle keeps the edge normals that its piece gave it.
fn join(pieces: &[Piece]) -> MeshDef {
    let mut all = Mesh::default();
    pieces.iter().for_each(|piece| all.append(&piece.mesh.vertices, &piece.mesh.triangles));
    let edge_normals = pieces.iter().flat_map(|piece| &piece.mesh.edge_normals).copied().collect();
    MeshDef { vertices: all.vertices, triangles: all.triangles, edge_normals }
}
