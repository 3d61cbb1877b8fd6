//! A car as its file gives it. `docs/cars.md` describes each field.

use physics_core::glam::{DMat3, DQuat, DVec3};
use physics_core::{Pose, Vec3};
use serde::{Deserialize, Serialize};

use super::error::{CarFault, within};
use crate::Skill;

/// Axes may be this far from square and from unit length, so that four decimals are enough.
const AXES_TOLERANCE: f64 = 1e-3;

pub(super) type Point = [f64; 3];
/// Where a frame's X, Y and Z point.
pub(super) type Axes = [Point; 3];

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Design {
    pub(super) format: String,
    pub(super) version: u32,
    pub(super) name: String,
    pub(super) parts: Vec<PartDef>,
}

/// What a part is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// Carries all the others. Without it the car leaves the race.
    Chassis,
    /// The shell, on which the air acts.
    Body,
    /// A driven wheel.
    #[serde(alias = "tire")]
    Tyre,
    /// A free wheel that runs along walls.
    Roller,
    /// Turns the battery's power into drive.
    Motor,
    /// Pays for drive and skills.
    Battery,
    /// Holds the skills.
    Chip,
    /// Acts on rivals.
    Weapon,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PartDef {
    pub(super) name: String,
    pub(super) kind: PartKind,
    /// The chassis's mount that it goes on. It can be left out if only one fits.
    pub(super) slot: Option<String>,
    #[serde(default)]
    pub(super) mounts: Vec<MountDef>,
    #[serde(default)]
    pub(super) proxies: Vec<ProxyDef>,
    /// Replaced by proxies when the file is opened.
    pub(super) mesh: Option<MeshDef>,
    pub(super) torque_ratio: Option<f64>,
    pub(super) output_w: Option<f64>,
    pub(super) skills: Option<Vec<SkillDef>>,
    pub(super) aero: Option<AeroDef>,
    pub(super) weapon: Option<WeaponDef>,
    pub(super) axis: Option<Point>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MountDef {
    pub(super) name: String,
    #[serde(default)]
    pub(super) position_mm: Point,
    pub(super) axes: Option<Axes>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProxyDef {
    pub(super) material: String,
    pub(super) shape: ShapeDef,
    #[serde(default)]
    pub(super) position_mm: Point,
    pub(super) axes: Option<Axes>,
    pub(super) volume_cm3: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum ShapeDef {
    Box {
        size_mm: Point,
    },
    /// Along X, as an axle is.
    Cylinder {
        diameter_mm: f64,
        length_mm: f64,
    },
    Hull {
        points_mm: Vec<Point>,
        areas_mm2: Option<AreasDef>,
    },
}

/// Those of the mesh that a hull stands for.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AreasDef {
    pub(super) exposed: f64,
    pub(super) projected: [f64; 6],
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MeshDef {
    pub(super) file: String,
    pub(super) material: String,
    /// By node name, in place of that.
    #[serde(default)]
    pub(super) materials: std::collections::BTreeMap<String, String>,
    pub(super) scale: Option<f64>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SkillDef {
    pub(super) skill: Skill,
    pub(super) allocation_pct: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AeroDef {
    #[serde(default)]
    pub(super) lift_factor: f64,
    pub(super) faces: Option<[FaceDef; 6]>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FaceDef {
    pub(super) area_mm2: f64,
    pub(super) centre_mm: Point,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum WeaponDef {
    Passive { weight_split_pct: Option<f64> },
    Push {},
    Actuated { actuators: Vec<ActuatorDef> },
    Launch { projectiles: Vec<ProjectileDef> },
    Magnet {},
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActuatorDef {
    pub(super) max_angle_deg: f64,
    pub(super) speed_weight: Option<f64>,
    #[serde(default)]
    pub(super) phase_offset_deg: f64,
    #[serde(default)]
    pub(super) curve: Curve,
    /// One for a rotor, and more for a chain. The first one's joint is the pivot.
    pub(super) links: Vec<LinkDef>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Curve {
    #[default]
    Sin,
    Linear,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkDef {
    pub(super) name: String,
    #[serde(default)]
    pub(super) joint: JointDef,
    #[serde(default)]
    pub(super) position_mm: Point,
    pub(super) axes: Option<Axes>,
    pub(super) proxies: Vec<ProxyDef>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum JointDef {
    #[default]
    Revolute,
    Spherical,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProjectileDef {
    pub(super) name: String,
    pub(super) proxy: ProxyDef,
    pub(super) exit_mm: Option<f64>,
}

/// A point in metres. Nothing on a car is a metre from its origin.
pub(super) fn metres(point_mm: Point) -> Result<Vec3, CarFault> {
    point_mm.iter().try_for_each(|&mm| within("a coordinate, in mm,", mm, -1e3..=1e3).map(drop))?;
    Ok((DVec3::from(point_mm) / 1e3).as_vec3())
}

pub(super) fn pose(position_mm: Point, axes: Option<Axes>) -> Result<Pose, CarFault> {
    let axes = axes.map_or(DMat3::IDENTITY, |axes| DMat3::from_cols_array_2d(&axes));
    if !(axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 2.0 * AXES_TOLERANCE) {
        return Err(CarFault::Rule("its axes are scaled, or not at right angles"));
    } else if axes.determinant() < 0.0 {
        return Err(CarFault::Rule("its axes are mirrored"));
    }
    let [x, y] = [axes.x_axis, axes.y_axis.reject_from(axes.x_axis)].map(DVec3::normalize);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)));
    Ok(Pose::from_parts(metres(position_mm)?, rotation.as_quat()))
}
