//! What a foreign state may change about a world.

use std::fmt::Display;

use physics_core::{Body, BodyKind, Collider, JointDef, World, WorldParts};

use crate::Error;
use crate::shapes::{Shapes, Wire};

/// What a foreign state may change about a world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// It has the bodies and colliders that the engine was made with, and some of the joints. Only
    /// motion, damping, forces, motors and enabled flags differ, and fixed bodies have not moved.
    Sealed,
    /// It has any sound bodies, colliders and joints, up to these counts.
    Open(OpenLimits),
}

/// The most that a state of an open world may hold. Every pair of moving colliders may touch, so
/// the work of a frame can grow with the square of their number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenLimits {
    /// Dynamic and kinematic ones. By default 512.
    pub moving_bodies: usize,
    /// On those bodies. By default 1,024.
    pub moving_colliders: usize,
    /// Bodies, colliders and joints, each counted apart. By default 16,384.
    pub of_each_kind: usize,
}

impl Default for OpenLimits {
    fn default() -> Self {
        Self { moving_bodies: 512, moving_colliders: 1024, of_each_kind: 16_384 }
    }
}

impl Policy {
    pub(crate) fn check_counts(
        &self,
        parts: &WorldParts<Wire>,
        template: &World,
    ) -> Result<(), Error> {
        let (bodies, colliders) = (parts.body_count(), parts.collider_count());
        match self {
            Self::Sealed => same(
                "the world",
                [
                    ("bodies", bodies == template.bodies().len()),
                    ("colliders", colliders == template.colliders().len()),
                ],
            ),
            Self::Open(limits) => {
                at_most("bodies", bodies, limits.of_each_kind)?;
                at_most("colliders", colliders, limits.of_each_kind)?;
                at_most("joints", parts.joint_count(), limits.of_each_kind)
            }
        }
    }

    pub(crate) fn check(
        &self,
        world: &World,
        template: &World,
        shapes: &Shapes,
    ) -> Result<(), Error> {
        let Self::Open(limits) = self else { return check_sealed(world, template, shapes) };
        let moving =
            || world.bodies().map(|(_, body)| body).filter(|body| body.kind() != BodyKind::Fixed);
        at_most("moving bodies", moving().count(), limits.moving_bodies)?;
        at_most(
            "moving colliders",
            moving().map(|body| body.colliders().len()).sum(),
            limits.moving_colliders,
        )
    }
}

fn check_sealed(world: &World, template: &World, shapes: &Shapes) -> Result<(), Error> {
    for ((id, body), (sealed_id, sealed)) in world.bodies().zip(template.bodies()) {
        same(id, [("id", id == sealed_id)].into_iter().chain(body_fields(body, sealed)))?;
    }
    for ((id, collider), (sealed_id, sealed)) in world.colliders().zip(template.colliders()) {
        same(id, [("id", id == sealed_id)].into_iter().chain(collider_fields(collider, sealed)))?;
        same(id, [("shape", shapes.are_same(&collider.def().shape, &sealed.def().shape))])?;
    }
    for (id, joint) in world.joints() {
        same(id, [("id", template.joint(id).is_ok())])?;
        same(id, joint_fields(joint, template.joint(id)?))?;
        same(id, [("role", world.is_axle(id)? == template.is_axle(id)?)])?;
    }
    Ok(())
}

fn body_fields(a: &Body, b: &Body) -> [(&'static str, bool); 3] {
    [
        ("kind", a.kind() == b.kind()),
        ("gravity scale", a.gravity_scale() == b.gravity_scale()),
        ("pose", a.kind() != BodyKind::Fixed || a.pose() == b.pose()),
    ]
}

fn collider_fields(found: &Collider, sealed: &Collider) -> [(&'static str, bool); 8] {
    let (a, b) = (found.def(), sealed.def());
    [
        ("body", found.body() == sealed.body()),
        ("pose", a.pose == b.pose),
        ("mass", a.mass == b.mass),
        ("surface", a.surface == b.surface),
        ("filter", a.filter == b.filter),
        ("sensor flag", a.sensor == b.sensor),
        ("mesh group", a.mesh_group == b.mesh_group),
        ("user data", a.user_data == b.user_data),
    ]
}

fn joint_fields(a: &JointDef, b: &JointDef) -> [(&'static str, bool); 5] {
    [
        ("kind", a.kind == b.kind),
        ("bodies", a.bodies == b.bodies),
        ("frames", a.frames == b.frames),
        ("limits", a.limits == b.limits),
        ("collide flag", a.collide == b.collide),
    ]
}

pub(crate) fn same(
    subject: impl Display,
    fields: impl IntoIterator<Item = (&'static str, bool)>,
) -> Result<(), Error> {
    let differing = fields.into_iter().find(|(_, is_same)| !is_same);
    differing
        .map_or(Ok(()), |(field, _)| Err(Error::Sealed { subject: subject.to_string(), field }))
}

pub(crate) fn at_most(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    (count <= limit).then_some(()).ok_or(Error::TooMany { what, count, limit })
}
