//! Finds colliders by place. Nothing here is state: it is rebuilt on demand, and results are
//! sorted so that the shape of a tree never matters.

use std::sync::{Arc, OnceLock};

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::{BodyKind, ColliderId, World};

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
    ids: Vec<ColliderId>,
}

impl ColliderTree {
    fn new(world: &World, fixed: bool) -> Self {
        let bodies = world.bodies().map(|(_, body)| body);
        let (ids, boxes): (Vec<_>, Vec<_>) = bodies
            .filter(|body| body.enabled && (body.kind == BodyKind::Fixed) == fixed)
            .flat_map(|body| {
                world.parts.colliders.enabled_on(body).map(|(id, collider)| {
                    (id, collider.def.shape.parry().compute_aabb(&(body.pose * collider.def.pose)))
                })
            })
            .unzip();
        Self { bvh: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), ids }
    }

    /// The colliders whose bounds pass a test that also holds for any box around them.
    pub(crate) fn find(&self, passes: impl Fn(&Aabb) -> bool) -> Vec<ColliderId> {
        let leaves = self.bvh.leaves(|node| passes(&node.aabb()));
        let mut found: Vec<_> = leaves.map(|leaf| self.ids[leaf as usize]).collect();
        found.sort_unstable();
        found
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
