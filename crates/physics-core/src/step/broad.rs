//! The broad phase among the awake bodies, which is kept from frame to frame.
//!
//! Each family has a *path*, the box around all that it may reach in its coming sub-step, and a fatter box
//! that is only moved when the path leaves it. Those whose fat boxes meet are listed as neighbours. It
//! gives out only the neighbours whose paths meet, in order, so its history decides nothing.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use crate::Error;
use crate::index::BoxTree;
use crate::shape::boxes_meet;

/// In length units: how much fatter than its path a box is.
const PADDING: f32 = 0.1;
/// Bounds the memory for bodies that are all on one spot: so many pairs, and so many more for each family.
const MAX_PAIRS: [usize; 2] = [1 << 20, 256];

#[derive(Default)]
pub(super) struct BroadPhase {
    /// By family, as are the neighbours.
    paths: Vec<Aabb>,
    neighbours: Vec<Vec<u32>>,
    fat: BoxTree,
    /// The families whose paths have left their boxes.
    moved: Vec<usize>,
    /// The length of all lists of neighbours.
    listed: usize,
    is_built: bool,
}

impl BroadPhase {
    /// Starts again, for other families. Each needs a path before the next update.
    pub(super) fn reset(&mut self, families: usize) {
        self.paths.resize(families, Aabb::new_invalid());
        self.neighbours.resize_with(families, Vec::new);
        self.is_built = false;
    }

    pub(super) fn path(&self, family: usize) -> &Aabb {
        &self.paths[family]
    }

    /// Call [`update`](Self::update) after any number of these.
    #[inline]
    pub(super) fn set_path(&mut self, family: usize, path: Aabb) {
        self.paths[family] = path;
        if self.is_built && !self.fat.get(family).contains(&path) {
            self.moved.push(family);
        }
    }

    pub(super) fn update(&mut self, unit_m: f32) -> Result<(), Error> {
        let (limit, padding_m) = (MAX_PAIRS[0] + MAX_PAIRS[1] * self.paths.len(), PADDING * unit_m);
        let is_quick = self.is_built && 3 * self.moved.len() < self.paths.len();
        // Only the paths themselves may decide that there are too many.
        self.is_built = (is_quick && self.follow(padding_m, limit))
            || self.build(padding_m, limit)
            || self.build(0.0, limit);
        self.moved.clear();
        self.is_built.then_some(()).ok_or(Error::Crowded { what: "pairs of bodies", limit })
    }

    /// Of the other families that `count`, those whose paths meet a box within this one's path, in order.
    #[inline]
    pub(super) fn near<'a>(
        &'a self,
        family: usize,
        bounds: &'a Aabb,
        counts: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let neighbours = self.neighbours[family].iter().map(|&other| other as usize);
        neighbours.filter(move |&other| counts(other) && boxes_meet(&self.paths[other], bounds))
    }

    /// These return whether the pairs are within the limit.
    fn build(&mut self, padding_m: f32, limit: usize) -> bool {
        self.fat.reset(self.paths.iter().map(|path| path.loosened(padding_m)));
        self.listed = 0;
        (0..self.paths.len()).all(|family| {
            self.list(family);
            self.listed += self.neighbours[family].len();
            self.listed <= 2 * limit
        })
    }

    fn follow(&mut self, padding_m: f32, limit: usize) -> bool {
        for &family in &self.moved {
            self.fat.set(family, self.paths[family].loosened(padding_m));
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
            } else {
                list.remove(place);
                self.listed -= 2;
            }
        }
    }
}
