//! A persistent map from numbers to values. A copy shares every node, and an edit copies only the
//! path to what it changes.

use std::sync::Arc;

use arrayvec::ArrayVec;

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;
const MAX_HEIGHT: usize = (u32::BITS / BITS) as usize;

type Slot<T> = Option<Arc<Node<T>>>;

#[derive(Debug, Clone)]
enum Node<T> {
    Branch([Slot<T>; WIDTH]),
    Leaf(u32, T),
}

#[derive(Debug)]
pub(crate) struct Trie<T> {
    root: Slot<T>,
    /// How many branches lie above each leaf.
    height: u32,
    len: usize,
}

impl<T> Default for Trie<T> {
    fn default() -> Self {
        Self { root: None, height: 0, len: 0 }
    }
}

impl<T> Clone for Trie<T> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), ..*self }
    }
}

fn digit(key: u32, level: u32) -> usize {
    (key >> (level * BITS)) as usize % WIDTH
}

impl<T> Trie<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, key: u32) -> Option<&T> {
        let (mut node, mut level) = (self.root.as_deref()?, self.height);
        loop {
            match node {
                Node::Leaf(own, value) => return (*own == key).then_some(value),
                Node::Branch(children) => {
                    level -= 1;
                    node = children[digit(key, level)].as_deref()?;
                }
            }
        }
    }

    /// Adds a value, or replaces one.
    pub(crate) fn insert(&mut self, key: u32, value: T) {
        while u64::from(key) >> (self.height * BITS) != 0 {
            self.root = self.root.take().map(|root| {
                let mut children: [Slot<T>; WIDTH] = Default::default();
                children[0] = Some(root);
                Arc::new(Node::Branch(children))
            });
            self.height += 1;
        }
        let old = self.slot(key).replace(Arc::new(Node::Leaf(key, value)));
        self.len += usize::from(old.is_none());
    }

    pub(crate) fn remove(&mut self, key: u32) {
        if self.get(key).is_some() {
            prune(&mut self.root, key, self.height);
            self.len -= 1;
        }
    }

    /// In order of key.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (u32, &T)> {
        let mut path = ArrayVec::<_, { MAX_HEIGHT + 1 }>::new();
        path.push(std::slice::from_ref(&self.root).iter());
        (0..self.len).map(move |_| {
            loop {
                match path.last_mut().expect("there are as many leaves as its length").next() {
                    None => _ = path.pop(),
                    Some(slot) => match slot.as_deref() {
                        None => {}
                        Some(Node::Branch(children)) => path.push(children.iter()),
                        Some(Node::Leaf(key, value)) => return (*key, value),
                    },
                }
            }
        })
    }

    /// Where a key's leaf belongs. No copy shares the path to it.
    fn slot(&mut self, key: u32) -> &mut Slot<T> {
        let levels = (0..self.height).rev();
        levels.fold(&mut self.root, |slot, level| &mut own_children(slot)[digit(key, level)])
    }
}

impl<T: Clone> Trie<T> {
    pub(crate) fn get_mut(&mut self, key: u32) -> Option<&mut T> {
        self.get(key)?;
        match Arc::make_mut(self.slot(key).as_mut()?) {
            Node::Leaf(_, value) => Some(value),
            Node::Branch(_) => None,
        }
    }
}

/// The children of the branch in a slot, which is made if it is missing, and copied if it is shared.
fn own_children<T>(slot: &mut Slot<T>) -> &mut [Slot<T>; WIDTH] {
    let node = slot.get_or_insert_with(|| Arc::new(Node::Branch(Default::default())));
    if let (2.., Node::Branch(children)) = (Arc::strong_count(node), &**node) {
        *node = Arc::new(Node::Branch(children.clone()));
    }
    match Arc::get_mut(node) {
        Some(Node::Branch(children)) => children,
        _ => unreachable!("above the leaves there are only branches"),
    }
}

/// Removes a leaf, and each branch that it leaves empty.
fn prune<T>(slot: &mut Slot<T>, key: u32, height: u32) {
    if let Some(level) = height.checked_sub(1) {
        let children = own_children(slot);
        prune(&mut children[digit(key, level)], key, level);
        if children.iter().any(Option::is_some) {
            return;
        }
    }
    *slot = None;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_and_its_copies_each_behave_as_a_map_of_their_own() {
        let (mut trie, mut map, mut copies) = (Trie::default(), BTreeMap::new(), Vec::new());
        for round in 0..3000_u32 {
            let scattered = round.wrapping_mul(2_654_435_761);
            let key = (scattered >> 24) << [0, 0, 11, 24][(round / 700 % 4) as usize];
            match scattered % 5 {
                0 | 1 => (trie.remove(key), map.remove(&key)).0,
                2 => trie.get_mut(key).into_iter().chain(map.get_mut(&key)).for_each(|x| *x += 1),
                _ => (trie.insert(key, round), map.insert(key, round)).0,
            }
            assert_eq!(trie.get(key), map.get(&key));
            copies.extend((round % 100 == 0).then(|| (trie.clone(), map.clone())));
        }
        for (trie, map) in copies {
            assert!(trie.iter().eq(map.iter().map(|(&key, value)| (key, value))));
        }
    }
}
