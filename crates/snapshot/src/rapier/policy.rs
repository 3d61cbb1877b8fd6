//! Holds a decoded Rapier world's topology to a [`Policy`].

use physics_core::RapierWorld;
use physics_core::rapier3d::prelude::{Collider, ImpulseJoint, RigidBody};

use super::shapes::Shapes;
use crate::native::encode_parts;
use crate::policy::{at_most, same};
use crate::{Error, Policy, Subject};

pub(super) fn check(
    policy: Policy,
    world: &RapierWorld,
    template: &RapierWorld,
    shapes: &Shapes,
) -> Result<(), Error> {
    check_references(world)?;
    let Policy::Open(limits) = policy else { return check_sealed(world, template, shapes) };
    let moving = || world.bodies.iter().map(|(_, body)| body).filter(|body| !body.is_fixed());
    let joints = world.impulse_joints.len() + world.multibody_joints().count();
    at_most("bodies", world.bodies.len(), limits.of_each_kind)?;
    at_most("colliders", world.colliders.len(), limits.of_each_kind)?;
    at_most("joints", joints, limits.of_each_kind)?;
    at_most("moving bodies", moving().count(), limits.moving_bodies)?;
    at_most(
        "moving colliders",
        moving().map(|body| body.colliders().len()).sum(),
        limits.moving_colliders,
    )
}

/// Every public handle leads somewhere.
fn check_references(world: &RapierWorld) -> Result<(), Error> {
    let parents = world.colliders.iter().filter_map(|(_, collider)| collider.parent());
    let jointed = world.impulse_joints().flat_map(|(_, joint)| [joint.body1(), joint.body2()]);
    let linked = world.multibody_joints().map(|(_, _, _, link)| link.rigid_body_handle());
    let mut children = world.bodies.iter().flat_map(|(_, body)| body.colliders());
    let is_whole = parents.chain(jointed).chain(linked).all(|body| world.bodies.contains(body))
        && children.all(|&collider| world.colliders.contains(collider));
    is_whole.then_some(()).ok_or_else(|| Error::codec("world", &"a handle leads nowhere"))
}

fn check_sealed(world: &RapierWorld, template: &RapierWorld, shapes: &Shapes) -> Result<(), Error> {
    let counts = [
        ("bodies", world.bodies.len() == template.bodies.len()),
        ("colliders", world.colliders.len() == template.colliders.len()),
    ];
    same("the world", counts)?;
    for ((handle, body), (sealed_handle, sealed)) in world.bodies.iter().zip(template.bodies.iter())
    {
        let fields = [("id", handle == sealed_handle)].into_iter().chain(body_fields(body, sealed));
        same(Subject::Body(handle.into_raw_parts().0), fields)?;
    }
    for ((handle, found), (sealed_handle, sealed)) in
        world.colliders.iter().zip(template.colliders.iter())
    {
        let fields =
            [("id", handle == sealed_handle), ("shape", is_same_shape(found, sealed, shapes))];
        same(
            Subject::Collider(handle.into_raw_parts().0),
            fields.into_iter().chain(collider_fields(found, sealed)),
        )?;
    }
    for (handle, joint) in world.impulse_joints() {
        let subject = Subject::Joint(handle.into_raw_parts().0);
        let Some(sealed) = template.impulse_joints.get(handle) else {
            return same(subject, [("id", false)]);
        };
        same(subject, joint_fields(joint, sealed))?;
    }
    for (handle, _, _, link) in world.multibody_joints() {
        let is_sealed = link.is_root() || template.multibody_joints.get(handle).is_some();
        same(Subject::Link(link.rigid_body_handle().into_raw_parts().0), [("id", is_sealed)])?;
    }
    Ok(())
}

fn body_fields(a: &RigidBody, b: &RigidBody) -> [(&'static str, bool); 4] {
    [
        ("kind", a.body_type() == b.body_type()),
        ("gravity scale", a.gravity_scale() == b.gravity_scale()),
        ("locked axes", a.locked_axes() == b.locked_axes()),
        ("pose", !a.is_fixed() || a.position() == b.position()),
    ]
}

fn collider_fields(a: &Collider, b: &Collider) -> [(&'static str, bool); 5] {
    [
        ("body", a.parent() == b.parent()),
        ("pose", a.position_wrt_parent() == b.position_wrt_parent()),
        ("surface", a.material() == b.material()),
        ("sensor flag", a.is_sensor() == b.is_sensor()),
        ("user data", a.user_data == b.user_data),
    ]
}

/// By key where there is one, and otherwise by geometry.
fn is_same_shape(a: &Collider, b: &Collider, shapes: &Shapes) -> bool {
    let [a, b] = [a, b].map(Collider::shared_shape);
    match shapes.key_of(b) {
        Some(key) => shapes.key_of(a) == Some(key),
        None => match super::shapes::define(&**b) {
            Some(definition) => super::shapes::define(&**a) == Some(definition),
            None => encode_parts(a) == encode_parts(b),
        },
    }
}

fn joint_fields(found: &ImpulseJoint, sealed: &ImpulseJoint) -> [(&'static str, bool); 3] {
    let (a, b) = (&found.data, &sealed.data);
    [
        ("kind", a.locked_axes == b.locked_axes),
        ("bodies", [found.body1(), found.body2()] == [sealed.body1(), sealed.body2()]),
        ("frames", [a.local_frame1, a.local_frame2] == [b.local_frame1, b.local_frame2]),
    ]
}
