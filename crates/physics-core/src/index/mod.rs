//! Finds colliders by place. Nothing here is state, and what a tree returns is always sorted, so that
//! its shape never matters.

mod box_tree;
mod still_tree;

use std::sync::OnceLock;

use parry3d::bounding_volume::Aabb;

pub(crate) use box_tree::BoxTree;
pub(crate) use still_tree::{Leaf, StillTree};

use crate::{Body, Collider, ColliderId, World};

/// A query looks at this many colliders that have woken or been added, before their tree is built again.
const MAX_LATECOMERS: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Index {
    pub(crate) fixed: StillTree,
    pub(crate) asleep: StillTree,
    /// Built by the first query after a step.
    awake: OnceLock<AwakeTree>,
}

impl Clone for Index {
    fn clone(&self) -> Self {
        Self { fixed: self.fixed.clone(), asleep: self.asleep.clone(), awake: OnceLock::new() }
    }
}

/// It may also hold colliders that are no longer awake, or no longer exist.
#[derive(Debug, Default)]
struct AwakeTree {
    /// In order. Each one's place here is its number in the tree.
    ids: Vec<ColliderId>,
    tree: BoxTree,
    latecomers: Vec<(ColliderId, Aabb)>,
}

impl Index {
    pub(crate) fn forget_awake(&mut self) {
        self.awake.take();
    }

    /// Notes where an awake collider now is.
    pub(crate) fn follow(&mut self, id: ColliderId, bounds: impl FnOnce() -> Aabb) {
        let Some(AwakeTree { ids, tree, latecomers }) = self.awake.get_mut() else { return };
        if let Ok(number) = ids.binary_search(&id) {
            tree.set(number, bounds());
            tree.tidy();
        } else if latecomers.len() < MAX_LATECOMERS.max(2 * ids.len().isqrt()) {
            latecomers.retain(|&(other, _)| other != id);
            latecomers.push((id, bounds()));
        } else {
            self.forget_awake();
        }
    }
}

impl Collider {
    /// The box around it, in world space, when it is on this body.
    pub(crate) fn bounds_on(&self, body: &Body) -> Aabb {
        self.def.shape.parry().compute_aabb(&(body.pose * self.def.pose))
    }
}

impl World {
    /// The colliders whose bounds pass a test that also holds for any box around them, in order. Some
    /// may be disabled or gone.
    pub(crate) fn colliders_near(&self, passes: impl Fn(&Aabb) -> bool) -> Vec<ColliderId> {
        let (Index { fixed, asleep, awake }, mut found) = (&self.index, Vec::new());
        for tree in [fixed, asleep] {
            tree.find(&passes, &mut |leaf| found.push(leaf.id));
        }
        let AwakeTree { ids, tree, latecomers } = awake.get_or_init(|| self.awake_tree());
        tree.find(&passes, &mut |number| found.push(ids[number]));
        found.extend(latecomers.iter().filter(|(_, bounds)| passes(bounds)).map(|&(id, _)| id));
        found.sort_unstable();
        found.dedup();
        found
    }

    fn awake_tree(&self) -> AwakeTree {
        let bodies = self.awake_bodies().into_iter().filter_map(|id| self.body(id).ok());
        let mut leaves = Vec::from_iter(bodies.flat_map(|body| {
            let colliders = self.parts.colliders.enabled_on(body);
            colliders.map(|(id, collider)| (id, collider.bounds_on(body)))
        }));
        leaves.sort_unstable_by_key(|&(id, _)| id);
        let mut awake = AwakeTree::default();
        awake.ids.extend(leaves.iter().map(|&(id, _)| id));
        awake.tree.reset(leaves.into_iter().map(|(_, bounds)| bounds));
        awake
    }
}
