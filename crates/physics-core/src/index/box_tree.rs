//! A bounding volume hierarchy over a fixed number of boxes that move.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use crate::Vec3;

const CHILDREN: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct BoxTree {
    /// Each box's centre when the tree was last sorted, and its number, in the order of the leaves.
    leaves: Vec<(Vec3, u32)>,
    /// By number: its place in that order.
    places: Vec<usize>,
    /// The leaves' boxes, and then each level of parents. The last has at most four.
    levels: Vec<Vec<Aabb>>,
    /// How many boxes have left their parent's since it was sorted.
    strays: usize,
    spare: Vec<Aabb>,
}

impl BoxTree {
    /// Starts again with these boxes, numbered from 0.
    pub(crate) fn reset(&mut self, boxes: impl Iterator<Item = Aabb>) {
        self.spare.clear();
        self.spare.extend(boxes);
        self.sort();
    }

    pub(crate) fn get(&self, number: usize) -> &Aabb {
        &self.levels[0][self.places[number]]
    }

    /// Moves a box. Call [`tidy`](Self::tidy) after any number of these.
    pub(crate) fn set(&mut self, number: usize, bounds: Aabb) {
        let mut at = self.places[number];
        self.levels[0][at] = bounds;
        for (above, level) in self.levels[1..].iter_mut().enumerate() {
            at /= CHILDREN;
            if level[at].contains(&bounds) {
                return;
            }
            level[at].merge(&bounds);
            self.strays += usize::from(above == 0);
        }
    }

    /// Sorts it again, if enough boxes have strayed to pay for that.
    pub(crate) fn tidy(&mut self) {
        if self.strays > self.places.len() / 3 {
            self.spare.clear();
            self.spare.extend(self.places.iter().map(|&at| self.levels[0][at]));
            self.sort();
        }
    }

    /// Visits the number of each box that passes a test which also holds for any box around it.
    pub(crate) fn find(&self, passes: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(usize)) {
        self.descend(self.levels.len() - 1, 0, passes, visit);
    }

    fn descend(
        &self,
        level: usize,
        first: usize,
        passes: &impl Fn(&Aabb) -> bool,
        visit: &mut impl FnMut(usize),
    ) {
        // One loop over those that pass has fewer branches to predict than a test of each.
        let children = self.levels[level][first..].iter().take(CHILDREN).enumerate();
        let mut passing =
            children.fold(0_u32, |bits, (at, bounds)| bits | u32::from(passes(bounds)) << at);
        while passing != 0 {
            let at = first + passing.trailing_zeros() as usize;
            passing &= passing - 1;
            match level {
                0 => visit(self.leaves[at].1 as usize),
                _ => self.descend(level - 1, at * CHILDREN, passes, visit),
            }
        }
    }

    /// Builds it from the spare boxes.
    fn sort(&mut self) {
        let Self { leaves, places, levels, strays, spare } = self;
        *strays = 0;
        leaves.clear();
        leaves.extend(spare.iter().map(Aabb::center).zip(0..));
        halve(leaves);
        places.resize(leaves.len(), 0);
        leaves.iter().enumerate().for_each(|(at, &(_, number))| places[number as usize] = at);

        let height = leaves.len().saturating_sub(1).max(1).ilog(CHILDREN) as usize + 1;
        levels.resize_with(height, Vec::new);
        levels.iter_mut().for_each(Vec::clear);
        levels[0].extend(leaves.iter().map(|&(_, number)| spare[number as usize]));
        for level in 1..height {
            let (below, above) = levels.split_at_mut(level);
            let siblings = below[level - 1].chunks(CHILDREN);
            above[0]
                .extend(siblings.map(|own| own.iter().fold(own[0], |all, one| all.merged(one))));
        }
    }
}

/// Orders points so that each run whose length is a power of two lies together.
fn halve(points: &mut [(Vec3, u32)]) {
    if points.len() > CHILDREN {
        let extend = |(low, high): (Vec3, Vec3), &(point, _): &_| (low.min(point), high.max(point));
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), extend);
        let (axis, middle) = ((high - low).max_position(), points.len().next_power_of_two() / 2);
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (before, after) = points.split_at_mut(middle);
        halve(before);
        halve(after);
    }
}
