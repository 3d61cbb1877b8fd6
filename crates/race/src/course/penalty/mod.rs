//! Leaving the course, or getting nowhere on it. A car is slowed, held, put back and held again.

mod respawn;
mod spot;
mod stall;

use physics_core::{FRAME_S, Vec3};
use track_collision::RouteKind;

use crate::error::Error;
use crate::setup::Setup;
use crate::stage::{Stride, Turn};
use crate::state::{Penalty, PenaltyCause, PenaltyPhase, SURFACE_FRAMES};

/// A car that is rescued below this speed has nothing to slow from.
const STILL_MPS: f32 = 0.5;

impl Penalty {
    fn new(cause: PenaltyCause, respawn_point: Option<u32>) -> Self {
        let phase = PenaltyPhase::Slowing;
        Self { cause, phase, frames_left: phase.frames(), respawn_point }
    }

    fn entering(self, phase: PenaltyPhase) -> Self {
        Self { phase, frames_left: phase.frames(), ..self }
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

/// Starts, ends or advances a car's penalty.
pub(crate) fn judge(turn: &mut Turn) -> Result<(), Error> {
    let Some(stride @ Stride { from, to, place }) = turn.ledger.stride else { return Ok(()) };
    let (setup, conduct) = (turn.setup, &mut turn.state.conduct);
    match conduct.penalty {
        Some(Penalty { cause: PenaltyCause::OffRoute, phase: PenaltyPhase::Slowing, .. })
        | None => {}
        Some(penalty) => return serve(turn, penalty),
    }
    let is_on_a_surface = conduct.frames_aloft < SURFACE_FRAMES;
    if let Some(cause) = loss(setup, [from, to]) {
        let points = setup.def.track.course().respawn_points.iter().zip(0..);
        let distances = points.map(|(point, index)| (point.position.distance_squared(to), index));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index);
        conduct.penalty = Some(Penalty::new(cause, nearest));
    } else if place.is_in_corridor() {
        conduct.penalty = None;
        if is_on_a_surface {
            (conduct.legal_centre, conduct.legal_um) = (to, place.distance_um);
        }
    } else if let Some(penalty) = conduct.penalty {
        return serve(turn, penalty);
    } else if is_on_a_surface && setup.goal.route.kind() != RouteKind::Open {
        conduct.penalty = Some(Penalty::new(PenaltyCause::OffRoute, None));
    }
    if conduct.penalty.is_none() {
        respawn::leave_trouble(&setup.goal, &mut conduct.headway, place.distance_um);
        let stall = stall::watch(turn, stride)?.filter(|_| setup.def.rescues_cars);
        let penalty = stall.map(|cause| Penalty::new(cause, None));
        let is_still = from.distance(to) < STILL_MPS * FRAME_S;
        turn.state.conduct.penalty =
            penalty.map(|new| if is_still { new.entering(PenaltyPhase::FadingOut) } else { new });
    }
    if turn.state.conduct.penalty.is_some() {
        turn.state.conduct.headway.frames = 0;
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
        PenaltyPhase::FadingOut if respawn::teleport(turn, penalty)? => {
            Some(penalty.entering(PenaltyPhase::FadingIn))
        }
        PenaltyPhase::FadingOut => Some(penalty),
        PenaltyPhase::FadingIn => None,
    };
    Ok(())
}
