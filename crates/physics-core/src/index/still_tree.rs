//! A persistent bounding volume hierarchy, for colliders that keep still. A copy shares every node, and
//! an edit copies one path.
//!
//! It is a binary radix tree on each collider's size, then its place on a Morton curve, then its id. So
//! it needs no balancing, and the same colliders always make the same tree.

use std::sync::Arc;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use crate::{BodyId, ColliderId, table::Id};

/// The curve has 2³⁰ cells of this size along each axis, which spans the world.
const CELL_M: f32 = 1.0 / 256.0;
const PLACE_BITS: u32 = 30;

/// A collider in a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Leaf {
    pub(crate) id: ColliderId,
    pub(crate) body: BodyId,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct StillTree(Option<Branch>);

#[derive(Debug, Clone)]
struct Branch {
    bounds: Aabb,
    node: Node,
}

#[derive(Debug, Clone)]
enum Node {
    Leaf(Leaf),
    Fork(Arc<Fork>),
}

#[derive(Debug, Clone)]
struct Fork {
    /// The keys below agree with this one above `bit`, and that bit says which side each is on.
    key: u128,
    bit: u32,
    sides: [Branch; 2],
}

impl StillTree {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn insert(&mut self, leaf: Leaf, bounds: Aabb) {
        let new = Branch { bounds, node: Node::Leaf(leaf) };
        match &mut self.0 {
            Some(root) => root.insert(key(leaf, &bounds), new),
            None => self.0 = Some(new),
        }
    }

    /// `bounds` are those that it was inserted with.
    pub(crate) fn remove(&mut self, leaf: Leaf, bounds: Aabb) {
        self.0.take_if(|root| root.remove(key(leaf, &bounds), leaf));
    }

    /// Visits each collider whose bounds pass a test that also holds for any box around them.
    #[inline]
    pub(crate) fn find(&self, passes: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(Leaf)) {
        self.0.iter().filter(|root| passes(&root.bounds)).for_each(|root| root.find(passes, visit));
    }
}

impl Branch {
    fn insert(&mut self, key: u128, new: Self) {
        let (own, own_bit) = match &self.node {
            Node::Leaf(leaf) => (self::key(*leaf, &self.bounds), None),
            Node::Fork(fork) => (fork.key, Some(fork.bit)),
        };
        let (differing, bounds) = ((key ^ own).checked_ilog2(), self.bounds.merged(&new.bounds));
        if let Some(bit) = differing.filter(|_| differing > own_bit) {
            let mut sides = [self.clone(), new];
            sides.rotate_left(side(own, bit));
            self.node = Node::Fork(Arc::new(Fork { key, bit, sides }));
        } else if let Node::Fork(fork) = &mut self.node {
            let fork = Arc::make_mut(fork);
            fork.sides[side(key, fork.bit)].insert(key, new);
        }
        self.bounds = bounds;
    }

    /// Returns whether this is the leaf itself, which only its parent can remove.
    fn remove(&mut self, key: u128, leaf: Leaf) -> bool {
        let Fork { bit, sides, .. } = match &mut self.node {
            Node::Leaf(own) => return *own == leaf,
            Node::Fork(fork) => Arc::make_mut(fork),
        };
        let at = side(key, *bit);
        if sides[at].remove(key, leaf) {
            *self = sides[1 - at].clone();
        } else {
            self.bounds = sides[0].bounds.merged(&sides[1].bounds);
        }
        false
    }

    fn find(&self, passes: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(Leaf)) {
        match &self.node {
            Node::Leaf(leaf) => visit(*leaf),
            Node::Fork(fork) => {
                for side in fork.sides.iter().filter(|side| passes(&side.bounds)) {
                    side.find(passes, visit);
                }
            }
        }
    }
}

fn side(key: u128, bit: u32) -> usize {
    (key >> bit) as usize & 1
}

/// Sizes within a factor of 16 count as one. A large box among small ones would swell all their parents.
fn key(leaf: Leaf, bounds: &Aabb) -> u128 {
    let size = ((bounds.extents().max_element() / CELL_M) as u32).max(1).ilog2() / 4;
    let cells = (bounds.center() / CELL_M)
        .to_array()
        .map(|x| (x as i32).wrapping_add(1 << (PLACE_BITS - 1)));
    let place = (0..PLACE_BITS).rev().fold(u128::from(size), |key, bit| {
        let [x, y, z] = cells.map(|cell| (cell >> bit & 1) as u128);
        key << 3 | x << 2 | z << 1 | y
    });
    place << u32::BITS | u128::from(leaf.id.number())
}
