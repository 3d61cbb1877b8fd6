//! Ids, and the tables that they index.
//!
//! Ids count up, so order by id is order of creation on every peer, and a stale id can only miss. The
//! count is part of the state, so it goes back with a rollback.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;
use crate::trie::Trie;

pub(crate) trait Id: Copy + Ord {
    const PLURAL: &'static str;
    fn new(number: u32) -> Self;
    fn number(self) -> u32;
    fn unknown(self) -> Error;
}

macro_rules! id {
    ($vis:vis $name:ident, $noun:literal, $plural:literal, $unknown:expr) => {
        #[doc = concat!("Names a ", $noun, " of one world. Ids sort in order of creation.")]
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        $vis struct $name(u32);

        impl Id for $name {
            const PLURAL: &'static str = $plural;

            fn new(number: u32) -> Self {
                Self(number)
            }

            fn number(self) -> u32 {
                self.0
            }

            fn unknown(self) -> Error {
                $unknown(self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($noun, " {}"), self.0)
            }
        }
    };
}

id!(pub BodyId, "body", "bodies", Error::UnknownBody);
id!(pub ColliderId, "collider", "colliders", Error::UnknownCollider);
id!(pub JointId, "joint", "joints", Error::UnknownJoint);
id!(pub(crate) IslandId, "sleeping island", "sleeping islands", |_| Error::Unordered { what: "sleeping islands" });

/// Values by id. A copy shares them all, but for the *open* ones: those that a step changes. They lie in
/// a plain list in order of id, and a value's place there is its *row*.
#[derive(Debug)]
pub(crate) struct Table<I, T> {
    next: u32,
    /// It says which ids there are. For an open one, its value here is out of date.
    shared: Trie<T>,
    open_ids: Vec<I>,
    open: Vec<T>,
    /// Whether an open value has been removed, and so must be looked for among the shared ones too.
    has_gaps: bool,
    /// Whether it was made from ids that were in order.
    is_sound: bool,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        let (shared, open_ids, open) = Default::default();
        Self { next: 0, shared, open_ids, open, has_gaps: false, is_sound: true }
    }
}

impl<I: Copy, T: Clone> Clone for Table<I, T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { next, shared, open_ids, open, has_gaps, is_sound } = source;
        (self.next, self.has_gaps, self.is_sound) = (*next, *has_gaps, *is_sound);
        self.shared.clone_from(shared);
        self.open_ids.clone_from(open_ids);
        self.open.clone_from(open);
    }
}

impl<I: Id, T> Table<I, T> {
    /// From data that is yet to be [checked](Self::check).
    pub(crate) fn from_rows(next: u32, rows: impl IntoIterator<Item = (I, T)>) -> Self {
        let (mut table, mut last) = (Self { next, ..Self::default() }, None);
        for (id, value) in rows {
            table.is_sound &= last.replace(id) < Some(id) && id.number() < next;
            table.shared.insert(id.number(), value);
        }
        table
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.is_sound.then_some(()).ok_or(Error::Unordered { what: I::PLURAL })
    }

    /// For an id in a report, whose value may have been removed since.
    pub(crate) fn check_issued(&self, id: I) -> Result<(), Error> {
        (id.number() < self.next).then_some(()).ok_or_else(|| id.unknown())
    }

    /// The id that the next insertion will get.
    pub(crate) fn next_id(&self) -> Result<I, Error> {
        (self.next < u32::MAX)
            .then(|| I::new(self.next))
            .ok_or(Error::Exhausted { what: I::PLURAL })
    }

    pub(crate) fn insert(&mut self, value: T) -> Result<I, Error> {
        let id = self.next_id()?;
        self.next += 1;
        self.shared.insert(id.number(), value);
        Ok(id)
    }

