//! Version 1 of a car's file. These types are frozen: another layout is another version. Its JSON
//! and its digest both come from them. `docs/cars.md` describes each field.

use physics_core::frozen;
use serde::{Deserialize, Serialize};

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

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkDef {
    pub(super) name: String,
    #[serde(default)]
    pub(super) joint: JointDef,
    #[serde(default)]
    pub(super) position_mm: Point,
    pub(super) axes: Option<Axes>,
    /// If there are none, they come from the part's mesh when the file is opened.
    #[serde(default)]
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
    /// Likewise, so a stored car always has one.
    pub(super) proxy: Option<ProxyDef>,
    pub(super) exit_mm: Option<f64>,
}

frozen! {
    #[derive(Debug, Clone, Copy)]
    #[serde(rename_all = "snake_case")]
    pub(super) enum PartKind = super::PartKind {
        Chassis,
        Body,
        #[serde(alias = "tire")]
        Tyre,
        Roller,
        Motor,
        Battery,
        Chip,
        Weapon,
    }

    /// A recording holds these too.
    #[derive(Debug, Clone, Copy)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Skill = crate::input::Skill {
        Boost,
        Brake,
        Jump,
        Slam,
        SwerveLeft,
        SwerveRight,
        Stabilize,
        Weapon,
    }

    #[derive(Debug, Clone, Copy, Default)]
    #[serde(rename_all = "snake_case")]
    pub(super) enum Curve = super::Curve {
        #[default]
        Sin,
        Linear,
    }
}
