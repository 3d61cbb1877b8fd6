//! Notices a car that is getting nowhere.

use physics_core::Vec3;
use track_collision::RouteKind;

use crate::error::Error;
use crate::spec::Power;
use crate::stage::{Stride, Turn};
use crate::state::{PenaltyCause, SURFACE_FRAMES};

/// A car makes headway by getting this much further along the route...
const HEADWAY_M: f32 = 0.25;
/// ...or, if its motor is slow, as far as that could take it in this time.
const HEADWAY_S: f32 = 0.1;
/// How long a car may go without, if it is overturned or faces the wrong way.
const UPSET_FRAMES: u8 = 45;
/// How long if it stands still, which leaves time for a rival to push it free.
const STANDING_FRAMES: u8 = 90;
/// How long whatever it does.
const PATIENCE_FRAMES: u8 = 240;
/// It stands still below this share of its top speed.
const STANDING_SHARE: f32 = 0.01;
/// Faster than this, a car that is off the track is in flight, and not lying on a rival.
const FLYING_MPS: f32 = 1.0;
/// It is upset if it leans over 60° from the road, or faces as far from the route.
const UPSET_COSINE: f32 = 0.5;

/// Counts the frames without headway, and says when there have been too many.
pub(super) fn watch(
    turn: &mut Turn,
    Stride { to, place, .. }: Stride,
) -> Result<Option<PenaltyCause>, Error> {
    let Turn { setup, world, car, state, .. } = turn;
    let (spec, primary) = (&*car.spec.0, world.body(car.primary)?);
    let power = Power::new(spec.motor_input_mw.min(state.battery.available_mw), spec.torque_pct);
    let has_tyre = car.tyres().any(|(_, tyre)| world.joint(tyre.pieces[0].1).is_ok());
    let can_drive =
        state.is_powered(car) && has_tyre && power.torque_nm * power.top_speed_mps > 0.0;

    // An open route has no way that is wrong, and says nothing of the ground away from it.
    let is_open = setup.goal.route.kind() == RouteKind::Open;
    let [up, forward] = [Vec3::Y, Vec3::NEG_Z].map(|axis| primary.pose().rotation * axis);
    let road_up = if is_open { -setup.def.track.course().gravity.down() } else { place.point.up };
    let upset = match () {
        _ if up.dot(road_up) < UPSET_COSINE => Some(PenaltyCause::Overturned),
        _ if !is_open && forward.dot(place.point.forward) < UPSET_COSINE => {
            Some(PenaltyCause::WrongWay)
        }
        _ => None,
    };

    let (is_aloft, headway) =
        (state.conduct.frames_aloft >= SURFACE_FRAMES, &mut state.conduct.headway);
    let moved = to - *headway.mark.get_or_insert(to);
    let moved_m = if is_open { moved.length() } else { moved.dot(place.point.forward) };
    let speed_mps = primary.velocity().linear_mps.length();
    // A car that a rival shoves along sideways is not driving. On an open route, one that is upside
    // down at speed may be in a loop.
    let is_driving = upset.is_none() || is_open && speed_mps > FLYING_MPS;
    if !can_drive || is_driving && moved_m >= HEADWAY_M.min(HEADWAY_S * power.top_speed_mps) {
        (headway.mark, headway.frames) = (Some(to), 0);
        return Ok(None);
    } else if is_aloft && speed_mps > FLYING_MPS {
        return Ok(None);
    }
    headway.frames = headway.frames.saturating_add(1);

    let limit = match upset {
        Some(_) => UPSET_FRAMES,
        None if speed_mps < STANDING_SHARE * power.top_speed_mps => STANDING_FRAMES,
        None => PATIENCE_FRAMES,
    };
    Ok((headway.frames >= limit).then_some(upset.unwrap_or(PenaltyCause::Stuck)))
}
