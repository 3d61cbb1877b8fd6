//! What a caller reads of a world.

use js_sys::Float32Array;
use physics_core::{BodyId, ColliderId, JointId, Quat, Vec3, WorldEvent};
use serde::Serialize;
use serde_wasm_bindgen::preserve;
use tsify::Tsify;

use crate::mesh::{floats, seven};

/// A world at one moment.
#[derive(Serialize, Tsify)]
pub struct WorldFrame {
    /// How many steps it has taken.
    frame: u32,
    /// In order of creation.
    bodies: Vec<BodyId>,
    /// Seven numbers for each of those: a position, and then a rotation.
    #[serde(with = "preserve")]
    poses: Float32Array,
}

impl WorldFrame {
    pub(crate) fn of(world: &physics_core::World) -> Self {
        Self {
            frame: world.frame().0,
            bodies: world.bodies().map(|(id, _)| id).collect(),
            poses: floats(world.bodies().flat_map(|(_, body)| seven(body.pose()))),
        }
    }
}

/// One body, as it is now.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    position: Vec3,
    rotation: Quat,
    linear_mps: Vec3,
    angular_rad_s: Vec3,
    mass_kg: f32,
    is_asleep: bool,
    colliders: Vec<ColliderId>,
}

impl Body {
    pub(super) fn of(body: &physics_core::Body) -> Self {
        Self {
            position: body.pose().translation,
            rotation: body.pose().rotation,
            linear_mps: body.velocity().linear_mps,
            angular_rad_s: body.velocity().angular_rad_s,
            mass_kg: body.mass_kg(),
            is_asleep: body.is_asleep(),
            colliders: body.colliders().into(),
        }
    }
}

/// Something that began or ended in a step.
#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[tsify(rename = "WorldEvent")]
pub(super) enum Event {
    ContactStarted { colliders: [ColliderId; 2] },
    ContactEnded { colliders: [ColliderId; 2] },
    SensorEntered { sensor: ColliderId, collider: ColliderId },
    SensorLeft { sensor: ColliderId, collider: ColliderId },
    JointBroken { joint: JointId },
}

impl Event {
    pub(super) fn of(event: &WorldEvent) -> Option<Self> {
        Some(match *event {
            WorldEvent::ContactStarted(colliders) => Self::ContactStarted { colliders },
            WorldEvent::ContactEnded(colliders) => Self::ContactEnded { colliders },
            WorldEvent::SensorEntered(touch) => {
                Self::SensorEntered { sensor: touch.sensor, collider: touch.collider }
            }
            WorldEvent::SensorLeft(touch) => {
                Self::SensorLeft { sensor: touch.sensor, collider: touch.collider }
            }
            WorldEvent::JointBroken(joint) => Self::JointBroken { joint },
            _ => return None,
        })
    }
}

/// A wheel that has been added.
#[derive(Serialize, Tsify)]
pub struct Wheel {
    pub(super) body: BodyId,
    pub(super) collider: ColliderId,
    pub(super) axle: JointId,
}

/// Where a ray first meets something.
#[derive(Serialize, Tsify)]
pub struct Hit {
    pub(super) body: BodyId,
    pub(super) collider: ColliderId,
    /// How far along the ray, from 0 to 1.
    pub(super) fraction: f32,
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
}

/// Where a character will be after the next step.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CharacterMove {
    position: Vec3,
    /// What it stands on, if anything.
    footing: Option<ColliderId>,
    /// The velocity to keep, if it has just left what carried it.
    launch_mps: Vec3,
    hit_ceiling: bool,
    is_crushed: bool,
}

impl CharacterMove {
    pub(super) fn of(moved: physics_core::CharacterMove) -> Self {
        Self {
            position: moved.pose.translation,
            footing: moved.footing.map(|footing| footing.collider),
            launch_mps: moved.launch_mps,
            hit_ceiling: moved.hit_ceiling,
            is_crushed: moved.is_crushed,
        }
    }
}
