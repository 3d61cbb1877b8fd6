//! Tells which of our names an author meant.

/// No name of ours is this long, so nothing past it is compared.
const MAX_COMPARED_CHARS: usize = 64;
/// How many characters of a user's text a message shows.
const MAX_QUOTED_CHARS: usize = 100;
/// A name of this length may be two slips off, and a shorter one only one.
const LONG_NAME_CHARS: usize = 10;
/// How the names of quantities end.
const UNITS: [&str; 7] = ["_m_s", "_mps", "_ms", "_m", "_n", "_deg", "_rad"];
/// What an author may write in place of one of those.
const OTHER_UNITS: [&str; 14] =
    ["", "m", "mm", "cm", "km", "ft", "s", "ms", "sec", "mps", "n", "deg", "rad", "degrees"];

/// A name's letters and digits, in lower case.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    let chars = name.chars().take(MAX_COMPARED_CHARS);
    chars.filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// Whether two names differ only in case and punctuation, as `visualOnly` and `visual_only` do.
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// The one of `ours` that `given` spells.
pub(crate) fn find(given: &str, ours: &[&'static str]) -> Option<&'static str> {
    let first = |matches: fn(&str, &str) -> bool| ours.iter().find(|name| matches(given, name));
    first(|a, b| a == b).or_else(|| first(is_same)).copied()
}

/// The one of `ours` that `given` would spell, but for a slip or for its unit.
pub(crate) fn near_miss(given: &str, ours: &[&'static str]) -> Option<&'static str> {
    let given: String = letters(given).collect();
    // Blender numbers a copy, as in `visual_only.001`.
    let given = given.trim_end_matches(char::is_numeric);
    ours.iter().copied().find(|name| {
        let quantity = UNITS.iter().find_map(|unit| name.strip_suffix(unit));
        let unit = quantity.and_then(|quantity| given.strip_prefix(&quantity.replace('_', "")));
        unit.is_some_and(|unit| OTHER_UNITS.contains(&unit))
            || is_slip(given, &name.replace('_', ""))
    })
}

/// Whether a letter or two are added, lost, changed or swapped. Both are as [`letters`] gives them.
pub(crate) fn is_slip(given: &str, ours: &str) -> bool {
    let slips = match ours.len() {
        ..4 => 0,
        4..LONG_NAME_CHARS => 1,
        _ => 2,
    };
    given.len().abs_diff(ours.len()) <= slips && strsim::osa_distance(given, ours) <= slips
}

/// As much of a user's text as a message shows.
pub(crate) fn shorten(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARS).collect()
}

/// What a message calls the node of this name.
pub(crate) fn node_label(name: &str) -> String {
    format!("node {:?}", shorten(name))
}
