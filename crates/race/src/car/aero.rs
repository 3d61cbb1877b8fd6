//! Drag and downforce on a car's body.

use physics_core::{BodyMotion, FRAME_S, Pose, Vec3};

use crate::error::Error;
use crate::spec::Shell;
use crate::stage::{Turn, kick};

/// Half the density of air.
const DRAG_KG_PER_M3: f32 = 0.6;
/// The air never gives more than this many times the car's weight.
const MAX_WEIGHTS: f32 = 2.0;

impl Shell {
    /// The force, and the torque about the centre of mass.
    fn load(&self, pose: Pose, motion: BodyMotion, wind_mps: Vec3, weight_n: Vec3) -> (Vec3, Vec3) {
        let (mut drag_n, mut torque_nm) = (Vec3::ZERO, Vec3::ZERO);
        let (mut pressure_n, mut weighted_arm) = (0.0, Vec3::ZERO);
        for (direction, (area_m2, centre)) in Self::DIRECTIONS.into_iter().zip(self.faces) {
            let (direction, centre) = (pose.rotation * direction, pose * centre);
            let (air_mps, arm) =
                (wind_mps - motion.velocity_at(centre), centre - motion.centre_of_mass);
            let force_n =
                DRAG_KG_PER_M3 * area_m2 * air_mps.dot(direction).max(0.0) * air_mps.length();
            drag_n += direction * force_n;
            torque_nm += arm.cross(direction) * force_n;
            pressure_n += force_n;
            weighted_arm += arm * force_n;
        }
        if pressure_n == 0.0 {
            return (Vec3::ZERO, Vec3::ZERO);
        }
        let down = weight_n.normalize_or_zero();
        let lift_n = down * self.lift_factor * (drag_n - down * drag_n.dot(down)).length();
        let (force_n, torque_nm) =
            (drag_n + lift_n, torque_nm + (weighted_arm / pressure_n).cross(lift_n));
        let share = (MAX_WEIGHTS * weight_n.length() / force_n.length()).min(1.0);
        (force_n * share, torque_nm * share)
    }
}

pub(crate) fn run(turn: &mut Turn) -> Result<(), Error> {
    let Turn { setup, world, car, state, .. } = turn;
    if !state.has(car.spec.0.roles.body) {
        return Ok(());
    }
    let (primary, weight_n) =
        (world.body(car.primary)?, world.settings().gravity_mps2 * car.mass_kg(world));
    let (force_n, torque_nm) =
        car.spec.0.shell.load(primary.pose(), primary.motion(), setup.air.wind_mps, weight_n);
    kick(world, car.primary, force_n * FRAME_S, torque_nm * FRAME_S)
}

#[cfg(test)]
mod tests {
    use physics_core::{BodyDef, BodyKind, Settings, Velocity, World};

    use super::*;
    use crate::spec::CarSpec;

    fn force_on_the_light_car_n(speed_mps: f32, wind_mps: Vec3) -> Vec3 {
        let mut world = World::new(Settings::default()).unwrap();
        let moving = BodyDef::new(BodyKind::Kinematic)
            .with_velocity(Velocity::linear(Vec3::NEG_Z * speed_mps));
        let motion = world.add_body(moving).and_then(|id| Ok(world.body(id)?.motion())).unwrap();
        CarSpec::light().0.shell.load(Pose::IDENTITY, motion, wind_mps, Vec3::NEG_Y * 2.0).0
    }

    #[test]
    fn the_light_car_at_6_metres_a_second_matches_its_worked_figures() {
        let expected_n = Vec3::new(0.0, -0.009_850, 0.049_25);
        assert!(force_on_the_light_car_n(6.0, Vec3::ZERO).distance(expected_n) < 3e-6);
        assert!(force_on_the_light_car_n(2.0, Vec3::Z * 4.0).distance(expected_n) < 3e-6);
        assert!((CarSpec::heavy().0.shell.faces[4].0 - 0.002_888).abs() < 1e-8);
    }

    #[test]
    fn the_air_gives_at_most_twice_the_weight() {
        assert!((force_on_the_light_car_n(100.0, Vec3::ZERO).length() - 4.0).abs() < 1e-5);
    }
}
