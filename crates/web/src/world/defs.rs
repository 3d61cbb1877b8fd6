//! What a world is built from. A field that is left out has the default that it has in Rust.

use std::num::NonZeroU32;

use physics_core::{self as physics, BodyId, Locks, Mass, Pose, Quat, Vec3};
use serde::Deserialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, refusal, set};

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** Ids count up, and go back with a rollback. */
export type BodyId = number;
export type ColliderId = number;
export type JointId = number;
"#;

/// They are locked when a world is made, and a state loads only under the same.
#[derive(Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WorldSettings {
    /// By default 9.81 along −Y.
    #[tsify(optional)]
    gravity_mps2: Option<Vec3>,
    /// The size of a typical moving thing, to the nearest power of ten. By default 1.
    #[tsify(optional)]
    length_unit_m: Option<f32>,
    /// From 1 to 16, by default 1.
    #[tsify(optional)]
    sub_steps: Option<u8>,
    /// From 1 to 64, by default 4.
    #[tsify(optional)]
    solver_iterations: Option<u8>,
    /// From 15 to 240, by default 60.
    #[tsify(optional)]
    frames_per_second: Option<u32>,
}

impl WorldSettings {
    pub(super) fn build(self) -> physics::Settings {
        let mut settings = physics::Settings::default();
        set(&mut settings.gravity_mps2, self.gravity_mps2);
        set(&mut settings.length_unit_m, self.length_unit_m);
        set(&mut settings.sub_steps, self.sub_steps);
        set(&mut settings.solver_iterations, self.solver_iterations);
        set(&mut settings.frames_per_second, self.frames_per_second);
        settings
    }
}

/// A place and a turn. By default the origin, and none.
#[derive(Default, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
#[tsify(rename = "Pose")]
pub(super) struct PoseDef {
    #[tsify(optional)]
    position: Option<Vec3>,
    #[tsify(optional)]
    rotation: Option<Quat>,
}

impl PoseDef {
    pub(super) fn build(self) -> Pose {
        pose(self.position, self.rotation)
    }
}

pub(super) fn pose(position: Option<Vec3>, rotation: Option<Quat>) -> Pose {
    Pose::from_parts(position.unwrap_or_default(), rotation.unwrap_or_default())
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
enum BodyKind {
    Fixed,
    Kinematic,
    Dynamic,
}

/// Describes a body. Its colliders give it its mass.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BodyDef {
    kind: BodyKind,
    #[tsify(optional)]
    position: Option<Vec3>,
    #[tsify(optional)]
    rotation: Option<Quat>,
    #[tsify(optional)]
    linear_mps: Option<Vec3>,
    #[tsify(optional)]
    angular_rad_s: Option<Vec3>,
    #[tsify(optional)]
    linear_damping_per_s: Option<f32>,
    #[tsify(optional)]
    angular_damping_per_s: Option<f32>,
    #[tsify(optional)]
    gravity_scale: Option<f32>,
    #[tsify(optional)]
    may_sleep: Option<bool>,
    /// The world's axes that it cannot move along.
    #[tsify(optional)]
    locked_translation: Option<[bool; 3]>,
    /// Those that it cannot turn about.
    #[tsify(optional)]
    locked_rotation: Option<[bool; 3]>,
    /// Bodies of one group, other than 0, ignore each other.
    #[tsify(optional)]
    group: Option<u32>,
}

impl BodyDef {
    pub(super) fn build(self) -> physics::BodyDef {
        let mut def = physics::BodyDef::new(match self.kind {
            BodyKind::Fixed => physics::BodyKind::Fixed,
            BodyKind::Kinematic => physics::BodyKind::Kinematic,
            BodyKind::Dynamic => physics::BodyKind::Dynamic,
        });
        def.pose = pose(self.position, self.rotation);
        def.locks = Locks {
            translation: self.locked_translation.unwrap_or_default(),
            rotation: self.locked_rotation.unwrap_or_default(),
        };
        def.group = self.group.and_then(NonZeroU32::new);
        set(&mut def.velocity.linear_mps, self.linear_mps);
        set(&mut def.velocity.angular_rad_s, self.angular_rad_s);
        set(&mut def.damping.linear_per_s, self.linear_damping_per_s);
        set(&mut def.damping.angular_per_s, self.angular_damping_per_s);
        set(&mut def.gravity_scale, self.gravity_scale);
        set(&mut def.may_sleep, self.may_sleep);
        def
    }
}

