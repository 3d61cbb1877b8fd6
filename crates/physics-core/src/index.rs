//! Finds colliders by place. Nothing here is state: it is rebuilt on demand, and results are
//! sorted so that the shape of a tree never matters.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::{BodyKind, Collider, ColliderId, World};

#[derive(Debug, Clone, Default)]
pub(crate) struct QueryIndex {
    fixed: Arc<OnceLock<ColliderTree>>,
    moving: Arc<OnceLock<ColliderTree>>,
}

impl QueryIndex {
    /// Forgets the tree that holds bodies of this kind. Copies of the world keep theirs.
    pub(crate) fn invalidate(&mut self, kind: BodyKind) {
        let tree = if kind == BodyKind::Fixed { &mut self.fixed } else { &mut self.moving };
        *tree = Arc::default();
    }
}

#[derive(Debug)]
pub(crate) struct ColliderTree {
    bvh: Bvh,
    leaves: Vec<Leaf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Leaf {
    /// The collider that stands for its [group](crate::ColliderDef::mesh_group), or else itself.
    pub(crate) leader: ColliderId,
    pub(crate) id: ColliderId,
    pub(crate) is_sensor: bool,
}

impl ColliderTree {
    fn new(world: &World, fixed: bool) -> Self {
        let (mut leaves, mut boxes) = (Vec::new(), Vec::new());
        for (_, body) in
            world.bodies().filter(|(_, b)| b.is_enabled() && (b.kind == BodyKind::Fixed) == fixed)
        {
            let mut leaders = BTreeMap::new();
            for (id, Collider { def, .. }) in world.parts.colliders.enabled_on(body) {
                let group = def.mesh_group.filter(|_| def.shape.as_mesh().is_some());
                leaves.push(Leaf {
                    leader: group.map_or(id, |group| *leaders.entry(group).or_insert(id)),
                    id,
                    is_sensor: def.sensor,
                });
                boxes.push(def.shape.parry().compute_aabb(&(body.pose * def.pose)));
            }
        }
        Self { bvh: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), leaves }
    }

    /// The colliders whose bounds pass a test that also holds for any box around them, in order.
    pub(crate) fn find(&self, passes: impl Fn(&Aabb) -> bool) -> Vec<Leaf> {
        let mut found = Vec::new();
        self.find_into(passes, &mut found);
        found
    }

    /// The same, in place of what a list holds.
    pub(crate) fn find_into(&self, passes: impl Fn(&Aabb) -> bool, found: &mut Vec<Leaf>) {
        let leaves = self.bvh.leaves(|node| passes(&node.aabb()));
        found.clear();
        found.extend(leaves.map(|leaf| self.leaves[leaf as usize]));
        found.sort_unstable();
    }
}

impl World {
    pub(crate) fn fixed_colliders(&self) -> &ColliderTree {
        self.index.fixed.get_or_init(|| ColliderTree::new(self, true))
    }

    pub(crate) fn moving_colliders(&self) -> &ColliderTree {
        self.index.moving.get_or_init(|| ColliderTree::new(self, false))
    }
}