    /// None for a value that is not open.
    #[inline]
    pub(crate) fn row(&self, id: I) -> Option<usize> {
        // Open ids mostly follow each other without a gap, so an id's distance from the last is a good guess.
        let from_last = self.open_ids.last()?.number().checked_sub(id.number())? as usize;
        let guess = self.open_ids.len().saturating_sub(from_last).max(1) - 1;
        let row = match self.open_ids[guess].cmp(&id) {
            Ordering::Equal => guess,
            Ordering::Greater => return None,
            Ordering::Less => guess + self.open_ids[guess..].binary_search(&id).ok()?,
        };
        (!self.has_gaps || self.shared.get(id.number()).is_some()).then_some(row)
    }

    /// By row.
    pub(crate) fn open_ids(&self) -> &[I] {
        &self.open_ids
    }

    #[inline]
    pub(crate) fn get(&self, id: I) -> Result<&T, Error> {
        match self.row(id) {
            Some(row) => Ok(&self.open[row]),
            None => self.shared.get(id.number()).ok_or_else(|| id.unknown()),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.shared.len()
    }

    pub(crate) fn issued(&self) -> u32 {
        self.next
    }

    /// In order of id.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (I, &T)> {
        let mut open = self.open_ids.iter().zip(&self.open).peekable();
        self.shared.iter().map(move |(number, value)| {
            let id = I::new(number);
            while open.next_if(|(own, _)| **own < id).is_some() {}
            (id, open.next_if(|(own, _)| **own == id).map_or(value, |(_, value)| value))
        })
    }

    pub(crate) fn try_map<U, E>(
        &self,
        mut convert: impl FnMut(&T) -> Result<U, E>,
    ) -> Result<Table<I, U>, E> {
        let rows = self.iter().map(|(id, value)| Ok((id, convert(value)?)));
        let table = Table::from_rows(self.next, rows.collect::<Result<Vec<_>, E>>()?);
        Ok(Table { is_sound: self.is_sound, ..table })
    }
}

impl<I: Id, T: Clone> Table<I, T> {
    pub(crate) fn get_mut(&mut self, id: I) -> Result<&mut T, Error> {
        match self.row(id) {
            Some(row) => Ok(&mut self.open[row]),
            None => self.shared.get_mut(id.number()).ok_or_else(|| id.unknown()),
        }
    }

    pub(crate) fn remove(&mut self, id: I) -> Result<T, Error> {
        let value = self.get(id)?.clone();
        self.has_gaps |= self.row(id).is_some();
        self.shared.remove(id.number());
        Ok(value)
    }

    /// Has exactly these sorted ids open. It changes no value.
    pub(crate) fn open(&mut self, ids: Vec<I>) -> Result<(), Error> {
        let values = ids.iter().map(|&id| self.get(id).cloned()).collect::<Result<_, _>>()?;
        let (old_values, mut kept) =
            (std::mem::replace(&mut self.open, values), ids.iter().peekable());
        for (id, value) in self.open_ids.iter().zip(old_values) {
            while kept.next_if(|&own| own < id).is_some() {}
            if kept.peek() != Some(&id) && self.shared.get(id.number()).is_some() {
                self.shared.insert(id.number(), value);
            }
        }
        (self.open_ids, self.has_gaps) = (ids, false);
        Ok(())
    }
}

impl<I, T> std::ops::Index<usize> for Table<I, T> {
    type Output = T;

    fn index(&self, row: usize) -> &T {
        &self.open[row]
    }
}

impl<I, T> std::ops::IndexMut<usize> for Table<I, T> {
    fn index_mut(&mut self, row: usize) -> &mut T {
        &mut self.open[row]
    }
}

/// A table as serde sees it.
#[derive(Serialize, Deserialize)]
struct Listed<I, T> {
    next: u32,
    rows: Vec<(I, T)>,
}

impl<I: Id + Serialize, T: Serialize> Serialize for Table<I, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Listed { next: self.next, rows: self.iter().collect() }.serialize(serializer)
    }
}

impl<'de, I: Id + Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Table<I, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Listed::deserialize(deserializer).map(|Listed { next, rows }| Self::from_rows(next, rows))
    }
}
