//! Version 1 of a stored world. These types are frozen: another layout is another version.
//!
//! Those whose fields version 2 stores unchanged convert to and from the live ones.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::frozen;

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

#[derive(Serialize, Deserialize)]
pub(super) struct Force {
    pub(super) normal: f32,
    pub(super) friction: [f32; 3],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pose {
    pub(super) rotation: [f32; 4],
    pub(super) translation: [f32; 3],
    /// Written as 0, and ignored.
    pub(super) padding: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Collider<S> {
    pub(super) body: u32,
    pub(super) enabled: bool,
    pub(super) def: ColliderDef<S>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColliderDef<S> {
    pub(super) shape: S,
    pub(super) pose: Pose,
    pub(super) mass: Mass,
    pub(super) surface: Surface,
    pub(super) filter: CollisionFilter,
    pub(super) sensor: bool,
    pub(super) mesh_group: Option<NonZeroU32>,
    pub(super) user_data: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct JointDef {
    pub(super) kind: JointKind,
    pub(super) bodies: [u32; 2],
    pub(super) frames: [Pose; 2],
    pub(super) limits: Option<[f32; 2]>,
    pub(super) motor: Option<Motor>,
    pub(super) collide: bool,
}

/// The next id, and each item after its id.
#[derive(Serialize, Deserialize)]
pub(super) struct Table<T> {
    pub(super) next: u32,
    pub(super) rows: Vec<(u32, T)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum JointKind {
    Fixed,
    Revolute,
    Prismatic,
    Spherical,
}

/// The envelope of a state of any version holds these too.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub gravity_mps2: [f32; 3],
    pub length_unit_m: f32,
    pub sub_steps: u8,
    pub solver_iterations: u8,
    pub max_cuts: u8,
}

impl From<&crate::Settings> for Settings {
    fn from(live: &crate::Settings) -> Self {
        let crate::Settings {
            gravity_mps2,
            length_unit_m,
            sub_steps,
            solver_iterations,
            max_cuts,
            frames_per_second: _,
        } = *live;
        Self {
            gravity_mps2: gravity_mps2.into(),
            length_unit_m,
            sub_steps,
            solver_iterations,
            max_cuts,
        }
    }
}

frozen! {
    pub(super) enum BodyKind = crate::BodyKind { Fixed, Kinematic, Dynamic }

    pub(super) struct Velocity = crate::Velocity { linear_mps: [f32; 3], angular_rad_s: [f32; 3] }

    pub(super) struct Damping = crate::Damping { linear_per_s: f32, angular_per_s: f32 }

    /// A shape in full.
    #[derive(Clone)]
    pub enum ShapeDef = crate::ShapeDef {
        Ball { radius_m: f32 },
        Cuboid { size_m: [f32; 3] },
        Cylinder { radius_m: f32, length_m: f32 },
        Capsule { radius_m: f32, length_m: f32 },
        Hull { points: Vec<[f32; 3]> },
        Mesh(mesh: MeshDef),
    }

    #[derive(Clone)]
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



    pub(super) struct Motor = crate::Motor { target_speed: f32, max_effort: f32 }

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
