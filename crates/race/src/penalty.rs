//! Leaving the course. A car is slowed, held, put back and held again.

use physics_core::{Pose, StateHasher, Vec3};
use serde::{Deserialize, Serialize};
use track_collision::{RouteKind, RoutePlace};

use crate::Error;
use crate::grid::LIFT_M;
use crate::setup::Setup;
use crate::stage::Turn;

/// A car that touched the track this few frames ago is still on a surface.
const SURFACE_FRAMES: u8 = 6;

/// What a car is going through for having left the course. It has no drive and no skills.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Penalty {
    /// Why.
    pub cause: PenaltyCause,
    /// How far it has got.
    pub phase: PenaltyPhase,
    /// Of this phase. It stays at 0 while another car is in the way of the teleport.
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

impl Penalty {
    fn new(cause: PenaltyCause, respawn_point: Option<u32>) -> Self {
        let phase = PenaltyPhase::Slowing;
        Self { cause, phase, frames_left: phase.frames(), respawn_point }
    }

    fn entering(self, phase: PenaltyPhase) -> Self {
        Self { phase, frames_left: phase.frames(), ..self }
    }
}

/// How one car stands with the course's limits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Conduct {
    pub(crate) penalty: Option<Penalty>,
    /// Since it last touched the track. It stops counting at [`SURFACE_FRAMES`].
    pub(crate) frames_aloft: u8,
    /// Its centre of mass when it was last on a surface and within the route's width.
    pub(crate) legal_centre: Vec3,
    /// How far along the route that was.
    pub(crate) legal_um: i64,
}

impl Conduct {
    pub(crate) fn new(legal_centre: Vec3) -> Self {
        Self { penalty: None, frames_aloft: SURFACE_FRAMES, legal_centre, legal_um: 0 }
    }

    /// The car has been teleported, and starts afresh.
    pub(crate) fn lift(&mut self) {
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
        self.penalty.is_some_and(|penalty| penalty.cause != PenaltyCause::OffRoute)
    }

    pub(crate) fn is_sound(&self, setup: &Setup) -> bool {
        let is_sound = |Penalty { cause, phase, frames_left, respawn_point }| {
            let (points, is_off_route) =
                (setup.def.track.course().respawn_points.len(), cause == PenaltyCause::OffRoute);
            (u8::from(phase != PenaltyPhase::FadingOut)..=phase.frames()).contains(&frames_left)
                && respawn_point.map_or(is_off_route || points == 0, |at| {
                    !is_off_route && (at as usize) < points
                })
        };
        let route = &setup.goal.route;
        self.penalty.is_none_or(is_sound)
            && self.frames_aloft <= SURFACE_FRAMES
            && (0..=route.length_um()).contains(&self.legal_um)
            && self.legal_centre.distance(route.point_at(self.legal_um).position)
                <= route.point_at(self.legal_um).width_m + 2.0
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self { penalty, frames_aloft, legal_centre, legal_um } = *self;
        hasher.integer(frames_aloft.into()).vector(legal_centre).integer(legal_um as u64);
        hasher.integer(penalty.is_some().into());
        if let Some(Penalty { cause, phase, frames_left, respawn_point }) = penalty {
            hasher.integer(cause as u64).integer(phase as u64).integer(frames_left.into());
            hasher.integer(respawn_point.map_or(0, |at| u64::from(at) + 1));
        }
    }
}

/// Slows or holds a car before the solver runs. One that fell after its race ended is held for good.
pub(crate) fn restrain(turn: &mut Turn) -> Result<(), Error> {
    let Turn { setup, world, car, state, .. } = turn;
    let kept = match state.conduct.penalty {
        Some(Penalty { phase: PenaltyPhase::Slowing, frames_left, .. }) => {
            f32::from(frames_left - 1) / f32::from(frames_left)
        }
        None if !setup.scenery.has_fallen(world.body(car.primary)?.centre_of_mass())
            || turn.is_competing =>
        {
            return Ok(());
        }
        _ => 0.0,
    };
    car.scale_velocities(world, kept)?;
    if kept == 0.0 {
        for body in Vec::from_iter(car.attached(world)) {
            world.add_force(body, -world.settings().gravity_mps2 * world.body(body)?.mass_kg())?;
        }
    }
    Ok(())
}

