//! Ids, and the tables that they index.
//!
//! An id is never reused, so order by id is order of creation on every peer, and a stale id can
//! only miss.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

pub(crate) trait Id: Copy + Ord {
    const PLURAL: &'static str;
    fn new(number: u32) -> Self;
    fn number(self) -> u32;
    fn unknown(self) -> Error;
}

macro_rules! id {
    ($name:ident, $noun:literal, $plural:literal, $unknown:path) => {
        #[doc = concat!("Names a ", $noun, " of one world. Ids sort in order of creation.")]
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name(u32);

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

id!(BodyId, "body", "bodies", Error::UnknownBody);
id!(ColliderId, "collider", "colliders", Error::UnknownCollider);
id!(JointId, "joint", "joints", Error::UnknownJoint);

/// Values in order of id. A value's place in that order is its *row*.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Table<I, T> {
    pub(crate) next: u32,
    pub(crate) rows: Vec<(I, T)>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { next: 0, rows: Vec::new() }
    }
}

impl<I: Copy, T: Clone> Clone for Table<I, T> {
    fn clone(&self) -> Self {
        Self { next: self.next, rows: self.rows.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.next = source.next;
        self.rows.clone_from(&source.rows);
    }
}

impl<I: Id, T> Table<I, T> {
    /// The id that the next insertion will get.
    pub(crate) fn next_id(&self) -> Result<I, Error> {
        (self.next < u32::MAX)
            .then(|| I::new(self.next))
            .ok_or(Error::Exhausted { what: I::PLURAL })
    }

    pub(crate) fn insert(&mut self, value: T) -> Result<I, Error> {
        let id = self.next_id()?;
        self.next += 1;
        self.rows.push((id, value));
        Ok(id)
    }

    pub(crate) fn row(&self, id: I) -> Result<usize, Error> {
        // Until something older is removed, an id is its own row.
        let guess = id.number() as usize;
        if self.rows.get(guess).is_some_and(|(found, _)| *found == id) {
            return Ok(guess);
        }
        self.rows.binary_search_by_key(&id, |(id, _)| *id).map_err(|_| id.unknown())
    }

    pub(crate) fn id_at(&self, row: usize) -> I {
        self.rows[row].0
    }

    pub(crate) fn get(&self, id: I) -> Result<&T, Error> {
        Ok(&self[self.row(id)?])
    }

    pub(crate) fn get_mut(&mut self, id: I) -> Result<&mut T, Error> {
        let row = self.row(id)?;
        Ok(&mut self[row])
    }

    pub(crate) fn remove(&mut self, id: I) -> Result<T, Error> {
        Ok(self.rows.remove(self.row(id)?).1)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.rows.retain(|(_, value)| keep(value));
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn issued(&self) -> u32 {
        self.next
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (I, &T)> {
        self.rows.iter().map(|(id, value)| (*id, value))
    }

    pub(crate) fn try_map<U, E>(
        &self,
        mut convert: impl FnMut(&T) -> Result<U, E>,
    ) -> Result<Table<I, U>, E> {
        let rows = self.iter().map(|(id, value)| Ok((id, convert(value)?)));
        Ok(Table { next: self.next, rows: rows.collect::<Result<_, E>>()? })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let numbers = self.iter().map(|(id, _)| id.number()).chain([self.next]);
        numbers.is_sorted_by(|a, b| a < b).then_some(()).ok_or(Error::Unordered { what: I::PLURAL })
    }
}

impl<I, T> std::ops::Index<usize> for Table<I, T> {
    type Output = T;

    fn index(&self, row: usize) -> &T {
        &self.rows[row].1
    }
}

impl<I, T> std::ops::IndexMut<usize> for Table<I, T> {
    fn index_mut(&mut self, row: usize) -> &mut T {
        &mut self.rows[row].1
    }
}
