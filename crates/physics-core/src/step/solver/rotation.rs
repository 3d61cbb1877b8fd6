//! How a body turns when nothing acts on it, so that it keeps its energy.
//!
//! In its principal axes, with moments `I`, momentum `L = I ω`, and `h` the momentum of its wheels:
//!
//! ```text
//! I dω/dt = L × ω + h × ω
//! ```
//!
//! The first term comes from the energy `|L|² / 2Iₘ + Σ (1/Iᵢ − 1/Iₘ) Lᵢ² / 2`, with `Iₘ` the middle
//! moment. Each of its parts alone is a steady rotation, so they are taken in turn, symmetrically.
//! That keeps `L` exactly, bounds the error in energy for all time, and is exact for a body with two
//! equal moments. The second term is linear, and the midpoint rule keeps its energy exactly.

use glam::{DMat3, DQuat, DVec3};

/// A body's turn over some time, and its angular velocity at the end, both in its principal axes as
/// they were at the start.
pub(super) fn free_turn(
    moments: DVec3,
    wheels: DVec3,
    spin: DVec3,
    seconds: f64,
) -> (DQuat, DVec3) {
    if wheels == DVec3::ZERO {
        let (turn, spin) = rigid_turn(moments, spin, seconds);
        return (turn, turn * spin);
    }
    let push = wheels * (seconds / 4.0);
    let skew = DMat3::from_cols(push.cross(DVec3::X), push.cross(DVec3::Y), push.cross(DVec3::Z));
    let inverse = (DMat3::from_diagonal(moments) - skew).inverse();
    let precess = |spin: DVec3| spin + inverse * (2.0 * push.cross(spin));
    let (turn, spin) = rigid_turn(moments, precess(spin), seconds);
    (turn, turn * precess(spin))
}

/// The same without wheels, but the angular velocity is in the axes as they end.
fn rigid_turn(moments: DVec3, spin: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let DVec3 { x, y, z } = moments;
    let middle = x.min(y).max(x.max(y).min(z));
    let (mut momentum, lightness) = (moments * spin, moments.recip());
    let per_middle = middle.recip();
    let mut turn = exp(momentum * (seconds * per_middle));
    let rates = (lightness - per_middle) * seconds;
    turn_about::<0>(rates.x / 2.0, &mut turn, &mut momentum);
    turn_about::<1>(rates.y / 2.0, &mut turn, &mut momentum);
    turn_about::<2>(rates.z, &mut turn, &mut momentum);
    turn_about::<1>(rates.y / 2.0, &mut turn, &mut momentum);
    turn_about::<0>(rates.x / 2.0, &mut turn, &mut momentum);
    (turn, momentum * lightness)
}

/// Turns a body on about one of its own axes, by its momentum about that times `rate`.
#[inline(always)]
fn turn_about<const AXIS: usize>(rate: f64, turn: &mut DQuat, momentum: &mut DVec3) {
    if rate == 0.0 {
        return;
    }
    let angle = rate * momentum[AXIS];
    let (sinc, cos) = half_sinc_cos(angle * angle);
    let (sin, next, last, mut parts) =
        (angle * sinc, (AXIS + 1) % 3, (AXIS + 2) % 3, turn.to_array());
    let rotate = |x: f64, y: f64, sin: f64, cos: f64| (x * cos + y * sin, y * cos - x * sin);
    (parts[AXIS], parts[3]) = rotate(parts[AXIS], parts[3], sin, cos);
    (parts[next], parts[last]) = rotate(parts[next], parts[last], sin, cos);
    (momentum[next], momentum[last]) =
        rotate(momentum[next], momentum[last], 2.0 * sin * cos, 1.0 - 2.0 * sin * sin);
    *turn = DQuat::from_array(parts);
}

/// The rotation about a vector by its length.
#[inline]
pub(super) fn exp(turn: DVec3) -> DQuat {
    let (sinc, cos) = half_sinc_cos(turn.length_squared());
    DQuat::from_vec4((turn * sinc).extend(cos))
}

/// `sin(θ/2) / θ` and `cos(θ/2)`, from `θ²`. Nearly every turn is small enough for the series, which is
/// exact to 1e-11.
#[inline(always)]
fn half_sinc_cos(angle_2: f64) -> (f64, f64) {
    let square = angle_2 / 4.0;
    if square < 1e-6 {
        return (0.5 - square * (1.0 / 12.0), 1.0 - square * 0.5);
    } else if square > 0.03 {
        let (sin, cos) = libm::sincos(square.sqrt());
        return (sin / angle_2.sqrt(), cos);
    }
    let sinc = 0.5 + square * (-1.0 / 12.0 + square * (1.0 / 240.0 - square * (1.0 / 10080.0)));
    (
        sinc,
        1.0 + square
            * (-0.5 + square * (1.0 / 24.0 - square * (1.0 / 720.0 - square * (1.0 / 40320.0)))),
    )
}
