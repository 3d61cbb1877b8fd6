//! A stable sort that allocates nothing once it has been used.

use crate::ColliderId;
use crate::table::Id;

/// One number that sorts as the pair does.
#[inline(always)]
pub(super) fn key([a, b]: [ColliderId; 2]) -> u64 {
    u64::from(a.number()) << 32 | u64::from(b.number())
}

/// The run of a sorted list that is about these colliders.
#[inline]
pub(super) fn run_of<T>(
    list: &[T],
    colliders: [ColliderId; 2],
    of: impl Fn(&T) -> [ColliderId; 2],
) -> &[T] {
    let rest = &list[list.partition_point(|item| key(of(item)) < key(colliders))..];
    &rest[..rest.iter().take_while(|item| of(item) == colliders).count()]
}

#[derive(Default)]
pub(super) struct Order(Vec<(u64, usize)>);

impl Order {
    /// Each item's key and place, in order of their colliders and then as they were.
    pub(super) fn of(
        &mut self,
        colliders: impl Iterator<Item = [ColliderId; 2]>,
    ) -> &[(u64, usize)] {
        self.0.clear();
        self.0.extend(colliders.map(key).zip(0..));
        self.0.sort_unstable();
        &self.0
    }

    /// Sorts one list into another, and leaves the first with any contents.
    pub(super) fn sort<T: Clone>(
        &mut self,
        from: &mut Vec<T>,
        to: &mut Vec<T>,
        of: impl Fn(&T) -> [ColliderId; 2],
    ) {
        if from.is_sorted_by_key(|item| key(of(item))) {
            return std::mem::swap(from, to);
        }
        to.clear();
        to.extend(self.of(from.iter().map(of)).iter().map(|&(_, at)| from[at].clone()));
    }

    /// The same, but those items of the second list that `stand` stay in it. It is sorted already.
    pub(super) fn merge<T: Clone>(
        &mut self,
        from: &mut Vec<T>,
        to: &mut Vec<T>,
        spare: &mut Vec<T>,
        stands: impl Fn(&T) -> bool,
        of: impl Fn(&T) -> [ColliderId; 2],
    ) {
        if to.is_empty() {
            return self.sort(from, to, of);
        }
        let mut new = self.of(from.iter().map(&of)).iter().peekable();
        spare.clear();
        for old in to.iter().filter(|old| stands(old)) {
            while let Some(&(_, at)) = new.next_if(|&&(own, _)| own < key(of(old))) {
                spare.push(from[at].clone());
            }
            spare.push(old.clone());
        }
        spare.extend(new.map(|&(_, at)| from[at].clone()));
        std::mem::swap(spare, to);
    }
}
