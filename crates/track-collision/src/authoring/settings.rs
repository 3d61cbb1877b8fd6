//! What an author may say of the whole track. `docs/courses.md` explains each setting.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::fields::{self, Fields};
use super::properties::MaterialName;
use crate::course::require;
use crate::{
    AuthoringError, CourseFault, Gravity, WallStrip, Weather, WeatherKind, Wind, spelling,
};

pub(super) struct Settings {
    pub(super) materials: Vec<Override>,
    pub(super) collision: CollisionExtras,
    pub(super) track: TrackExtras,
    pub(super) weather: WeatherExtras,
    pub(super) wind: Wind,
    pub(super) gravity: Gravity,
}

impl Settings {
    /// From the extras of the scene and of the root, in that order. None if they are not a track's.
    pub(super) fn new(levels: &[Fields; 2]) -> Result<Option<Self>, AuthoringError> {
        #[derive(Deserialize)]
        struct Plain {
            open4wd_version: Option<f64>,
            #[serde(default)]
            materials: Vec<Override>,
        }

        let nearest = |key| Some((key, levels.iter().find_map(|level| level.get(key))?));
        // So common a key may be another program's on one of the two.
        let mut kinds =
            levels.iter().filter_map(|level| String::deserialize(level.get("type")?).ok());
        let is_track = kinds.any(|kind| kind.eq_ignore_ascii_case("track"));
        if !is_track && nearest("open4wd_version").is_none() {
            return Ok(None);
        }
        let entries = ["open4wd_version", "materials"].into_iter().filter_map(nearest);
        let Plain { open4wd_version, materials } = fields::parse(entries).map_err(invalid)?;
        if !is_track || open4wd_version != Some(1.0) {
            return Err(AuthoringError::NotATrack);
        }
        Ok(Some(Self {
            materials,
            collision: group(levels, "collision")?,
            track: group(levels, "track")?,
            weather: group(levels, "weather")?,
            wind: group(levels, "wind")?,
            gravity: group(levels, "gravity")?,
        }))
    }
}

/// A group is ours alone, so it refuses strange fields. Of each field, the nearer wins.
fn group<'a, T: Deserialize<'a>>(levels: &[Fields<'a>; 2], key: &str) -> Result<T, AuthoringError> {
    let mut nearest = BTreeMap::new();
    for given in levels.iter().rev().filter_map(|level| level.get(key)) {
        let whole: BTreeMap<String, BTreeMap<String, Option<&RawValue>>> =
            fields::parse([(key, given)].into_iter()).map_err(invalid)?;
        for (name, value) in whole.into_values().flatten() {
            let letters = String::from_iter(spelling::letters(&name));
            nearest.extend(value.map(|value| (letters, (name, value))));
        }
    }
    let entries = nearest.values().map(|(name, value)| (name.as_str(), *value));
    fields::parse(entries).map_err(|cause| invalid(format!("{key}.{cause}")))
}

fn invalid(cause: String) -> AuthoringError {
    AuthoringError::BadExtras { owner: "the scene".into(), cause }
}

#[derive(Deserialize)]
pub(super) struct Override {
    pub(super) mesh_node: String,
    pub(super) material: MaterialName,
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
    spawn_rate_per_min: Option<u32>,
    lifetime_ms: Option<u32>,
    radius_m: Option<f32>,
}

impl WeatherExtras {
    pub(super) fn resolve(&self) -> Result<Weather, CourseFault> {
        let mut weather = Weather::new(self.kind);
        weather.temperature_c = self.temperature_c.unwrap_or(weather.temperature_c);
        let Some(patches) = &mut weather.patches else {
            let reals = [self.friction_modifier, self.rolling_modifier, self.radius_m];
            return require(
                reals == [None; 3] && [self.spawn_rate_per_min, self.lifetime_ms] == [None; 2],
                "normal weather leaves no patches, so it takes only a temperature_c",
            )
            .map(|()| weather);
        };
        patches.friction_modifier = self.friction_modifier.unwrap_or(patches.friction_modifier);
        patches.rolling_modifier = self.rolling_modifier.unwrap_or(patches.rolling_modifier);
        patches.spawn_rate_per_min = self.spawn_rate_per_min.unwrap_or(patches.spawn_rate_per_min);
        patches.lifetime_ms = self.lifetime_ms.unwrap_or(patches.lifetime_ms);
        patches.radius_m = self.radius_m.unwrap_or(patches.radius_m);
        Ok(weather)
    }
}
