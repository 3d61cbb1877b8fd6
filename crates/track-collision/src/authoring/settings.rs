//! What an author may say of the whole track. `docs/courses.md` explains each setting.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::fields::{self, Fields, PROPERTY_KEYS};
use super::properties::{MaterialName, Properties};
use crate::course::require;
use crate::{
    AuthoringError, CourseFault, Gravity, WallStrip, Weather, WeatherKind, Wind, spelling,
};

/// What messages call the two places that settings may stand in, the nearer first.
pub(super) const LEVELS: [&str; 2] = ["the scene", "the root"];

pub(super) struct Settings {
    pub(super) materials: Vec<Override>,
    pub(super) collision: CollisionExtras,
    pub(super) track: TrackExtras,
    pub(super) weather: WeatherExtras,
    pub(super) wind: Wind,
    pub(super) gravity: Gravity,
}

/// The settings that are not groups.
#[derive(Deserialize)]
struct Plain {
    open4wd_version: Option<f64>,
    #[serde(default)]
    materials: Vec<Override>,
}

/// Whether the extras of the scene, or of the root, say that the file is for us.
pub(super) fn declares_track(level: &Fields) -> bool {
    level.get("open4wd_version").is_some() || has_our_type(level)
}

fn has_our_type(level: &Fields) -> bool {
    let kind = level.get("type").and_then(|kind| String::deserialize(kind).ok());
    kind.is_some_and(|kind| kind.eq_ignore_ascii_case("track"))
}

/// Extras that do not declare the track may be another program's, which has its own `gravity` or
/// `track`. Removes from them each field that we cannot read, and returns those keys.
pub(super) fn drop_foreign(level: &mut Fields) -> Vec<&'static str> {
    let is_foreign = |&key: &&str| {
        let (levels, alone) =
            (std::slice::from_ref(&*level), level.get(key).map(|value| (key, value)));
        match key {
            "collision" => group::<CollisionExtras>(levels, key).is_err(),
            "track" => group::<TrackExtras>(levels, key).is_err(),
            "weather" => group::<WeatherExtras>(levels, key).is_err(),
            "wind" => group::<Wind>(levels, key).is_err(),
            "gravity" => group::<Gravity>(levels, key).is_err(),
            _ if PROPERTY_KEYS.contains(&key) => {
                fields::parse::<Properties>(alone.as_slice()).is_err()
            }
            _ => fields::parse::<Plain>(alone.as_slice()).is_err(),
        }
    };
    let keys = Vec::from_iter(level.keys().filter(|_| !declares_track(level)).filter(is_foreign));
    keys.iter().for_each(|key| level.remove(key));
    keys
}

/// The properties that the scene and the root hand down to every node.
pub(super) fn properties(levels: &[Fields; 2]) -> Result<Properties, AuthoringError> {
    let [scene, root] = [0, 1].map(|at| levels[at].parse::<Properties>(LEVELS[at]));
    let (scene, root) = (scene?, root?);
    // `track.width_m` says the same as `width_m`, and wins unless it is further away.
    let in_track = |at| group::<TrackExtras>(&levels[..at], "track").map(|track| track.width_m);
    let width_m = match (scene.width_m, root.width_m) {
        (None, None) => None,
        (Some(width_m), _) => in_track(1)?.or(Some(width_m)),
        (None, width_m) => in_track(2)?.or(width_m),
    };
    Ok(Properties { width_m, ..scene.or(&root) })
}

impl Settings {
    pub(super) fn new(levels: &[Fields; 2]) -> Result<Self, AuthoringError> {
        let [scene, root] = [0, 1].map(|at| levels[at].parse::<Plain>(LEVELS[at]));
        let (Plain { open4wd_version, mut materials }, root) = (scene?, root?);
        // So common a key as `type` may be another program's on one of the two.
        if open4wd_version.or(root.open4wd_version) != Some(1.0) || !levels.iter().any(has_our_type)
        {
            return Err(AuthoringError::NotATrack);
        }
        let listed = BTreeSet::from_iter(materials.iter().map(|entry| entry.mesh_node.clone()));
        materials
            .extend(root.materials.into_iter().filter(|entry| !listed.contains(&entry.mesh_node)));
        Ok(Self {
            materials,
            collision: group(levels, "collision")?,
            track: group(levels, "track")?,
            weather: group(levels, "weather")?,
            wind: group(levels, "wind")?,
            gravity: group(levels, "gravity")?,
        })
    }
}

/// A group is ours alone, so it refuses strange fields.
fn group<'a, T: Deserialize<'a>>(levels: &[Fields<'a>], key: &str) -> Result<T, AuthoringError> {
    let nearest = nearest_fields(levels, key)?;
    let entries = Vec::from_iter(nearest.iter().map(|(name, value)| (name.as_str(), *value)));
    fields::parse(&entries).map_err(|cause| invalid(format!("{key}.{cause}")))
}

/// A group's fields from every level. Of each field, the nearer wins.
fn nearest_fields<'a>(
    levels: &[Fields<'a>],
    key: &str,
) -> Result<Vec<(String, &'a RawValue)>, AuthoringError> {
    let mut nearest = BTreeMap::new();
    for given in levels.iter().rev().filter_map(|level| level.get(key)) {
        let whole: BTreeMap<String, BTreeMap<String, Option<&RawValue>>> =
            fields::parse(&[(key, given)]).map_err(invalid)?;
        for (name, value) in whole.into_values().flatten() {
            let letters = String::from_iter(spelling::letters(&name));
            nearest.extend(value.map(|value| (letters, (name, value))));
        }
    }
    Ok(nearest.into_values().collect())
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