/// Sizes are whole extents. Cylinders and capsules lie along Y. A mesh collides from the side on which its
/// triangles are counter-clockwise.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Shape {
    #[serde(rename_all = "camelCase")]
    Ball { radius_m: f32 },
    #[serde(rename_all = "camelCase")]
    Cuboid { size_m: Vec3 },
    #[serde(rename_all = "camelCase")]
    Cylinder { radius_m: f32, length_m: f32 },
    #[serde(rename_all = "camelCase")]
    Capsule { radius_m: f32, length_m: f32 },
    Hull {
        #[tsify(type = "Iterable<number>")]
        positions: Vec<f32>,
    },
    Mesh {
        #[tsify(type = "Iterable<number>")]
        positions: Vec<f32>,
        #[tsify(type = "Iterable<number>")]
        indices: Vec<u32>,
    },
    #[serde(rename_all = "camelCase")]
    HeightField {
        #[tsify(type = "Iterable<number>")]
        heights_m: Vec<f32>,
        columns: usize,
        spacing_m: f32,
    },
}

impl Shape {
    fn build(self) -> Result<physics::Shape> {
        let points = |positions: &[f32]| {
            triples("positions", positions).map(|all| all.into_iter().map(Vec3::from).collect())
        };
        Ok(match self {
            Self::Ball { radius_m } => physics::Shape::ball(radius_m),
            Self::Cuboid { size_m } => physics::Shape::cuboid(size_m),
            Self::Cylinder { radius_m, length_m } => physics::Shape::cylinder(radius_m, length_m),
            Self::Capsule { radius_m, length_m } => physics::Shape::capsule(radius_m, length_m),
            Self::Hull { positions } => physics::Shape::hull(points(&positions)?),
            Self::Mesh { positions, indices } => {
                physics::Shape::mesh(points(&positions)?, triples("indices", &indices)?)
            }
            Self::HeightField { heights_m, columns, spacing_m } => {
                physics::Shape::height_field(&heights_m, columns, spacing_m)
            }
        }?)
    }
}

fn triples<T: Copy>(name: &str, numbers: &[T]) -> Result<Vec<[T; 3]>> {
    match numbers.as_chunks() {
        (triples, []) => Ok(triples.into()),
        _ => Err(refusal(name, format_args!("{} numbers do not come in threes", numbers.len()))),
    }
}

/// Describes a collider, in its body's frame.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ColliderDef {
    shape: Shape,
    #[tsify(optional)]
    position: Option<Vec3>,
    #[tsify(optional)]
    rotation: Option<Quat>,
    /// By default 1,000.
    #[tsify(optional)]
    density_kg_m3: Option<f32>,
    /// In place of a density.
    #[tsify(optional)]
    mass_kg: Option<f32>,
    #[tsify(optional)]
    friction: Option<f32>,
    #[tsify(optional)]
    restitution: Option<f32>,
    /// A sensor reports what touches it, and stops nothing.
    #[tsify(optional)]
    sensor: Option<bool>,
    /// Two colliders meet only if each is a member of a layer that the other collides with. Each bit is one.
    #[tsify(optional)]
    member_of: Option<i64>,
    #[tsify(optional)]
    collides_with: Option<i64>,
}

impl ColliderDef {
    pub(super) fn build(self) -> Result<physics::ColliderDef> {
        if self.mass_kg.is_some() && self.density_kg_m3.is_some() {
            return Err(refusal("collider", "it has both massKg and densityKgM3"));
        }
        let mut def = physics::ColliderDef::new(self.shape.build()?)
            .with_pose(pose(self.position, self.rotation));
        set(&mut def.mass, self.mass_kg.map(Mass::Kg).or(self.density_kg_m3.map(Mass::KgPerM3)));
        set(&mut def.surface.friction, self.friction);
        set(&mut def.surface.restitution, self.restitution);
        set(&mut def.sensor, self.sensor);
        // JavaScript's `~` and `<<` give signed numbers.
        set(&mut def.filter.member_of, self.member_of.map(|bits| bits as u32));
        set(&mut def.filter.collides_with, self.collides_with.map(|bits| bits as u32));
        Ok(def)
    }
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
enum JointKind {
    Fixed,
    Revolute,
    Prismatic,
    Spherical,
    Distance,
}

/// In radians and newton metres, or in metres and newtons, as its joint moves.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Motor {
    target_speed: f32,
    max_effort: f32,
}

impl Motor {
    pub(super) fn build(self) -> physics::Motor {
        physics::Motor::new(self.target_speed, self.max_effort)
    }
}

/// Pulls a joint towards a position. It is stable at any stiffness and damping.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Spring {
    stiffness: f32,
    damping: f32,
    #[tsify(optional)]
    target: Option<f32>,
    /// For a spherical joint.
    #[tsify(optional)]
    target_rotation: Option<Quat>,
    #[tsify(optional)]
    max_effort: Option<f32>,
}

