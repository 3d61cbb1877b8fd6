//! The names that make a node a marker.

use crate::spelling;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marker {
    RoutePoint,
    Checkpoint,
    KillZone,
    RespawnPoint,
}

impl Marker {
    const ALL: [Self; 4] = [Self::RoutePoint, Self::Checkpoint, Self::KillZone, Self::RespawnPoint];

    /// A marker's name is its word, an underscore, and anything. One that needs no number may do
    /// without the rest, unless it is a group of other nodes.
    pub(super) fn named(name: &str, is_group: bool) -> Option<Self> {
        let word = name.split_once('_').map(|(word, _)| word);
        let whole = Self::ALL
            .into_iter()
            .find(|marker| word.is_some_and(|word| word.eq_ignore_ascii_case(marker.word())));
        let stem = stem(name);
        let mut unnumbered = [Self::KillZone, Self::RespawnPoint].into_iter();
        whole.or(unnumbered.find(|marker| !is_group && marker.word().eq_ignore_ascii_case(&stem)))
    }

    /// The marker that a name which is not one's looks like.
    pub(super) fn nearly_named(name: &str) -> Option<Self> {
        let stem = stem(name);
        let letters = String::from_iter(spelling::letters(name));
        let first_word = name.split(|c: char| !c.is_alphabetic()).next().map(self::stem);
        Self::ALL.into_iter().find(|&marker| {
            let word = marker.word().to_ascii_lowercase();
            letters.contains(&word)
                || first_word.iter().chain([&stem]).any(|given| spelling::is_slip(given, &word))
                || marker == Self::RespawnPoint && stem == "respawn"
        })
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::RoutePoint => "RoutePoint",
            Self::Checkpoint => "Checkpoint",
            Self::KillZone => "KillZone",
            Self::RespawnPoint => "RespawnPoint",
        }
    }
}

/// A name's letters, up to its first digit.
fn stem(name: &str) -> String {
    spelling::letters(name).take_while(|c| !c.is_numeric()).collect()
}
