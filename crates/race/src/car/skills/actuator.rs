//! Rotors, swinging arms and chains. The first link is kicked to its speed, and the car takes the
//! opposite. Unpowered, it coasts.

use std::f32::consts::{FRAC_PI_2, TAU};

use physics_core::{BodyId, FRAME_S, Quat, Vec3, World};

use crate::error::Error;
use crate::spec::{Actuator, Curve, Weapon};
use crate::stage::{Turn, kick};

const SPEED_RAD_S_PER_W: f32 = 0.1;

pub(super) fn drive(
    turn: &mut Turn,
    weapon: &Weapon,
    actuators: &[Actuator],
    power_w: f32,
) -> Result<(), Error> {
    let Turn { world, car, state, .. } = turn;
    for (actuator, phase) in
        actuators.iter().zip(&mut state.weapon.phases).filter(|_| power_w > 0.0)
    {
        let (link, joint) = car.parts[weapon.part].pieces[actuator.piece];
        let (payload, primary) = (world.body(link)?, world.body(car.primary)?);
        let pivot = primary.pose().rotation * actuator.pivot.rotation;
        let speed_rad_s = power_w * SPEED_RAD_S_PER_W * actuator.share;
        let target_rad_s = actuator.swing_rad.map_or(speed_rad_s, |swing_rad| {
            *phase = (*phase + speed_rad_s * FRAME_S / (2.0 * swing_rad)).fract();
            let goal_rad = swing_rad / 2.0 * wave(actuator.curve, *phase);
            let to_goal_rad_s =
                (goal_rad - angle_rad(pivot.inverse() * payload.pose().rotation)) / FRAME_S;
            to_goal_rad_s.clamp(-speed_rad_s * FRAC_PI_2, speed_rad_s * FRAC_PI_2)
        });
        let gain_rad_s = target_rad_s - world.joint_speed(joint)?;
        spin_up(world, [car.primary, link], gain_rad_s)?;
    }
    Ok(())
}

/// Changes a link's spin about its pivot, which is its own X axis, and conserves the momentum of
/// the two bodies. The inertia is about the pivot: with that about its centre, an arm could not
/// hold itself up.
fn spin_up(world: &mut World, [carrier, link]: [BodyId; 2], gain_rad_s: f32) -> Result<(), Error> {
    let (payload, primary) = (world.body(link)?, world.body(carrier)?);
    let axis = payload.pose().rotation * Vec3::X;
    let sweep_m = axis.cross(payload.centre_of_mass() - payload.pose().translation);
    let own_inertia = 1.0 / axis.dot(payload.spin_from(axis));
    let inertia = own_inertia + payload.mass_kg() * sweep_m.length_squared();
    let spin_rad_s = gain_rad_s / (1.0 + inertia * axis.dot(primary.spin_from(axis)));

    let (linear_ns, angular_nms) =
        (sweep_m * payload.mass_kg() * spin_rad_s, axis * own_inertia * spin_rad_s);
    let lever = payload.centre_of_mass() - primary.centre_of_mass();
    kick(world, link, linear_ns, angular_nms)?;
    kick(world, carrier, -linear_ns, -angular_nms - lever.cross(linear_ns))
}

/// From −1 to 1, and rising through 0 at the start of each cycle.
fn wave(curve: Curve, cycles: f32) -> f32 {
    match curve {
        Curve::Sin => libm::sinf(TAU * cycles),
        Curve::Linear => 1.0 - (4.0 * (cycles + 0.25).fract() - 2.0).abs(),
    }
}

/// Of a turn about X, within half a circle.
fn angle_rad(turn: Quat) -> f32 {
    2.0 * libm::atan2f(turn.x * turn.w.signum(), turn.w.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_curves_swing_out_and_back_in_a_cycle() {
        for curve in [Curve::Sin, Curve::Linear] {
            for (cycles, expected) in [(0.0, 0.0), (0.25, 1.0), (0.5, 0.0), (0.75, -1.0)] {
                assert!((wave(curve, cycles) - expected).abs() < 1e-6);
            }
        }
        assert_eq!(wave(Curve::Linear, 0.125), 0.5);
    }
}
