//! The fields that an author may give the file and its nodes. `docs/courses.md` explains them.

use physics_core::Vec3;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::course::require;
use crate::{AuthoringError, CourseFault, Gravity, WallStrip, Weather, WeatherKind, Wind};

/// Other programs keep their own extras beside ours, so only nested objects refuse strange fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RootExtras {
    pub(super) open4wd_version: Option<f64>,
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) material: Option<String>,
    pub(super) materials: Vec<Override>,
    pub(super) collision: CollisionExtras,
    pub(super) track: TrackExtras,
    pub(super) weather: WeatherExtras,
    pub(super) wind: Wind,
    pub(super) gravity: Gravity,
}

#[derive(Deserialize)]
pub(super) struct Override {
    pub(super) mesh_node: String,
    pub(super) material: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CollisionExtras {
    pub(super) ground_cell_m: Option<f64>,
    pub(super) wall_strips: Vec<WallStrip>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TrackExtras {
    #[serde(rename = "type")]
    pub(super) kind: Option<TrackType>,
    pub(super) lap_mode: Option<LapMode>,
    pub(super) width_m: Option<f32>,
    pub(super) route: Option<Vec<String>>,
    pub(super) checkpoints: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TrackType {
    Open,
    Fixed,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LapMode {
    Linear,
    Loop,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WeatherExtras {
    #[serde(rename = "type")]
    kind: WeatherKind,
    temperature_c: Option<f32>,
    friction_modifier: Option<f32>,
    rolling_modifier: Option<f32>,
    spawn_rate_per_min: Option<f32>,
    lifetime_ms: Option<f32>,
    radius_m: Option<f32>,
}

impl WeatherExtras {
    pub(super) fn resolve(&self) -> Result<Weather, CourseFault> {
        let mut weather = Weather::new(self.kind);
        weather.temperature_c = self.temperature_c.unwrap_or(weather.temperature_c);
        let Some(patches) = &mut weather.patches else {
            let given = [
                self.friction_modifier,
                self.rolling_modifier,
                self.spawn_rate_per_min,
                self.lifetime_ms,
                self.radius_m,
            ];
            return require(
                given == [None; 5],
                "normal weather leaves no patches, so it takes only a temperature_c",
            )
            .map(|()| weather);
        };
        // Blender writes a number that was typed as 5 either as 5 or as 5.0.
        let is_whole = |number: Option<f32>| number.is_none_or(|x| x >= 0.0 && x.fract() == 0.0);
        require(is_whole(self.spawn_rate_per_min), "spawn_rate_per_min must be a whole number")?;
        require(is_whole(self.lifetime_ms), "lifetime_ms must be a whole number")?;
        patches.friction_modifier = self.friction_modifier.unwrap_or(patches.friction_modifier);
        patches.rolling_modifier = self.rolling_modifier.unwrap_or(patches.rolling_modifier);
        patches.spawn_rate_per_min =
            self.spawn_rate_per_min.map_or(patches.spawn_rate_per_min, |x| x as u32);
        patches.lifetime_ms = self.lifetime_ms.map_or(patches.lifetime_ms, |x| x as u32);
        patches.radius_m = self.radius_m.unwrap_or(patches.radius_m);
        Ok(weather)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeExtras {
    pub(super) material: Option<String>,
    pub(super) width_m: Option<f32>,
    pub(super) magnet_strength_n: Option<f32>,
    pub(super) entity_type: Option<EntityType>,
    #[serde(deserialize_with = "tick")]
    pub(super) visual_only: bool,
    #[serde(deserialize_with = "tick")]
    pub(super) destructible: bool,
    pub(super) conveyor_velocity_m_s: Option<f32>,
    pub(super) period_ms: Option<f64>,
    pub(super) phase_offset_ms: Option<f64>,
    pub(super) motion_curve: Option<CurveName>,
    pub(super) open_duration_ratio: Option<f64>,
    pub(super) amplitude_m: Option<Vec3>,
    pub(super) rotation_axis: Option<Vec3>,
    pub(super) rotation_amplitude_deg: Option<f32>,
}

impl NodeExtras {
    pub(super) fn has_motion(&self) -> bool {
        [self.period_ms, self.phase_offset_ms, self.open_duration_ratio] != [None; 3]
            || [self.amplitude_m, self.rotation_axis] != [None; 2]
            || self.motion_curve.is_some()
            || self.rotation_amplitude_deg.is_some()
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
fn tick<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    let value = Value::deserialize(from)?;
    let number = value.as_f64().filter(|&x| x == 0.0 || x == 1.0).map(|x| x == 1.0);
    value
        .as_bool()
        .or(number)
        .ok_or_else(|| D::Error::custom(format!("{value} is neither true nor false")))
}

pub(super) fn parse<T: DeserializeOwned>(owner: &str, extras: &Value) -> Result<T, AuthoringError> {
    serde_path_to_error::deserialize(extras).map_err(|cause| AuthoringError::BadExtras {
        owner: owner.into(),
        cause: cause.to_string(),
    })
}
