//! Joins a world's shapes to a registry.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use physics_core::parry3d::shape::{Shape as ParryShape, SharedShape};
use physics_core::{BodyId, BodyKind, EdgeMesh, Shape, World};
use shape_registry::{Batch, BatchDigest, BatchId, Definition, ShapeKey, Token};

use crate::Error;

/// Holds the meshes and hulls of any number of engines. Its clones are the same registry.
pub type Registry = shape_registry::Registry<Shape>;

/// The batches of one world. They are released with it.
#[derive(Debug)]
pub(crate) struct Shapes<S: Borrow<SharedShape> = Shape> {
    registry: shape_registry::Registry<S>,
    _tokens: Vec<Token<S>>,
    /// Each batch once, in order of first registration.
    pub(crate) batches: Vec<(BatchId, BatchDigest)>,
}

impl<S: Borrow<SharedShape> + Clone> Shapes<S> {
    /// Registers a batch for each group that has a shape with a definition. Without a registry it
    /// registers nothing.
    pub(crate) fn of_groups(
        groups: Vec<Vec<&S>>,
        define: impl Fn(&S) -> Option<Definition>,
        registry: Option<&shape_registry::Registry<S>>,
    ) -> Result<Self, Error> {
        let (mut tokens, mut batches, mut earlier) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (shapes, registry) in groups.into_iter().zip(registry.into_iter().cycle()) {
            // A shape that several colliders share is registered once.
            let fresh = shapes
                .into_iter()
                .filter(|&shape| earlier.insert(Arc::as_ptr(&shape.borrow().0).addr()));
            let defined =
                Vec::from_iter(fresh.filter_map(|shape| Some((shape.clone(), define(shape)?))));
            if !defined.is_empty() {
                let token = registry.register(Batch::new(defined))?;
                batches.extend(
                    Some((token.id(), token.digest())).filter(|batch| !batches.contains(batch)),
                );
                tokens.push(token);
            }
        }
        Ok(Self { registry: registry.cloned().unwrap_or_default(), _tokens: tokens, batches })
    }

    /// Another world's batch is not one that a peer would have.
    fn is_ours(&self, batch: BatchId) -> bool {
        self.batches.iter().any(|(id, _)| *id == batch)
    }

    /// None for a shape that is in none of this world's batches.
    pub(crate) fn key_of(&self, shape: &S) -> Option<ShapeKey> {
        self.registry.key_of(shape).filter(|key| self.is_ours(key.batch))
    }

    pub(crate) fn find(&self, key: ShapeKey) -> Result<S, Error> {
        if !self.is_ours(key.batch) {
            return Err(shape_registry::Error::UnknownBatch(key.batch).into());
        }
        Ok(self.registry.resolve(key)?)
    }
}

impl Shapes {
    /// Registers one batch for each jointed assembly of dynamic bodies, and for each other body.
    pub(crate) fn register(world: &World, registry: Option<&Registry>) -> Result<Self, Error> {
        Self::of_groups(groups(world)?, |shape| define(&**shape.parry()), registry)
    }
}

/// Of one of our meshes, or of a hull. Primitives are smaller inline than by reference.
pub(crate) fn define(shape: &dyn ParryShape) -> Option<Definition> {
    match shape.as_shape::<EdgeMesh>() {
        Some(mesh) => {
            Some(Definition::mesh(mesh.vertices(), mesh.triangles(), 0, mesh.edge_normals()))
        }
        None => Definition::of(shape).ok(),
    }
}

/// The shapes of each group, all in order of collider.
fn groups(world: &World) -> Result<Vec<Vec<&Shape>>, Error> {
    let is_dynamic = |id: BodyId| world.body(id).map(|body| body.kind() == BodyKind::Dynamic);
    let mut parents = BTreeMap::new();
    for (_, joint) in world.joints() {
        let [a, b] = joint.bodies.map(|body| root(&mut parents, body));
        if a != b && is_dynamic(a)? && is_dynamic(b)? {
            parents.insert(a.max(b), a.min(b));
        }
    }
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<Vec<&Shape>>::new());
    for (_, collider) in world.colliders() {
        let place = *places.entry(root(&mut parents, collider.body())).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(&collider.def().shape);
    }
    Ok(groups)
}

fn root(parents: &mut BTreeMap<BodyId, BodyId>, body: BodyId) -> BodyId {
    let root =
        std::iter::successors(Some(body), |at| parents.get(at).copied()).last().unwrap_or(body);
    parents.entry(body).and_modify(|parent| *parent = root);
    root
}
