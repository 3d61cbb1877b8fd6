//! A marble rolls round a ring road that is built from a centre line. It runs along the outer wall, and
//! crosses every joint of the road without a hop, so it touches each of the road's surfaces once.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use physics_core::{BodyDef, BodyKind, ColliderDef, Settings, Shape, Vec3, Velocity, World};
use track_collision::{CentreLine, CentrePoint, Error, Options, Ribbon, TouchTracker};

const RING_RADIUS_M: f64 = 4.0;
const ROAD_WIDTH_M: f32 = 0.6;
const MARBLE_RADIUS_M: f32 = 0.03;

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), Error> {
    let ring = (0..24).map(|point| {
        let (sin, cos) = libm::sincos(TAU * f64::from(point) / 24.0);
        CentrePoint::new([RING_RADIUS_M * cos, 0.0, RING_RADIUS_M * sin], ROAD_WIDTH_M.into())
    });
    let mut ribbon = Ribbon::new(CentreLine::new(ring.collect())?);
    ribbon.road_materials = vec!["asphalt".into(), "grass".into()];
    let track = ribbon.build(&Options::default())?;
    println!("{} triangles, in {} pieces", track.triangle_count(), track.pieces().len());

    let mut world = World::new(Settings::default().with_length_unit(0.1))?;
    let placed = track.add_to(&mut world)?;
    let start = track.route().expect("a ribbon has a route").start();
    let to_the_wall = start.position.normalize() * (ROAD_WIDTH_M / 2.0 - 1.1 * MARBLE_RADIUS_M);
    let thrown = BodyDef::new(BodyKind::Dynamic)
        .at(start.position + to_the_wall + (start.forward + Vec3::Y) * MARBLE_RADIUS_M)
        .with_velocity(Velocity::linear(start.forward * 6.0));
    let marble = world.add_body(thrown)?;
    world.add_collider(marble, ColliderDef::new(Shape::ball(MARBLE_RADIUS_M)?))?;

    let (mut tracker, mut touches) = (TouchTracker::default(), BTreeMap::new());
    for _ in 0..300 {
        world.step()?;
        for touch in tracker.update(&world, (&track, &placed), |collider| Some(collider.body()))? {
            *touches.entry(touch.key.material).or_insert(0) += 1;
        }
        assert!((world.body(marble)?.pose().translation.y - MARBLE_RADIUS_M).abs() < 0.001);
    }
    println!("touches, by material: {touches:?}");
    assert_eq!((touches["asphalt"], touches["grass"]), (1, 1));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
