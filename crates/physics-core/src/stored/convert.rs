//! Splits a live world into the state and the definitions of the newest version, and joins them
//! again. Each conversion names every field, so a new one does not compile until it is stored.

use super::v2::{
    AxleDef, Body, BodyDef, Collider, ColliderDef, Definitions, Joint, JointDef, KeptManifold,
    Pose, State, Table,
};
use crate::frozen::Frozen;
use crate::table::{self, Id};
use crate::wheel::Axle;
use crate::{BodyKind, Settings, WorldEvent, WorldParts, collide, joint};

impl State {
    /// A world's state, and its definitions with each shape as `store` gives it, in order of
    /// collider. The settings are in neither.
    pub fn split<Live, S>(
        parts: &WorldParts<Live>,
        mut store: impl FnMut(&Live) -> S,
    ) -> (Self, Definitions<S>) {
        let WorldParts {
            settings: _,
            frame,
            bodies,
            colliders,
            joints,
            contact_loads,
            contacts,
            sensor_touches,
            kept_manifolds,
            islands,
            events,
        } = parts;
        let (bodies, body_defs) = split_table(bodies, split_body);
        let (colliders, collider_defs) =
            split_table(colliders, |collider| split_collider(collider, &mut store));
        let (joints, joint_defs) = split_table(joints, split_joint);
        let state = Self {
            frame: Frozen::freeze(frame),
            bodies,
            colliders,
            joints,
            contacts: Frozen::freeze(contacts),
            contact_loads: Frozen::freeze(contact_loads),
            sensor_touches: Frozen::freeze(sensor_touches),
            kept_manifolds: kept_manifolds.iter().map(freeze_kept).collect(),
            islands: split_table(islands, |island| (Frozen::freeze(island), ())).0,
            events: events.iter().map(|event| event.numbers()).collect(),
        };
        (state, Definitions { bodies: body_defs, colliders: collider_defs, joints: joint_defs })
    }

    /// None unless there is one definition for each row, one pose for each body, no more points
    /// in a manifold than it can have, no unknown kind of event, and no steering but an axle's.
    pub fn join<S>(self, definitions: Definitions<S>, settings: Settings) -> Option<WorldParts<S>> {
        let Self {
            frame,
            bodies,
            colliders,
            joints,
            contacts,
            contact_loads,
            sensor_touches,
            kept_manifolds,
            islands,
            events,
        } = self;
        let island_rows = islands.rows.into_iter().map(|(id, island)| (Id::new(id), island.thaw()));
        Some(WorldParts {
            settings,
            frame: frame.thaw(),
            bodies: join_table(bodies, definitions.bodies, join_body)?,
            colliders: join_table(colliders, definitions.colliders, join_collider)?,
            joints: join_table(joints, definitions.joints, join_joint)?,
            contact_loads: contact_loads.thaw(),
            contacts: contacts.thaw(),
            sensor_touches: sensor_touches.thaw(),
            kept_manifolds: kept_manifolds.into_iter().map(thaw_kept).collect::<Option<_>>()?,
            islands: table::Table::from_rows(islands.next, island_rows),
            events: events.into_iter().map(WorldEvent::from_numbers).collect::<Option<_>>()?,
        })
    }
}

impl<S> Definitions<S> {
    /// Without the joints that `state` no longer has.
    pub fn for_joints_of(mut self, state: &State) -> Self {
        let rows = &state.joints.rows;
        self.joints.retain(|(id, _)| rows.binary_search_by_key(id, |&(id, _)| id).is_ok());
        self
    }
}

fn split_table<I: Id, Live, Row, Def>(
    table: &table::Table<I, Live>,
    mut split: impl FnMut(&Live) -> (Row, Def),
) -> (Table<Row>, Vec<(u32, Def)>) {
    Table::unzip(table.issued(), table.iter().map(|(id, live)| (id.number(), split(live))))
}

