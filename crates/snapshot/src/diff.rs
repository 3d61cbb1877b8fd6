//! Compares two saved states, field by field.

use std::collections::BTreeMap;
use std::fmt;

use physics_core::StateHash;
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::Error;
use crate::cbor::{self, Items, Level, Scalar, from_cbor, to_cbor};
use crate::envelope::{Config, Contents};
use crate::native::decode_parts;
use crate::policy::at_most;
use crate::stored::{Definitions, V1, V2};

/// Bounds a diff's memory. Two unrelated worlds of 10,000 bodies differ in about a million values.
const MAX_DIFFERENCES: usize = 1 << 21;
/// Likewise, for the text of their fields and values.
const MAX_TEXT_BYTES: usize = 1 << 27;

/// What a [`Difference`] is in. Numbers are those that ids display, or the indices of Rapier's
/// handles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// The frame, the settings, the counters, the engine's version or its batches.
    World,
    /// One body.
    Body(u32),
    /// One collider.
    Collider(u32),
    /// One joint.
    Joint(u32),
    /// One link of a Rapier multibody, by its body.
    Link(u32),
    /// The game's own state.
    Game,
    /// What the last frame's contacts left behind, and its events.
    Contacts,
}

/// One value that two states do not share.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// What it is part of.
    pub subject: Subject,
    /// Its path there, such as `velocity.linear_mps.x`. It is empty for the subject as a whole.
    pub field: String,
    /// Its value in each state, exact to the bit, or `absent`.
    pub values: [String; 2],
}

/// Every difference between two states, in order of subject. It needs no engine or registry, and
/// the states may come from different physics. Each is compared as it was stored, without
/// migration. What is fixed in a sealed world shows only as the digest `definitions`.
///
/// More than 2,097,152 differences are [`Error::TooMany`].
pub fn diff(first: &[u8], second: &[u8]) -> Result<Vec<Difference>, Error> {
    let _span = tracing::debug_span!("diff").entered();
    let [a, b] = [subjects(first)?, subjects(second)?];
    let mut comparison = Comparison { subject: Subject::World, found: Vec::new(), text_bytes: 0 };
    for (&subject, pair) in pair_up([a.iter(), b.iter()]) {
        comparison.subject = subject;
        comparison.compare("", pair.map(|value| value.map(Vec::as_slice)))?;
    }
    // The digest of the definitions changes with the set of joints, which then says it better.
    let mut found = comparison.found;
    if found.iter().any(|one| matches!(one.subject, Subject::Joint(_)) && one.field.is_empty()) {
        found.retain(|one| (one.subject, one.field.as_str()) != (Subject::World, "definitions"));
    }
    Ok(found)
}

/// A state's values in CBOR, which has their fields' names.
pub(crate) type Subjects = BTreeMap<Subject, Vec<u8>>;

/// Adds to a subject that is made field by field.
pub(crate) fn add_field(
    subjects: &mut Subjects,
    subject: Subject,
    name: &str,
    value: &impl Serialize,
) -> Result<(), Error> {
    let (key, value) = (to_cbor("world", &name)?, to_cbor("world", value)?);
    cbor::add_field(subjects.entry(subject).or_default(), &key, &value);
    Ok(())
}

fn subjects(bytes: &[u8]) -> Result<Subjects, Error> {
    #[cfg(feature = "rapier")]
    if crate::envelope::is_of::<crate::rapier::NoConfig>(bytes) {
        return open::<crate::rapier::NoConfig>(bytes, |state| {
            crate::rapier::subjects(&state.native)
        });
    }
    open(bytes, world_subjects)
}

/// Adds the game and the envelope's fields to what `of_native` finds in the native part.
fn open<C: Config>(
    bytes: &[u8],
    of_native: fn(&Contents<C>) -> Result<Subjects, Error>,
) -> Result<Subjects, Error> {
    let contents = Contents::<C>::from_bytes(bytes)?;
    let mut subjects = of_native(&contents)?;
    let batches = Vec::from_iter(contents.batches.iter().map(|(id, _)| id.to_string()));
    add_field(&mut subjects, Subject::World, "static_shape_batches", &batches)?;
    add_field(&mut subjects, Subject::World, "engine_version", &contents.engine_version)?;
    from_cbor::<IgnoredAny>("game", &contents.game)?;
    subjects.insert(Subject::Game, contents.game);
    Ok(subjects)
}

fn world_subjects(contents: &Contents) -> Result<Subjects, Error> {
    let mut subjects = Subjects::new();
    if contents.version == 1 {
        share_out(&mut subjects, &decode_parts::<V1>(&contents.native)?)?;
        return Ok(subjects);
    }
    let V2 { state, settings, definitions } = decode_parts(&contents.native)?;
    share_out(&mut subjects, &state)?;
    add_field(&mut subjects, Subject::World, "settings", &settings)?;
    match definitions {
        Definitions::Written(definitions) => share_out(&mut subjects, &definitions)?,
        Definitions::Sealed(digest) => {
            add_field(&mut subjects, Subject::World, "definitions", &StateHash(digest).to_string())?
        }
    }
    Ok(subjects)
}

