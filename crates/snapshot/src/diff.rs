//! Compares two saved states, field by field.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::Error;
use crate::envelope::{Config, Contents, Value, check_size, from_cbor, to_cbor};
use crate::native::Stored;

/// A tree of named values can take hundreds of times the bytes that it came from.
const MAX_DIFF_BYTES: usize = 1 << 20;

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
    /// What the last frame's contacts left behind.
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
/// migration, and may be 1 MiB unpacked.
pub fn diff(first: &[u8], second: &[u8]) -> Result<Vec<Difference>, Error> {
    let _span = tracing::debug_span!("diff").entered();
    let [a, b] = [subjects(first)?, subjects(second)?];
    let mut found = Vec::new();
    for &subject in BTreeSet::from_iter(a.keys().chain(b.keys())) {
        let mut note =
            |field: &str, values| found.push(Difference { subject, field: field.into(), values });
        compare("", [a.get(&subject), b.get(&subject)], &mut note);
    }
    Ok(found)
}

/// A state's values, as trees with their fields' names.
pub(crate) type Subjects = BTreeMap<Subject, Value>;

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
    check_size((contents.native.len() + contents.game.len()) as u64, MAX_DIFF_BYTES)?;
    let mut subjects = of_native(&contents)?;
    subjects.insert(Subject::Game, from_cbor("game", &contents.game)?);
    if let Some(Value::Map(world)) = subjects.get_mut(&Subject::World) {
        let batches = contents.batches.iter().map(|(id, _)| text(&id.to_string()));
        world.insert(text("static_shape_batches"), Value::Array(batches.collect()));
        world.insert(text("engine_version"), text(&contents.engine_version));
    }
    Ok(subjects)
}

fn world_subjects(state: &Contents) -> Result<Subjects, Error> {
    let parts = to_cbor("world", &Stored::read(state.version, &state.native)?)?;
    let mut world: BTreeMap<String, Value> = from_cbor("world", &parts)?;
    let mut subjects = Subjects::new();
    let subjects_of = [Subject::Body, Subject::Collider, Subject::Joint];
    for (name, subject) in ["bodies", "colliders", "joints"].into_iter().zip(subjects_of) {
        let Some(Value::Map(table)) = world.get_mut(name) else { continue };
        let rows: Vec<(u32, Value)> =
            from_cbor("world", &to_cbor("world", &table.remove(&text("rows")))?)?;
        subjects.extend(rows.into_iter().map(|(id, row)| (subject(id), row)));
    }
    let history = ["contact_loads", "contacts", "sensor_touches"]
        .map(|name| Some((text(name), world.remove(name)?)));
    subjects.insert(Subject::Contacts, Value::Map(history.into_iter().flatten().collect()));

    subjects.insert(
        Subject::World,
        Value::Map(world.into_iter().map(|(name, value)| (text(&name), value)).collect()),
    );
    Ok(subjects)
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn compare(path: &str, pair: [Option<&Value>; 2], note: &mut impl FnMut(&str, [String; 2])) {
    let child = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    match pair {
        [Some(Value::Map(a)), Some(Value::Map(b))] => {
            for key in BTreeSet::from_iter(a.keys().chain(b.keys())) {
                compare(&child(&show(Some(key))), [a.get(key), b.get(key)], note);
            }
        }
        [Some(Value::Array(a)), Some(Value::Array(b))] => {
            let is_vector = matches!(a[..], [Value::Float(_), _, _] | [Value::Float(_), _, _, _])
                && a.len() == b.len();
            for at in 0..a.len().max(b.len()) {
                let path = if is_vector {
                    child(["x", "y", "z", "w"][at])
                } else {
                    format!("{path}[{at}]")
                };
                compare(&path, [a.get(at), b.get(at)], note);
            }
        }
        [Some(Value::Float(a)), Some(Value::Float(b))] if a.to_bits() == b.to_bits() => {}
        [Some(a), Some(b)] if a == b && !matches!(a, Value::Float(_)) => {}
        _ => note(path, pair.map(show)),
    }
}

fn show(value: Option<&Value>) -> String {
    match value {
        None => "absent".into(),
        Some(Value::Null) => "none".into(),
        Some(Value::Bool(flag)) => flag.to_string(),
        Some(Value::Integer(number)) => number.to_string(),
        Some(&Value::Float(number)) if f64::from(number as f32) == number => {
            format!("{:?}", number as f32)
        }
        Some(Value::Float(number)) => format!("{number:?}"),
        Some(Value::Text(text)) => text.escape_debug().to_string(),
        Some(Value::Bytes(bytes)) => bytes.escape_ascii().to_string(),
        Some(_) => "present".into(),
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
