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
    let mut turn = exp(momentum * (seconds / middle));
    for (axis, share) in [(0, 0.5), (1, 0.5), (2, 1.0), (1, 0.5), (0, 0.5)] {
        if moments[axis] != middle {
            let angle = (lightness[axis] - middle.recip()) * momentum[axis] * seconds * share;
            let part = exp(DVec3::AXES[axis] * angle);
            turn *= part;
            momentum = part.conjugate() * momentum;
        }
    }
    (turn, momentum * lightness)
}

/// The rotation about a vector by its length. Nearly every turn is small enough for the series,
/// which is exact to 1e-11.
pub(super) fn exp(turn: DVec3) -> DQuat {
    let square = turn.length_squared() / 4.0;
    if square > 0.03 {
        return DQuat::from_scaled_axis(turn);
    }
    let sinc = 1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0 - square * (1.0 / 5040.0)));
    let cos = 1.0
        + square
            * (-0.5 + square * (1.0 / 24.0 - square * (1.0 / 720.0 - square * (1.0 / 40320.0))));
    DQuat::from_vec4((turn * (sinc / 2.0)).extend(cos))
}
