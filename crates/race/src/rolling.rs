//! Rolling resistance, for tyres and rollers.

use physics_core::{Vec3, World};
use track_collision::MaterialTable;

use crate::Error;
use crate::assembly::{Assembly, CarWheel};

/// The share of a wheel's load that resists its travel, before the two materials' factors.
const ROLLING_RESISTANCE: f32 = 0.0001;

/// Slows each wheel that touched something in the last frame.
pub(crate) fn resist(
    world: &mut World,
    car: &Assembly,
    materials: &MaterialTable,
) -> Result<(), Error> {
    for wheel in &car.wheels {
        let impulse_ns = resistance(world, wheel, materials)?;
        if impulse_ns != Vec3::ZERO {
            world.apply_impulse(wheel.ids.body, impulse_ns)?;
        }
    }
    Ok(())
}

fn resistance(world: &World, wheel: &CarWheel, materials: &MaterialTable) -> Result<Vec3, Error> {
    let factor = |collider| materials.of(collider).map_or(1.0, |found| found.rolling_resistance);
    let (hub, tread) = (world.body(wheel.ids.body)?, world.collider(wheel.ids.collider)?);
    wheel.contacts(world).try_fold(Vec3::ZERO, |sum, (other, contact)| {
        let other = world.collider(other)?;
        let along = (hub.pose().rotation * Vec3::X).cross(contact.normal).normalize_or_zero();
        let under_mps = world.body(other.body())?.motion().velocity_at(contact.point);
        let travel_mps = hub.velocity().linear_mps + sum / hub.mass_kg() - under_mps;
        let stopping_ns = -travel_mps.dot(along) * hub.mass_kg();
        let most_ns = most_ns([factor(tread), factor(other)], contact.normal_impulse_ns);
        Ok(sum + along * stopping_ns.clamp(-most_ns, most_ns))
    })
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