impl<Row> Table<Row> {
    pub(super) fn unzip<Def>(
        next: u32,
        both: impl Iterator<Item = (u32, (Row, Def))>,
    ) -> (Self, Vec<(u32, Def)>) {
        let (rows, defs) = both.map(|(id, (row, def))| ((id, row), (id, def))).unzip();
        (Self { next, rows }, defs)
    }
}

fn join_table<I: Id, Live, Row, Def>(
    Table { next, rows }: Table<Row>,
    defs: Vec<(u32, Def)>,
    join: impl Fn(Row, Def) -> Option<Live>,
) -> Option<table::Table<I, Live>> {
    if !rows.iter().map(|(id, _)| id).eq(defs.iter().map(|(id, _)| id)) {
        return None;
    }
    let rows =
        rows.into_iter().zip(defs).map(|((id, row), (_, def))| Some((I::new(id), join(row, def)?)));
    Some(table::Table::from_rows(next, rows.collect::<Option<Vec<_>>>()?))
}

/// What `World::from_parts` derives from the colliders and the joints is not stored.
fn split_body(live: &crate::Body) -> (Body, BodyDef) {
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
        may_sleep,
        still_frames,
        options,
        attached: _,
        mass: _,
        island: _,
        is_parked: _,
    } = live;
    let is_fixed = *kind == BodyKind::Fixed;
    let body = Body {
        enabled: *enabled,
        pose: (!is_fixed).then(|| Pose::freeze(pose)),
        remainder_m: Frozen::freeze(remainder_m),
        velocity: Frozen::freeze(velocity),
        damping: Frozen::freeze(damping),
        force_n: Frozen::freeze(force_n),
        torque_nm: Frozen::freeze(torque_nm),
        target: Frozen::freeze(target),
        may_sleep: *may_sleep,
        still_frames: *still_frames,
    };
    let fixed_pose = is_fixed.then(|| Pose::freeze(pose));
    let options = options.as_deref().map(Frozen::freeze);
    (
        body,
        BodyDef { kind: Frozen::freeze(kind), gravity_scale: *gravity_scale, fixed_pose, options },
    )
}

fn join_body(body: Body, def: BodyDef) -> Option<crate::Body> {
    let Body {
        enabled,
        pose,
        remainder_m,
        velocity,
        damping,
        force_n,
        torque_nm,
        target,
        may_sleep,
        still_frames,
    } = body;
    let BodyDef { kind, gravity_scale, fixed_pose, options } = def;
    Some(crate::Body {
        kind: kind.thaw(),
        enabled,
        pose: pose.xor(fixed_pose)?.thaw(),
        remainder_m: remainder_m.thaw(),
        velocity: velocity.thaw(),
        damping: damping.thaw(),
        gravity_scale,
        force_n: force_n.thaw(),
        torque_nm: torque_nm.thaw(),
        target: target.thaw(),
        may_sleep,
        still_frames,
        options: options.and_then(|options| options.thaw().shared()),
        attached: Default::default(),
        mass: Default::default(),
        island: None,
        is_parked: false,
    })
}

fn split_collider<Live, S>(
    crate::Collider { body, enabled, def }: &crate::Collider<Live>,
    store: impl FnOnce(&Live) -> S,
) -> (Collider, ColliderDef<S>) {
    let crate::ColliderDef { shape, pose, mass, surface, filter, sensor, mesh_group, user_data } =
        def;
    let def = ColliderDef {
        body: body.number(),
        shape: store(shape),
        pose: Frozen::freeze(pose),
        mass: Frozen::freeze(mass),
        surface: Frozen::freeze(surface),
        sensor: *sensor,
        mesh_group: *mesh_group,
        user_data: *user_data,
    };
    (Collider { enabled: *enabled, filter: Frozen::freeze(filter) }, def)
}

fn join_collider<S>(
    Collider { enabled, filter }: Collider,
    def: ColliderDef<S>,
) -> Option<crate::Collider<S>> {
    let ColliderDef { body, shape, pose, mass, surface, sensor, mesh_group, user_data } = def;
    let def = crate::ColliderDef {
        shape,
        pose: pose.thaw(),
        mass: mass.thaw(),
        surface: surface.thaw(),
        filter: filter.thaw(),
        sensor,
        mesh_group,
        user_data,
    };
    Some(crate::Collider { body: body.thaw(), enabled, def })
}