/// Starts, ends or advances the penalty of a car whose centre of mass has gone along `path`.
pub(crate) fn judge(turn: &mut Turn, path: [Vec3; 2], place: &RoutePlace) -> Result<(), Error> {
    let (setup, conduct) = (turn.setup, &mut turn.state.conduct);
    match conduct.penalty {
        Some(Penalty { cause: PenaltyCause::OffRoute, phase: PenaltyPhase::Slowing, .. })
        | None => {}
        Some(penalty) => return serve(turn, penalty),
    }
    let is_on_a_surface = conduct.frames_aloft < SURFACE_FRAMES;
    if let Some(cause) = loss(setup, path) {
        let points = setup.def.track.course().respawn_points.iter().zip(0..);
        let distances =
            points.map(|(point, index)| (point.position.distance_squared(path[1]), index));
        conduct.penalty = Some(Penalty::new(
            cause,
            distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index),
        ));
    } else if place.is_in_corridor() {
        conduct.penalty = None;
        if is_on_a_surface {
            (conduct.legal_centre, conduct.legal_um) = (path[1], place.distance_um);
        }
    } else if let Some(penalty) = conduct.penalty {
        serve(turn, penalty)?;
    } else if is_on_a_surface && setup.goal.route.kind() != RouteKind::Open {
        conduct.penalty = Some(Penalty::new(PenaltyCause::OffRoute, None));
    }
    Ok(())
}

fn loss(setup: &Setup, [from, to]: [Vec3; 2]) -> Option<PenaltyCause> {
    let is_killed =
        setup.def.track.course().kill_zones.iter().any(|zone| zone.entry(from, to).is_some());
    is_killed
        .then_some(PenaltyCause::KillZone)
        .or(setup.scenery.has_fallen(to).then_some(PenaltyCause::Fall))
}

fn serve(turn: &mut Turn, penalty: Penalty) -> Result<(), Error> {
    let penalty = Penalty { frames_left: penalty.frames_left.saturating_sub(1), ..penalty };
    turn.state.conduct.penalty = match penalty.phase {
        _ if penalty.frames_left > 0 => Some(penalty),
        PenaltyPhase::Slowing => Some(penalty.entering(PenaltyPhase::FadingOut)),
        PenaltyPhase::FadingOut if teleport(turn, penalty)? => {
            Some(penalty.entering(PenaltyPhase::FadingIn))
        }
        PenaltyPhase::FadingOut => Some(penalty),
        PenaltyPhase::FadingIn => None,
    };
    Ok(())
}

/// Returns whether it did, which it does not while another car is there.
fn teleport(turn: &mut Turn, penalty: Penalty) -> Result<bool, Error> {
    let (pose, distance_um) = destination(turn, penalty)?;
    let Turn { setup, world, slot, car, state, .. } = turn;
    let rivals = setup.cars.iter().enumerate().filter(|(other, _)| other != slot);
    let in_the_way = Vec::from_iter(rivals.flat_map(|(_, rival)| rival.solids(world)));
    let shift = pose * world.body(car.primary)?.pose().inverse();
    if car.overlap_m(world, shift, |other| in_the_way.contains(&other))?.is_some() {
        return Ok(false);
    }
    car.place(world, pose, Vec3::ZERO)?;
    state.laps.respawn(&setup.goal, world.body(car.primary)?.centre_of_mass(), distance_um);
    state.conduct.lift();
    Ok(true)
}

/// The pose that a car is put back in, and how far along the route that is.
fn destination(
    Turn { setup, world, car, state, .. }: &Turn,
    penalty: Penalty,
) -> Result<(Pose, i64), Error> {
    let (route, lift) = (&setup.goal.route, Pose::from_translation(Vec3::Y * LIFT_M));
    if penalty.cause == PenaltyCause::OffRoute {
        let (Conduct { legal_centre, legal_um, .. }, primary) =
            (state.conduct, world.body(car.primary)?);
        let rotation = route.point_at(legal_um).pose().rotation;
        let centre = rotation * primary.pose().inverse_transform_point(primary.centre_of_mass());
        return Ok((Pose::from_parts(legal_centre - centre, rotation), legal_um));
    }
    Ok(
        match penalty.respawn_point.map(|at| &setup.def.track.course().respawn_points[at as usize])
        {
            Some(point) => (point.pose() * lift, route.nearest(point.position).distance_um),
            None => (route.start().pose() * lift, 0),
        },
    )
}