impl Spring {
    pub(super) fn build(self) -> physics::Spring {
        let mut spring = physics::Spring::new(self.stiffness, self.damping);
        set(&mut spring.target, self.target);
        set(&mut spring.target_rotation, self.target_rotation);
        set(&mut spring.max_effort, self.max_effort);
        spring
    }
}

/// Describes a joint. It turns about, or slides along, the X of its frames.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct JointDef {
    kind: JointKind,
    bodies: [BodyId; 2],
    /// Where it is on each body.
    #[tsify(type = "readonly [Pose, Pose]")]
    frames: [PoseDef; 2],
    /// The least and the most angle or distance.
    #[tsify(optional)]
    limits: Option<[f32; 2]>,
    #[tsify(optional)]
    swing_limit_rad: Option<f32>,
    #[tsify(optional)]
    motor: Option<Motor>,
    #[tsify(optional)]
    spring: Option<Spring>,
    #[tsify(optional)]
    friction: Option<f32>,
    /// The load at which it breaks.
    #[tsify(optional, type = "{ forceN: number; torqueNm: number }")]
    strength: Option<Strength>,
    /// Whether its bodies collide. By default they do not.
    #[tsify(optional)]
    collide: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Strength {
    force_n: f32,
    torque_nm: f32,
}

impl JointDef {
    pub(super) fn build(self) -> physics::JointDef {
        let kind = match self.kind {
            JointKind::Fixed => physics::JointKind::Fixed,
            JointKind::Revolute => physics::JointKind::Revolute,
            JointKind::Prismatic => physics::JointKind::Prismatic,
            JointKind::Spherical => physics::JointKind::Spherical,
            JointKind::Distance => physics::JointKind::Distance,
        };
        let ([first, second], [on_first, on_second]) = (self.bodies, self.frames);
        let mut def =
            physics::JointDef::new(kind, (first, on_first.build()), (second, on_second.build()));
        (def.limits, def.swing_limit_rad) = (self.limits, self.swing_limit_rad);
        def.motor = self.motor.map(Motor::build);
        def.spring = self.spring.map(Spring::build);
        def.strength =
            self.strength.map(|load| physics::Strength::new(load.force_n, load.torque_nm));
        set(&mut def.friction, self.friction);
        set(&mut def.collide, self.collide);
        def
    }
}

/// Describes a round wheel, which turns about the X of its mount. Drive it with a motor on its axle.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WheelDef {
    radius_m: f32,
    width_m: f32,
    /// Of its mount, on its carrier.
    #[tsify(optional)]
    position: Option<Vec3>,
    #[tsify(optional)]
    rotation: Option<Quat>,
    #[tsify(optional)]
    mass_kg: Option<f32>,
    #[tsify(optional)]
    friction: Option<f32>,
    #[tsify(optional, type = "{ travelM: number; stiffnessNM: number; dampingNsM: number }")]
    suspension: Option<Suspension>,
    #[tsify(optional)]
    max_steer_rad: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Suspension {
    travel_m: f32,
    stiffness_n_m: f32,
    damping_ns_m: f32,
}

impl WheelDef {
    pub(super) fn build(self) -> Result<physics::WheelDef> {
        let mut def = physics::WheelDef::round(self.radius_m, self.width_m)?;
        def.mount = pose(self.position, self.rotation);
        def.suspension = self.suspension.map(|strut| {
            physics::Suspension::new(strut.travel_m, strut.stiffness_n_m, strut.damping_ns_m)
        });
        set(&mut def.collider.mass, self.mass_kg.map(Mass::Kg));
        set(&mut def.collider.surface.friction, self.friction);
        set(&mut def.max_steer_rad, self.max_steer_rad);
        Ok(def)
    }
}

/// How a kinematic body walks.
#[derive(Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Character {
    #[tsify(optional)]
    up: Option<Vec3>,
    #[tsify(optional)]
    step_height_m: Option<f32>,
    #[tsify(optional)]
    max_slope_rad: Option<f32>,
    /// How far down it follows the ground.
    #[tsify(optional)]
    snap_m: Option<f32>,
    #[tsify(optional)]
    skin_m: Option<f32>,
    #[tsify(optional)]
    push_force_n: Option<f32>,
}

impl Character {
    pub(super) fn build(self) -> physics::Character {
        let mut character = physics::Character::default();
        set(&mut character.up, self.up);
        set(&mut character.step_height_m, self.step_height_m);
        set(&mut character.max_slope_rad, self.max_slope_rad);
        set(&mut character.snap_m, self.snap_m);
        set(&mut character.skin_m, self.skin_m);
        set(&mut character.push_force_n, self.push_force_n);
        character
    }
}
