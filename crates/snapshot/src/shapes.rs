//! Joins a world's shapes to a registry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use physics_core::parry3d::shape::TypedShape;
use physics_core::{BodyId, BodyKind, Shape, ShapeDef, World};
use shape_registry::{Batch, BatchDigest, BatchId, Definition, Token, WireShape};

use crate::Error;

/// Holds the meshes and hulls of any number of engines. Its clones are the same registry.
pub type Registry = shape_registry::Registry<Shape>;

pub(crate) type Wire = WireShape<ShapeDef>;

/// The batches of one world. They are released with it.
#[derive(Debug)]
pub(crate) struct Shapes {
    registry: Registry,
    _tokens: Vec<Token<Shape>>,
    /// Each batch once, in order of first registration.
    pub(crate) batches: Vec<(BatchId, BatchDigest)>,
}

impl Shapes {
    /// Registers one batch for each jointed assembly of dynamic bodies, and for each other body.
    pub(crate) fn register(world: &World, registry: Option<&Registry>) -> Result<Self, Error> {
        let (mut tokens, mut batches) = (Vec::new(), Vec::new());
        if let Some(registry) = registry {
            let (address, mut earlier) =
                (|shape: &Shape| Arc::as_ptr(&shape.parry().0).addr(), BTreeSet::new());
            for shapes in groups(world)? {
                // A shape that several colliders share is registered once.
                let fresh = shapes.into_iter().filter(|shape| earlier.insert(address(shape)));
                let defined: Vec<_> = fresh.filter_map(define).collect();
                if !defined.is_empty() {
                    let token = registry.register(Batch::new(defined))?;
                    batches.extend(
                        Some((token.id(), token.digest())).filter(|batch| !batches.contains(batch)),
                    );
                    tokens.push(token);
                }
            }
        }
        Ok(Self { registry: registry.cloned().unwrap_or_default(), _tokens: tokens, batches })
    }

    /// Another world's batch is not one that a peer would have.
    fn is_ours(&self, batch: BatchId) -> bool {
        self.batches.iter().any(|(id, _)| *id == batch)
    }

    pub(crate) fn to_wire(&self, shape: &Shape) -> Wire {
        let key = self.registry.key_of(shape).filter(|key| self.is_ours(key.batch));
        key.map_or_else(|| Wire::Inline(shape.def()), Wire::Reference)
    }

    pub(crate) fn resolve(&self, wire: &Wire) -> Result<Shape, Error> {
        match wire {
            Wire::Inline(def) => Ok(Shape::new(def.clone())?),
            Wire::Reference(key) if self.is_ours(key.batch) => Ok(self.registry.resolve(*key)?),
            Wire::Reference(key) => Err(shape_registry::Error::UnknownBatch(key.batch).into()),
        }
    }

    /// By key where both have one, and otherwise by geometry.
    pub(crate) fn are_same(&self, a: &Shape, b: &Shape) -> bool {
        let key = self.registry.key_of(a);
        (key.is_some() && key == self.registry.key_of(b)) || a.def() == b.def()
    }
}

/// Primitives are smaller inline than by reference.
fn define(shape: &Shape) -> Option<(Shape, Definition)> {
    let definition = match (shape.as_mesh(), shape.parry().as_typed_shape()) {
        (Some(mesh), _) => {
            Definition::mesh(mesh.vertices(), mesh.triangles(), 0, mesh.edge_normals())
        }
        (_, TypedShape::ConvexPolyhedron(hull)) => Definition::hull(hull.points()),
        _ => return None,
    };
    Some((shape.clone(), definition))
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
