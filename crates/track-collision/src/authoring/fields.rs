//! Picks our fields out of an object's extras, where other programs keep theirs too.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::MapDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::gltf::Extras;
use crate::parsing::{self, Spelling};
use crate::{AuthoringError, spelling};

/// The keys of [`Properties`](super::properties::Properties).
pub(super) const PROPERTY_KEYS: &[&str] = &[
    "material",
    "width_m",
    "magnet_strength_n",
    "entity_type",
    "visual_only",
    "destructible",
    "conveyor_velocity_m_s",
    "period_ms",
    "phase_offset_ms",
    "motion_curve",
    "open_duration_ratio",
    "amplitude_m",
    "rotation_axis",
    "rotation_amplitude_deg",
];
/// The keys that only the scene or the root has.
const SETTING_KEYS: &[&str] =
    &["open4wd_version", "type", "materials", "collision", "track", "weather", "wind", "gravity"];
/// Fields that an author may put beside their group, and not in it.
const GROUPED_KEYS: &[&str] = &[
    "track.lap_mode",
    "track.route",
    "track.checkpoints",
    "track.width_m",
    "collision.ground_cell_m",
    "collision.wall_strips",
    "weather.type",
    "weather.temperature_c",
    "wind.speed_mps",
    "wind.direction_deg",
    "gravity.strength_mps2",
];
/// A key that starts with one of these words was meant to be ours.
const TELLING_WORDS: [(&str, &str); 3] = [
    ("conveyor", "conveyor_velocity_m_s"),
    ("magnet", "magnet_strength_n"),
    ("phase", "phase_offset_ms"),
];
/// Far more different keys than any real file has. Later ones are not searched for slips.
const MAX_STRANGERS: usize = 10_000;

/// Our fields in one object's extras. A null counts as not given.
#[derive(Default)]
pub(super) struct Fields<'a> {
    given: BTreeMap<&'static str, Field<'a>>,
    /// For a key of ours, one in the extras that nearly spells it.
    pub(super) near_misses: BTreeMap<&'static str, String>,
}

struct Field<'a> {
    value: &'a RawValue,
    is_spelt_as_ours: bool,
}

/// Remembers, for each key that is not ours, the one of ours that it nearly spells.
#[derive(Default)]
pub(super) struct Picker(BTreeMap<String, Option<&'static str>>);

impl Picker {
    /// Extras that are not an object hold nothing of ours.
    pub(super) fn pick<'a>(&mut self, extras: &'a Extras) -> Fields<'a> {
        extras.as_deref().and_then(|extras| extras.deserialize_map(self).ok()).unwrap_or_default()
    }

    fn near_miss(&mut self, key: &str) -> Option<&'static str> {
        if self.0.len() < MAX_STRANGERS && !self.0.contains_key(key) {
            self.0.insert(key.into(), meant_by(key));
        }
        *self.0.get(key)?
    }
}

/// The key of ours that another nearly is.
fn meant_by(key: &str) -> Option<&'static str> {
    let letters = String::from_iter(spelling::letters(key));
    let is_ungrouped = |path: &&str| {
        path.rsplit('.').take(1).chain([*path]).any(|name| spelling::is_same(key, name))
    };
    let telling = TELLING_WORDS.iter().find(|(word, _)| letters.starts_with(word));
    ([PROPERTY_KEYS, SETTING_KEYS].iter().find_map(|ours| spelling::near_miss(key, ours)))
        .or_else(|| GROUPED_KEYS.iter().copied().find(is_ungrouped))
        .or(telling.map(|&(_, ours)| ours))
}

impl<'a> Visitor<'a> for &mut Picker {
    type Value = Fields<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Fields<'a>, A::Error> {
        let mut fields = Fields::default();
        while let Some((key, value)) = entries.next_entry::<String, Option<&RawValue>>()? {
            let Some(value) = value else { continue };
            if let Some(ours) =
                [PROPERTY_KEYS, SETTING_KEYS].iter().find_map(|ours| spelling::find(&key, ours))
            {
                // Beside a `material`, a `Material` is some other program's.
                if key == ours || !fields.is_spelt_as_ours(ours) {
                    fields.given.insert(ours, Field { value, is_spelt_as_ours: key == ours });
                }
            } else if let Some(ours) = self.near_miss(&key) {
                fields.near_misses.insert(ours, spelling::shorten(&key));
            }
        }
        fields.near_misses.retain(|ours, _| !fields.given.contains_key(ours));
        Ok(fields)
    }
}

impl<'a> Fields<'a> {
    pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.given.keys().copied()
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.given.get(key).map(|field| field.value)
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.given.remove(key);
    }

    pub(super) fn is_spelt_as_ours(&self, key: &str) -> bool {
        self.given.get(key).is_some_and(|field| field.is_spelt_as_ours)
    }

    /// The fields that `T` has. Messages call the object `owner`.
    pub(super) fn parse<T: Deserialize<'a>>(&self, owner: &str) -> Result<T, AuthoringError> {
        let entries = Vec::from_iter(self.given.iter().map(|(&key, field)| (key, field.value)));
        parse(&entries).map_err(|cause| AuthoringError::BadExtras { owner: owner.into(), cause })
    }
}

/// Reads an object from its entries. A complaint starts with the path to its cause.
pub(super) fn parse<'a, T: Deserialize<'a>>(entries: &[(&str, &'a RawValue)]) -> Result<T, String> {
    let bytes = entries.iter().map(|(_, value)| value.get().len()).sum();
    let mut track = serde_path_to_error::Track::new();
    let object = MapDeserializer::<_, serde_json::Error>::new(entries.iter().copied());
    let object = serde_path_to_error::Deserializer::new(object, &mut track);
    parsing::read(object, bytes, Spelling::Loose).map_err(|cause| complaint(track, cause))
}

fn complaint(track: serde_path_to_error::Track, cause: serde_json::Error) -> String {
    let complaint = parsing::describe(&format!("{}: {cause}", track.path()));
    // Its line and column are within one value, and not within the file.
    let place = format!(" at line {} column {}", cause.line(), cause.column());
    complaint.trim_end_matches(&place).into()
}