fn split_joint(joint::Joint { def, axle, load, borne }: &joint::Joint) -> (Joint, JointDef) {
    let crate::JointDef {
        kind,
        bodies,
        frames,
        limits,
        swing_limit_rad,
        motor,
        spring,
        friction,
        strength,
        collide,
    } = def;
    let split_axle = |Axle { suspension, max_steer_rad, steer_rad }| {
        (AxleDef { suspension: Frozen::freeze(&suspension), max_steer_rad }, steer_rad)
    };
    let (axle, steer_rad) = axle.map(split_axle).unzip();
    let def = JointDef {
        kind: Frozen::freeze(kind),
        bodies: Frozen::freeze(bodies),
        frames: Frozen::freeze(frames),
        limits: *limits,
        swing_limit_rad: *swing_limit_rad,
        friction: *friction,
        strength: Frozen::freeze(strength),
        collide: *collide,
        axle,
    };
    let (motor, spring) = (Frozen::freeze(motor), Frozen::freeze(spring));
    (Joint { motor, spring, steer_rad: steer_rad.unwrap_or(0.0), load: *load, borne: *borne }, def)
}

fn join_joint(joint: Joint, def: JointDef) -> Option<joint::Joint> {
    let Joint { motor, spring, steer_rad, load, borne } = joint;
    let JointDef {
        kind,
        bodies,
        frames,
        limits,
        swing_limit_rad,
        friction,
        strength,
        collide,
        axle,
    } = def;
    let def = crate::JointDef {
        kind: kind.thaw(),
        bodies: bodies.thaw(),
        frames: frames.thaw(),
        limits,
        swing_limit_rad,
        motor: motor.thaw(),
        spring: spring.thaw(),
        friction,
        strength: strength.thaw(),
        collide,
    };
    let axle = axle.map(|AxleDef { suspension, max_steer_rad }| Axle {
        suspension: suspension.thaw(),
        max_steer_rad,
        steer_rad,
    });
    (axle.is_some() || steer_rad.to_bits() == 0).then_some(joint::Joint { def, axle, load, borne })
}

fn freeze_kept(
    collide::KeptManifold { colliders, between, normal, points }: &collide::KeptManifold,
) -> KeptManifold {
    KeptManifold {
        colliders: Frozen::freeze(colliders),
        between: Frozen::freeze(between),
        normal: Frozen::freeze(normal),
        points: points.iter().map(Frozen::freeze).collect(),
    }
}

fn thaw_kept(
    KeptManifold { colliders, between, normal, points }: KeptManifold,
) -> Option<collide::KeptManifold> {
    let points: Vec<[crate::Vec3; 2]> = points.thaw();
    Some(collide::KeptManifold {
        colliders: colliders.thaw(),
        between: between.thaw(),
        normal: normal.thaw(),
        points: points[..].try_into().ok()?,
    })
}

impl Frozen<crate::Pose> for Pose {
    fn freeze(live: &crate::Pose) -> Self {
        let crate::Pose { rotation, translation, padding: _ } = live;
        Self { rotation: rotation.to_array(), translation: translation.to_array() }
    }

    fn thaw(self) -> crate::Pose {
        crate::Pose::from_parts(self.translation.thaw(), self.rotation.thaw())
    }
}

macro_rules! stored_as_numbers {
    ($($id:ty),*) => {$(
        impl Frozen<$id> for u32 {
            fn freeze(live: &$id) -> Self {
                live.number()
            }

            fn thaw(self) -> $id {
                Id::new(self)
            }
        }
    )*};
}

stored_as_numbers!(crate::BodyId, crate::ColliderId);

impl Frozen<crate::TouchTimes> for u16 {
    fn freeze(&crate::TouchTimes(bits): &crate::TouchTimes) -> Self {
        bits
    }

    fn thaw(self) -> crate::TouchTimes {
        crate::TouchTimes(self)
    }
}
