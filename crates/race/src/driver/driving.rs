//! The skills that get a car round the track.

use physics_core::Vec3;

use super::senses::Senses;
use crate::car::skills::quote;
use crate::input::Skill;
use crate::view::Car;

/// A boost needs this much road ahead that keeps within 8° of the car's heading.
const STRAIGHT_M: f32 = 3.0;
const STRAIGHT_COSINE: f32 = 0.99;
/// A bend of over 25° within that is taken at no more than this share of top speed.
const BEND_COSINE: f32 = 0.9;
const OVERSPEED: f32 = 1.2;
/// This near the finish, charge that is kept is wasted.
const SPRINT_M: f32 = 20.0;
/// A driver brakes for a rival within this range that it closes on faster than this.
const BRAKING_M: f32 = 1.5;
const CRASH_MPS: f32 = 3.5;
/// A car that rises this fast over a road that is this near has bounced, and is not taking a jump.
const BOUNCE_MPS: f32 = 0.3;
const BOUNCE_M: f32 = 0.2;
/// A car that has made no headway for so long tries to hop free.
const SNAGGED_FRAMES: u8 = 50;
/// Any faster, and a car is spinning out.
const SPIN_RAD_S: f32 = 8.0;
/// A driver aims this far along the route, and swerves if it is heading over 6° from there.
const AIM_M: f32 = 1.0;
const AIM_SINE: f32 = 0.1;

/// The kicks that would help now, the most urgent first.
pub(super) fn presses(senses: &Senses) -> impl Iterator<Item = Skill> {
    let wishes = [
        (Skill::Slam, senses.every(10) && has_bounced(senses)),
        (Skill::Brake, senses.every(10) && is_too_fast(senses)),
        (
            Skill::Jump,
            senses.every(30) && senses.car.state.conduct.headway.frames >= SNAGGED_FRAMES,
        ),
        (Skill::Boost, senses.every(30) && has_room(senses) && can_spare_boost(senses)),
    ];
    wishes.into_iter().filter_map(|(skill, is_wished)| is_wished.then_some(skill))
}

pub(super) fn holds(senses: &Senses) -> impl Iterator<Item = Skill> {
    let astray = senses.route_ahead(AIM_M).forward.dot(senses.rotation * Vec3::X);
    let wishes = [
        (
            Skill::Stabilize,
            senses.is_aloft() || senses.velocity.angular_rad_s.length() > SPIN_RAD_S,
        ),
        (Skill::SwerveLeft, astray < -AIM_SINE),
        (Skill::SwerveRight, astray > AIM_SINE),
    ];
    wishes.into_iter().filter_map(|(skill, is_wished)| is_wished.then_some(skill))
}

fn has_bounced(senses: &Senses) -> bool {
    let up = senses.rotation * Vec3::Y;
    senses.is_aloft()
        && senses.velocity.linear_mps.dot(up) > BOUNCE_MPS
        && senses.meets_scenery(-up * BOUNCE_M)
}

fn is_too_fast(senses: &Senses) -> bool {
    let is_over_top = senses.car.speed_mps() > OVERSPEED * senses.car.spec().top_speed_mps();
    let mut ahead = senses.rivals_in_the_way(BRAKING_M);
    is_over_top && senses.straightness(STRAIGHT_M) < BEND_COSINE
        || ahead.any(|rival| -rival.relative_mps.dot(senses.forward()) > CRASH_MPS)
}

fn has_room(senses: &Senses) -> bool {
    !senses.is_aloft()
        && senses.car.speed_mps() < 1.05 * senses.car.spec().top_speed_mps()
        && senses.straightness(STRAIGHT_M) > STRAIGHT_COSINE
        && senses.rivals_in_the_way(BRAKING_M).next().is_none()
}

/// A battery's output falls with its charge. Until it is less than the motor takes, a boost is free.
fn can_spare_boost(senses: &Senses) -> bool {
    let Car { assembly, state, .. } = senses.car;
    let after = quote(assembly, state, Skill::Boost);
    senses.remaining_m() < SPRINT_M
        || after.is_some_and(|after| after.battery.available_mw >= assembly.spec.0.motor_input_mw)
}
