//! Finds the shapes that a state of version 1 refers to.
//!
//! Its batches depend on which colliders shared a shape in its writer's memory, so an equal world
//! may have registered others.

use std::collections::BTreeMap;

use physics_core::{Shape, WorldParts};
use shape_registry::{Batch, BatchDigest, BatchId};

use crate::Error;
use crate::catalogue::References;
use crate::engine::Origin;
use crate::shapes::define;
use crate::stored::{self, ShapeKey};

/// Fails unless each of the state's `batches` is made of this engine's shapes.
pub(crate) fn resolve(
    origin: &Origin,
    batches: &[(BatchId, BatchDigest)],
    parts: &WorldParts<stored::Shape>,
) -> Result<References, Error> {
    // A collider keeps its shape for life, so its key names the shape that it has here.
    let mut shapes: BTreeMap<ShapeKey, &Shape> = BTreeMap::new();
    for (id, shape) in parts.shapes() {
        if let (stored::Shape::Reference(key), Ok(ours)) = (shape, origin.template.collider(id)) {
            shapes.entry(*key).or_insert(&ours.def().shape);
        }
    }
    let mut references = References::new();
    for &(id, digest) in batches {
        let key = |index| ShapeKey { batch: id.0, index };
        let members: Vec<Shape> = if origin.registered.batches.contains(&(id, digest)) {
            let find =
                |index| origin.registered.find(shape_registry::ShapeKey { batch: id, index });
            (0..).map_while(|index| find(index).ok()).collect()
        } else {
            let found = Vec::from_iter((0..).map_while(|index| shapes.get(&key(index)).copied()));
            let defined = found.iter().filter_map(|shape| Some(((), define(&**shape.parry())?)));
            if Batch::new(defined).digest() != digest {
                return Err(Error::Batches);
            }
            found.into_iter().cloned().collect()
        };
        // A batch that is listed again would only repeat this work.
        if references.contains_key(&key(0)) {
            return Err(Error::Batches);
        }
        references.extend(members.iter().zip(0..).map(|(shape, at)| (key(at), *shape.digest())));
    }
    Ok(references)
}
