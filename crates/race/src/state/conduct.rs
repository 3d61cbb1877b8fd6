//! How a car stands with the course's limits.

use physics_core::{MAX_COORDINATE_M, StateHasher, Vec3};
use serde::{Deserialize, Serialize};

use crate::setup::Setup;

/// A car that touched the track this few frames ago is still on a surface.
pub(crate) const SURFACE_FRAMES: u8 = 6;

/// What a car is going through to be put back on the course. It has no drive and no skills.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Penalty {
    /// Why.
    pub cause: PenaltyCause,
    /// How far it has got.
    pub phase: PenaltyPhase,
    /// Of this phase. It stays at 0, for up to a second, while another car is on its respawn point.
    pub frames_left: u8,
    /// The index of the course's respawn point that it goes to, if it goes to one.
    pub respawn_point: Option<u32>,
}

/// Why a car has a [`Penalty`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PenaltyCause {
    /// It entered a kill zone.
    KillZone,
    /// It fell 5 m below the track's bounds.
    Fall,
    /// It drove outside the route's width. If it is back while it still slows, it is let off.
    OffRoute,
    /// It made no headway.
    Stuck,
    /// It lay on its roof or its side.
    Overturned,
    /// It faced across the route, or back along it.
    WrongWay,
}

impl PenaltyCause {
    /// Whether the car is gone from the course, and comes back at a respawn point.
    pub(crate) fn is_loss(self) -> bool {
        matches!(self, Self::KillZone | Self::Fall)
    }
}

/// The stages of a [`Penalty`], in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PenaltyPhase {
    /// Its speed falls evenly to nothing.
    Slowing,
    /// It is held still, and then teleported.
    FadingOut,
    /// It is held still where it was put.
    FadingIn,
}

impl PenaltyPhase {
    /// How long it lasts.
    pub fn frames(self) -> u8 {
        match self {
            Self::Slowing => 60,
            Self::FadingOut | Self::FadingIn => 18,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Conduct {
    pub(crate) penalty: Option<Penalty>,
    /// Since it last touched the track. It stops counting at [`SURFACE_FRAMES`].
    pub(crate) frames_aloft: u8,
    /// Its centre of mass when it was last on a surface and within the route's width.
    pub(crate) legal_centre: Vec3,
    /// How far along the route that was.
    pub(crate) legal_um: i64,
    pub(crate) headway: Headway,
}

/// Whether a car is getting anywhere.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Headway {
    /// Its centre of mass when it last made some, or was put down.
    pub(crate) mark: Option<Vec3>,
    /// Since then. In a penalty, how long it has waited for its respawn point.
    pub(crate) frames: u8,
    /// How far along the route it was when it last had to be put back.
    pub(crate) trouble_um: Option<i64>,
    /// How many times in a row it came to grief there before that.
    pub(crate) retries: u8,
}

impl Conduct {
    pub(crate) fn new(legal_centre: Vec3) -> Self {
        Self {
            penalty: None,
            frames_aloft: SURFACE_FRAMES,
            legal_centre,
            legal_um: 0,
            headway: Headway::default(),
        }
    }

    /// The car has been teleported, and starts afresh.
    pub(crate) fn lift(&mut self, centre: Vec3) {
        (self.headway.mark, self.headway.frames) = (Some(centre), 0);
        (self.penalty, self.frames_aloft) = (None, SURFACE_FRAMES);
    }

    /// Returns whether the car counts as on a surface.
    pub(crate) fn note_contact(&mut self, touches_track: bool) -> bool {
        self.frames_aloft =
            if touches_track { 0 } else { SURFACE_FRAMES.min(self.frames_aloft + 1) };
        self.frames_aloft < SURFACE_FRAMES
    }

    /// Whether it has fallen or been killed, and so scores nothing until it is let go.
    pub(crate) fn is_lost(&self) -> bool {
        self.penalty.is_some_and(|penalty| penalty.cause.is_loss())
    }

    pub(crate) fn is_sound(&self, setup: &Setup) -> bool {
        let is_sound = |Penalty { cause, phase, frames_left, respawn_point }| {
            let points = if PenaltyCause::is_loss(cause) {
                setup.def.track.course().respawn_points.len()
            } else {
                0
            };
            (u8::from(phase != PenaltyPhase::FadingOut)..=phase.frames()).contains(&frames_left)
                && respawn_point.map_or(points == 0, |at| (at as usize) < points)
        };
        let route = &setup.goal.route;
        self.penalty.is_none_or(is_sound)
            && self.headway.mark.is_none_or(|mark| mark.length() <= 2.0 * MAX_COORDINATE_M)
            && self.headway.trouble_um.is_none_or(|um| (0..=route.length_um()).contains(&um))
            && self.frames_aloft <= SURFACE_FRAMES
            && (0..=route.length_um()).contains(&self.legal_um)
            && self.legal_centre.distance(route.point_at(self.legal_um).position)
                <= route.point_at(self.legal_um).width_m + 2.0
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self { penalty, frames_aloft, legal_centre, legal_um, headway } = *self;
        let Headway { mark, frames, trouble_um, retries } = headway;
        hasher
            .integer(mark.is_some().into())
            .vector(mark.unwrap_or_default())
            .integer(frames.into());
        hasher.integer(trouble_um.map_or(0, |um| um as u64 + 1)).integer(retries.into());
        hasher.integer(frames_aloft.into()).vector(legal_centre).integer(legal_um as u64);
        hasher.integer(penalty.is_some().into());
        if let Some(Penalty { cause, phase, frames_left, respawn_point }) = penalty {
            hasher.integer(cause as u64).integer(phase as u64).integer(frames_left.into());
            hasher.integer(respawn_point.map_or(0, |at| u64::from(at) + 1));
        }
    }
}
