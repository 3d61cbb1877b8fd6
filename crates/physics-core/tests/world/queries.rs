use physics_core::*;

use crate::stage::*;

/// A 5 mm roller standing at x = 1, over a floor.
fn scene() -> (World, Thing, Thing) {
    let mut world = earth(0.1);
    let ground = floor(&mut world, Surface::default());
    let roller = ColliderDef::new(Shape::cylinder(0.005, 0.008).unwrap());
    let roller = Thing::add(&mut world, dynamic([1.0, 0.5, 0.0], [0.0; 3]), roller);
    (world, ground, roller)
}

#[test]
fn a_ray_finds_the_first_thing_that_is_accepted() {
    let (world, ground, roller) = scene();
    let (from, to) = (Vec3::new(1.0, 1.0, 0.0), Vec3::new(1.0, -1.0, 0.0));
    let first = world.cast_ray(from, to, |_, _| true).unwrap().unwrap();
    assert_eq!(first.collider, roller.collider);
    assert_near(first.point.y, 0.504, 1e-5);

    let under = world.cast_ray(from, to, |id, _| id != roller.collider).unwrap().unwrap();
    assert_eq!((under.collider, under.fraction, under.normal), (ground.collider, 0.5, Vec3::Y));
    assert_eq!(world.cast_ray(from, Vec3::new(1.0, 0.6, 0.0), |_, _| true), Ok(None));
}

#[test]
fn no_ray_slips_through_a_seam() {
    let mut world = earth(1.0);
    let pose = Pose::from_parts(
        Vec3::new(7.0, 3.0, -9.0),
        Quat::from_scaled_axis(Vec3::new(0.3, 1.0, -0.2)),
    );
    Thing::add(&mut world, fixed().with_pose(pose), ColliderDef::new(tiles([30, 30], 0.1)));
    for step in -140..140i16 {
        let on_diagonal = pose * (Vec3::new(1.0, 0.0, 1.0) * f32::from(step) / 100.0);
        assert!(
            world
                .cast_ray(on_diagonal + Vec3::Y, on_diagonal - Vec3::Y, |_, _| true)
                .unwrap()
                .is_some()
        );
    }
}

#[test]
fn a_ray_meets_a_small_cylinder_on_its_curve() {
    let (world, ..) = scene();
    let ray = |z: f32| {
        world.cast_ray(Vec3::new(0.0, 0.5, z), Vec3::new(2.0, 0.5, z), |_, _| true).unwrap()
    };
    let hit = ray(0.003).unwrap();
    assert_near(hit.point.x, 1.0 - 0.004, 2e-5);
    assert!(hit.normal.distance(Vec3::new(-0.8, 0.0, 0.6)) < 0.03);
    assert_eq!(ray(0.0051), None);
}

#[test]
fn a_cast_ball_stops_a_radius_short() {
    let (world, ground, _) = scene();
    let (probe, from) =
        (Shape::ball(0.25).unwrap(), Pose::from_translation(Vec3::new(3.3, 1.25, 0.4)));
    let hit =
        world.cast_shape(&probe, from, Vec3::new(2.0, -2.0, 0.0), |_, _| true).unwrap().unwrap();
    assert_eq!(hit.collider, ground.collider);
    assert_near(hit.fraction, 0.5, 1e-4);
    assert!(
        hit.point.distance(Vec3::new(4.3, 0.0, 0.4)) < 1e-3 && hit.normal.distance(Vec3::Y) < 1e-3
    );
}

#[test]
fn a_tyres_overlap_is_true_at_every_millimetre_across_the_seams() {
    let (world, ..) = scene();
    let tyre = Shape::cylinder(0.016, 0.012).unwrap();
    for millimetre in -50..50i8 {
        let position = Vec3::new(3.0 + f32::from(millimetre) / 1e3, 0.0159, 0.004);
        let pose = Pose::from_parts(position, Quat::from_rotation_arc(Vec3::Y, Vec3::Z));
        assert_near(world.overlaps(&tyre, pose, |_, _| true).unwrap()[0].depth_m, 1e-4, 5e-6);
    }
}

#[test]
fn queries_see_edits_and_steps_at_once() {
    let (mut world, ground, roller) = scene();
    let probe = Shape::ball(0.01).unwrap();
    let is_at = |world: &World, y: f32| {
        !world
            .overlaps(&probe, Pose::from_translation(Vec3::new(1.0, y, 0.0)), |_, _| true)
            .unwrap()
            .is_empty()
    };
    assert!(is_at(&world, 0.5) && is_at(&world, 0.0));
    world.set_pose(ground.body, Pose::from_translation(Vec3::NEG_Y * 9.0)).unwrap();
    assert!(!is_at(&world, 0.0));
    run(&mut world, 15);
    assert!(!is_at(&world, 0.5) && is_at(&world, roller.position(&world).y));
}
