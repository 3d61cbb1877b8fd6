//! How a state names its shapes. All goes by content, so it does not matter which colliders share a
//! shape in memory, and no shape is built twice.

use std::collections::BTreeMap;

use physics_core::frozen::Frozen;
use physics_core::stored::{ShapeDigest, shape_digest};
use physics_core::{Shape, ShapeDef, World, WorldParts};
use shape_registry::{Batch, BatchDigest, BatchId, Definition};

use crate::Error;
use crate::policy::ShapeSizes;
use crate::shapes::Shapes;
use crate::stored::{self, ShapeKey};

/// The shapes that an engine was made with.
#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// With the key of each that is registered.
    shapes: BTreeMap<ShapeDigest, (Shape, Option<ShapeKey>)>,
    /// One batch of all that are registered, in order of first use, unless there are none.
    pub(crate) batches: Vec<(BatchId, BatchDigest)>,
}

impl Catalogue {
    pub(crate) fn new(world: &World, registered: &Shapes) -> Result<Self, Error> {
        let (mut shapes, mut listed) = (BTreeMap::new(), Vec::<&ShapeDigest>::new());
        for shape in world.colliders().map(|(_, collider)| &collider.def().shape) {
            if !shapes.contains_key(shape.digest()) {
                // The registry's copy is the one that all engines share.
                let shared =
                    registered.key_of(shape).map(|key| registered.find(key)).transpose()?;
                listed.extend(shared.is_some().then(|| shape.digest()));
                shapes.insert(*shape.digest(), (shared.unwrap_or_else(|| shape.clone()), None));
            }
        }
        let batch = Batch::new(listed.iter().map(|&digest| ((), Definition::custom(&digest[..]))));
        for (&digest, index) in listed.iter().zip(0..) {
            let key = ShapeKey { batch: batch.id().0, index };
            shapes.entry(*digest).and_modify(|(_, slot)| *slot = Some(key));
        }
        let batches = Vec::from_iter((!listed.is_empty()).then(|| (batch.id(), batch.digest())));
        Ok(Self { shapes, batches })
    }

    /// What each of its keys names.
    pub(crate) fn references(&self) -> References {
        let mut references = References::new();
        for (&digest, &(_, key)) in &self.shapes {
            references.extend(key.map(|key| (key, digest)));
        }
        references
    }
}

pub(crate) type References = BTreeMap<ShapeKey, ShapeDigest>;

/// Gives the shapes of one state their stored forms, in order of collider.
pub(crate) struct Writer<'a> {
    catalogue: &'a Catalogue,
    /// The place of each shape that has been written in full.
    written: BTreeMap<ShapeDigest, u32>,
    /// Of those that a reader will have to build.
    pub(crate) new_sizes: ShapeSizes,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, written: BTreeMap::new(), new_sizes: ShapeSizes::default() }
    }

    pub(crate) fn store(&mut self, shape: &Shape) -> stored::Shape {
        let known = self.catalogue.shapes.get(shape.digest());
        if let Some(&(_, Some(key))) = known {
            return stored::Shape::Reference(key);
        } else if let Some(&place) = self.written.get(shape.digest()) {
            return stored::Shape::Repeat(place);
        }
        let def = shape.def();
        self.written.insert(*shape.digest(), self.written.len() as u32);
        if known.is_none() {
            self.new_sizes.add(&def);
        }
        stored::Shape::Inline(Frozen::freeze(&def))
    }
}

/// Reads the shapes of one state: it first names them, which is cheap, and then builds them.
pub(crate) struct Reader<'a> {
    catalogue: &'a Catalogue,
    pub(crate) references: References,
    /// Those that the catalogue lacks.
    new: BTreeMap<ShapeDigest, ShapeDef>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, references: catalogue.references(), new: BTreeMap::new() }
    }

    pub(crate) fn name(
        &mut self,
        parts: &WorldParts<stored::Shape>,
    ) -> Result<WorldParts<ShapeDigest>, Error> {
        let mut written = Vec::new();
        parts.try_map_shapes(|shape| match shape {
            stored::Shape::Inline(def) => {
                let def = def.clone().thaw();
                let digest = shape_digest(&def);
                if !self.catalogue.shapes.contains_key(&digest) {
                    self.new.insert(digest, def);
                }
                written.push(digest);
                Ok(digest)
            }
            stored::Shape::Reference(key) => {
                self.references.get(key).copied().ok_or_else(|| self.unknown(*key).into())
            }
            stored::Shape::Repeat(place) => (written.get(*place as usize).copied())
                .ok_or_else(|| Error::codec("world", &"a shape repeats one that is not there")),
        })
    }

    fn unknown(&self, ShapeKey { batch, index }: ShapeKey) -> shape_registry::Error {
        let has_batch = self.references.keys().any(|key| key.batch == batch);
        let key = shape_registry::ShapeKey { batch: BatchId(batch), index };
        if has_batch {
            shape_registry::Error::UnknownIndex(key)
        } else {
            shape_registry::Error::UnknownBatch(key.batch)
        }
    }

    /// Of the shapes that [`build`](Self::build) would build.
    pub(crate) fn new_sizes(&self) -> ShapeSizes {
        let mut sizes = ShapeSizes::default();
        self.new.values().for_each(|def| sizes.add(def));
        sizes
    }

    pub(crate) fn build(self, parts: &WorldParts<ShapeDigest>) -> Result<WorldParts, Error> {
        let mut built = BTreeMap::new();
        for (digest, def) in self.new {
            built.insert(digest, Shape::new(def)?);
        }
        parts.try_map_shapes(|digest| {
            let known = self.catalogue.shapes.get(digest).map(|(shape, _)| shape);
            let shape = known.or(built.get(digest));
            shape.cloned().ok_or_else(|| Error::codec("world", &"a shape is not there"))
        })
    }
}
