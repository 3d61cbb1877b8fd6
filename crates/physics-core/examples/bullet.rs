//! A shot at 100 m/s, which covers 1.7 m in a frame, hits a plate 1 cm thick.
//!
//! The world is then rolled back, and the same hit comes again, bit for bit.

use physics_core::*;

/// Steps until something is hit.
fn first_hit(world: &mut World) -> Result<Contact, Error> {
    while world.contacts().is_empty() {
        world.step()?;
    }
    Ok(world.contacts()[0])
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default().with_gravity(Vec3::ZERO).with_length_unit(0.1))?;
    let plate = world.add_body(BodyDef::new(BodyKind::Dynamic).at(Vec3::X * 9.0))?;
    let sheet = ColliderDef::new(Shape::cuboid(Vec3::new(0.01, 0.5, 0.5))?);
    world.add_collider(plate, sheet.with_mass(Mass::Kg(1.0)))?;

    let fired = Velocity::linear(Vec3::X * 100.0);
    let shot = world.add_body(BodyDef::new(BodyKind::Dynamic).with_velocity(fired))?;
    world.add_collider(shot, ColliderDef::new(Shape::ball(0.02)?).with_mass(Mass::Kg(0.05)))?;

    let saved = world.clone();
    let hit = first_hit(&mut world)?;
    println!(
        "frame {}: a hit at {:.0} m/s, of {:.0} J, sends the plate off at {:.1} m/s",
        world.frame(),
        hit.closing_speed_mps(),
        world.impact_energy_j(&hit)?,
        world.body(plate)?.velocity().linear_mps.x,
    );
    assert!(world.body(shot)?.pose().translation.x < world.body(plate)?.pose().translation.x);

    let hash = world.exact_hash();
    world.restore(&saved);
    assert_eq!((first_hit(&mut world)?, world.exact_hash()), (hit, hash));
    println!("and again, after a rollback: {hash}");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
