//! Rolling resistance, for tyres and rollers.

use physics_core::{Contact, Vec3};

use crate::error::Error;
use crate::stage::{MIN_WEAR_SPEED_MPS, Stage, Touch, push};

/// The share of a wheel's load that resists its travel, before the two materials' factors.
const ROLLING_RESISTANCE: f32 = 0.0001;

/// Slows each wheel that touched something, and notes the energy that it lost there.
pub(crate) fn resist(stage: &mut Stage, touches: &mut [Touch]) -> Result<(), Error> {
    let Stage { setup, world, weather, .. } = stage;
    for touch in touches.iter_mut().filter(|touch| setup.part(touch.owner).is_wheel()) {
        let [wheel, under] =
            [world.collider(touch.own)?.body(), world.collider(touch.other)?.body()];
        let (Contact { point, normal, normal_impulse_ns, .. }, solid) =
            (touch.contact, setup.scenery.solid(touch.other));
        let under_mps = world.body(under)?.motion().velocity_at(point)
            + solid.map_or(Vec3::ZERO, |solid| solid.belt_mps(normal));
        let hub = world.body(wheel)?;
        let along = (hub.pose().rotation * Vec3::X).cross(normal).normalize_or_zero();
        let speed_mps = (hub.velocity().linear_mps - under_mps).dot(along);

        let factor = |collider| {
            setup.material(world, collider).map_or(1.0, |found| found.rolling_resistance)
        };
        let patch = solid.and_then(|solid| weather.under(solid, point, normal));
        let ground = factor(touch.other) * patch.map_or(1.0, |def| def.rolling_modifier);
        let most_ns = most_ns([factor(touch.own), ground], normal_impulse_ns);
        let impulse_ns = (speed_mps * hub.mass_kg()).clamp(-most_ns, most_ns);
        if speed_mps.abs() >= MIN_WEAR_SPEED_MPS {
            touch.rolling_j = impulse_ns * speed_mps;
        }
        push(world, wheel, -along * impulse_ns)?;
    }
    Ok(())
}

fn most_ns(factors: [f32; 2], normal_impulse_ns: f32) -> f32 {
    ROLLING_RESISTANCE * factors[0] * factors[1] * normal_impulse_ns
}

#[cfg(test)]
mod tests {
    #[test]
    fn rubber_on_asphalt_matches_its_worked_figure() {
        assert!((super::most_ns([1.2, 1.0], 0.008) - 9.6e-7).abs() < 1e-12);
    }
}
