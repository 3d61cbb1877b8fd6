//! For each kind of world, prints the engine's version and the hash of a pile of boxes. Then
//! prints the digests of tracks and cars, which it reads, stores and admits again.

use race::track_collision::{Options, Track};
use race::{CarSpec, Recording};
use snapshot::physics_core::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use snapshot::physics_core::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    piles().and_then(|()| digests())
}

fn piles() -> Outcome {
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

fn digests() -> Outcome {
    let (fixtures, options) = (std::env::var("FIXTURES")?, Options::default());
    for name in ["example.gltf", "exports/float_int.glb"] {
        let track = Track::open(format!("{fixtures}/tracks/{name}"), &options)?;
        Track::admit(&track.manifest().to_bytes(), track.manifest().id(), &options)?;
        println!("{name}|{}", track.manifest().id().digest);
    }
    let car = CarSpec::open(format!("{fixtures}/cars/flail.json"), &options.materials)?;
    CarSpec::admit(&car.to_json(), car.id(), &options.materials)?;
    println!("flail|{}", car.id().digest);
    // It holds a manifest and cars, with the digests that a release gave them.
    let stored = std::fs::read(format!("{fixtures}/formats/recording-v1.race"))?;
    Recording::from_bytes(&stored)?.start(&options)?;
    Ok(())
}
