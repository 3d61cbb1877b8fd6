//! Leaving the course. A car is slowed, held, put back and held again.

use physics_core::{Pose, Vec3};
use track_collision::RouteKind;

use crate::error::Error;
use crate::setup::{LIFT_M, Setup};
use crate::stage::{Stride, Turn};
use crate::state::{Conduct, Penalty, PenaltyCause, PenaltyPhase, SURFACE_FRAMES};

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
    let Some(Stride { from, to, place }) = turn.ledger.stride else { return Ok(()) };
    let path = [from, to];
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
