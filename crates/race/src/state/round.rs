//! The end of a round, and what it depends on.

use std::fmt;

use physics_core::{Frame, StateHasher};
use serde::{Deserialize, Serialize};

use super::stamp;

/// When and why a race ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RoundEnd {
    /// Its last.
    pub frame: Frame,
    /// Why.
    pub reason: EndReason,
}

/// Why a race ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EndReason {
    /// Every car finished.
    Completed,
    /// Every car that did not finish has quit, retired, or lost its power and had time to coast.
    Eliminated,
    /// Its time ran out.
    TimeLimit,
}

impl fmt::Display for EndReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Completed => "completed",
            Self::Eliminated => "eliminated",
            Self::TimeLimit => "time limit",
        })
    }
}

/// When a car last did what the end of the round depends on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stamps {
    /// When it first finished, quit, lost its power or retired. Until then it is *live*.
    pub(crate) left_live_at: Option<Frame>,
    /// The last frame in which it moved, before it finished, quit or retired.
    pub(crate) moved_at: Option<Frame>,
}

impl Stamps {
    pub(crate) fn is_sound(self, has_left: bool, now: Frame) -> bool {
        self.left_live_at.max(self.moved_at) <= Some(now)
            && (has_left || self.left_live_at.is_none())
    }

    pub(crate) fn hash(self, hasher: &mut StateHasher) {
        hasher.integer(stamp(self.left_live_at)).integer(stamp(self.moved_at));
    }
}
