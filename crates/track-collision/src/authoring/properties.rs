//! What an author may say of a node. `docs/courses.md` explains each property.

use std::rc::Rc;

use physics_core::Vec3;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Every mesh under a node gets a copy of its material's name.
const MAX_MATERIAL_BYTES: usize = 256;

/// Those that stand in one place, or that hold for one node.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Properties {
    pub(super) material: Option<MaterialName>,
    pub(super) width_m: Option<f32>,
    pub(super) magnet_strength_n: Option<f32>,
    pub(super) entity_type: Option<EntityType>,
    pub(super) visual_only: Option<Tick>,
    pub(super) destructible: Option<Tick>,
    pub(super) conveyor_velocity_m_s: Option<f32>,
    pub(super) period_ms: Option<f64>,
    pub(super) phase_offset_ms: Option<f64>,
    pub(super) motion_curve: Option<CurveName>,
    pub(super) open_duration_ratio: Option<f64>,
    pub(super) amplitude_m: Option<Vec3>,
    pub(super) rotation_axis: Option<Vec3>,
    pub(super) rotation_amplitude_deg: Option<f32>,
}

impl Properties {
    /// Field by field, its own or else those from further away.
    pub(super) fn or(&self, far: &Self) -> Self {
        Self {
            material: self.material.as_ref().or(far.material.as_ref()).cloned(),
            width_m: self.width_m.or(far.width_m),
            magnet_strength_n: self.magnet_strength_n.or(far.magnet_strength_n),
            entity_type: self.entity_type.or(far.entity_type),
            visual_only: self.visual_only.or(far.visual_only),
            destructible: self.destructible.or(far.destructible),
            conveyor_velocity_m_s: self.conveyor_velocity_m_s.or(far.conveyor_velocity_m_s),
            period_ms: self.period_ms.or(far.period_ms),
            phase_offset_ms: self.phase_offset_ms.or(far.phase_offset_ms),
            motion_curve: self.motion_curve.or(far.motion_curve),
            open_duration_ratio: self.open_duration_ratio.or(far.open_duration_ratio),
            amplitude_m: self.amplitude_m.or(far.amplitude_m),
            rotation_axis: self.rotation_axis.or(far.rotation_axis),
            rotation_amplitude_deg: self.rotation_amplitude_deg.or(far.rotation_amplitude_deg),
        }
    }

    pub(super) fn is_visual_only(&self) -> bool {
        self.visual_only == Some(Tick(true))
    }

    pub(super) fn is_destructible(&self) -> bool {
        self.destructible == Some(Tick(true))
    }

    /// None for a strength of 0.
    pub(super) fn pull_n(&self) -> Option<f32> {
        self.magnet_strength_n.filter(|&newtons| newtons != 0.0)
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct MaterialName(pub(super) Rc<str>);

impl TryFrom<String> for MaterialName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let fits = name.len() <= MAX_MATERIAL_BYTES;
        fits.then(|| Self(name.into())).ok_or(format!("it is over {MAX_MATERIAL_BYTES} bytes long"))
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EntityType {
    Decoration,
    KinematicMove,
    KinematicConveyor,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CurveName {
    Sin,
    Linear,
    Step,
}

/// Blender writes a ticked box as `true` or as 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tick(bool);

impl<'a> Deserialize<'a> for Tick {
    fn deserialize<D: Deserializer<'a>>(source: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(source)?.get();
        match (text, text.parse()) {
            ("true", _) | (_, Ok(1.0_f64)) => Ok(Self(true)),
            ("false", _) | (_, Ok(0.0)) => Ok(Self(false)),
            _ => Err(D::Error::custom(format!("{text} is neither true nor false"))),
        }
    }
}
