//! Impulses that keep within the world's limits.

use physics_core::{BodyId, MAX_SPEED_MPS, MAX_SPIN_RAD_S, Vec3, World};

use crate::error::Error;

/// Gives a dynamic body an impulse at its centre of mass, and an angular one. A legal car can be
/// strong enough to pass the world's limits on speed, so it is held just under them.
pub(crate) fn kick(
    world: &mut World,
    id: BodyId,
    linear_ns: Vec3,
    angular_nms: Vec3,
) -> Result<(), Error> {
    let body = world.body(id)?;
    let (velocity, mass_kg) = (body.velocity(), body.mass_kg());
    if mass_kg > 0.0 {
        let linear = share_within(velocity.linear_mps, linear_ns / mass_kg, MAX_SPEED_MPS);
        let angular =
            share_within(velocity.angular_rad_s, body.spin_from(angular_nms), MAX_SPIN_RAD_S);
        world.apply_impulse(id, linear_ns * linear)?;
        if angular_nms != Vec3::ZERO {
            world.apply_angular_impulse(id, angular_nms * angular)?;
        }
    }
    Ok(())
}

/// The same, with no angular impulse.
pub(crate) fn push(world: &mut World, id: BodyId, impulse_ns: Vec3) -> Result<(), Error> {
    kick(world, id, impulse_ns, Vec3::ZERO)
}

/// How much of a change can be added to a velocity, for it to stay just under a limit.
fn share_within(velocity: Vec3, change: Vec3, limit: f32) -> f32 {
    let room = 0.9999 * limit - velocity.length();
    if (velocity + change).length() <= 0.9999 * limit {
        1.0
    } else {
        (room / change.length()).clamp(0.0, 1.0)
    }
}
