//! Names each node, and reads what stands on it and on its mesh.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use super::fields::{Fields, Picker};
use super::marker_names::Marker;
use super::node::Node;
use super::properties::Properties;
use super::remarks::Remarks;
use crate::AuthoringError;
use crate::gltf::{self, Extras};
use crate::spelling::{node_label, shorten};

pub(super) struct Reader<'a> {
    picker: Picker,
    mesh_extras: &'a [Extras],
    /// Many nodes may share a mesh, so its extras are read once.
    meshes: BTreeMap<u32, MeshData>,
    remarks: &'a mut Remarks,
    is_track: bool,
}

struct MeshData {
    is_entity: bool,
    /// A fault counts only where our conventions hold.
    properties: Result<Properties, AuthoringError>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        picker: Picker,
        mesh_extras: &'a [Extras],
        remarks: &'a mut Remarks,
        is_track: bool,
    ) -> Self {
        Self { picker, mesh_extras, meshes: BTreeMap::new(), remarks, is_track }
    }

    pub(super) fn nodes(mut self, sources: Vec<gltf::Node>) -> Result<Vec<Node>, AuthoringError> {
        // For each node, whether it has a named child, and whether it may have a mesh.
        let mut holds = Vec::from_iter(sources.iter().map(|source| (false, source.mesh.is_some())));
        for source in &sources {
            let Some(parent) = source.parent else { continue };
            holds[parent].0 |= source.name.is_some();
            holds[parent].1 |= source.name.is_none();
        }
        let is_group = holds.into_iter().map(|(has_named, has_mesh)| has_named && !has_mesh);
        let mut nodes: Vec<Node> = Vec::with_capacity(sources.len());
        // For each node, the name of the nearest at or above it that has one.
        let mut nearest_names: Vec<Rc<str>> = Vec::with_capacity(sources.len());
        for (source, is_group) in sources.into_iter().zip(is_group) {
            let above =
                source.parent.map(|parent| nearest_names[parent].clone()).unwrap_or_default();
            let given = source.name.as_deref().filter(|name| !name.is_empty());
            let name = given.map_or_else(|| format!("{above}#{}", source.index), String::from);
            nearest_names.push(given.map_or(above, |name| shorten(name).into()));
            let is_under_ours = source.parent.is_some_and(|parent| nodes[parent].is_ours);
            nodes.push(self.node(source, name, is_under_ours, is_group)?);
        }
        Ok(nodes)
    }

    fn node(
        &mut self,
        mut gltf: gltf::Node,
        name: String,
        is_under_ours: bool,
        is_group: bool,
    ) -> Result<Node, AuthoringError> {
        let (extras, owner) = (gltf.extras.take(), node_label(&name));
        let fields = self.picker.pick(&extras);
        let is_ours = self.is_track || is_under_ours || is_entity(&fields);
        let data = gltf.mesh.map(|mesh| match self.meshes.entry(mesh) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let owner = format!("the mesh of {owner}");
                let fields = self.picker.pick(&self.mesh_extras[mesh as usize]);
                let is_entity = is_entity(&fields);
                self.remarks.on_node(
                    &owner,
                    &fields,
                    is_ours || is_entity,
                    gltf.transform.translation,
                );
                entry.insert(MeshData { is_entity, properties: fields.parse(&owner) })
            }
        });
        let is_ours = is_ours || data.as_ref().is_some_and(|data| data.is_entity);
        self.remarks.on_node(&owner, &fields, is_ours, gltf.transform.translation);
        let marker = gltf.name.as_deref().and_then(|name| Marker::named(name, is_group));
        let node = Node {
            own: is_ours.then(|| fields.parse(&owner)).transpose()?.unwrap_or_default(),
            data: (data.filter(|_| is_ours).map(|data| data.properties.clone()).transpose()?)
                .unwrap_or_default(),
            adopted: Properties::default(),
            properties: Properties::default(),
            has_been_adopted: false,
            entity: None,
            marker: marker.filter(|_| self.is_track),
            gltf,
            name,
            is_ours,
        };
        if marker.is_some() && !self.is_track {
            self.remarks.no_track(&owner, "a marker's name", Some(node.place()));
        }
        Ok(node)
    }
}

/// Outside a track's file, a key such as `entityType` is some other game's.
fn is_entity(fields: &Fields) -> bool {
    fields.is_spelt_as_ours("entity_type")
}
