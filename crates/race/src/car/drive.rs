//! The motor. It turns the tyres through their axles, and only their friction moves the car.

use physics_core::{ColliderId, FRAME_S, MAX_SPIN_RAD_S, Motor, Vec3, World};

use crate::error::Error;
use crate::setup::Setup;
use crate::spec::Power;
use crate::stage::Turn;
use crate::state::Patches;

/// The drive is split this many ways, however many tyres are left.
const TYRE_COUNT: f32 = 4.0;
/// The shares of the drive's power that heat the motor and the battery.
const MOTOR_HEAT: f32 = 0.2;
const BATTERY_HEAT: f32 = 0.02;

impl Power {
    fn with_grip(self, grip: f32) -> Self {
        Self { torque_nm: self.torque_nm * grip, top_speed_mps: self.top_speed_mps * grip }
    }

    /// The whole car's forward impulse in one frame: never more than reaches top speed.
    fn impulse_ns(&self, tyre_radius_m: f32, mass_kg: f32, forward_mps: f32) -> f32 {
        let to_top_speed = mass_kg * (self.top_speed_mps - forward_mps).max(0.0);
        (self.torque_nm / tyre_radius_m * FRAME_S).min(to_top_speed)
    }
}

/// Pays for one frame of drive, whether or not it is of use, and sets the axles' motors.
pub(crate) fn run(turn: &mut Turn) -> Result<(), Error> {
    let Turn { setup, world, car, state, ledger, weather, .. } = turn;
    let spec = &*car.spec.0;
    state.battery.start_frame(&car.spec);
    let demand_mw = if state.is_free(car) { spec.motor_input_mw } else { 0 };
    let drive_mw = state.battery.draw(demand_mw.min(state.battery.available_mw));
    ledger.heat[spec.roles.motor].power_w += MOTOR_HEAT * drive_mw as f32 / 1e3;
    ledger.heat[spec.roles.battery].power_w += BATTERY_HEAT * drive_mw as f32 / 1e3;

    let power = Power::new(drive_mw, spec.torque_pct).with_grip(1.0 - ledger.grip_loss);
    let primary = world.body(car.primary)?;
    let forward_mps = primary.velocity().linear_mps.dot(primary.pose().rotation * Vec3::NEG_Z);
    let radii_m = car.tyres().filter_map(|(_, tyre)| Some(tyre.wheel?.1));
    let mean_radius_m = radii_m.sum::<f32>() / TYRE_COUNT;
    let share_ns = power.impulse_ns(mean_radius_m, car.mass_kg(world), forward_mps) / TYRE_COUNT;

    for (part, tyre) in car.tyres() {
        let Some((wheel, radius_m)) = tyre.wheel else { continue };
        let Ok(spin) = world.joint_speed(wheel.axle) else { continue };
        let impulse_ns = traction_ns(setup, world, weather, &tyre.colliders)?
            .map_or(share_ns, |grip| grip.min(share_ns));
        // Rolling forwards is a negative spin about +X. Past top speed the motor must not brake.
        let forwards = -(part.hub.rotation * Vec3::X).x.signum();
        let top_spin = (power.top_speed_mps / radius_m).min(MAX_SPIN_RAD_S);
        let drives = impulse_ns > 0.0 && spin * forwards < top_spin;
        let motor = Motor::new(top_spin * forwards, impulse_ns * radius_m / FRAME_S);
        world.set_motor(wheel.axle, drives.then_some(motor))?;
    }
    Ok(())
}

/// The most that friction could have given a tyre in the last frame. None if it was in the air.
fn traction_ns(
    setup: &Setup,
    world: &World,
    weather: &Patches,
    treads: &[ColliderId],
) -> Result<Option<f32>, Error> {
    let mut own = world
        .contacts()
        .iter()
        .filter(|contact| contact.colliders.iter().any(|id| treads.contains(id)));
    own.try_fold(None, |sum: Option<f32>, contact| {
        let [a, b] =
            contact.colliders.map(|id| world.collider(id).map(|found| found.def().surface));
        let ground = setup.scenery.solid(contact.colliders[0]);
        let a = ground.map_or(a?, |solid| weather.surface(solid, contact.point, contact.normal));
        Ok(Some(sum.unwrap_or(0.0) + contact.normal_impulse_ns * a.friction_with(&b?)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_light_car_at_rest_gets_its_worked_impulse() {
        let impulse_ns = Power::new(500_000, 20).impulse_ns(0.016, 0.203_837, 0.0);
        assert!((impulse_ns - 0.020_833).abs() < 1e-6);
        assert!((impulse_ns / TYRE_COUNT * 0.016 - 8.333e-5).abs() < 1e-8);
    }

    #[test]
    fn the_impulse_fades_at_top_speed() {
        let power = Power::new(300_000, 20);
        assert!((power.top_speed_mps - 3.6).abs() < 1e-6);
        assert!((power.impulse_ns(0.016, 0.2, 3.59) - 0.2 * 0.01).abs() < 1e-6);
        assert_eq!(power.impulse_ns(0.016, 0.2, 4.0), 0.0);
    }
}
