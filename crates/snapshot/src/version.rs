use physics_core::*;

/// Names the physics of this build. States load, and peers race, only where it is the same.
///
/// It holds our physics revision, and the hash of a short simulation. That
/// catches a build in which another crate's Cargo features changed the arithmetic.
pub fn engine_version() -> String {
    let hash = probe().map_or_else(|_| "failed".into(), |world| world.exact_hash().to_string());
    format!("backtrack {PHYSICS_REVISION}; probe {hash:.16}")
}

/// A box with a driven wheel tumbles onto a mesh and a ball.
fn probe() -> Result<World, Error> {
    let mut world = World::new(Settings::default())?;
    let ground = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    let corners =
        vec![Vec3::new(-9.0, 0.0, -9.0), Vec3::new(0.0, 0.2, 9.0), Vec3::new(9.0, 0.0, -9.0)];
    world.add_collider(ground, ColliderDef::new(Shape::mesh(corners, vec![[0, 1, 2]])?))?;
    world.add_collider(ground, ColliderDef::new(Shape::ball(0.3)?))?;

    let velocity =
        Velocity { linear_mps: Vec3::new(1.0, -4.0, 0.0), angular_rad_s: Vec3::new(1.0, 2.0, 3.0) };
    let body = world
        .add_body(BodyDef::new(BodyKind::Dynamic).at(Vec3::Y * 0.5).with_velocity(velocity))?;
    world.add_collider(body, ColliderDef::new(Shape::cuboid(Vec3::new(0.9, 0.2, 0.7))?))?;
    let wheel = world.add_wheel(body, WheelDef::round(0.3, 0.1)?.at(Vec3::X * 0.6))?;
    world.set_motor(wheel.axle, Some(Motor::new(40.0, 100.0)))?;
    (0..6).try_for_each(|_| world.step().map(drop))?;
    Ok(world)
}
