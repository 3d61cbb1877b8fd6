//! From meshes as they were made to a manifest: clean, verify, merge.

mod advice;
mod buried;
mod props;
mod sheets;
mod solid;
mod walls;

use std::collections::BTreeMap;

use crate::manifest::{Collision, Region};
use crate::mesh::Mesh;
use crate::options::check_count;
use crate::{
    Error, NodeReport, Options, RegionKey, Report, Track, TrackManifest, TrackSource, Warning,
    WarningKind,
};
use advice::Surface;
use solid::Solid;

/// A track, and what its author should know about it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Import {
    /// Ready to add to a world.
    pub track: Track,
    /// Advice. Nothing in it stops the track from being used.
    pub report: Report,
}

impl TrackSource {
    /// Cleans the meshes, derives their manifest, and admits it.
    pub fn import(&self, options: &Options) -> Result<Import, Error> {
        let _span = tracing::debug_span!("import").entered();
        let limits = if self.is_ribbon { options.limits.for_ribbons() } else { options.limits };
        let options = &options.clone().with_limits(limits);
        let triangles_in = self.triangles_left_out + self.triangles_held();
        check_count("triangles", triangles_in as u64, limits.visual_triangles)?;
        let mut warnings = self.warnings.clone();

        let course = props::clean(self, options)?;
        let mut solids = solid::clean(self, options, &mut warnings)?;
        let triangles_dropped = solids.iter().map(|solid| solid.dropped).sum();
        solids.retain(|solid| !solid.mesh.triangles.is_empty());
        sheets::make_two_sided(&mut solids);
        // Cutting faces away opens closed meshes, so the advice is on them as they were drawn.
        let mut surfaces = Vec::from_iter(solids.iter().filter(|_| !self.is_ribbon).map(|solid| {
            Surface { name: solid.name.clone(), mesh: solid.mesh.clone(), is_permanent: true }
        }));
        buried::remove(&mut solids)?;
        for Solid { name, key, .. } in
            solids.extract_if(.., |solid| solid.mesh.triangles.is_empty())
        {
            let node = &self.nodes[key.node_index as usize];
            let place = node.vertices[node.triangles[0][0] as usize].into();
            warnings.push(Warning::new(WarningKind::NodeBuried { node_name: name }, Some(place)));
        }
        let collision = walls::resolve(self, &solids, &limits, &mut warnings)?;

        let manifest = TrackManifest::new(merge(&solids, &collision), collision, course);
        let track = Track::new(manifest, options)?;
        // A ribbon's route fits it by design, and is finer than an author's may be.
        if !self.is_ribbon {
            track.check_fit(&limits, &self.route_names)?;
            surfaces.extend(advice::of_entities(&track));
            warnings.extend(advice::warnings(&track, surfaces, &self.route_names));
        }
        warnings.extend(props::warnings(&track));
        let nodes = solids
            .iter()
            .map(|solid| NodeReport::new(&solid.name, &solid.key, &solid.mesh, &track));
        let report = Report { triangles_in, triangles_dropped, nodes: nodes.collect(), warnings };
        Ok(Import { track, report })
    }
}

/// Makes one region of all the ground of each material, under its first node: abutting nodes would
/// have a seam between them. Each wall stays a region of its own.
fn merge(solids: &[Solid], collision: &Collision) -> Vec<Region> {
    let walls = collision.wall_nodes();
    let mut groups: BTreeMap<_, Vec<&Solid>> = BTreeMap::new();
    for solid in solids {
        let wall = walls.contains(solid.name.as_str()).then_some(solid.key.node_index);
        groups.entry((&solid.key.material, wall)).or_default().push(solid);
    }
    let regions = groups.into_values().map(|group| {
        let mut mesh = Mesh::default();
        group.iter().for_each(|solid| mesh.append(&solid.mesh.vertices, &solid.mesh.triangles));
        let mesh = if group.len() > 1 { mesh.canonical() } else { mesh };
        Region { key: group[0].key.clone(), node_name: group[0].name.clone(), mesh }
    });
    let mut regions: Vec<_> = regions.collect();
    regions.sort_by(|a, b| RegionKey::cmp(&a.key, &b.key));
    regions
}
