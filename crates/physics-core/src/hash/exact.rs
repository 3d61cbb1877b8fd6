//! What a world's exact hash covers: every field that is not derived from the others.
//!
//! Each struct is taken apart by name, so a new field does not compile until it is listed here.

use std::num::NonZeroU32;

use arrayvec::ArrayVec;
use sha2::{Digest, Sha256};

use crate::body::BodyOptions;
use crate::collide::KeptManifold;
use crate::joint::Joint;
use crate::sleep::SleepingIsland;
use crate::step::{ContactLoad, Force};
use crate::table::{Id, Table};
use crate::wheel::Axle;
use crate::*;

pub(super) fn add_world(sha: &mut Sha256, parts: &WorldParts) {
    let mut words = Words { sha, waiting: ArrayVec::new() };
    parts.add_to(&mut words);
    words.flush();
}

/// Hands little-endian words to the hash in runs, as a call for each would cost more than hashing it.
struct Words<'a> {
    sha: &'a mut Sha256,
    waiting: ArrayVec<[u8; 4], 256>,
}

impl Words<'_> {
    fn push(&mut self, word: u32) {
        if self.waiting.is_full() {
            self.flush();
        }
        self.waiting.push(word.to_le_bytes());
    }

    fn flush(&mut self) {
        self.sha.update(self.waiting.as_flattened());
        self.waiting.clear();
    }
}

/// No two values of one type add the same words, nor one the start of the other's.
trait Hashed {
    fn add_to(&self, words: &mut Words);
}

/// Hashes structs by their fields. Those after `except` are derived, or mean nothing.
macro_rules! by_fields {
    ($($type:ident { $($field:ident),* $(,)? } $(except { $($skipped:ident),* })?;)*) => {$(
        impl Hashed for $type {
            fn add_to(&self, words: &mut Words) {
                let Self { $($field,)* $($($skipped: _,)*)? } = self;
                $($field.add_to(words);)*
            }
        }
    )*};
}

by_fields! {
    WorldParts {
        settings, frame, bodies, colliders, joints, islands, kept_manifolds, contact_loads, contacts,
        sensor_touches, events,
    };
    SleepingIsland { bodies, contact_loads, contacts, sensor_touches };
    KeptManifold { colliders, between, normal, points };
    Settings { gravity_mps2, length_unit_m, sub_steps, solver_iterations, max_cuts, frames_per_second };
    Body {
        kind, enabled, pose, remainder_m, velocity, damping, gravity_scale, force_n, torque_nm,
        target, may_sleep, still_frames, options,
    } except { attached, mass, island, is_parked };
    BodyOptions { locks, mass, group, user_data };
    Locks { translation, rotation };
    BodyMass { kg, centre_m, moments_kgm2, axes };
    Pose { rotation, translation } except { padding };
    Velocity { linear_mps, angular_rad_s };
    Damping { linear_per_s, angular_per_s };
    Collider { body, enabled, def };
    ColliderDef { shape, pose, mass, surface, filter, sensor, mesh_group, user_data };
    Surface { friction, restitution, friction_rule, restitution_rule };
    CollisionFilter { member_of, collides_with };
    Joint { def, axle, load, borne };
    Axle { suspension, max_steer_rad, steer_rad };
    Suspension { travel_m, stiffness_n_m, damping_ns_m };
    JointDef {
        kind, bodies, frames, limits, swing_limit_rad, motor, spring, friction, strength, collide,
    };
    Spring { target, target_rotation, stiffness, damping, max_effort };
    Strength { force_n, torque_nm };
    Motor { target_speed, max_effort };
    ContactLoad { colliders, arm, normal, force };
    Force { normal, friction };
    Contact {
        colliders, started, times, point, normal, before, slip_speed_mps, normal_impulse_ns,
        friction_impulse_ns,
    };
    BodyMotion { centre_of_mass, velocity };
    SensorTouch { sensor, collider };
}

/// Hashes a value as something that holds all of it.
macro_rules! by_conversion {
    ($($($type:ty),+ => |$value:pat_param| $converted:expr;)*) => {$($(
        impl Hashed for $type {
            fn add_to(&self, words: &mut Words) {
                let $value = *self;
                $converted.add_to(words);
            }
        }
    )+)*};
}

by_conversion! {
    bool, u8, u16, NonZeroU32 => |value| u32::from(value);
    u64 => |value| [value as u32, (value >> 32) as u32];
    f32 => |value| value.to_bits();
    Vec3, Quat => |value| value.to_array();
    BodyKind, Combine, JointKind => |variant| variant as u32;
    BodyId, ColliderId => |id| id.number();
    Frame => |Frame(frame)| frame;
    TouchTimes => |TouchTimes(bits)| bits;
    WorldEvent => |event| event.numbers();
    Mass => |mass| match mass {
        Mass::KgPerM3(density) => [0.0_f32, density],
        Mass::Kg(kg) => [1.0, kg],
    };
}

impl Hashed for u32 {
    fn add_to(&self, words: &mut Words) {
        words.push(*self);
    }
}

impl Hashed for Shape {
    fn add_to(&self, words: &mut Words) {
        let (quarters, _) = self.digest().as_chunks();
        quarters.iter().for_each(|&bytes| words.push(u32::from_le_bytes(bytes)));
    }
}

impl<T: Hashed, const N: usize> Hashed for [T; N] {
    fn add_to(&self, words: &mut Words) {
        self.iter().for_each(|item| item.add_to(words));
    }
}

impl<T: Hashed> Hashed for std::sync::Arc<T> {
    fn add_to(&self, words: &mut Words) {
        T::add_to(self, words);
    }
}

impl<T: Hashed> Hashed for Option<T> {
    fn add_to(&self, words: &mut Words) {
        self.is_some().add_to(words);
        self.iter().for_each(|item| item.add_to(words));
    }
}

/// Also for the lists that dereference to one.
impl<T: Hashed> Hashed for [T] {
    fn add_to(&self, words: &mut Words) {
        words.push(self.len() as u32);
        self.iter().for_each(|item| item.add_to(words));
    }
}

impl<I: Id, T: Hashed> Hashed for Table<I, T> {
    fn add_to(&self, words: &mut Words) {
        [self.issued(), self.len() as u32].add_to(words);
        for (id, item) in self.iter() {
            words.push(id.number());
            item.add_to(words);
        }
    }
}
