//! What a foreign state may change about a world.

use std::fmt::Display;

use physics_core::{Body, BodyKind, Collider, JointDef, ShapeDef, World, WorldParts};

use crate::Error;

/// What a foreign state may change about a world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// It has the bodies and colliders that the engine was made with, and some of the joints. Only
    /// motion, damping, forces, motors, springs, steering, filters and enabled flags differ, and fixed
    /// bodies have not moved.
    Sealed,
    /// It has any sound bodies, colliders and joints, up to these counts.
    Open(OpenLimits),
}

/// The most that a state of an open world may hold. They bound the work of a load, and a save that
/// would pass them fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenLimits {
    /// Dynamic and kinematic ones. By default 16,384.
    pub moving_bodies: usize,
    /// On those bodies. By default 32,768.
    pub moving_colliders: usize,
    /// Bodies, colliders and joints, each counted apart. By default 131,072.
    pub of_each_kind: usize,
    /// In the hulls that an [`Engine`](crate::Engine) was not made with, which a load must build.
    /// Equal hulls count once. By default 262,144.
    pub new_hull_points: usize,
    /// Likewise in meshes. By default 524,288.
    pub new_mesh_triangles: usize,
}

impl Default for OpenLimits {
    fn default() -> Self {
        Self {
            moving_bodies: 16_384,
            moving_colliders: 32_768,
            of_each_kind: 131_072,
            new_hull_points: 262_144,
            new_mesh_triangles: 524_288,
        }
    }
}

/// How much there is to build in some shapes.
#[derive(Clone, Copy, Default)]
pub(crate) struct ShapeSizes {
    shapes: usize,
    hull_points: usize,
    mesh_triangles: usize,
}

impl ShapeSizes {
    pub(crate) fn add(&mut self, def: &ShapeDef) {
        self.shapes += 1;
        match def {
            ShapeDef::Hull { points } => self.hull_points += points.len(),
            ShapeDef::Mesh(mesh) => self.mesh_triangles += mesh.triangles.len(),
            _ => {}
        }
    }
}

impl Policy {
    /// What can be checked before a world is built. `new` is of the shapes that `template` lacks.
    pub(crate) fn check_counts<S>(
        &self,
        parts: &WorldParts<S>,
        new: ShapeSizes,
        template: &World,
    ) -> Result<(), Error> {
        let (bodies, colliders) = (parts.body_count(), parts.collider_count());
        match self {
            Self::Sealed => same(
                "the world",
                [
                    ("bodies", bodies == template.bodies().len()),
                    ("colliders", colliders == template.colliders().len()),
                    ("shapes", new.shapes == 0),
                ],
            ),
            Self::Open(limits) => {
                let [moving_bodies, moving_colliders] = parts.moving_counts();
                at_most("bodies", bodies, limits.of_each_kind)?;
                at_most("colliders", colliders, limits.of_each_kind)?;
                at_most("joints", parts.joint_count(), limits.of_each_kind)?;
                at_most("moving bodies", moving_bodies, limits.moving_bodies)?;
                at_most("moving colliders", moving_colliders, limits.moving_colliders)?;
                at_most("points in new hulls", new.hull_points, limits.new_hull_points)?;
                at_most("triangles in new meshes", new.mesh_triangles, limits.new_mesh_triangles)
            }
        }
    }

    /// The rest, for a world that has passed [`check_counts`](Self::check_counts).
    pub(crate) fn check(&self, world: &World, template: &World) -> Result<(), Error> {
        if *self == Self::Sealed { check_sealed(world, template) } else { Ok(()) }
    }
}

fn check_sealed(world: &World, template: &World) -> Result<(), Error> {
    for ((id, body), (sealed_id, sealed)) in world.bodies().zip(template.bodies()) {
        same(id, [("id", id == sealed_id)].into_iter().chain(body_fields(body, sealed)))?;
    }
    for ((id, collider), (sealed_id, sealed)) in world.colliders().zip(template.colliders()) {
        same(id, [("id", id == sealed_id)].into_iter().chain(collider_fields(collider, sealed)))?;
    }
    for (id, joint) in world.joints() {
        same(id, [("id", template.joint(id).is_ok())])?;
        same(id, joint_fields(joint, template.joint(id)?))?;
        same(
            id,
            [
                ("role", world.is_axle(id)? == template.is_axle(id)?),
                ("mounting", world.wheel_mounting(id) == template.wheel_mounting(id)),
            ],
        )?;
    }
    Ok(())
}

fn body_fields(a: &Body, b: &Body) -> [(&'static str, bool); 7] {
    [
        ("kind", a.kind() == b.kind()),
        ("gravity scale", a.gravity_scale() == b.gravity_scale()),
        ("pose", a.kind() != BodyKind::Fixed || a.pose() == b.pose()),
        ("locks", a.locks() == b.locks()),
        ("mass", a.given_mass() == b.given_mass()),
        ("group", a.group() == b.group()),
        ("user data", a.user_data() == b.user_data()),
    ]
}

fn collider_fields(found: &Collider, sealed: &Collider) -> [(&'static str, bool); 8] {
    let (a, b) = (found.def(), sealed.def());
    [
        ("body", found.body() == sealed.body()),
        ("shape", a.shape.digest() == b.shape.digest()),
        ("pose", a.pose == b.pose),
        ("mass", a.mass == b.mass),
        ("surface", a.surface == b.surface),
        ("sensor flag", a.sensor == b.sensor),
        ("mesh group", a.mesh_group == b.mesh_group),
        ("user data", a.user_data == b.user_data),
    ]
}

fn joint_fields(a: &JointDef, b: &JointDef) -> [(&'static str, bool); 8] {
    [
        ("kind", a.kind == b.kind),
        ("bodies", a.bodies == b.bodies),
        ("frames", a.frames == b.frames),
        ("limits", a.limits == b.limits),
        ("swing limit", a.swing_limit_rad == b.swing_limit_rad),
        ("friction", a.friction == b.friction),
        ("strength", a.strength == b.strength),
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
