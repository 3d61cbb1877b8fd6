//! The migration from version 1 to version 2. Only loads are lost, which are no more than the
//! solver's first guess.

use super::{v1, v2};
use crate::frozen::Frozen;

impl<S> v1::World<S> {
    pub fn migrate(self) -> (v2::State, v2::Settings, v2::Definitions<S>) {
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
        let (bodies, body_defs) = table(bodies, body);
        let (colliders, collider_defs) = table(colliders, collider);
        let (joints, joint_defs) = table(joints, joint);
        let state = v2::State {
            frame,
            bodies,
            colliders,
            joints,
            contacts: unchanged::<Vec<crate::Contact>, _>(contacts),
            contact_loads: contact_loads.into_iter().filter_map(load).collect(),
            sensor_touches: unchanged::<Vec<crate::SensorTouch>, _>(sensor_touches),
            kept_manifolds: Vec::new(),
            islands: v2::Table::default(),
            events: Vec::new(),
        };
        let definitions =
            v2::Definitions { bodies: body_defs, colliders: collider_defs, joints: joint_defs };
        (state, at_sixty_frames(settings), definitions)
    }
}

fn at_sixty_frames(old: v1::Settings) -> v2::Settings {
    let v1::Settings { gravity_mps2, length_unit_m, sub_steps, solver_iterations, max_cuts } = old;
    v2::Settings {
        gravity_mps2,
        length_unit_m,
        sub_steps,
        solver_iterations,
        max_cuts,
        frames_per_second: 60,
    }
}

/// For what both versions store whole.
fn unchanged<Live, New: Frozen<Live>>(old: impl Frozen<Live>) -> New {
    New::freeze(&old.thaw())
}

fn table<Old, Row, Def>(
    v1::Table { next, rows }: v1::Table<Old>,
    split: fn(Old) -> (Row, Def),
) -> (v2::Table<Row>, Vec<(u32, Def)>) {
    v2::Table::unzip(next, rows.into_iter().map(|(id, old)| (id, split(old))))
}

fn pose(v1::Pose { rotation, translation, padding: _ }: v1::Pose) -> v2::Pose {
    v2::Pose { rotation, translation }
}

/// Version 1 kept nothing of what rounding took from a position, and nothing in it slept.
fn body(old: v1::Body) -> (v2::Body, v2::BodyDef) {
    let (moving_pose, fixed_pose) = match old.kind {
        v1::BodyKind::Fixed => (None, Some(pose(old.pose))),
        v1::BodyKind::Kinematic | v1::BodyKind::Dynamic => (Some(pose(old.pose)), None),
    };
    let body = v2::Body {
        enabled: old.enabled,
        pose: moving_pose,
        remainder_m: [0.0; 3],
        velocity: unchanged(old.velocity),
        damping: unchanged(old.damping),
        force_n: old.force_n,
        torque_nm: old.torque_nm,
        target: old.target.map(pose),
        may_sleep: true,
        still_frames: 0,
    };
    (
        body,
        v2::BodyDef { kind: old.kind, gravity_scale: old.gravity_scale, fixed_pose, options: None },
    )
}

fn collider<S>(
    v1::Collider { body, enabled, def: old }: v1::Collider<S>,
) -> (v2::Collider, v2::ColliderDef<S>) {
    let def = v2::ColliderDef {
        body,
        shape: old.shape,
        pose: pose(old.pose),
        mass: old.mass,
        surface: old.surface,
        sensor: old.sensor,
        mesh_group: old.mesh_group,
        user_data: old.user_data,
    };
    (v2::Collider { enabled, filter: unchanged(old.filter) }, def)
}

/// Version 1's loads were those of another solver's rows.
fn joint(v1::Joint { def, is_axle, load: _ }: v1::Joint) -> (v2::Joint, v2::JointDef) {
    let v1::JointDef { kind, bodies, frames, limits, motor, collide } = def;
    let kind = match kind {
        v1::JointKind::Fixed => v2::JointKind::Fixed,
        v1::JointKind::Revolute => v2::JointKind::Revolute,
        v1::JointKind::Prismatic => v2::JointKind::Prismatic,
        v1::JointKind::Spherical => v2::JointKind::Spherical,
    };
    let (frames, axle) = (frames.map(pose), is_axle.then(v2::AxleDef::default));
    let (swing_limit_rad, friction, strength) = Default::default();
    (
        v2::Joint { motor: unchanged(motor), ..Default::default() },
        v2::JointDef {
            kind,
            bodies,
            frames,
            limits,
            swing_limit_rad,
            friction,
            strength,
            collide,
            axle,
        },
    )
}

/// None for a bump stop's load, as version 2 has no bump stops.
fn load(old: v1::ContactLoad) -> Option<v2::ContactLoad> {
    let v1::ContactLoad { key: v1::LoadKey { bump_stop, colliders }, arm, normal, force } = old;
    let force = v2::Force { normal: force.normal, friction: force.friction };
    (!bump_stop).then_some(v2::ContactLoad { colliders, arm, normal, force })
}
