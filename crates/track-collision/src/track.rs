use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use physics_core::{
    BodyDef, BodyId, BodyKind, Collider, ColliderDef, ColliderId, MeshDef, Shape, ShapeDef, World,
};

use crate::mesh::Mesh;
use crate::options::check_count;
use crate::{
    Error, Layout, ManifestId, MaterialTable, Options, Piece, RegionKey, Route, TrackManifest,
    TrackSource, cut,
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
    pieces: Vec<Piece>,
    colliders: Vec<ColliderDef>,
    route: Option<Route>,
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
        let (materials, route) =
            (options.materials.clone(), manifest.route.clone().map(Route::closed));
        Ok(Self(Arc::new(Admitted { manifest, materials, pieces, colliders, route })))
    }

    /// Adds the track to a world, at its origin. On error the world has no part of it.
    pub fn add_to(&self, world: &mut World) -> Result<PlacedTrack, Error> {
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

    /// The line that cars should follow, if it has one.
    pub fn route(&self) -> Option<&Route> {
        self.0.route.as_ref()
    }

    /// Over all of its pieces.
    pub fn triangle_count(&self) -> usize {
        self.pieces().iter().map(|piece| piece.mesh.triangles.len()).sum()
    }
}

/// One mesh, in which each triangle keeps the edge normals that its piece gave it.
fn join(pieces: &[Piece]) -> MeshDef {
    let mut all = Mesh::default();
    pieces.iter().for_each(|piece| all.append(&piece.mesh.vertices, &piece.mesh.triangles));
    let edge_normals = pieces.iter().flat_map(|piece| &piece.mesh.edge_normals).copied().collect();
    MeshDef { vertices: all.vertices, triangles: all.triangles, edge_normals }
}
