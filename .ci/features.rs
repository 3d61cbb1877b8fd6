//! For each kind of world, prints the engine's version and the hash of a pile of boxes.

use snapshot::physics_core::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use snapshot::physics_core::*;

fn main() -> Result<(), Error> {
    let (mut ours, mut rapier) =
        (World::new(Settings::default())?, RapierWorld::new(Default::default())?);
    let floor = ours.add_body(BodyDef::new(BodyKind::Fixed))?;
    ours.add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(40.0, 1.0, 40.0))?))?;
    rapier.insert_collider(ColliderBuilder::cuboid(20.0, 0.5, 20.0), None);
    // Enough of them for Rapier to share the work between threads.
    for number in 0..300_u16 {
        let [x, y, z] = [number % 10, number / 100, number / 10 % 10].map(f32::from);
        let place = Vec3::new(1.1 * x + 0.3 * y, 1.0 + 1.05 * y, 1.1 * z + 0.2 * y);
        let body = ours.add_body(BodyDef::new(BodyKind::Dynamic).at(place))?;
        ours.add_collider(body, ColliderDef::new(Shape::cuboid(Vec3::ONE)?))?;
        rapier.insert(
            RigidBodyBuilder::dynamic().translation(place),
            ColliderBuilder::cuboid(0.5, 0.5, 0.5),
        );
    }
    for _ in 0..12 {
        ours.step()?;
        rapier.step()?;
    }
    println!("{}|{}", snapshot::engine_version(), ours.exact_hash());
    println!("{}|{}", snapshot::rapier_engine_version(), rapier.exact_hash());
    Ok(())
}
