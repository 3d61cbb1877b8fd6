//! Version 2 of a stored world, and the migration to it. These types are frozen: another layout is
//! another version.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::v1::{
    self, BodyKind, Collider, Contact, Damping, Force, JointDef, Pose, SensorTouch, Settings,
    Table, Velocity,
};
use crate::frozen::Frozen;
use crate::mass::MassProperties;
use crate::{WorldParts, frozen, joint, step};

/// A world, whose shapes are stored as `S`.
#[derive(Serialize, Deserialize)]
pub struct World<S> {
    settings: Settings,
    frame: u32,
    bodies: Table<Body>,
    colliders: Table<Collider<S>>,
    joints: Table<Joint>,
    contact_loads: Vec<ContactLoad>,
    contacts: Vec<Contact>,
    sensor_touches: Vec<SensorTouch>,
}

#[derive(Serialize, Deserialize)]
struct Body {
    kind: BodyKind,
    enabled: bool,
    pose: Pose,
    remainder_m: [f32; 3],
    velocity: Velocity,
    damping: Damping,
    gravity_scale: f32,
    force_n: [f32; 3],
    torque_nm: [f32; 3],
    target: Option<Pose>,
}

frozen! {
    struct Joint = joint::Joint { def: JointDef, is_axle: bool, load: [f32; 6] }

    struct ContactLoad = step::ContactLoad {
        colliders: [u32; 2],
        arm: [f32; 3],
        normal: [f32; 3],
        force: Force,
    }
}

impl<Live, S: Frozen<Live>> Frozen<WorldParts<Live>> for World<S> {
    fn freeze(live: &WorldParts<Live>) -> Self {
        let WorldParts {
            settings,
            frame,
            bodies,
            colliders,
            joints,
            contact_loads,
            contacts,
            sensor_touches,
        } = live;
        Self {
            settings: Frozen::freeze(settings),
            frame: Frozen::freeze(frame),
            bodies: Frozen::freeze(bodies),
            colliders: Frozen::freeze(&**colliders),
            joints: Frozen::freeze(joints),
            contact_loads: Frozen::freeze(contact_loads),
            contacts: Frozen::freeze(contacts),
            sensor_touches: Frozen::freeze(sensor_touches),
        }
    }

    fn thaw(self) -> WorldParts<Live> {
        let Self {
            settings,
            frame,
            bodies,
            colliders,
            joints,
            contact_loads,
            contacts,
            sensor_touches,
        } = self;
        WorldParts {
            settings: settings.thaw(),
            frame: frame.thaw(),
            bodies: bodies.thaw(),
            colliders: Arc::new(colliders.thaw()),
            joints: joints.thaw(),
            contact_loads: contact_loads.thaw(),
            contacts: contacts.thaw(),
            sensor_touches: sensor_touches.thaw(),
        }
    }
}

/// What `World::from_parts` derives from the colliders and the joints is not stored.
impl Frozen<crate::Body> for Body {
    fn freeze(live: &crate::Body) -> Self {
        let crate::Body {
            kind,
            enabled,
            pose,
            remainder_m,
            velocity,
            damping,
            gravity_scale,
            force_n,
            torque_nm,
            target,
            colliders: _,
            mass: _,
            may_carry: _,
            is_parked: _,
        } = live;
        Self {
            kind: Frozen::freeze(kind),
            enabled: *enabled,
            pose: Frozen::freeze(pose),
            remainder_m: Frozen::freeze(remainder_m),
            velocity: Frozen::freeze(velocity),
            damping: Frozen::freeze(damping),
            gravity_scale: *gravity_scale,
            force_n: Frozen::freeze(force_n),
            torque_nm: Frozen::freeze(torque_nm),
            target: Frozen::freeze(target),
        }
    }

    fn thaw(self) -> crate::Body {
        let Self {
            kind,
            enabled,
            pose,
            remainder_m,
            velocity,
            damping,
            gravity_scale,
            force_n,
            torque_nm,
            target,
        } = self;
        crate::Body {
            kind: kind.thaw(),
            enabled,
            pose: pose.thaw(),
            remainder_m: remainder_m.thaw(),
            velocity: velocity.thaw(),
            damping: damping.thaw(),
            gravity_scale,
            force_n: force_n.thaw(),
            torque_nm: torque_nm.thaw(),
            target: target.thaw(),
            colliders: Arc::default(),
            mass: MassProperties::default(),
            may_carry: false,
            is_parked: false,
        }
    }
}

/// Only loads are lost, which are no more than the solver's first guess.
impl<S> From<v1::World<S>> for World<S> {
    fn from(old: v1::World<S>) -> Self {
        let v1::World {
            settings,
            frame,
            bodies,
            colliders,
            joints,
            contact_loads,
            contacts,
            sensor_touches,
        } = old;
        Self {
            settings,
            frame,
            bodies: bodies.map(migrate_body),
            colliders,
            joints: joints.map(migrate_joint),
            contact_loads: contact_loads.into_iter().filter_map(migrate_load).collect(),
            contacts,
            sensor_touches,
        }
    }
}

/// Version 1 kept nothing of what rounding took from a position.
fn migrate_body(old: v1::Body) -> Body {
    let v1::Body {
        kind,
        enabled,
        pose,
        velocity,
        damping,
        gravity_scale,
        force_n,
        torque_nm,
        target,
    } = old;
    Body {
        kind,
        enabled,
        pose,
        remainder_m: [0.0; 3],
        velocity,
        damping,
        gravity_scale,
        force_n,
        torque_nm,
        target,
    }
}

/// Version 1's loads were those of another solver's rows.
fn migrate_joint(old: v1::Joint) -> Joint {
    let v1::Joint { def, is_axle, load: _ } = old;
    Joint { def, is_axle, load: [0.0; 6] }
}

/// None for a bump stop's load, as version 2 has no bump stops.
fn migrate_load(old: v1::ContactLoad) -> Option<ContactLoad> {
    let v1::ContactLoad { key: v1::LoadKey { bump_stop, colliders }, arm, normal, force } = old;
    (!bump_stop).then_some(ContactLoad { colliders, arm, normal, force })
}
