//! The things on a course that may move, carry, pull or break.

use physics_core::{Frame, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::check::check_place;
use super::{CourseFault, Motion, Prop, require, within};

/// A rigid thing on a course, apart from its ground and walls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Entity {
    /// What messages call it.
    pub name: String,
    /// Of its origin, as placed.
    pub position: Vec3,
    /// As placed.
    pub rotation: Quat,
    /// What it does.
    pub kind: EntityKind,
    /// Whether hits and rubbing can break it.
    pub destructible: bool,
    /// Its solids and its fluids, in its own frame.
    pub props: Vec<Prop>,
    /// In its own frame.
    pub magnets: Vec<Magnet>,
}

/// What an [`Entity`] does.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum EntityKind {
    /// It is only to be drawn, and has no props or magnets.
    Visual,
    /// It stands still.
    Fixed,
    /// It keeps to a schedule, whatever is in its way.
    Moving(Motion),
    /// It stands still, and its surface runs.
    Conveyor {
        /// Along its −Z, from −10 to 10.
        speed_mps: f32,
    },
}

impl Entity {
    /// One that cannot be broken, and has no magnets.
    pub fn new(name: impl Into<String>, pose: Pose, kind: EntityKind, props: Vec<Prop>) -> Self {
        let (name, position, rotation) = (name.into(), pose.translation, pose.rotation);
        Self { name, position, rotation, kind, destructible: false, props, magnets: Vec::new() }
    }

    /// Sets [`destructible`](Self::destructible).
    pub fn into_destructible(self) -> Self {
        Self { destructible: true, ..self }
    }

    /// Where its schedule has it in a frame.
    pub fn pose_at(&self, frame: Frame) -> Pose {
        let placed = Pose::from_parts(self.position, self.rotation);
        match &self.kind {
            EntityKind::Moving(motion) => placed * motion.offset_at(frame),
            _ => placed,
        }
    }

    pub(super) fn lengths_mut(&mut self) -> impl Iterator<Item = &mut Vec3> {
        let amplitude = match &mut self.kind {
            EntityKind::Moving(motion) => Some(&mut motion.amplitude_m),
            _ => None,
        };
        let vertices = self.props.iter_mut().flat_map(|prop| &mut prop.vertices);
        let magnets = self.magnets.iter_mut().map(|magnet| &mut magnet.position);
        vertices.chain(magnets).chain(amplitude).chain([&mut self.position])
    }

    pub(super) fn check(&self) -> Result<(), CourseFault> {
        check_place(self.position)?;
        require(self.rotation.is_normalized(), "it needs a rotation, and a scale other than 0")?;
        match self.kind {
            EntityKind::Visual => {
                let is_bare = self.props.is_empty() && self.magnets.is_empty();
                return require(
                    is_bare && !self.destructible,
                    "it is only visual, so it cannot collide, pull or break",
                );
            }
            EntityKind::Fixed => {}
            EntityKind::Moving(motion) => motion.check()?,
            EntityKind::Conveyor { speed_mps } => {
                within("conveyor_velocity_m_s", speed_mps, -10.0..=10.0)?;
            }
        }
        require(!self.props.is_empty(), "it has no mesh, on it or under it")
    }
}

/// Pulls on steel, and on other magnets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Magnet {
    /// What messages call it.
    pub name: String,
    /// Where its pull comes from.
    pub position: Vec3,
    /// Of unit length. Magnets that point the same way attract.
    pub north: Vec3,
    /// Up to 10.
    pub strength_n: f32,
}

impl Magnet {
    /// One with north along +Y.
    pub fn new(name: impl Into<String>, position: Vec3, strength_n: f32) -> Self {
        Self { name: name.into(), position, north: Vec3::Y, strength_n }
    }

    pub(super) fn check(&self) -> Result<(), CourseFault> {
        check_place(self.position)?;
        require(self.north.is_normalized(), "its north has no direction")?;
        within("magnet_strength_n", self.strength_n, 0.0..=10.0)
    }
}
