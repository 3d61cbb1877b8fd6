//! Finds the nodes that the scene's settings name. Only those need names of their own.

use std::collections::BTreeMap;

use super::node::Node;
use crate::AuthoringError;
use crate::spelling::shorten;

/// Places in the scene, by name as written and in lower case. None where there are several.
pub(super) struct References([BTreeMap<String, Option<usize>>; 2]);

impl References {
    pub(super) fn new<'a>(nodes: impl IntoIterator<Item = (usize, &'a Node)>) -> Self {
        let mut tables: [BTreeMap<_, _>; 2] = Default::default();
        for (at, node) in nodes {
            let Some(name) = &node.gltf.name else { continue };
            for (table, key) in tables.iter_mut().zip([name.clone(), name.to_lowercase()]) {
                table.entry(key).and_modify(|found| *found = None).or_insert(Some(at));
            }
        }
        Self(tables)
    }

    /// If no node has just that name, letter case is ignored.
    pub(super) fn find(&self, name: &str) -> Result<Option<usize>, AuthoringError> {
        let [exact, folded] = &self.0;
        let found = exact.get(name).or_else(|| folded.get(&name.to_lowercase()));
        found.map(|at| at.ok_or_else(|| AuthoringError::RepeatedName(shorten(name)))).transpose()
    }
}
