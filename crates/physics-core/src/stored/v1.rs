//! Version 1 of a stored world. These types are frozen: another layout is another version.
//!
//! Those that version 2 shares convert to and from the live ones.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::frozen::Frozen;
use crate::table::{self, Id};
use crate::{frozen, step};

/// A world, whose shapes are stored as `S`.
#[derive(Serialize, Deserialize)]
pub struct World<S> {
    pub(super) settings: Settings,
    pub(super) frame: u32,
    pub(super) bodies: Table<Body>,
    pub(super) colliders: Table<Collider<S>>,
    pub(super) joints: Table<Joint>,
    /// In order of key, so the bump stops' come last.
    pub(super) contact_loads: Vec<ContactLoad>,
    pub(super) contacts: Vec<Contact>,
    pub(super) sensor_touches: Vec<SensorTouch>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    pub(super) kind: BodyKind,
    pub(super) enabled: bool,
    pub(super) pose: Pose,
    pub(super) velocity: Velocity,
    pub(super) damping: Damping,
    pub(super) gravity_scale: f32,
    pub(super) force_n: [f32; 3],
    pub(super) torque_nm: [f32; 3],
    pub(super) target: Option<Pose>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Joint {
    pub(super) def: JointDef,
    pub(super) is_axle: bool,
    /// The force on each of six axes, and then the motor's and the limit's.
    pub(super) load: [f32; 8],
}

#[derive(Serialize, Deserialize)]
pub(super) struct ContactLoad {
    pub(super) key: LoadKey,
    pub(super) arm: [f32; 3],
    pub(super) normal: [f32; 3],
    pub(super) force: Force,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LoadKey {
    pub(super) bump_stop: bool,
    pub(super) colliders: [u32; 2],
}

frozen! {
    /// A state's envelope holds these too.
    #[derive(Clone, Copy)]
    pub struct Settings = crate::Settings {
        gravity_mps2: [f32; 3],
        length_unit_m: f32,
        sub_steps: u8,
        solver_iterations: u8,
        max_cuts: u8,
    }

    pub(super) enum BodyKind = crate::BodyKind { Fixed, Kinematic, Dynamic }

    pub(super) struct Velocity = crate::Velocity { linear_mps: [f32; 3], angular_rad_s: [f32; 3] }

    pub(super) struct Damping = crate::Damping { linear_per_s: f32, angular_per_s: f32 }

    /// A shape in full.
    pub enum ShapeDef = crate::ShapeDef {
        Ball { radius_m: f32 },
        Cuboid { size_m: [f32; 3] },
        Cylinder { radius_m: f32, length_m: f32 },
        Capsule { radius_m: f32, length_m: f32 },
        Hull { points: Vec<[f32; 3]> },
        Mesh(mesh: MeshDef),
    }

    pub struct MeshDef = crate::MeshDef {
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
        edge_normals: Vec<[[f32; 3]; 3]>,
    }

    pub(super) enum Mass = crate::Mass { KgPerM3(density: f32), Kg(kg: f32) }

    pub(super) struct Surface = crate::Surface {
        friction: f32,
        restitution: f32,
        friction_rule: Combine,
        restitution_rule: Combine,
    }

    pub(super) enum Combine = crate::Combine { Average, Min, Multiply, Max }

    pub(super) struct CollisionFilter = crate::CollisionFilter {
        member_of: u32,
        collides_with: u32,
    }

    pub(super) struct JointDef = crate::JointDef {
        kind: JointKind,
        bodies: [u32; 2],
        frames: [Pose; 2],
        limits: Option<[f32; 2]>,
        motor: Option<Motor>,
        collide: bool,
    }

    pub(super) enum JointKind = crate::JointKind { Fixed, Revolute, Prismatic, Spherical }

    pub(super) struct Motor = crate::Motor { target_speed: f32, max_effort: f32 }

    pub(super) struct Force = step::Force { normal: f32, friction: [f32; 3] }

    pub(super) struct Contact = crate::Contact {
        colliders: [u32; 2],
        started: bool,
        times: u16,
        point: [f32; 3],
        normal: [f32; 3],
        before: [BodyMotion; 2],
        slip_speed_mps: f32,
        normal_impulse_ns: f32,
        friction_impulse_ns: [f32; 3],
    }

    pub(super) struct BodyMotion = crate::BodyMotion {
        centre_of_mass: [f32; 3],
        velocity: Velocity,
    }

    pub(super) struct SensorTouch = crate::SensorTouch { sensor: u32, collider: u32 }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pose {
    rotation: [f32; 4],
    translation: [f32; 3],
    /// Written as 0, and ignored.
    padding: u32,
}

impl Frozen<crate::Pose> for Pose {
    fn freeze(live: &crate::Pose) -> Self {
        let crate::Pose { rotation, translation, padding: _ } = live;
        Self { rotation: rotation.to_array(), translation: translation.to_array(), padding: 0 }
    }

    fn thaw(self) -> crate::Pose {
        let Self { rotation, translation, padding: _ } = self;
        crate::Pose::from_parts(translation.thaw(), rotation.thaw())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Collider<S> {
    body: u32,
    enabled: bool,
    def: ColliderDef<S>,
}

impl<Live, S: Frozen<Live>> Frozen<crate::Collider<Live>> for Collider<S> {
    fn freeze(live: &crate::Collider<Live>) -> Self {
        let crate::Collider { body, enabled, def } = live;
        Self { body: body.number(), enabled: *enabled, def: Frozen::freeze(def) }
    }

    fn thaw(self) -> crate::Collider<Live> {
        let Self { body, enabled, def } = self;
        crate::Collider { body: body.thaw(), enabled, def: def.thaw() }
    }
}

#[derive(Serialize, Deserialize)]
struct ColliderDef<S> {
    shape: S,
    pose: Pose,
    mass: Mass,
    surface: Surface,
    filter: CollisionFilter,
    sensor: bool,
    mesh_group: Option<NonZeroU32>,
    user_data: u64,
}

impl<Live, S: Frozen<Live>> Frozen<crate::ColliderDef<Live>> for ColliderDef<S> {
    fn freeze(live: &crate::ColliderDef<Live>) -> Self {
        let crate::ColliderDef {
            shape,
            pose,
            mass,
            surface,
            filter,
            sensor,
            mesh_group,
            user_data,
        } = live;
        Self {
            shape: Frozen::freeze(shape),
            pose: Frozen::freeze(pose),
            mass: Frozen::freeze(mass),
            surface: Frozen::freeze(surface),
            filter: Frozen::freeze(filter),
            sensor: *sensor,
            mesh_group: *mesh_group,
            user_data: *user_data,
        }
    }

    fn thaw(self) -> crate::ColliderDef<Live> {
        let Self { shape, pose, mass, surface, filter, sensor, mesh_group, user_data } = self;
        crate::ColliderDef {
            shape: shape.thaw(),
            pose: pose.thaw(),
            mass: mass.thaw(),
            surface: surface.thaw(),
            filter: filter.thaw(),
            sensor,
            mesh_group,
            user_data,
        }
    }
}

/// The next id, and each item after its id.
#[derive(Serialize, Deserialize)]
pub(super) struct Table<T> {
    next: u32,
    rows: Vec<(u32, T)>,
}

impl<T> Table<T> {
    pub(super) fn map<U>(self, convert: impl Fn(T) -> U) -> Table<U> {
        let Self { next, rows } = self;
        Table { next, rows: rows.into_iter().map(|(id, item)| (id, convert(item))).collect() }
    }
}

impl<I: Id, Live, T: Frozen<Live>> Frozen<table::Table<I, Live>> for Table<T> {
    fn freeze(live: &table::Table<I, Live>) -> Self {
        let table::Table { next, rows } = live;
        let rows = rows.iter().map(|(id, item)| (id.number(), T::freeze(item)));
        Self { next: *next, rows: rows.collect() }
    }

    fn thaw(self) -> table::Table<I, Live> {
        let Self { next, rows } = self;
        let rows = rows.into_iter().map(|(id, item)| (I::new(id), item.thaw()));
        table::Table { next, rows: rows.collect() }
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
