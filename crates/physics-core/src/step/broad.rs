//! The broad phase among the awake bodies, which is kept from frame to frame.
//!
//! Each family has a *path*, the box around all that it may reach in its coming sub-step, and a fatter box
//! that is only moved when the path leaves it. Those whose fat boxes meet are listed as neighbours. It
//! gives out only the neighbours whose paths meet, in order, so its history decides nothing.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use crate::Error;
use crate::index::BoxTree;
use crate::lanes::Bounds;
use crate::shape::boxes_meet;

/// A box is fatter than its path by this share of the path's mean width, up to so many length units.
const PADDING_SHARE: f32 = 0.1;
const MAX_PADDING: f32 = 0.1;
/// Bounds the memory for bodies that are all on one spot: so many pairs, and so many more for each family.
const MAX_PAIRS: [usize; 2] = [1 << 20, 256];

/// Which of a family's neighbours are asked for.
#[derive(Clone, Copy)]
pub(super) enum Others {
    All,
    Later,
}

#[derive(Default)]
pub(super) struct BroadPhase {
    /// By family, as are the neighbours.
    paths: Vec<Bounds>,
    neighbours: Vec<Vec<u32>>,
    /// How many of those come before it.
    earlier: Vec<usize>,
    fat: BoxTree,
    /// The families whose paths have left their boxes.
    moved: Vec<usize>,
    /// The length of all lists of neighbours.
    listed: usize,
    is_built: bool,
    /// What it last gave out.
    found: Vec<u32>,
}

impl BroadPhase {
    /// Starts again, for other families. Each needs a path before the next update.
    pub(super) fn reset(&mut self, families: usize) {
        self.paths.resize(families, Bounds::EMPTY);
        self.neighbours.resize_with(families, Vec::new);
        self.earlier.resize(families, 0);
        self.is_built = false;
    }

    pub(super) fn path(&self, family: usize) -> Bounds {
        self.paths[family]
    }

    /// Call [`update`](Self::update) after any number of these.
    #[inline]
    pub(super) fn set_path(&mut self, family: usize, path: Aabb) {
        self.paths[family] = Bounds::of(&path);
        if self.is_built && !self.fat.get(family).contains(&path) {
            self.moved.push(family);
        }
    }

    pub(super) fn update(&mut self, unit_m: f32) -> Result<(), Error> {
        let (limit, padding_m) =
            (MAX_PAIRS[0] + MAX_PAIRS[1] * self.paths.len(), MAX_PADDING * unit_m);
        let is_quick = self.is_built && 3 * self.moved.len() < self.paths.len();
        // Only the paths themselves may decide that there are too many.
        self.is_built = (is_quick && self.follow(padding_m, limit))
            || self.build(padding_m, limit)
            || self.build(0.0, limit);
        self.moved.clear();
        self.is_built.then_some(()).ok_or(Error::Crowded { what: "pairs of bodies", limit })
    }

    /// Of these other families that `count`, those whose paths meet a box within this one's path, in order.
    #[inline]
    pub(super) fn near(
        &mut self,
        (family, others): (usize, Others),
        bounds: Bounds,
        counts: impl Fn(usize) -> bool,
    ) -> &[u32] {
        let first = match others {
            Others::All => 0,
            Others::Later => self.earlier[family],
        };
        let (neighbours, mut count) = (&self.neighbours[family][first..], 0);
        self.found.resize(neighbours.len().max(self.found.len()), 0);
        let (found, paths) = (&mut self.found[..], &self.paths[..]);
        // No branch here could be predicted.
        for &other in neighbours {
            found[count] = other;
            count += usize::from(counts(other as usize) & paths[other as usize].meets(&bounds));
        }
        &self.found[..count]
    }

    /// These return whether the pairs are within the limit.
    fn build(&mut self, padding_m: f32, limit: usize) -> bool {
        self.fat.reset(self.paths.iter().map(|path| fatten(path, padding_m)));
        self.listed = 0;
        (0..self.paths.len()).all(|family| {
            self.list(family);
            self.listed += self.neighbours[family].len();
            self.listed <= 2 * limit
        })
    }

    fn follow(&mut self, padding_m: f32, limit: usize) -> bool {
        for &family in &self.moved {
            self.fat.set(family, fatten(&self.paths[family], padding_m));
        }
        self.fat.tidy();
        (0..self.moved.len()).all(|at| {
            self.tell_neighbours(self.moved[at], false);
            self.list(self.moved[at]);
            self.tell_neighbours(self.moved[at], true);
            self.listed <= 2 * limit
        })
    }

    fn list(&mut self, family: usize) {
        let (own, list) = (self.fat.get(family), &mut self.neighbours[family]);
        list.clear();
        self.fat.find(&|bounds| boxes_meet(bounds, own), &mut |other| {
            list.extend((other != family).then_some(other as u32))
        });
        list.sort_unstable();
        self.earlier[family] = list.partition_point(|&other| (other as usize) < family);
    }

    /// Puts a family on the lists of those on its own, or takes it off them.
    fn tell_neighbours(&mut self, family: usize, is_near: bool) {
        for at in 0..self.neighbours[family].len() {
            let other = self.neighbours[family][at] as usize;
            let list = &mut self.neighbours[other];
            let place = list.partition_point(|&own| (own as usize) < family);
            if is_near {
                list.insert(place, family as u32);
                self.listed += 2;
                self.earlier[other] += usize::from(family < other);
            } else {
                list.remove(place);
                self.listed -= 2;
                self.earlier[other] -= usize::from(family < other);
            }
        }
    }
}

fn fatten(path: &Bounds, most_m: f32) -> Aabb {
    let path = path.aabb();
    path.loosened((PADDING_SHARE / 3.0 * path.extents().element_sum()).clamp(0.0, most_m))
}
