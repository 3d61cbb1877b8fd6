//! Stable sorts that allocate nothing once they have been used, and ways to find things in sorted lists.

use std::ops::Range;

use super::layout::Layout;
use crate::ColliderId;
use crate::table::Id;

/// Counting through a list of this length is quicker than a search, as it has no branches to predict.
const SHORT: usize = 12;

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
    if list.len() <= SHORT {
        let count = |passes: fn(&u64, &u64) -> bool| {
            list.iter().filter(|item| passes(&key(of(item)), &key(colliders))).count()
        };
        return &list[count(u64::lt)..count(u64::le)];
    }
    let rest = &list[list.partition_point(|item| key(of(item)) < key(colliders))..];
    &rest[..rest.iter().take_while(|item| of(item) == colliders).count()]
}

/// By part: the run of a sorted list whose first collider it is.
pub(super) fn find_runs<T>(
    runs: &mut Vec<Range<usize>>,
    layout: &Layout,
    list: &[T],
    first: impl Fn(&T) -> ColliderId,
) {
    runs.resize(layout.parts.len(), 0..0);
    let mut end = 0;
    for &part in &layout.parts_by_id {
        let id = layout.parts[part].id;
        let start = end + list[end..].iter().take_while(|item| first(item) < id).count();
        end = start + list[start..].iter().take_while(|item| first(item) == id).count();
        runs[part] = start..end;
    }
}

/// Sorts items by counting them into this many buckets, in each of which they stay in order. `ends` gets where
/// each bucket ends.
#[inline]
pub(super) fn sort_by_bucket<T: Copy + Default>(
    items: impl Iterator<Item = T> + Clone,
    (buckets, bucket): (usize, impl Fn(T) -> usize),
    ends: &mut Vec<usize>,
    sorted: &mut Vec<T>,
) {
    ends.clear();
    ends.resize(buckets, 0);
    items.clone().for_each(|item| ends[bucket(item)] += 1);
    let count = ends.iter_mut().fold(0, |first, end| first + std::mem::replace(end, first));
    sorted.resize(count, T::default());
    items.for_each(|item| {
        let end = &mut ends[bucket(item)];
        (sorted[*end], *end) = (item, *end + 1);
    });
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