/// Gives each field of a stored world to its subject.
fn share_out(subjects: &mut Subjects, stored: &impl Serialize) -> Result<(), Error> {
    let stored = to_cbor("world", stored)?;
    for (key, value) in cbor::fields(&stored) {
        let mut add = |subject, key, value| {
            cbor::add_field(subjects.entry(subject).or_default(), key, value);
        };
        let subject_of = match from_cbor::<String>("world", key)?.as_str() {
            "bodies" => Subject::Body,
            "colliders" => Subject::Collider,
            "joints" => Subject::Joint,
            name => {
                let is_general = matches!(name, "frame" | "settings");
                add(if is_general { Subject::World } else { Subject::Contacts }, key, value);
                continue;
            }
        };
        // A table is its next id and its rows. Definitions are rows alone.
        let mut rows = value;
        if let [(_, next), (_, listed)] = Vec::from_iter(cbor::fields(value))[..] {
            add(Subject::World, key, next);
            rows = listed;
        }
        for (id, row) in cbor::items(rows).flat_map(|row| cbor::items(row).pairs()) {
            let subject = subject_of(from_cbor("world", id)?);
            cbor::fields(row).for_each(|(key, value)| add(subject, key, value));
        }
    }
    Ok(())
}

struct Comparison {
    subject: Subject,
    found: Vec<Difference>,
    text_bytes: usize,
}

impl Comparison {
    /// Goes into two encoded values only as far as their bytes differ.
    fn compare(&mut self, path: &str, pair: [Option<&[u8]>; 2]) -> Result<(), Error> {
        if pair[0] == pair[1] {
            return Ok(());
        }
        self.text_bytes += path.len();
        at_most("bytes of differences", self.text_bytes, MAX_TEXT_BYTES)?;
        match pair.map(|value| value.map(Level::of)) {
            [Some(Level::Map(a)), Some(Level::Map(b))] => self.compare_maps(path, [a, b]),
            [Some(Level::Array(a)), Some(Level::Array(b))] => self.compare_arrays(path, [a, b]),
            _ => {
                let values = pair.map(show);
                self.text_bytes += values[0].len() + values[1].len();
                self.found.push(Difference { subject: self.subject, field: path.into(), values });
                at_most("differences", self.found.len(), MAX_DIFFERENCES)
            }
        }
    }

    fn compare_maps(&mut self, path: &str, maps: [Items; 2]) -> Result<(), Error> {
        for (key, pair) in pair_up(maps.map(Items::pairs)) {
            if pair[0] != pair[1] {
                self.compare(&child(path, &show(Some(key))), pair)?;
            }
        }
        Ok(())
    }

    fn compare_arrays(&mut self, path: &str, mut arrays: [Items; 2]) -> Result<(), Error> {
        let is_vector = match arrays.clone().map(|items| Vec::from_iter(items.take(5))) {
            [a, b] if a.len() == b.len() && matches!(a.len(), 3 | 4) => {
                matches!(Scalar::of(a[0]), Some(Scalar::Float(_)))
            }
            _ => false,
        };
        for at in 0.. {
            let pair = arrays.each_mut().map(Iterator::next);
            if pair == [None; 2] {
                break;
            } else if pair[0] != pair[1] && is_vector {
                self.compare(&child(path, ["x", "y", "z", "w"][at]), pair)?;
            } else if pair[0] != pair[1] {
                self.compare(&format!("{path}[{at}]"), pair)?;
            }
        }
        Ok(())
    }
}

/// Each key of either side, with its value on each.
fn pair_up<K: Ord, V>(sides: [impl Iterator<Item = (K, V)>; 2]) -> BTreeMap<K, [Option<V>; 2]> {
    let mut pairs = BTreeMap::new();
    for (side, entries) in sides.into_iter().enumerate() {
        for (key, value) in entries {
            pairs.entry(key).or_insert([None, None])[side] = Some(value);
        }
    }
    pairs
}

fn child(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

fn show(item: Option<&[u8]>) -> String {
    let Some(item) = item else { return "absent".into() };
    match Scalar::of(item) {
        Some(Scalar::Null) => "none".into(),
        Some(Scalar::Bool(flag)) => flag.to_string(),
        Some(Scalar::Integer(number)) => number.to_string(),
        Some(Scalar::Float(number)) if f64::from(number as f32) == number => {
            format!("{:?}", number as f32)
        }
        Some(Scalar::Float(number)) => format!("{number:?}"),
        Some(Scalar::Text(text)) => text.escape_debug().to_string(),
        Some(Scalar::Bytes(bytes)) => bytes.escape_ascii().to_string(),
        None => "present".into(),
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World => write!(f, "world"),
            Self::Body(number) => write!(f, "body {number}"),
            Self::Collider(number) => write!(f, "collider {number}"),
            Self::Joint(number) => write!(f, "joint {number}"),
            Self::Link(number) => write!(f, "link {number}"),
            Self::Game => write!(f, "game"),
            Self::Contacts => write!(f, "contacts"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, field, values: [first, second] } = self;
        write!(f, "{subject}{}{field}: {first} ≠ {second}", if field.is_empty() { "" } else { " " })
    }
}
