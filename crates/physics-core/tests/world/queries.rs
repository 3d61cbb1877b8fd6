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

#[test]
fn a_capsule_that_rests_on_a_floor_is_stopped_only_by_what_is_in_its_way() {
    let grounds: [fn(&mut World) -> Thing; 3] = [
        |world| floor(world, Surface::default()),
        |world| slab(world, Surface::default()),
        |world| {
            [0.0, 1.0, 2.0, 3.0].map(|x| {
                Thing::add(world, fixed().at(Vec3::new(x, -0.5, 0.0)), cuboid([1.0; 3], 0.0))
            })[0]
        },
    ];
    for (ground, sunk_m) in grounds
        .into_iter()
        .flat_map(|ground| [-2e-5, 0.0, 2e-4, 4e-3].map(|sunk_m| (ground, sunk_m)))
    {
        let mut world = earth(1.0);
        let ground = ground(&mut world);
        let wall = Thing::add(&mut world, fixed().at(Vec3::X * 3.0), cuboid([1.0, 9.0, 9.0], 0.0));
        let (walker, pose) = (
            Shape::capsule(0.3, 1.0).unwrap(),
            Pose::from_translation(Vec3::new(0.2, 0.8 - sunk_m, 0.1)),
        );
        let cast = |travel_m| world.cast_shape(&walker, pose, travel_m, |_, _| true).unwrap();
        assert_eq!((cast(Vec3::Y), cast(Vec3::X)), (None, None));
        let (ahead, below) =
            (cast(Vec3::X * 4.0).unwrap(), cast(Vec3::new(1.0, -0.1, 0.0)).unwrap());
        assert_eq!(
            (ahead.collider, below.collider, below.fraction),
            (wall.collider, ground.collider, 0.0)
        );
        assert_near(ahead.fraction, 0.5, 1e-4);
    }
}

#[test]
fn a_cast_that_starts_deep_in_something_meets_it_at_once() {
    let (world, ground, _) = scene();
    let hit = world.cast_shape(
        &Shape::ball(0.25).unwrap(),
        Pose::from_translation(Vec3::Y * 0.2),
        Vec3::Y,
        |_, _| true,
    );
    assert_eq!(hit.unwrap().map(|hit| (hit.collider, hit.fraction)), Some((ground.collider, 0.0)));
}

#[test]
fn rays_and_casts_are_exact_from_any_distance() {
    // Each is 0.1 m wide of its middle, seen along X.
    let prism = WheelDef::polygon(4, 0.1 * 2f32.sqrt(), 0.2).unwrap().collider.shape;
    let others = [
        Shape::ball(0.1),
        Shape::capsule(0.1, 1.0),
        Shape::cylinder(0.1, 1.0),
        Shape::cuboid(Vec3::splat(0.2)),
    ];
    for (shape, far_m) in others
        .map(Result::unwrap)
        .iter()
        .chain([&prism])
        .flat_map(|shape| [3.0, 300.0, 3e5].map(|far_m| (shape, far_m)))
    {
        let mut world = earth(1.0);
        Thing::add(&mut world, fixed(), ColliderDef::new(shape.clone()));
        for z in (-150..=150_i16).filter(|mm| mm.abs() != 100).map(|mm| f32::from(mm) / 1e3) {
            let from = Vec3::new(-far_m, 0.0, z);
            let hit = world.cast_ray(from, from.with_x(far_m), |_, _| true).unwrap();
            assert_eq!(hit.is_some(), z.abs() < 0.1, "{z} from {far_m}");
            let is_round = shape.parry().as_cuboid().is_none()
                && shape.parry().as_convex_polyhedron().is_none();
            let normal = if is_round {
                Vec3::new(-(0.01 - z * z).sqrt(), 0.0, z) / 0.1
            } else {
                Vec3::NEG_X
            };
            assert!(hit.is_none_or(|hit| hit.normal.distance(normal) < 1e-4
                && hit.point.distance((normal * 0.1).with_z(z)) < 1e-5));

            let (probe, beside) =
                (Shape::ball(0.05).unwrap(), Pose::from_translation(from.with_z(1.5 * z)));
            let met = world.cast_shape(&probe, beside, Vec3::X * 2.0 * far_m, |_, _| true).unwrap();
            assert_eq!(met.is_some(), z.abs() < 0.1, "{z} from {far_m}");
        }
        let inside = world.cast_ray(Vec3::X * 0.01, Vec3::X * far_m, |_, _| true).unwrap().unwrap();
        assert_eq!((inside.fraction, inside.normal), (0.0, Vec3::ZERO));
    }
}

#[test]
fn queries_find_every_body_through_any_edits_sleep_and_rollbacks() {
    let (mut world, probe) = (earth(1.0), Shape::ball(3.0).unwrap());
    slab(&mut world, Surface::default());
    let (mut saved, mut things) = (world.clone(), Vec::new());
    for round in 0..1500_u32 {
        let scattered = round.wrapping_mul(2_654_435_761) >> 8;
        let place = Vec3::new(
            (round % 31) as f32 * 1.2 - 18.0,
            0.25,
            (round / 31 % 31) as f32 * 1.2 - 18.0,
        );
        let known = things
            .get(scattered as usize % things.len().max(1))
            .copied()
            .filter(|&id| world.body(id).is_ok());
        match (scattered % 16, known) {
            (0..=1, Some(id)) => world.set_pose(id, Pose::from_translation(place)).unwrap(),
            (2, Some(id)) => world.set_body_enabled(id, round % 3 > 0).unwrap(),
            (3, Some(id)) => world.remove_body(id).unwrap(),
            (4..=5, _) => run(&mut world, 4),
            (6..=7, _) => saved.restore(&world),
            (8, _) => world.restore(&saved),
            _ => {
                let kind =
                    [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][round as usize % 3];
                things.push(
                    Thing::add(&mut world, BodyDef::new(kind).at(place), ball(0.25, 1.0)).body,
                );
            }
        }
        let found = world.overlaps(&probe, Pose::from_translation(place), |_, _| true).unwrap();
        let near = world.bodies().skip(1).filter(|(_, body)| {
            body.is_enabled() && body.pose().translation.distance(place) <= 3.25
        });
        assert!(
            found
                .iter()
                .skip(1)
                .map(|overlap| overlap.collider)
                .eq(near.map(|(_, body)| body.colliders()[0])),
            "round {round}"
        );
    }
    assert!(world.bodies().any(|(_, body)| body.is_asleep()));
}
