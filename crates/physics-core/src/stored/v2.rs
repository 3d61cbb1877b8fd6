//! Version 2 of a stored world. These types are frozen: another layout is another version.
//!
//! A world is stored as its [`State`], which steps and edits change, and its [`Definitions`], which
//! a sealed world names by a digest.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::v1::{BodyKind, Mass, Surface};
use super::walk::{Visitor, Walk, walked};
use crate::{body, frozen, sleep, step};

walked! {
    /// All that may change in a sealed world.
    pub struct State {
        frame: u32,
        bodies: Table<Body>,
        colliders: Table<Collider>,
        joints: Table<Joint>,
        contacts: Vec<Contact>,
        contact_loads: Vec<ContactLoad>,
        sensor_touches: Vec<SensorTouch>,
        kept_manifolds: Vec<KeptManifold>,
        islands: Table<SleepingIsland>,
        /// Each is its kind and two ids.
        events: Vec<[u32; 3]>,
    }

    pub(super) struct KeptManifold {
        colliders: [u32; 2],
        between: Pose,
        normal: [f32; 3],
        /// At most four.
        points: Vec<[[f32; 3]; 2]>,
    }

    pub(super) struct SleepingIsland = sleep::SleepingIsland {
        bodies: Vec<u32>,
        contacts: Vec<Contact>,
        contact_loads: Vec<ContactLoad>,
        sensor_touches: Vec<SensorTouch>,
    }

    pub(super) struct Body {
        enabled: bool,
        /// None for a fixed body, whose definition has it.
        pose: Option<Pose>,
        remainder_m: [f32; 3],
        velocity: Velocity,
        damping: Damping,
        force_n: [f32; 3],
        torque_nm: [f32; 3],
        target: Option<Pose>,
        may_sleep: bool,
        still_frames: u8,
    }

    pub(super) struct Collider { enabled: bool, filter: CollisionFilter }

    pub(super) struct Joint {
        motor: Option<Motor>,
        spring: Option<Spring>,
        /// 0 unless it is an axle.
        steer_rad: f32,
        load: [f32; 6],
        borne: Option<[f32; 6]>,
    }

    pub(super) struct Spring = crate::Spring {
        target: f32,
        target_rotation: [f32; 4],
        stiffness: f32,
        damping: f32,
        max_effort: f32,
    }

    pub(super) struct Pose { rotation: [f32; 4], translation: [f32; 3] }

    pub(super) struct Velocity = crate::Velocity { linear_mps: [f32; 3], angular_rad_s: [f32; 3] }

    pub(super) struct Damping = crate::Damping { linear_per_s: f32, angular_per_s: f32 }

    pub(super) struct CollisionFilter = crate::CollisionFilter {
        member_of: u32,
        collides_with: u32,
    }

    pub(super) struct Motor = crate::Motor { target_speed: f32, max_effort: f32 }

    pub(super) struct Contact = crate::Contact {
        colliders: [u32; 2],
        started: bool,
        times: u16,
        before: [BodyMotion; 2],
        point: [f32; 3],
        normal: [f32; 3],
        slip_speed_mps: f32,
        normal_impulse_ns: f32,
        friction_impulse_ns: [f32; 3],
    }

    pub(super) struct BodyMotion = crate::BodyMotion {
        centre_of_mass: [f32; 3],
        velocity: Velocity,
    }

    pub(super) struct ContactLoad = step::ContactLoad {
        colliders: [u32; 2],
        arm: [f32; 3],
        normal: [f32; 3],
        force: Force,
    }

    pub(super) struct Force = step::Force { normal: f32, friction: [f32; 3] }

    pub(super) struct SensorTouch = crate::SensorTouch { sensor: u32, collider: u32 }
}

/// The next id, and each item after its id.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Table<T> {
    pub(super) next: u32,
    pub(super) rows: Vec<(u32, T)>,
}

impl<T: Walk + Default> Walk for Table<T> {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        visitor.within(0, Some("next"), |visitor| self.next.walk(visitor));
        visitor.within(1, Some("rows"), |visitor| self.rows.walk(visitor));
    }
}

/// All that cannot change in a sealed world, for each row of a [`State`]. Shapes are stored as `S`.
#[derive(Serialize, Deserialize)]
pub struct Definitions<S> {
    pub(super) bodies: Vec<(u32, BodyDef)>,
    pub(super) colliders: Vec<(u32, ColliderDef<S>)>,
    pub(super) joints: Vec<(u32, JointDef)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct BodyDef {
    pub(super) kind: BodyKind,
    pub(super) gravity_scale: f32,
    /// Only for a fixed body.
    pub(super) fixed_pose: Option<Pose>,
    /// None for the defaults.
    pub(super) options: Option<BodyOptions>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColliderDef<S> {
    pub(super) body: u32,
    pub(super) shape: S,
    pub(super) pose: Pose,
    pub(super) mass: Mass,
    pub(super) surface: Surface,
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
    pub(super) swing_limit_rad: Option<f32>,
    pub(super) friction: f32,
    pub(super) strength: Option<Strength>,
    pub(super) collide: bool,
    pub(super) axle: Option<AxleDef>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct AxleDef {
    pub(super) suspension: Option<Suspension>,
    pub(super) max_steer_rad: f32,
}

frozen! {
    #[derive(Clone, Copy)]
    pub struct Settings = crate::Settings {
        gravity_mps2: [f32; 3],
        length_unit_m: f32,
        sub_steps: u8,
        solver_iterations: u8,
        max_cuts: u8,
        frames_per_second: u32,
    }

    pub(super) struct BodyOptions = body::BodyOptions {
        locks: Locks,
        mass: Option<BodyMass>,
        group: Option<NonZeroU32>,
        user_data: u64,
    }

    pub(super) struct Locks = crate::Locks { translation: [bool; 3], rotation: [bool; 3] }

    pub(super) struct BodyMass = crate::BodyMass {
        kg: f32,
        centre_m: Option<[f32; 3]>,
        moments_kgm2: Option<[f32; 3]>,
        axes: [f32; 4],
    }

    pub(super) enum JointKind = crate::JointKind { Fixed, Revolute, Prismatic, Spherical, Distance }

    pub(super) struct Strength = crate::Strength { force_n: f32, torque_nm: f32 }

    pub(super) struct Suspension = crate::Suspension {
        travel_m: f32,
        stiffness_n_m: f32,
        damping_ns_m: f32,
    }
}
