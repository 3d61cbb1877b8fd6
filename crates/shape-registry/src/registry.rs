use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use parry3d::shape::SharedShape;

use crate::{Batch, BatchDigest, BatchId, Error, ShapeKey};

/// Batches of immutable shapes, for any number of worlds on any threads. Clones are the same
/// registry.
pub struct Registry<S = SharedShape>(Arc<Mutex<Shelves<S>>>);

struct Shelves<S> {
    batches: BTreeMap<BatchId, Shelf<S>>,
    /// By address. This is only looked up, so its order reaches nothing.
    keys: BTreeMap<usize, Keyed<S>>,
}

struct Shelf<S> {
    batch: Batch<S>,
    tokens: usize,
}

struct Keyed<S> {
    key: ShapeKey,
    /// How many tokens and shelves keep it keyed.
    holders: usize,
    /// While this is held, its address cannot be reused, and an edit makes a copy.
    _shape: S,
}

/// What registering did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The batch is new.
    Inserted,
    /// Its content was known, and these shapes are further names for it.
    Aliased,
}

/// How much a registry holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// With distinct ids.
    pub batches: usize,
    /// In those batches.
    pub shapes: usize,
    /// Shapes in memory that have a key, aliases too.
    pub keyed: usize,
    /// That are still held.
    pub tokens: usize,
}

/// One registration. Dropping it releases its aliases, and a batch's last token the batch.
#[must_use = "dropping the token releases the batch"]
pub struct Token<S: Borrow<SharedShape> = SharedShape> {
    registry: Registry<S>,
    id: BatchId,
    digest: BatchDigest,
    outcome: Outcome,
    addresses: Vec<usize>,
}

impl<S: Borrow<SharedShape> + Clone> Registry<S> {
    /// Adds a batch, or aliases to one of the same content.
    pub fn register(&self, batch: Batch<S>) -> Result<Token<S>, Error> {
        let _span = tracing::debug_span!("register", batch = %batch.id).entered();
        let (id, digest, shelves) = (batch.id, batch.digest, &mut *self.lock());
        let addresses: Vec<usize> = batch.shapes.iter().map(address).collect();
        if shelves.batches.get(&id).is_some_and(|shelf| shelf.batch.digest != digest) {
            return Err(Error::ContentMismatch(id));
        }
        if let Some(taken) = addresses
            .iter()
            .filter_map(|at| shelves.keys.get(at))
            .find(|keyed| keyed.key.batch != id)
        {
            return Err(Error::AlreadyRegistered(taken.key.batch));
        }

        let is_new = !shelves.batches.contains_key(&id);
        for (shape, index) in batch.shapes.iter().zip(0..) {
            let keyed =
                || Keyed { key: ShapeKey { batch: id, index }, holders: 0, _shape: shape.clone() };
            shelves.keys.entry(address(shape)).or_insert_with(keyed).holders +=
                1 + usize::from(is_new);
        }
        shelves.batches.entry(id).or_insert(Shelf { batch, tokens: 0 }).tokens += 1;
        let outcome = if is_new { Outcome::Inserted } else { Outcome::Aliased };
        Ok(Token { registry: self.clone(), id, digest, outcome, addresses })
    }

    /// The key of this very shape. An equal one that was never registered has none.
    pub fn key_of(&self, shape: &S) -> Option<ShapeKey> {
        self.lock().keys.get(&address(shape)).map(|keyed| keyed.key)
    }

    /// The batch's own shape, which all who resolve this key share.
    pub fn resolve(&self, key: ShapeKey) -> Result<S, Error> {
        let shelves = self.lock();
        let shelf = shelves.batches.get(&key.batch).ok_or(Error::UnknownBatch(key.batch))?;
        shelf.batch.shapes.get(key.index as usize).cloned().ok_or(Error::UnknownIndex(key))
    }
}

impl<S> Registry<S> {
    /// How much it holds.
    pub fn counts(&self) -> Counts {
        let Shelves { batches, keys } = &*self.lock();
        Counts {
            batches: batches.len(),
            shapes: batches.values().map(|shelf| shelf.batch.shapes.len()).sum(),
            keyed: keys.len(),
            tokens: batches.values().map(|shelf| shelf.tokens).sum(),
        }
    }

    /// Nothing that is done under the lock can stop half way, so a poisoned one is sound.
    fn lock(&self) -> MutexGuard<'_, Shelves<S>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn address<S: Borrow<SharedShape>>(shape: &S) -> usize {
    Arc::as_ptr(&shape.borrow().0).addr()
}

impl<S: Borrow<SharedShape>> Token<S> {
    /// Its batch's id.
    pub fn id(&self) -> BatchId {
        self.id
    }

    /// Its batch's digest.
    pub fn digest(&self) -> BatchDigest {
        self.digest
    }

    /// Whether it brought the batch.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }
}

impl<S: Borrow<SharedShape>> Drop for Token<S> {
    fn drop(&mut self) {
        let shelves = &mut *self.registry.lock();
        if let Entry::Occupied(mut shelf) = shelves.batches.entry(self.id) {
            shelf.get_mut().tokens -= 1;
            if shelf.get().tokens == 0 {
                self.addresses.extend(shelf.remove().batch.shapes.iter().map(address));
            }
        }
        for &address in &self.addresses {
            if let Entry::Occupied(mut keyed) = shelves.keys.entry(address) {
                keyed.get_mut().holders -= 1;
                if keyed.get().holders == 0 {
                    keyed.remove();
                }
            }
        }
    }
}

impl<S> Default for Registry<S> {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Shelves { batches: BTreeMap::new(), keys: BTreeMap::new() })))
    }
}

impl<S> Clone for Registry<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S> fmt::Debug for Registry<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Registry").field(&self.counts()).finish()
    }
}

impl<S: Borrow<SharedShape>> fmt::Debug for Token<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Token({}, {:?})", self.id, self.outcome)
    }
}
