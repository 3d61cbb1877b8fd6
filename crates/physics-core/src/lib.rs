#![doc = include_str!("../README.md")]

mod attached;
mod body;
mod character;
mod check;
mod collide;
mod collider;
mod contact;
mod debug_lines;
mod decompose;
#[doc(hidden)]
pub mod erased;
mod error;
mod event;
#[doc(hidden)]
pub mod frozen;
mod hash;
mod index;
mod joint;
mod lanes;
mod mass;
mod parts;
mod query;
#[cfg(feature = "rapier")]
mod rapier;
mod rules;
mod settings;
mod shape;
mod sleep;
mod step;
#[doc(hidden)]
pub mod stored;
mod table;
mod timestep;
mod trie;
mod wheel;
mod world;

pub use body::{Body, BodyDef, BodyKind, BodyMass, BodyMotion, Damping, Locks, Velocity};
pub use character::{Character, CharacterMove, Footing};
pub use check::{MAX_COORDINATE_M, MAX_SPEED_MPS, MAX_SPIN_RAD_S};
pub use collider::{Collider, ColliderDef, CollisionFilter, Combine, Mass, Surface};
pub use contact::{Contact, SensorTouch, TouchTimes};
pub use debug_lines::{DebugLine, LineSource};
pub use error::Error;
pub use event::WorldEvent;
pub use hash::{StateHash, StateHasher, quantise};
pub use joint::{JointDef, JointKind, JointLoad, Motor, Spring, Strength};
pub use parts::WorldParts;
pub use query::{Hit, Nearest, Overlap};
#[cfg(feature = "rapier")]
pub use rapier::{MeshDispatcher, RapierSettings, RapierWorld};
pub use rules::{ContactRules, ContactSurface};
pub use settings::{PHYSICS_REVISION, Settings};
pub use shape::{EdgeMesh, MeshDef, Shape, ShapeDef};
pub use step::StepStats;
pub use table::{BodyId, ColliderId, JointId};
pub use timestep::{FRAME_S, FRAMES_PER_SECOND, FixedTimestep, Frame, Tick};
pub use wheel::{Suspension, Wheel, WheelDef};
pub use world::World;

pub use glam::{self, Quat, Vec3};
pub use glamx::Pose3 as Pose;
pub use parry3d;
#[cfg(feature = "rapier")]
pub use rapier3d;
